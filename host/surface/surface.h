// The surface of a frame's grains: a closed, manifold mesh for each fragment.
#pragma once

#include "base/vector.h"
#include "store/snapshot.h"

// Those that the mesher reads, if the frame has them.
#define SURFACE_FIELDS                                                                             \
    "id", "position", "radius", "grain_radius", "water", "species", "fragment", "cell",            \
        "cell_offset", "piece"

// Starts zeroed. A fragment's vertices are together, and so are its triangles.
struct surface {
    struct mesh mesh;
    uint32_t *grains;  // for each vertex, the row of a grain beside it
    double *fragments; // for each vertex; -1 on mud with no bonds
    bool *sharp;       // for each vertex, whether it is on the edge of a flat face
    size_t shell_count;
    double volume;
};

// The frame must have passed series_need_spheres. `detail` multiplies the grid's fineness, and is
// NaN for the usual. The grains of rigid pieces are left out. Free the surface even if this fails.
silt_status surface_build(const struct snapshot *snapshot, double detail, struct surface *surface,
                          silt_error *error);
// A unit normal for each vertex, or zeros for a sharp one. NULL if there is no memory.
float *surface_normals(const struct surface *surface);
void surface_free(struct surface *surface);

// Outward, and as long as twice the triangle's area.
static inline void triangle_normal(const struct mesh *mesh, size_t triangle, double normal[3])
{
    const uint32_t *corners = &mesh->triangles[3 * triangle];
    double sides[2][3];
    for (int k = 0; k < 2; k++)
        vector_subtract(&mesh->vertices[3 * (size_t)corners[k + 1]],
                        &mesh->vertices[3 * (size_t)corners[0]], sides[k]);
    vector_cross(sides[0], sides[1], normal);
}
