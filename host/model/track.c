// Interpolates keyframes.
#include "model/track.h"

#include "base/vector.h"

void track_at(const struct track *track, double time, double value[3])
{
    if (track->count == 0) {
        value[0] = value[1] = value[2] = 0;
        return;
    }
    const struct keyframe *before = track->keys;
    const struct keyframe *after = track->keys + track->count - 1;
    const double length = after->time - before->time;
    if (track->loop && length > 0 && time > before->time)
        time = before->time + fmod(time - before->time, length);
    while (after - before > 1) {
        const struct keyframe *middle = before + (after - before) / 2;
        *(middle->time <= time ? &before : &after) = middle;
    }
    double share = time >= after->time;
    if (track->interpolation != INTERPOLATION_STEP && time > before->time && time < after->time)
        share = (time - before->time) / (after->time - before->time);
    if (track->interpolation == INTERPOLATION_SMOOTH)
        share *= share * (3 - 2 * share);
    for (int k = 0; k < 3; k++)
        value[k] = before->value[k] + share * (after->value[k] - before->value[k]);
}

double track_top_speed(const struct track *track)
{
    static const double steepest[] = {
        [INTERPOLATION_STEP] = INFINITY, [INTERPOLATION_LINEAR] = 1, [INTERPOLATION_SMOOTH] = 1.5};
    double speed = 0;
    for (size_t i = 1; i < track->count; i++) {
        const struct keyframe *key = &track->keys[i];
        const double change = vector_distance(key->value, key[-1].value);
        if (change > 0)
            speed =
                fmax(speed, steepest[track->interpolation] * change / (key->time - key[-1].time));
    }
    return speed;
}

double track_travel(const struct track *track)
{
    double travel = 0;
    for (size_t i = 1; i < track->count; i++)
        travel = fmax(travel, vector_distance(track->keys[i].value, track->keys->value));
    return travel;
}

// From the first key to a time that is not past the last.
static double area_within(const struct track *track, double time)
{
    double area = 0;
    for (const struct keyframe *key = track->keys + 1;
         key < track->keys + track->count && key[-1].time < time; key++) {
        const double length = key->time - key[-1].time;
        const double share = fmin((time - key[-1].time) / length, 1);
        const double risen[] = {[INTERPOLATION_STEP] = 0,
                                [INTERPOLATION_LINEAR] = share * share / 2,
                                [INTERPOLATION_SMOOTH] = share * share * share * (1 - share / 2)};
        area += length * (key[-1].value[0] * share +
                          (key->value[0] - key[-1].value[0]) * risen[track->interpolation]);
    }
    return area;
}

static double area_until(const struct track *track, double time)
{
    const struct keyframe *first = track->keys;
    const struct keyframe *last = track->keys + track->count - 1;
    if (time <= first->time)
        return first->value[0] * (time - first->time);
    if (!track->loop)
        return area_within(track, time) + last->value[0] * fmax(time - last->time, 0);
    const double loops = floor((time - first->time) / (last->time - first->time));
    return loops * area_within(track, last->time) +
           area_within(track, time - loops * (last->time - first->time));
}

double track_integral(const struct track *track, double from, double to)
{
    if (track->count < 2)
        return track_number(track, from) * (to - from);
    return area_until(track, to) - area_until(track, from);
}

double track_largest(const struct track *track)
{
    double largest = 0;
    for (size_t i = 0; i < track->count; i++)
        largest = fmax(largest, vector_length(track->keys[i].value));
    return largest;
}

bool track_jumps(const struct track *track)
{
    return !isfinite(track_top_speed(track)) ||
           (track->loop && track->count > 1 &&
            vector_distance(track->keys->value, track->keys[track->count - 1].value) > 0);
}

void track_rate(const struct track *track, double from, double to, double rate[3])
{
    double before[3];
    track_at(track, from, before);
    track_at(track, to, rate);
    const bool jumped = track->interpolation == INTERPOLATION_STEP ||
                        (track->loop && vector_distance(rate, before) >
                                            1.001 * track_top_speed(track) * (to - from));
    for (int k = 0; k < 3; k++)
        rate[k] = jumped ? 0 : (rate[k] - before[k]) / (to - from);
}
