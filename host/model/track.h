// A number or a vector that is keyframed in time.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum interpolation {
    INTERPOLATION_STEP,
    INTERPOLATION_LINEAR,
    INTERPOLATION_SMOOTH // eases out of one key and into the next
};

struct keyframe {
    double time;
    double value[3];
};

// With no keys it is zero, and with one it is constant. Outside its keys it holds still or loops.
struct track {
    struct keyframe *keys; // in order of time
    size_t count;
    int interpolation;
    int loop;
};

void track_at(const struct track *track, double time, double value[3]);
// The greatest rate of change between keys. A jump makes it infinite.
double track_top_speed(const struct track *track);
// The greatest distance of a value from the first.
double track_travel(const struct track *track);
// Of the first component, from one time to a later one.
double track_integral(const struct track *track, double from, double to);
// The greatest length of a value.
double track_largest(const struct track *track);

static inline double track_number(const struct track *track, double time)
{
    double value[3];
    track_at(track, time, value);
    return value[0];
}

// Whether it has steps, or loops back to another value.
bool track_jumps(const struct track *track);
// The mean rate of change between two times, or zero if it jumps between them.
void track_rate(const struct track *track, double from, double to, double rate[3]);
