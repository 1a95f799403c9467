// Looks straight down from a point for a collider.
#include "analysis/floor.h"

#include "base/vector.h"

struct search {
    const double *point;
    double highest;
    struct floor floor;
};

static void try_face(struct search *search, enum floor_source source, const double on_face[3],
                     const double normal[3])
{
    if (!(normal[2] > 0.5 * vector_length(normal)))
        return;
    const struct floor face = {source,
                               vector_dot(normal, on_face) / normal[2],
                               {-normal[0] / normal[2], -normal[1] / normal[2]}};
    const double z = floor_under(&face, search->point[0], search->point[1]);
    if (z <= search->point[2] && z > search->highest) {
        search->highest = z;
        search->floor = face;
    }
}

// Either winding will do, since an open mesh has no inside.
static void try_triangle(struct search *search, const struct mesh *mesh, size_t triangle)
{
    const uint32_t *vertices = mesh->triangles + 3 * triangle;
    double corners[3][3]; // from the point
    for (int k = 0; k < 3; k++)
        for (int axis = 0; axis < 3; axis++)
            corners[k][axis] = mesh->vertices[3 * (size_t)vertices[k] + axis] - search->point[axis];
    double normal[3] = {0, 0, 0};
    bool left = false, right = false;
    for (int k = 0; k < 3; k++) {
        double swept[3];
        vector_cross(corners[k], corners[(k + 1) % 3], swept);
        left |= swept[2] > 0;
        right |= swept[2] < 0;
        for (int axis = 0; axis < 3; axis++)
            normal[axis] += swept[axis];
    }
    if (left && right)
        return;
    for (int axis = 0; axis < 3 && right; axis++)
        normal[axis] = -normal[axis];
    try_face(search, FLOOR_MESH, &mesh->vertices[3 * (size_t)vertices[0]], normal);
}

struct floor floor_find(const struct snapshot *snapshot, const double point[3], bool with_meshes)
{
    struct search search = {point, -INFINITY, {FLOOR_GRAINS}};
    for (size_t k = 0; k < snapshot->collider_count; k++) {
        const struct scenery *collider = &snapshot->colliders[k];
        if (collider->is_plane)
            try_face(&search, FLOOR_PLANE, collider->point, collider->normal);
        for (size_t i = 0; with_meshes && i < collider->mesh.triangle_count; i++)
            try_triangle(&search, &collider->mesh, i);
    }
    return search.floor;
}
