// Draws the sites of a fracture, and finds each grain's nearest.
#include "model/fracture.h"

#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "base/random.h"

enum {
    ROWS_A_TURN = 1024
};

struct partition {
    const struct model *model;
    const struct particles *particles;
    const double *sites;
};

static bool can_bond(const struct model *model, const struct particles *particles, size_t i)
{
    return substance_bonds(grain_substance(model, particles, i)) &&
           *particles_row(particles, FIELD_PHASE, i) != PHASE_DUST;
}

// Each is within a grain, so cells are spread evenly through the mud, whatever its shape.
static silt_status draw_sites(const struct model *model, const struct particles *particles,
                              double *sites, silt_error *error)
{
    uint32_t *rows = allocate(particles->count, sizeof *rows);
    if (!rows)
        return FAIL_MEMORY(error);
    size_t count = 0;
    for (uint32_t i = 0; i < particles->count; i++)
        if (can_bond(model, particles, i))
            rows[count++] = i;
    const uint64_t stream = random_purpose(model->seed, "fracture");
    for (size_t cell = 0; cell < model->fracture.cells && count > 0; cell++) {
        const size_t i = rows[random_stream(stream, 4 * cell) % count];
        for (int axis = 0; axis < 3; axis++)
            sites[3 * cell + axis] = particles_row(particles, FIELD_POSITION, i)[axis] +
                                     *particles_row(particles, FIELD_RADIUS, i) *
                                         (random_uniform(stream, 4 * cell + 1 + axis) - 0.5);
    }
    free(rows);
    return SILT_OK;
}

static void assign(const struct partition *partition, size_t i)
{
    const struct space *space = &partition->model->space;
    double position[3];
    for (int axis = 0; axis < 3; axis++)
        position[axis] =
            space_wrap(space, axis, particles_row(partition->particles, FIELD_POSITION, i)[axis]);
    double least = INFINITY;
    for (size_t cell = 0; cell < partition->model->fracture.cells; cell++) {
        double offset[3];
        space_separation(space, position, partition->sites + 3 * cell, offset);
        if (vector_dot(offset, offset) < least) {
            least = vector_dot(offset, offset);
            *particles_row(partition->particles, FIELD_CELL, i) = (double)cell;
            memcpy(particles_row(partition->particles, FIELD_CELL_OFFSET, i), offset,
                   sizeof offset);
        }
    }
}

static void assign_rows(void *context, size_t turn)
{
    const struct partition *partition = context;
    for (size_t i = turn * ROWS_A_TURN;
         i < (turn + 1) * ROWS_A_TURN && i < partition->particles->count; i++)
        if (can_bond(partition->model, partition->particles, i))
            assign(partition, i);
}

silt_status fracture_apply(const struct model *model, const struct particles *particles,
                           double *sites, silt_error *error)
{
    const size_t values = 3 * model->fracture.cells;
    if (model->fracture.sites)
        memcpy(sites, model->fracture.sites, values * sizeof *sites);
    else
        TRY(draw_sites(model, particles, sites, error));
    for (size_t k = 0; k < values; k++)
        sites[k] = space_wrap(&model->space, (int)(k % 3), sites[k]);
    parallel_for(divide_up(particles->count, ROWS_A_TURN), assign_rows,
                 &(struct partition){model, particles, sites});
    return SILT_OK;
}
