// A frame's grains as the measures see them: checked, and sorted into clusters that touch.
#pragma once

#include "store/snapshot.h"

struct cluster {
    size_t count;
    double low[3]; // the corners of its box, as grains_place gives them
    double high[3];
    bool stray; // only a few grains, where other clusters have more
};

struct grains {
    size_t count;
    const double *position; // borrowed from the snapshot, as are the next three
    const double *radius;   // NULL if the frame has none. All grains are then one cluster
    const double *fragment; // NULL if the frame has none
    const struct space *space;
    double diameter;  // the mean
    double middle[3]; // along periodic axes, where the grains gather
    uint32_t *cluster_of;
    struct cluster *clusters;
    size_t cluster_count;
    size_t largest; // the most grains in a cluster
};

// Fills zeroed grains. Free them even if this fails. `path` is for messages.
silt_status grains_gather(const struct snapshot *snapshot, const char *path, struct grains *grains,
                          silt_error *error);
void grains_free(struct grains *grains);

static inline double grains_radius(const struct grains *grains, size_t i)
{
    return grains->radius ? grains->radius[i] : 0;
}

static inline double grains_volume(const struct grains *grains, size_t i)
{
    const double radius = grains_radius(grains, i);
    return 4 * M_PI / 3 * radius * radius * radius;
}

// A coordinate of the periodic image nearest the middle, so that a heap on a seam is whole.
static inline double grains_place(const struct grains *grains, size_t i, int axis)
{
    const double x = grains->position[3 * i + axis];
    const double period = grains->space->period[axis];
    return period > 0 ? x - period * rint((x - grains->middle[axis]) / period) : x;
}

// A coordinate of the shortest way from grain i to grain j.
static inline double grains_offset(const struct grains *grains, size_t i, size_t j, int axis)
{
    const double x = grains->position[3 * j + axis] - grains->position[3 * i + axis];
    const double period = grains->space->period[axis];
    return period > 0 ? x - period * rint(x / period) : x;
}
