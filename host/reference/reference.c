// Holds the reference's state behind the back-end interface.
#include <string.h>

#include "base/memory.h"
#include "reference/internal.h"

static silt_status load(struct backend *backend, struct particles *particles, int64_t step,
                        silt_error *error)
{
    struct reference *reference = (struct reference *)backend;
    particles_free(&reference->state);
    reference->state = *particles;
    *particles = (struct particles){0};
    backend->count = reference->state.count;
    TRY(particles_add_field(&reference->state, FIELD_FORCE, 3, error));
    TRY(lives_make_room(reference, 0, error));
    reference->step = step;
    TRY(pieces_start(reference, error));
    TRY(neighbors_start(reference, error));
    TRY(motion_evaluate(reference, false, error));
    return motion_check(reference, error);
}

static silt_status advance(struct backend *backend, int64_t steps, silt_error *error)
{
    struct reference *reference = (struct reference *)backend;
    for (int64_t step = 0; step < steps; step++) {
        backend->failed_step = reference->step;
        TRY(watch_kicks(reference, error));
        TRY(motion_step(reference, error));
    }
    return SILT_OK;
}

static silt_status erode(struct backend *backend, silt_error *error)
{
    return bonds_erode((struct reference *)backend, error);
}

static silt_status read(struct backend *backend, enum field field, size_t first, size_t count,
                        double *values, silt_error *error)
{
    (void)error;
    const struct particles *state = &((struct reference *)backend)->state;
    memcpy(values, particles_row(state, field, first),
           count * (size_t)state->width[field] * sizeof *values);
    return SILT_OK;
}

// In a copy, since the order of the bonds is that of the sums of their forces.
static silt_status visit_bonds(struct backend *backend, bond_visitor *visit, void *context,
                               silt_error *error)
{
    const struct particles *state = &((struct reference *)backend)->state;
    struct bond *bonds = allocate(state->bond_count, sizeof *bonds);
    if (!bonds)
        return FAIL_MEMORY(error);
    for (size_t k = 0; k < state->bond_count; k++)
        bonds[k] = state->bonds[k];
    qsort(bonds, state->bond_count, sizeof *bonds, compare_bonds);
    silt_status status = SILT_OK;
    for (size_t k = 0; k < state->bond_count && status == SILT_OK; k++)
        status = visit(&bonds[k], context, error);
    free(bonds);
    return status;
}

static silt_status read_extras(struct backend *backend, struct extras *extras, silt_error *error)
{
    return extras_copy(&((struct reference *)backend)->state.extras, extras, error);
}

static silt_status total(struct backend *backend, struct totals *totals, silt_error *error)
{
    (void)error;
    const struct reference *reference = (struct reference *)backend;
    *totals = (struct totals){.potential_energy = reference->potential_energy,
                              .bond_count = (double)reference->state.bond_count};
    for (size_t i = 0; i < reference->state.count; i++) {
        const double mass = grain_is_of_piece(&reference->state, i)
                                ? 0
                                : *particles_row(&reference->state, FIELD_MASS, i);
        const double *velocity = particles_row(&reference->state, FIELD_VELOCITY, i);
        totals->water += *particles_get(&reference->state, FIELD_WATER, i);
        totals->dust_count += *particles_get(&reference->state, FIELD_PHASE, i) == PHASE_DUST;
        totals->kinetic_energy += 0.5 * mass * vector_dot(velocity, velocity);
        for (int axis = 0; axis < 3; axis++)
            totals->momentum[axis] += mass * velocity[axis];
    }
    pieces_total(reference, totals);
    return SILT_OK;
}

static void describe(const struct backend *backend, tree *report)
{
    tree_add_number(report, "rebuilds", (double)((const struct reference *)backend)->rebuilds);
}

static void release(struct backend *backend)
{
    struct reference *reference = (struct reference *)backend;
    particles_free(&reference->state);
    pieces_release(reference);
    near_pairs_free(&reference->pairs);
    free(reference->kick);
    free(reference->residue);
    free(reference->grains);
    free(reference->guides);
    free(reference->listed_at);
    free(reference);
}

silt_status reference_create(const struct model *model, struct backend **backend, silt_error *error)
{
    static const struct backend_operations operations = {load,
                                                         advance,
                                                         erode,
                                                         read,
                                                         visit_bonds,
                                                         total,
                                                         describe,
                                                         release,
                                                         .read_pieces = pieces_copy_out,
                                                         .cache = cache_reference,
                                                         .read_extras = read_extras};

    const struct code *code = toolkit_first_code(&model->toolkit);
    if (code)
        return FAIL(error, SILT_BAD_INPUT,
                    "%s:%u: a custom force is OpenCL C, which the reference cannot run, or verify",
                    code->file, code->line);
    struct reference *reference = allocate(1, sizeof *reference);
    if (!reference)
        return FAIL_MEMORY(error);
    reference->backend = (struct backend){&operations, "reference", "none"};
    reference->model = model;
    *backend = &reference->backend;
    return SILT_OK;
}
