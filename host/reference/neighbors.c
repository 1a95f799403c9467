// Keeps a list of the pairs within the range of any law, plus a skin. It holds until a grain has
// used up half of the skin, by moving or by swelling.
#include "base/memory.h"
#include "reference/internal.h"

static silt_status rebuild(struct reference *reference, silt_error *error)
{
    const struct model *model = reference->model;
    const struct particles *state = &reference->state;
    double *reach = allocate(state->count, sizeof *reach);
    if (!reach)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < state->count; i++) {
        double *listed = reference->listed_at + 4 * i;
        for (int axis = 0; axis < 3; axis++)
            listed[axis] = particles_row(state, FIELD_POSITION, i)[axis];
        listed[3] = *particles_row(state, FIELD_RADIUS, i);
        if (grain_is_listed(model, state, i))
            reach[i] = model->list_range * listed[3] + reference->skin / 2;
    }
    const silt_status status = near_pairs_find(&reference->pairs, &model->space, state->count,
                                               state->values[FIELD_POSITION], reach, error);
    free(reach);
    reference->rebuilds++;
    return status;
}

static void copy_coating(struct reference *reference, size_t i)
{
    struct grain *grain = &reference->grains[i];
    grain->radius = *particles_row(&reference->state, FIELD_RADIUS, i);
    grain->root_epsilon = sqrt(*particles_row(&reference->state, FIELD_EPSILON, i));
    grain->root_damping = sqrt(*particles_get(&reference->state, FIELD_DAMPING, i));
}

silt_status neighbors_start(struct reference *reference, silt_error *error)
{
    const struct particles *state = &reference->state;
    if (!model_uses(reference->model, FIELD_EPSILON))
        return SILT_OK;
    free(reference->grains);
    free(reference->listed_at);
    reference->grains = allocate(state->count, sizeof *reference->grains);
    reference->listed_at = allocate(4 * state->count, sizeof *reference->listed_at);
    if (!reference->grains || !reference->listed_at)
        return FAIL_MEMORY(error);
    double radii = 0;
    double listed = 0;
    for (size_t i = 0; i < state->count; i++) {
        copy_coating(reference, i);
        if (grain_is_listed(reference->model, state, i)) {
            radii += reference->grains[i].radius;
            listed++;
        }
    }
    reference->skin = 0.9 * radii / fmax(listed, 1);
    return rebuild(reference, error);
}

silt_status neighbors_update(struct reference *reference, silt_error *error)
{
    const struct model *model = reference->model;
    bool stale = false;
    for (size_t i = 0; i < reference->state.count; i++) {
        struct grain *grain = &reference->grains[i];
        const double *position = particles_row(&reference->state, FIELD_POSITION, i);
        const double *listed = reference->listed_at + 4 * i;
        if (model->needs.drying || model->needs.pieces)
            copy_coating(reference, i);
        for (int axis = 0; axis < 3; axis++)
            grain->position[axis] = space_wrap(&model->space, axis, position[axis]);
        const double used =
            vector_distance(position, listed) + model->list_range * (grain->radius - listed[3]);
        stale |= used > reference->skin / 2 && grain_is_listed(model, &reference->state, i);
    }
    return stale ? rebuild(reference, error) : SILT_OK;
}
