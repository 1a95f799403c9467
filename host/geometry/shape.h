// Solid shapes that can be filled with grains.
#pragma once

#include <stdbool.h>

enum shape_kind {
    SHAPE_BOX,
    SHAPE_SPHERE,
    SHAPE_CYLINDER
};

struct shape {
    enum shape_kind kind;
    double center[3];
    // Half the extent along each local axis. A sphere's radius is the first; so is a cylinder's,
    // whose axis is the last.
    double half[3];
    double axes[3][3]; // the local axes in the world, orthonormal
    bool endless[3];   // a box that spans a periodic axis has no faces across it
};

// The volume left when every face has moved inward by `inset`.
double shape_volume(const struct shape *shape, double inset);
// The radius of the largest sphere that fits.
double shape_inner_radius(const struct shape *shape);
// Half the extent along a world axis.
double shape_half_extent(const struct shape *shape, int axis);
// Moves a point to the nearest place that is at least `inset` inside. True if it had to move.
bool shape_confine(const struct shape *shape, double inset, double point[3]);
// The world point at local coordinates.
void shape_to_world(const struct shape *shape, const double local[3], double point[3]);
