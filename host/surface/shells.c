// Finds a mesh's separate shells, and removes those of buried pores and of specks.
#include "base/sets.h"
#include "base/vector.h"
#include "surface/internal.h"

#define LEAST_VOLUME 0.25 // of the body's smallest grain
#define REMOVED UINT32_MAX

// Leaves each shell's volume at its first vertex. A pore's faces inward, so its volume is negative.
static void measure(const struct mesh *mesh, uint32_t *shell, double *volumes)
{
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        sets_join(shell, mesh->triangles[3 * t], mesh->triangles[3 * t + 1]);
        sets_join(shell, mesh->triangles[3 * t], mesh->triangles[3 * t + 2]);
    }
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        shell[v] = sets_find(shell, v);
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        const size_t first = shell[mesh->triangles[3 * t]];
        double corners[3][3];
        double normal[3];
        for (int k = 0; k < 3; k++)
            vector_subtract(&mesh->vertices[3 * (size_t)mesh->triangles[3 * t + k]],
                            &mesh->vertices[3 * first], corners[k]);
        vector_cross(corners[0], corners[1], normal);
        volumes[first] += vector_dot(normal, corners[2]) / 6;
    }
}

// Turns each vertex's shell into its new index.
static void keep_vertices(const struct mesher *mesher, struct surface *surface, uint32_t *shell,
                          const double *volumes)
{
    struct mesh *mesh = &surface->mesh;
    size_t kept = 0;
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        const struct body *body = mesher_body(mesher, mesher->grains[surface->grains[v]].body);
        const double volume = volumes[shell[v]];
        if (!(volume > LEAST_VOLUME * body->grain_volume)) {
            shell[v] = REMOVED;
            continue;
        }
        if (shell[v] == v) {
            surface->shell_count++;
            surface->volume += volume;
        }
        memmove(&mesh->vertices[3 * kept], &mesh->vertices[3 * v], 3 * sizeof *mesh->vertices);
        surface->grains[kept] = surface->grains[v];
        surface->fragments[kept] = surface->fragments[v];
        surface->sharp[kept] = surface->sharp[v];
        shell[v] = (uint32_t)kept++;
    }
    mesh->vertex_count = kept;
}

bool shells_prune(const struct mesher *mesher, struct surface *surface)
{
    struct mesh *mesh = &surface->mesh;
    uint32_t *shell = sets_create(mesh->vertex_count);
    double *volumes = allocate(mesh->vertex_count, sizeof *volumes);
    const bool fits = shell && volumes;
    if (fits) {
        measure(mesh, shell, volumes);
        keep_vertices(mesher, surface, shell, volumes);
        size_t kept = 0;
        for (size_t k = 0; k < 3 * mesh->triangle_count; k++)
            if (shell[mesh->triangles[k]] != REMOVED)
                mesh->triangles[kept++] = shell[mesh->triangles[k]];
        mesh->triangle_count = kept / 3;
    }
    free(shell);
    free(volumes);
    return fits;
}
