// Finds the nearest place on the mesh for the nodes in a band round it, and sweeps those places
// outward. A search from far away is slow, because many faces are then almost equally near.
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "geometry/distance.h"

static const double BAND = 4; // in spacings
static const double MOST_NODES = 1 << 28;

// Until the signs are set, the grid's values are the squared distances to `nearest`. Both are in
// spacings, and infinite where no place is known yet.
struct sampling {
    const struct mesh_index *index;
    struct distance_grid *grid;
    double half_thickness;
    double reach; // of the band, in spacings
    float (*nearest)[3];
};

static size_t number(const struct distance_grid *grid, const size_t node[3])
{
    return node[0] + grid->dims[0] * (node[1] + grid->dims[1] * node[2]);
}

static void locate(const struct distance_grid *grid, const size_t node[3], double point[3])
{
    for (int axis = 0; axis < 3; axis++)
        point[axis] = grid->origin[axis] + grid->spacing * (double)node[axis];
}

static void search_row(void *context, size_t row)
{
    const struct sampling *sampling = context;
    struct distance_grid *grid = sampling->grid;
    const double limit = sampling->reach * grid->spacing;
    size_t node[3] = {0, row % grid->dims[1], row / grid->dims[1]};
    for (; node[0] < grid->dims[0]; node[0]++) {
        double point[3], nearest[3] = {INFINITY, INFINITY, INFINITY};
        locate(grid, node, point);
        const double distance = mesh_index_distance(sampling->index, point, limit, nearest);
        const size_t i = number(grid, node);
        grid->values[i] = distance < limit ? pow(distance / grid->spacing, 2) : INFINITY;
        for (int axis = 0; axis < 3; axis++)
            sampling->nearest[i][axis] = (nearest[axis] - grid->origin[axis]) / grid->spacing;
    }
}

// Gives a node the best place of its nine neighbours in the plane `from` across an axis.
static void inherit(const struct sampling *sampling, const size_t node[3], int across, size_t from)
{
    const struct distance_grid *grid = sampling->grid;
    const size_t i = number(grid, node);
    float best = grid->values[i];
    if (best < sampling->reach * sampling->reach)
        return;
    size_t first[3], last[3], other[3];
    for (int axis = 0; axis < 3; axis++) {
        first[axis] = node[axis] - (node[axis] > 0);
        last[axis] = node[axis] + (node[axis] + 1 < grid->dims[axis]);
    }
    first[across] = last[across] = from;
    const float here[3] = {node[0], node[1], node[2]};
    const float *chosen = sampling->nearest[i];
    for (other[2] = first[2]; other[2] <= last[2]; other[2]++) {
        for (other[1] = first[1]; other[1] <= last[1]; other[1]++) {
            for (other[0] = first[0]; other[0] <= last[0]; other[0]++) {
                const float *place = sampling->nearest[number(grid, other)];
                const float x = place[0] - here[0], y = place[1] - here[1], z = place[2] - here[2];
                const float squared = x * x + y * y + z * z;
                chosen = squared < best ? place : chosen;
                best = squared < best ? squared : best;
            }
        }
    }
    grid->values[i] = best;
    memmove(sampling->nearest[i], chosen, sizeof *sampling->nearest);
}

static void sweep_plane(const struct sampling *sampling, int across, size_t from, size_t to)
{
    const size_t *dims = sampling->grid->dims;
    const int fast = across == 0, slow = across == 2 ? 1 : 2;
    size_t node[3] = {to, to, to};
    for (node[slow] = 0; node[slow] < dims[slow]; node[slow]++)
        for (node[fast] = 0; node[fast] < dims[fast]; node[fast]++)
            inherit(sampling, node, across, from);
}

