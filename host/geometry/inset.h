// Finds places that are at least some depth inside a closed mesh.
#pragma once

#include <stdbool.h>

#include "geometry/mesh.h"
#include "geometry/triangle_tree.h"

enum {
    INSET_MOST_PLANES = 64
};

// All that has dot(normal, x) <= offset.
struct half_space {
    double normal[3];
    double offset;
};

// Starts zeroed. A simple convex mesh is kept as its planes, and any other as its triangles.
struct inset {
    int plane_count;
    struct half_space planes[INSET_MOST_PLANES];
    struct triangle_tree triangles;
    const struct mesh *mesh;
};

// Borrows the mesh, which must be wound outward.
silt_status inset_create(struct inset *inset, const struct mesh *mesh, silt_error *error);
void inset_free(struct inset *inset);

// Moves a point until it is `depth` inside: to the nearest such place if the mesh is convex. If it
// had to move, `normal` becomes the mean outward normal of what it then touches. False if no place
// was found.
bool inset_settle(const struct inset *inset, double depth, double point[3], double normal[3]);
