// The surface of a frame's grains: a closed, manifold mesh for each fragment.
#pragma once

#include "store/snapshot.h"

// Those that the mesher reads, if the frame has them.
#define SURFACE_FIELDS                                                                             \
    "id", "position", "radius", "grain_radius", "water", "species", "fragment", "cell",            \
        "cell_offset"

// Starts zeroed. A fragment's vertices are together, and so are its triangles.
struct surface {
    struct mesh mesh;
    uint32_t *grains; // for each vertex, the row of a grain beside it, in its own fragment
    bool *sharp;      // for each vertex, whether it is on the edge of a flat face
    size_t shell_count;
    double volume;
};

// The frame must have passed series_need_spheres. `detail` is the grid's cells to a grain's radius,
// or NaN for the usual. Free the surface even if this fails.
silt_status surface_build(const struct snapshot *snapshot, double detail, struct surface *surface,
                          silt_error *error);
// A unit normal for each vertex, or zeros for a sharp one. NULL if there is no memory.
float *surface_normals(const struct surface *surface);
void surface_free(struct surface *surface);
