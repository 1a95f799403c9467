// Keeps a list of the pairs within the cutoff plus a skin. It holds until a grain has moved half
// of the skin.
#include <string.h>

#include "base/memory.h"
#include "reference/internal.h"

static silt_status rebuild(struct reference *reference, silt_error *error)
{
    const struct particles *state = &reference->state;
    const struct pair_law *law = &reference->model->pair;
    double *reach = allocate(state->count, sizeof *reach);
    if (!reach)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < state->count; i++)
        if (reference->grains[i].root_epsilon > 0)
            reach[i] =
                law->cutoff * law->sigma_scale * reference->grains[i].radius + reference->skin / 2;
    const double *positions = state->values[FIELD_POSITION];
    const silt_status status = near_pairs_find(&reference->pairs, &reference->model->space,
                                               state->count, positions, reach, error);
    free(reach);
    memcpy(reference->listed_at, positions, 3 * state->count * sizeof *positions);
    reference->rebuilds++;
    return status;
}

silt_status neighbors_start(struct reference *reference, silt_error *error)
{
    const struct particles *state = &reference->state;
    if (!model_uses(reference->model, FIELD_EPSILON))
        return SILT_OK;
    free(reference->grains);
    free(reference->listed_at);
    reference->grains = allocate(state->count, sizeof *reference->grains);
    reference->listed_at = allocate(3 * state->count, sizeof *reference->listed_at);
    if (!reference->grains || !reference->listed_at)
        return FAIL_MEMORY(error);
    double radii = 0;
    double paired = 0;
    for (size_t i = 0; i < state->count; i++) {
        struct grain *grain = &reference->grains[i];
        grain->radius = *particles_row(state, FIELD_RADIUS, i);
        grain->root_epsilon = sqrt(*particles_row(state, FIELD_EPSILON, i));
        grain->root_damping = sqrt(*particles_get(state, FIELD_DAMPING, i));
        radii += grain->root_epsilon > 0 ? grain->radius : 0;
        paired += grain->root_epsilon > 0;
    }
    reference->skin = 0.9 * radii / fmax(paired, 1);
    return rebuild(reference, error);
}

silt_status neighbors_update(struct reference *reference, silt_error *error)
{
    const double limit = reference->skin * reference->skin / 4;
    bool stale = false;
    for (size_t i = 0; i < reference->state.count; i++) {
        const double *position = particles_row(&reference->state, FIELD_POSITION, i);
        double moved[3];
        for (int axis = 0; axis < 3; axis++) {
            moved[axis] = position[axis] - reference->listed_at[3 * i + axis];
            reference->grains[i].position[axis] =
                space_wrap(&reference->model->space, axis, position[axis]);
        }
        stale |= reference->grains[i].root_epsilon > 0 && vector_dot(moved, moved) > limit;
    }
    return stale ? rebuild(reference, error) : SILT_OK;
}
