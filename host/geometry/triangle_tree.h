// A hierarchy of boxes over triangles.
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "geometry/triangle.h"

struct face {
    struct triangle triangle;
    uint32_t label; // the caller's
};

// Starts zeroed, and owns its faces.
struct triangle_tree {
    size_t count;
    struct face *faces;
    struct tree_box *boxes;
};

// Call once the faces are filled in. It reorders them.
silt_status triangle_tree_build(struct triangle_tree *hierarchy, silt_error *error);
void triangle_tree_free(struct triangle_tree *hierarchy);
// The nearest face, whose squared distance replaces `squared`, or NULL if none is nearer than that.
const struct face *triangle_tree_nearest(const struct triangle_tree *hierarchy,
                                         const double point[3], double *squared);

typedef void crossing_visitor(void *context, uint32_t label, int crossing);

// Visits the faces that a ray towards +z crosses, as by triangle_crossing.
void triangle_tree_cross(const struct triangle_tree *hierarchy, const double point[3],
                         crossing_visitor *visit, void *context);

typedef void near_visitor(void *context, const struct face *face, double distance);

// Visits the faces that are nearer than `range`.
void triangle_tree_within(const struct triangle_tree *hierarchy, const double point[3],
                          double range, near_visitor *visit, void *context);
