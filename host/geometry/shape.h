// Solid shapes that can be filled with grains.
#pragma once

#include <math.h>
#include <stdbool.h>

#include "geometry/solid.h"

enum shape_kind {
    SHAPE_BOX,
    SHAPE_SPHERE,
    SHAPE_CYLINDER,
    SHAPE_FIELD
};

// A distance grid, which a shape shows at any size.
struct field_shape {
    struct solid grid;
    double scale;
    double volume; // these three are at a scale of 1
    double area;
    double depth;
};

struct shape {
    enum shape_kind kind;
    double center[3];
    // Half the extent along each local axis. A sphere's radius is the first; so is a cylinder's,
    // whose axis is the last.
    double half[3];
    double axes[3][3]; // the local axes in the world, orthonormal
    bool endless[3];   // a box that spans a periodic axis has no faces across it
    struct field_shape field;
};

static inline double ball_volume(double radius)
{
    return 4 * M_PI / 3 * radius * radius * radius;
}

// The inside of a grid, whose distances it borrows.
struct shape shape_from_grid(const struct solid *grid);
// Sets a field's size, about its centre.
void shape_set_scale(struct shape *shape, double scale);
// How far a point is inside a field.
double shape_depth(const struct shape *shape, const double point[3], double normal[3]);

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