static void sign_row(void *context, size_t row)
{
    const struct sampling *sampling = context;
    struct distance_grid *grid = sampling->grid;
    size_t node[3] = {0, row % grid->dims[1], row / grid->dims[1]};
    bool inside = false;
    for (; node[0] < grid->dims[0]; node[0]++) {
        float *value = &grid->values[number(grid, node)];
        const double distance = grid->spacing * sqrt((double)*value);
        // A row starts outside, and changes side only next to the surface.
        if (distance < 1.5 * grid->spacing) {
            double point[3];
            locate(grid, node, point);
            inside = mesh_index_inside(sampling->index, point);
        }
        *value = (inside ? -distance : distance) - sampling->half_thickness;
    }
}

static silt_status lay_out(const struct mesh *mesh, double margin, struct distance_grid *grid,
                           silt_error *error)
{
    double low[3], high[3], dims[3];
    mesh_bounds(mesh, low, high);
    for (int axis = 0; axis < 3; axis++)
        dims[axis] = fmax(ceil((high[axis] - low[axis] + 2 * margin) / grid->spacing), 1) + 1;
    if (!(dims[0] * dims[1] * dims[2] <= MOST_NODES))
        return FAIL(error, SILT_BAD_INPUT,
                    "a spacing of %g gives the mesh a distance grid of %.6g x %.6g x %.6g nodes, "
                    "and the most is %.0f in all",
                    grid->spacing, dims[0], dims[1], dims[2], MOST_NODES);
    for (int axis = 0; axis < 3; axis++) {
        grid->dims[axis] = (size_t)dims[axis];
        grid->origin[axis] = (low[axis] + high[axis] - (dims[axis] - 1) * grid->spacing) / 2;
    }
    return SILT_OK;
}

static silt_status sample(struct sampling *sampling, silt_error *error)
{
    struct distance_grid *grid = sampling->grid;
    const size_t rows = grid->dims[1] * grid->dims[2];
    grid->values = allocate(rows * grid->dims[0], sizeof *grid->values);
    if (!grid->values)
        return FAIL_MEMORY(error);
    sampling->nearest = allocate(rows * grid->dims[0], sizeof *sampling->nearest);
    if (!sampling->nearest)
        return FAIL_MEMORY(error);
    sampling->reach = sampling->half_thickness / grid->spacing + BAND;
    parallel_for(rows, search_row, sampling);
    for (int axis = 0; axis < 3; axis++) {
        for (size_t plane = 1; plane < grid->dims[axis]; plane++)
            sweep_plane(sampling, axis, plane - 1, plane);
        for (size_t plane = grid->dims[axis] - 1; plane > 0; plane--)
            sweep_plane(sampling, axis, plane, plane - 1);
    }
    parallel_for(rows, sign_row, sampling);
    free(sampling->nearest);
    return SILT_OK;
}

silt_status distance_grid_create(const struct mesh *mesh, double spacing, double margin,
                                 double thickness, struct distance_grid *grid, silt_error *error)
{
    if (mesh->triangle_count == 0)
        return FAIL(error, SILT_BAD_INPUT, "the mesh has no triangles");
    if (!(spacing > 0 && margin >= 0 && thickness >= 0 && isfinite(spacing + margin + thickness)))
        return FAIL(error, SILT_BAD_INPUT,
                    "a distance grid needs a positive spacing, and a margin and thickness of at "
                    "least 0, all finite; got %g, %g and %g",
                    spacing, margin, thickness);
    struct mesh_index *index = NULL;
    TRY(mesh_index_create(mesh, &index, error));
    *grid = (struct distance_grid){.spacing = spacing, .closed = mesh_index_closed(index)};
    struct sampling sampling = {index, grid, grid->closed ? 0 : thickness / 2};
    silt_status status = lay_out(mesh, margin + sampling.half_thickness, grid, error);
    if (status == SILT_OK)
        status = sample(&sampling, error);
    mesh_index_free(index);
    if (status != SILT_OK)
        distance_grid_free(grid);
    return status;
}

void distance_grid_free(struct distance_grid *grid)
{
    free(grid->values);
    *grid = (struct distance_grid){0};
}
