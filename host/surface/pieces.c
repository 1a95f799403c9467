// Meshes fragments as dry mud, and puts shapes in their places.
#include "surface/pieces.h"

#include "base/memory.h"
#include "geometry/mass.h"

static silt_status mesh_fragment(struct stored_shape *shape, double detail, silt_error *error)
{
    const size_t count = shape->grain_count;
    double *values = allocate(count, 5 * sizeof *values);
    if (!values)
        return FAIL_MEMORY(error);
    struct column columns[] = {{"position", 3, .values = values},
                               {"radius", 1, .values = values + 3 * count},
                               {"fragment", 1, .values = values + 4 * count}};
    for (size_t i = 0; i < count; i++) {
        memcpy(&columns[0].values[3 * i], &shape->grains[4 * i], sizeof(double[3]));
        columns[1].values[i] = shape->grains[4 * i + 3];
    }
    struct surface surface = {0};
    const silt_status status = surface_build(
        &(struct snapshot){.count = count, .columns = columns, .column_count = LENGTH(columns)},
        detail, &surface, error);
    if (status == SILT_OK) {
        mesh_free(&shape->mesh);
        shape->mesh = surface.mesh;
        surface.mesh = (struct mesh){0};
    }
    surface_free(&surface);
    free(values);
    return status;
}

silt_status surface_mesh_shapes(struct stored_pieces *pieces, double detail, silt_error *error)
{
    for (size_t s = 0; s < pieces->shape_count; s++)
        if (pieces->shapes[s].grain_count && !pieces->shapes[s].mesh.triangle_count)
            TRY(mesh_fragment(&pieces->shapes[s], detail, error));
    return SILT_OK;
}

static bool grow(void *pointer, size_t count, size_t size)
{
    void **items = pointer, *grown = reallocate(*items, count, size);
    *items = grown ? grown : *items;
    return grown;
}

static void add_piece(struct surface *surface, const struct stored_piece *piece,
                      const struct mesh *shape)
{
    struct mesh *mesh = &surface->mesh;
    const double determinant = matrix_determinant(&piece->matrix);
    for (size_t k = 0; k < 3 * shape->triangle_count; k++) {
        const size_t source = determinant < 0 ? k + 2 - 2 * (k % 3) : k;
        mesh->triangles[3 * mesh->triangle_count + k] =
            shape->triangles[source] + mesh->vertex_count;
    }
    mesh->triangle_count += shape->triangle_count;
    for (size_t k = 0; k < shape->vertex_count; k++) {
        const size_t v = mesh->vertex_count++;
        piece_to_world(piece, &shape->vertices[3 * k], &mesh->vertices[3 * v]);
        surface->grains[v] = piece->row;
        surface->fragments[v] = -1;
        surface->sharp[v] = true;
    }
    surface->shell_count += shape->triangle_count > 0;
    surface->volume += fabs(determinant) * mesh_mass_of_parts(shape).volume;
}

silt_status surface_add_pieces(struct surface *surface, const struct stored_pieces *pieces,
                               silt_error *error)
{
    size_t vertices = surface->mesh.vertex_count, triangles = surface->mesh.triangle_count;
    for (size_t i = 0; i < pieces->count; i++) {
        vertices += piece_mesh(pieces, i)->vertex_count;
        triangles += piece_mesh(pieces, i)->triangle_count;
    }
    if (vertices >= INT32_MAX || triangles >= INT32_MAX)
        return FAIL(error, SILT_BAD_INPUT,
                    "the pieces have %zu triangles, too many for one mesh; .usda holds each shape "
                    "once",
                    triangles);
    if (!grow(&surface->mesh.vertices, vertices, sizeof(double[3])) ||
        !grow(&surface->mesh.triangles, triangles, sizeof(uint32_t[3])) ||
        !grow(&surface->grains, vertices, sizeof *surface->grains) ||
        !grow(&surface->fragments, vertices, sizeof *surface->fragments) ||
        !grow(&surface->sharp, vertices, sizeof *surface->sharp))
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < pieces->count; i++)
        add_piece(surface, &pieces->items[i], piece_mesh(pieces, i));
    return SILT_OK;
}
