// Lines a closed mesh with equal grains, which touch its faces from inside.
#pragma once

#include "geometry/mesh.h"

// Starts zeroed, and is safe to free after any failure.
struct lining {
    size_t count;
    double radius;
    double depth;     // of their centres: less than the radius if they stand out
    double *position; // three numbers each
    double *normal;   // outward and of unit length; at an edge, between those of its faces
};

// The mesh must be wound outward, as by mesh_orient. Corners get grains first, then edges, then
// faces, with no gap that one of the grains could pass. A box gets an even lattice, no more than a
// diameter apart. Neighbours may overlap.
//
// A thin or small shape gets smaller grains than `radius`, but none below `least_radius`, which may
// be 0. Where even those do not fit, they stand out of it.
silt_status lining_create(const struct mesh *mesh, double radius, double least_radius,
                          struct lining *lining, silt_error *error);
void lining_free(struct lining *lining);
