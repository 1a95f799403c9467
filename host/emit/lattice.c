// The lattice emitter.
#include "emit/internal.h"

static const struct {
    size_t count;
    double nearest; // the distance between neighbours, in cell edges
    double sites[4][3];
} CELLS[] = {
    [CELL_SC] = {1, 1, {{0, 0, 0}}},
    [CELL_BCC] = {2, 0.8660254037844386, {{0, 0, 0}, {0.5, 0.5, 0.5}}},
    [CELL_FCC] = {4, M_SQRT1_2, {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}}},
};

silt_status lattice_spacing(const struct emitter *emitter, double *spacing, silt_error *error)
{
    if (given(emitter->spacing))
        *spacing = emitter->spacing;
    else if (given(emitter->number_density))
        *spacing = cbrt((double)CELLS[emitter->cell].count / emitter->number_density);
    else
        *spacing = 2 * emitter_largest_radius(emitter) / CELLS[emitter->cell].nearest;
    if (!given(*spacing))
        return REJECT(emitter->node, error, "give 'spacing', 'number_density' or a radius");
    return SILT_OK;
}

silt_status lattice_emit(const struct source *source, silt_error *error)
{
    const struct emitter *emitter = source->emitter;
    struct particles *particles = source->particles;
    const size_t sites = CELLS[emitter->cell].count;
    double spacing = 0;
    TRY(lattice_spacing(emitter, &spacing, error));
    TRY(source_reserve(
        source, (double)sites * emitter->cells[0] * emitter->cells[1] * emitter->cells[2], error));
    const bool touching = !given(emitter_largest_radius(emitter));
    if (touching)
        TRY(particles_add_field(particles, FIELD_RADIUS, 1, error));
    for (size_t i = 0; i < particles->count; i++) {
        size_t cell = i / sites;
        for (int axis = 0; axis < 3; axis++) {
            const size_t across = (size_t)emitter->cells[axis];
            const double place =
                (double)(cell % across) + CELLS[emitter->cell].sites[i % sites][axis];
            particles_row(particles, FIELD_POSITION, i)[axis] =
                emitter->origin[axis] + place * spacing;
            cell /= across;
        }
        if (touching)
            *particles_row(particles, FIELD_RADIUS, i) = spacing * CELLS[emitter->cell].nearest / 2;
    }
    return SILT_OK;
}
