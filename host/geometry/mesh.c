// Sizes, joins, moves and welds meshes.
#include "geometry/mesh.h"

#include <stdbool.h>
#include <string.h>

#include "base/memory.h"
#include "base/order.h"
#include "base/vector.h"

static const double WELD_TOLERANCE = 1e-6; // of the mesh's size: ten roundings of a float

// Leaves the counts as they were.
static silt_status reserve(struct mesh *mesh, size_t vertex_count, size_t triangle_count,
                           silt_error *error)
{
    if (vertex_count >= UINT32_MAX || triangle_count >= UINT32_MAX / 3)
        return FAIL(error, SILT_BAD_INPUT, "a mesh of %zu vertices and %zu triangles is too large",
                    vertex_count, triangle_count);
    double *vertices = reallocate(mesh->vertices, vertex_count, 3 * sizeof *vertices);
    if (!vertices)
        return FAIL_MEMORY(error);
    mesh->vertices = vertices;
    uint32_t *triangles = reallocate(mesh->triangles, triangle_count, 3 * sizeof *triangles);
    if (!triangles)
        return FAIL_MEMORY(error);
    mesh->triangles = triangles;
    return SILT_OK;
}

silt_status mesh_allocate(struct mesh *mesh, size_t vertex_count, size_t triangle_count,
                          silt_error *error)
{
    TRY(reserve(mesh, vertex_count, triangle_count, error));
    memset(mesh->vertices, 0, 3 * vertex_count * sizeof *mesh->vertices);
    memset(mesh->triangles, 0, 3 * triangle_count * sizeof *mesh->triangles);
    mesh->vertex_count = vertex_count;
    mesh->triangle_count = triangle_count;
    return SILT_OK;
}

silt_status mesh_append(struct mesh *mesh, const struct mesh *other, silt_error *error)
{
    TRY(reserve(mesh, mesh->vertex_count + other->vertex_count,
                mesh->triangle_count + other->triangle_count, error));
    for (size_t k = 0; k < 3 * other->vertex_count; k++)
        mesh->vertices[3 * mesh->vertex_count + k] = other->vertices[k];
    for (size_t k = 0; k < 3 * other->triangle_count; k++)
        mesh->triangles[3 * mesh->triangle_count + k] = other->triangles[k] + mesh->vertex_count;
    mesh->vertex_count += other->vertex_count;
    mesh->triangle_count += other->triangle_count;
    return SILT_OK;
}

void mesh_bounds(const struct mesh *mesh, double low[3], double high[3])
{
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = high[axis] = mesh->vertex_count ? mesh->vertices[axis] : 0;
        for (size_t i = 1; i < mesh->vertex_count; i++) {
            low[axis] = fmin(low[axis], mesh->vertices[3 * i + axis]);
            high[axis] = fmax(high[axis], mesh->vertices[3 * i + axis]);
        }
    }
}

double mesh_size(const struct mesh *mesh)
{
    double low[3], high[3];
    mesh_bounds(mesh, low, high);
    return fmax(high[0] - low[0], fmax(high[1] - low[1], high[2] - low[2]));
}

double mesh_normal(const struct mesh *mesh, size_t triangle, double normal[3])
{
    double first[3], second[3];
    vector_subtract(mesh_corner(mesh, triangle, 1), mesh_corner(mesh, triangle, 0), first);
    vector_subtract(mesh_corner(mesh, triangle, 2), mesh_corner(mesh, triangle, 0), second);
    vector_cross(first, second, normal);
    const double length = vector_length(normal);
    // A needle's normal is rounding noise.
    const bool needle = length <= 1e-9 * (vector_dot(first, first) + vector_dot(second, second));
    for (int axis = 0; axis < 3; axis++)
        normal[axis] = needle ? 0 : normal[axis] / length;
    return length / 2;
}

