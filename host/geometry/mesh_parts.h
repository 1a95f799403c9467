// Divides a watertight mesh into closed surfaces, and finds the outside of each.
#pragma once

#include <stdbool.h>

#include "geometry/mesh.h"

struct mesh_part {
    double volume; // once wound outward; not a true volume if the part is tangled
    int winding;   // as given: 1 if all outward, -1 if all inward, and 0 if mixed
    bool tangled;  // no winding is consistent
};

// Starts zeroed.
struct mesh_parts {
    size_t count;
    struct mesh_part *items;
    uint32_t *part; // of each triangle
    bool *inward;   // whether each triangle is wound inward
};

// An open mesh has no parts, and its arrays stay NULL.
silt_status mesh_parts_find(const struct mesh *mesh, struct mesh_parts *parts, silt_error *error);
void mesh_parts_free(struct mesh_parts *parts);

// For each side of each triangle, the side that runs back along the same edge. Side k starts at
// `triangles[k]`. The mesh must be closed and consistently wound. NULL if memory ran out.
uint32_t *mesh_partners(const struct mesh *mesh);
