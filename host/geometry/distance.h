// How far a point is from a mesh, and on which side.
//
// The inside of a closed mesh is the union of its closed parts, however their triangles are wound.
// One exception makes hollows possible: a part that lies within the others, and is wholly wound
// against the largest, is a cavity. An open mesh has no inside.
//
// If the winding is inconsistent, parts that both overlap and share an edge are told apart only by
// being listed one after another.
#pragma once

#include <stdbool.h>

#include "geometry/mesh.h"

// A search structure. It keeps no pointer to the mesh, and threads may query it at the same time.
struct mesh_index;

// The mesh must be welded.
silt_status mesh_index_create(const struct mesh *mesh, struct mesh_index **index,
                              silt_error *error);
void mesh_index_free(struct mesh_index *index);
// Whether the mesh is watertight and encloses something, which a two-sided sheet does not.
bool mesh_index_closed(const struct mesh_index *index);
// A point on the surface may get either answer.
bool mesh_index_inside(const struct mesh_index *index, const double point[3]);
// The exact distance to the nearest triangle, even one buried in another part, or `limit` if none
// is nearer. `limit` may be INFINITY, but a small one is much quicker. `nearest` may be NULL, and
// is set only if the result is below `limit`.
double mesh_index_distance(const struct mesh_index *index, const double point[3], double limit,
                           double nearest[3]);

typedef void overlap_visitor(void *context, const double point[3], double volume);

// Samples what a sum over a closed mesh's parts gets wrong, which is nothing unless they overlap or
// tangle. Each visit gives a volume, negative in an overlap, that is to be added at a point.
void mesh_sample_overlap(const struct mesh *mesh, const struct mesh_index *index,
                         overlap_visitor *visit, void *context);

// Starts zeroed. Node (i, j, k) is at `origin + spacing * (i, j, k)`, and its value is
// `values[i + dims[0] * (j + dims[1] * k)]`.
struct distance_grid {
    double origin[3];
    double spacing;
    size_t dims[3]; // at least 2 each
    bool closed;    // false if the mesh was taken as a shell
    float *values;  // negative inside
};

// Samples the signed distance of a welded mesh, out to at least `margin` beyond its surface. An
// open mesh is a shell, `thickness` thick in all. Values are exact within four spacings of the
// surface. Further out they come from the neighbours' nearest places, and may be a fraction of a
// spacing too far from zero. A grid of more than 2^28 nodes is refused.
silt_status distance_grid_create(const struct mesh *mesh, double spacing, double margin,
                                 double thickness, struct distance_grid *grid, silt_error *error);
void distance_grid_free(struct distance_grid *grid);
