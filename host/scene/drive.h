// What the estimates of how fields and links drive the particles share. docs/toolkit.md states the
// rules.
#pragma once

#include "scene/impacts.h"
#include "scene/stages.h"

struct drive {
    double rate; // steps per unit time
    double squared_speed;
    double acceleration;
};

// What is known of a node at its birth.
struct node {
    double position[3];
    double mass;
    double speed;
    double stiffness; // the sums over its springs, twice for those whose other end moves
    double damping;
    int springs;
};

static inline void raise_to(double *value, double least)
{
    *value = fmax(*value, least);
}

static inline double least_of(const struct track *track)
{
    double least = INFINITY;
    for (size_t k = 0; k < track->count; k++)
        least = fmin(least, track->keys[k].value[0]);
    return least;
}

// The speed of a keyframed point, or 0 for one that only steps.
static inline double speed_of(const struct track *track)
{
    return isfinite(track_top_speed(track)) ? track_top_speed(track) : 0;
}

// drive_fields.c
struct drive drive_of_fields(const struct description *scene, const struct plan *plan,
                             const struct node *nodes);
