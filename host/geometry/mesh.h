// Triangle meshes.
#pragma once

#include <stdint.h>
#include <stdlib.h>

// Starts zeroed. Seen from outside, a triangle's corners run anticlockwise.
struct mesh {
    size_t vertex_count;
    size_t triangle_count;
    double *vertices;    // three numbers each
    uint32_t *triangles; // three vertices each
};

static inline void mesh_free(struct mesh *mesh)
{
    free(mesh->vertices);
    free(mesh->triangles);
    *mesh = (struct mesh){0};
}
