// The floor: the collider's face that heights are measured from.
#pragma once

#include "store/snapshot.h"

enum floor_source {
    FLOOR_GRAINS, // no collider was found
    FLOOR_PLANE,
    FLOOR_MESH
};

// z = level + slope·(x, y)
struct floor {
    enum floor_source source;
    double level;
    double slope[2];
};

static inline double floor_under(const struct floor *floor, double x, double y)
{
    return floor->level + floor->slope[0] * x + floor->slope[1] * y;
}

// The highest face under a point, among those tilted by less than 60 degrees; or else z = 0.
struct floor floor_find(const struct snapshot *snapshot, const double point[3], bool with_meshes);