void mesh_transform(struct mesh *mesh, const double matrix[3][3], const double shift[3])
{
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        double *vertex = &mesh->vertices[3 * i];
        const double old[3] = {vertex[0], vertex[1], vertex[2]};
        for (int axis = 0; axis < 3; axis++)
            vertex[axis] = vector_dot(matrix[axis], old) + shift[axis];
    }
    double third[3];
    vector_cross(matrix[0], matrix[1], third);
    if (vector_dot(third, matrix[2]) >= 0)
        return;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        uint32_t *corners = &mesh->triangles[3 * t];
        const uint32_t second = corners[1];
        corners[1] = corners[2];
        corners[2] = second;
    }
}

struct ranked {
    double rank;
    uint32_t vertex;
};

static int by_rank(const void *a, const void *b)
{
    const struct ranked *first = a, *second = b;
    return first->rank != second->rank ? COMPARE(first->rank, second->rank)
                                       : COMPARE(first->vertex, second->vertex);
}

static bool coincide(const struct mesh *mesh, size_t i, size_t j, double tolerance)
{
    double gap[3];
    for (int axis = 0; axis < 3; axis++)
        gap[axis] = mesh->vertices[3 * i + axis] - mesh->vertices[3 * j + axis];
    return vector_length(gap) <= tolerance;
}

// Sweeps along a direction that no regular mesh has a face across, so few vertices tie.
static void find_twins(const struct mesh *mesh, struct ranked *order, uint32_t *twins)
{
    double direction[3] = {1, M_SQRT2, M_E};
    vector_normalize(direction);
    const double tolerance = WELD_TOLERANCE * mesh_size(mesh);
    for (size_t i = 0; i < mesh->vertex_count; i++)
        order[i] = (struct ranked){vector_dot(&mesh->vertices[3 * i], direction), i};
    qsort(order, mesh->vertex_count, sizeof *order, by_rank);
    size_t kept = 0;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const struct ranked next = order[i];
        uint32_t twin = next.vertex;
        for (size_t k = kept; k-- > 0 && next.rank - order[k].rank <= tolerance;)
            if (coincide(mesh, next.vertex, order[k].vertex, tolerance))
                twin = order[k].vertex;
        twins[next.vertex] = twin;
        if (twin == next.vertex)
            order[kept++] = next;
    }
}

static void merge_corners(struct mesh *mesh, const uint32_t *twins)
{
    size_t kept = 0;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        uint32_t *corners = &mesh->triangles[3 * kept];
        for (int corner = 0; corner < 3; corner++)
            corners[corner] = twins[mesh->triangles[3 * t + corner]];
        kept += corners[0] != corners[1] && corners[1] != corners[2] && corners[2] != corners[0];
    }
    mesh->triangle_count = kept;
}

static void drop_unused_vertices(struct mesh *mesh, uint32_t *places)
{
    memset(places, 0, mesh->vertex_count * sizeof *places);
    for (size_t k = 0; k < 3 * mesh->triangle_count; k++)
        places[mesh->triangles[k]] = 1;
    size_t kept = 0;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        if (!places[i])
            continue;
        memmove(&mesh->vertices[3 * kept], &mesh->vertices[3 * i], 3 * sizeof *mesh->vertices);
        places[i] = kept++;
    }
    mesh->vertex_count = kept;
    for (size_t k = 0; k < 3 * mesh->triangle_count; k++)
        mesh->triangles[k] = places[mesh->triangles[k]];
}

silt_status mesh_weld(struct mesh *mesh, silt_error *error)
{
    struct ranked *order = allocate(mesh->vertex_count, sizeof *order);
    uint32_t *twins = allocate(mesh->vertex_count, sizeof *twins);
    const silt_status status = order && twins ? SILT_OK : FAIL_MEMORY(error);
    if (status == SILT_OK) {
        find_twins(mesh, order, twins);
        merge_corners(mesh, twins);
        drop_unused_vertices(mesh, twins);
    }
    free(order);
    free(twins);
    return status;
}
