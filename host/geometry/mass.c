// Sums the moments of the signed tetrahedra between each triangle and one point.
#include "geometry/mass.h"

#include "base/vector.h"
#include "geometry/distance.h"
#include "geometry/mesh_parts.h"

// The integrals of 1, x and x xᵀ over the inside, with x measured from `origin`.
struct moments {
    double origin[3];
    double volume;
    double first[3];
    double second[3][3];
    double area;
};

// A tetrahedron with corners 0, a, b and c has ∫ x xᵀ = V/20 (a aᵀ + b bᵀ + c cᵀ + s sᵀ), where
// s = a + b + c.
static void add_triangle(struct moments *moments, const struct mesh *mesh, size_t triangle)
{
    double arms[4][3] = {{0}}, normal[3];
    for (int corner = 0; corner < 3; corner++) {
        vector_subtract(mesh_corner(mesh, triangle, corner), moments->origin, arms[corner]);
        for (int axis = 0; axis < 3; axis++)
            arms[3][axis] += arms[corner][axis];
    }
    vector_cross(arms[0], arms[1], normal);
    const double volume = vector_dot(normal, arms[2]) / 6;
    moments->volume += volume;
    for (int row = 0; row < 3; row++) {
        moments->first[row] += volume / 4 * arms[3][row];
        for (int column = 0; column < 3; column++)
            for (int k = 0; k < 4; k++)
                moments->second[row][column] += volume / 20 * (arms[k][row] * arms[k][column]);
    }
    moments->area += mesh_normal(mesh, triangle, normal);
}

static void add_point(void *context, const double point[3], double volume)
{
    struct moments *moments = context;
    double arm[3];
    vector_subtract(point, moments->origin, arm);
    moments->volume += volume;
    for (int row = 0; row < 3; row++) {
        moments->first[row] += volume * arm[row];
        for (int column = 0; column < 3; column++)
            moments->second[row][column] += volume * (arm[row] * arm[column]);
    }
}

static struct moments moments_of(const struct mesh *mesh)
{
    struct moments moments = {0};
    double low[3], high[3];
    mesh_bounds(mesh, low, high);
    for (int axis = 0; axis < 3; axis++)
        moments.origin[axis] = (low[axis] + high[axis]) / 2;
    for (size_t t = 0; t < mesh->triangle_count; t++)
        add_triangle(&moments, mesh, t);
    return moments;
}

static struct mass mass_of(const struct moments *moments)
{
    struct mass mass = {moments->volume, moments->area};
    double offset[3], trace = 0;
    for (int axis = 0; axis < 3; axis++) {
        offset[axis] = mass.volume != 0 ? moments->first[axis] / mass.volume : 0;
        mass.centroid[axis] = moments->origin[axis] + offset[axis];
    }
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++)
            mass.inertia[row][column] =
                mass.volume * (offset[row] * offset[column]) - moments->second[row][column];
        trace -= mass.inertia[row][row];
    }
    for (int axis = 0; axis < 3; axis++)
        mass.inertia[axis][axis] += trace;
    return mass;
}

struct mass mesh_mass_of_parts(const struct mesh *mesh)
{
    const struct moments moments = moments_of(mesh);
    return mass_of(&moments);
}

silt_status mesh_mass(const struct mesh *mesh, struct mass *mass, silt_error *error)
{
    struct moments moments = moments_of(mesh);
    struct mesh_parts parts = {0};
    struct mesh_index *index = NULL;
    silt_status status = mesh_parts_find(mesh, &parts, error);
    if (status == SILT_OK && parts.count > 1)
        status = mesh_index_create(mesh, &index, error);
    if (index)
        mesh_sample_overlap(mesh, index, add_point, &moments);
    mesh_index_free(index);
    mesh_parts_free(&parts);
    *mass = mass_of(&moments);
    return status;
}
