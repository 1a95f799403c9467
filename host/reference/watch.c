// Watches for steps that are too long for the forces: runaway kicks, and jumps through neighbours.
#include "common/watch.h"

#include "reference/internal.h"

static int64_t id_of(const struct particles *state, size_t i)
{
    return (int64_t)*particles_row(state, FIELD_ID, i);
}

silt_status watch_kicks(const struct reference *reference, silt_error *error)
{
    const struct model *model = reference->model;
    const struct particles *state = &reference->state;
    for (size_t i = 0; i < state->count && model_has_contacts(model); i++) {
        const double *force = particles_row(state, FIELD_FORCE, i);
        const double safe_kick = KICK_LENGTH * *particles_row(state, FIELD_RADIUS, i) / model->dt;
        const double most = (safe_kick > model->runaway_kick ? safe_kick : model->runaway_kick) *
                            *particles_row(state, FIELD_MASS, i) / model->dt;
        // A piece, a pin or a rod may bear any force on a grain.
        if (vector_dot(force, force) > most * most && *particles_get(state, FIELD_PIECE, i) < 0 &&
            *particles_get(state, FIELD_NODE, i) == 0 && time_moving(reference, i, 1) > 0)
            return backend_kicked(error, reference->step, id_of(state, i));
    }
    return SILT_OK;
}

// In the middle of a step, a velocity times the step is the move.
static void move_of(const struct reference *reference, size_t i, double move[3])
{
    const double time = time_moving(reference, i, 0);
    for (int axis = 0; axis < 3; axis++)
        move[axis] = particles_row(&reference->state, FIELD_VELOCITY, i)[axis] * time;
}

static bool has_jumped(const struct reference *reference, size_t i, size_t j)
{
    const struct grain *a = &reference->grains[i];
    const struct grain *b = &reference->grains[j];
    const double sigma = reference->model->pair.sigma_scale * (a->radius + b->radius);
    double move[3];
    double other[3];
    double after[3];
    move_of(reference, i, move);
    move_of(reference, j, other);
    for (int axis = 0; axis < 3; axis++)
        move[axis] -= other[axis];
    const double squared = vector_dot(move, move);
    if (squared <= JUMP_LENGTH * JUMP_LENGTH * sigma * sigma)
        return false;
    space_separation(&reference->model->space, a->position, b->position, after);
    const double along = vector_dot(after, move);
    return vector_dot(after, after) < along &&
           vector_dot(after, after) - along * along / squared <
               JUMP_CORE * JUMP_CORE * sigma * sigma &&
           a->root_epsilon > 0 && b->root_epsilon > 0;
}

// Whether it has moved by more than this many times its share of σ.
static bool has_moved(const struct reference *reference, size_t i, double length)
{
    double move[3];
    move_of(reference, i, move);
    length *= reference->model->pair.sigma_scale * reference->grains[i].radius;
    return vector_dot(move, move) > length * length && reference->grains[i].root_epsilon > 0;
}

static silt_status report_jump(const struct reference *reference, size_t i, size_t j,
                               silt_error *error)
{
    const bool first = has_moved(reference, i, JUMP_LENGTH);
    return backend_jumped(error, reference->step - 1, id_of(&reference->state, first ? i : j),
                          id_of(&reference->state, first ? j : i));
}

// A grain that outruns the list is tried against all others. Where there are many, they take turns.
static silt_status watch_fliers(const struct reference *reference, size_t fliers, silt_error *error)
{
    const size_t count = reference->state.count;
    const size_t turns = (fliers - 1) / WATCHED_FLIERS + 1;
    size_t turn = (size_t)reference->step;
    for (size_t i = 0; i < count; i++) {
        if (!has_moved(reference, i, reference->model->pair.cutoff) || turn++ % turns)
            continue;
        for (size_t j = 0; j < count; j++)
            if (has_jumped(reference, i, j))
                return report_jump(reference, i, j, error);
    }
    return SILT_OK;
}

silt_status watch_jumps(const struct reference *reference, silt_error *error)
{
    if (!model_uses(reference->model, FIELD_EPSILON))
        return SILT_OK;
    const struct near_pairs *pairs = &reference->pairs;
    size_t hasty = 0;
    size_t fliers = 0;
    for (size_t i = 0; i < reference->state.count; i++) {
        if (has_moved(reference, i, JUMP_LENGTH)) {
            hasty++;
            fliers += has_moved(reference, i, reference->model->pair.cutoff);
        }
    }
    for (size_t i = 0; i < reference->state.count && hasty; i++)
        for (size_t k = pairs->first[i]; k < pairs->first[i + 1]; k++)
            if (has_jumped(reference, i, pairs->other[k]))
                return report_jump(reference, i, pairs->other[k], error);
    return fliers ? watch_fliers(reference, fliers, error) : SILT_OK;
}
