// Solids that are known by their signed distance, in a frame of their own.
#pragma once

#include <stddef.h>

#include "common/fields.h"

// SOLID_PLANE is all that lies below z = 0.
//
// SOLID_BOX is a box grown by `rounding`, so with no size it is a sphere, and with a length alone a
// capsule. A `mirror` makes it two boxes, that far from the centre on either side.
//
// SOLID_GRID has distances at the corners of cubic cells that fill `half_size` about the centre.
struct solid {
    enum solid_kind kind;
    double center[3];
    double half_size[3];
    double mirror[3];
    double rounding;
    double cell;
    size_t samples[3];
    const float *distances; // x runs fastest
};

// Negative inside. The normal is the unit vector along which it grows, or zero if there is none.
double solid_distance(const struct solid *solid, const double point[3], double normal[3]);
// How far it reaches from its frame's origin along a unit vector; not for a plane.
double solid_extent(const struct solid *solid, const double direction[3]);

static inline size_t solid_sample_count(const struct solid *solid)
{
    return solid->samples[0] * solid->samples[1] * solid->samples[2];
}
