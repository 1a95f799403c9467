// One step of the reference, with either integrator.
#include <string.h>

#include "base/memory.h"
#include "reference/internal.h"

// One particle, as a step begins.
struct particle {
    double *position;
    double *velocity;
    double *kick;
    double *residue;
    double acceleration[3];
    double explicit_drag[3]; // as an acceleration
    double viscous_rate;
    struct drag drag;
};

// A compensated sum, since even a double loses slow motion far from the origin.
static void move_along(const struct particle *particle, int axis, double distance)
{
    const double before = particle->position[axis];
    distance += particle->residue[axis];
    particle->position[axis] = before + distance;
    particle->residue[axis] = distance - (particle->position[axis] - before);
}

static void relative_velocity(const struct particle *particle, double u[3])
{
    double relative[3];
    for (int axis = 0; axis < 3; axis++)
        relative[axis] = particle->velocity[axis] - particle->drag.wind[axis];
    drag_to_local(&particle->drag, relative, u);
}

static void set_relative_velocity(const struct particle *particle, const double u[3])
{
    drag_to_world(&particle->drag, u, particle->velocity);
    for (int axis = 0; axis < 3; axis++)
        particle->velocity[axis] += particle->drag.wind[axis];
}

static void make_drag_a_force(struct particle *particle)
{
    struct drag *drag = &particle->drag;
    double u[3];
    double slowing[3];
    relative_velocity(particle, u);
    for (int axis = 0; axis < 3; axis++) {
        slowing[axis] = -(drag->a[axis] + drag->b[axis] * drag_size(drag, u, axis)) * u[axis];
        drag->a[axis] = drag->b[axis] = 0;
    }
    drag_to_world(drag, slowing, particle->explicit_drag);
}

static void step_euler(const struct particle *particle, double h, double move[3])
{
    const struct drag *drag = &particle->drag;
    for (int axis = 0; axis < 3; axis++)
        particle->velocity[axis] +=
            (particle->acceleration[axis] + particle->explicit_drag[axis]) * h;
    double u[3];
    double slowed[3];
    relative_velocity(particle, u);
    for (int axis = 0; axis < 3; axis++) {
        const double a = drag->a[axis];
        const double phi = a > 0 ? -expm1(-a * h) / a : h;
        slowed[axis] = u[axis] * exp(-a * h) / (1 + drag->b[axis] * drag_size(drag, u, axis) * phi);
    }
    set_relative_velocity(particle, slowed);
    for (int axis = 0; axis < 3; axis++) {
        particle->velocity[axis] *= exp(-particle->viscous_rate * h);
        move[axis] = particle->velocity[axis] * h;
    }
}

// Moves under the old force. The velocity is left short of the share `kick` of that force, which
// close_verlet takes from the new one instead.
static void open_verlet(const struct particle *particle, double h, double move[3])
{
    const struct drag *drag = &particle->drag;
    double steady[3];
    for (int axis = 0; axis < 3; axis++)
        steady[axis] = particle->acceleration[axis] + particle->explicit_drag[axis] -
                       particle->viscous_rate * drag->wind[axis];
    double u[3];
    double g[3];
    double old[3];
    relative_velocity(particle, u);
    drag_to_local(drag, steady, g);
    drag_to_local(drag, particle->acceleration, old);
    const double midway[3] = {u[0] + g[0] * h / 2, u[1] + g[1] * h / 2, u[2] + g[2] * h / 2};

    double travel[3];
    struct solution solution = {0};
    for (int axis = 0; axis < 3; axis++) {
        if (axis == 0 || drag->per_axis) {
            const double pull = drag_size(drag, g, axis);
            const double speed = fmax(drag_size(drag, midway, axis) - pull * h / 2, 0);
            solution =
                drag_solve(drag->a[axis] + particle->viscous_rate, drag->b[axis], speed, pull, h);
        }
        particle->kick[axis] = solution.phi2 / h;
        travel[axis] = solution.coast * u[axis] + solution.phi2 * g[axis];
        u[axis] =
            solution.decay * u[axis] + solution.phi1 * g[axis] - particle->kick[axis] * old[axis];
    }
    drag_to_world(drag, travel, move);
    for (int axis = 0; axis < 3; axis++)
        move[axis] += drag->wind[axis] * h;
    set_relative_velocity(particle, u);
}

static void close_verlet(const struct particle *particle)
{
    double local[3];
    double change[3];
    drag_to_local(&particle->drag, particle->acceleration, local);
    for (int axis = 0; axis < 3; axis++)
        local[axis] *= particle->kick[axis];
    drag_to_world(&particle->drag, local, change);
    for (int axis = 0; axis < 3; axis++)
        particle->velocity[axis] += change[axis];
}

// Everything but the explicit drag. With no air in the scene, the drag stays as it is: zero.
static void select_particle(const struct reference *reference, size_t i, struct particle *particle)
{
    const struct particles *state = &reference->state;
    const double inverse_mass = 1 / *particles_row(state, FIELD_MASS, i);
    particle->position = particles_row(state, FIELD_POSITION, i);
    particle->velocity = particles_row(state, FIELD_VELOCITY, i);
    particle->kick = reference->kick + 3 * i;
    particle->residue = reference->residue + 3 * i;
    particle->viscous_rate = *particles_get(state, FIELD_VISCOSITY, i) * inverse_mass;
    if (reference->model->needs.drying)
        particle->viscous_rate *= substance_thickening(grain_substance(reference->model, state, i),
                                                       *particles_row(state, FIELD_BIRTH_WATER, i),
                                                       *particles_row(state, FIELD_WATER, i));
    particle->viscous_rate += *particles_get(state, FIELD_VELOCITY_DAMPING, i);
    for (int axis = 0; axis < 3; axis++)
        particle->acceleration[axis] = particles_row(state, FIELD_FORCE, i)[axis] * inverse_mass;
    if (model_uses(reference->model, FIELD_AIRRESIST))
        particle->drag = drag_of(reference, i);
}

static void start_forces(const struct reference *reference, size_t first)
{
    const struct particles *state = &reference->state;
    for (size_t i = first; i < state->count; i++)
        for (int axis = 0; axis < 3; axis++)
            particles_row(state, FIELD_FORCE, i)[axis] =
                *particles_row(state, FIELD_MASS, i) * reference->model->gravity[axis];
}

// All but those of pairs and bonds.
static silt_status add_outer_forces(struct reference *reference, size_t first, bool stepped,
                                    silt_error *error)
{
    if (reference->guides) {
        size_t *rows = links_find_rows(reference);
        if (!rows)
            return FAIL_MEMORY(error);
        fields_evaluate(reference, rows, first, stepped);
        if (first == 0)
            links_add_forces(reference, rows);
        if (first == 0 && reference->model->toolkit.framed)
            links_find_frames(reference, rows);
        free(rows);
    }
    contact_add_forces(reference, first, stepped);
    return SILT_OK;
}

static silt_status add_forces(struct reference *reference, bool stepped, silt_error *error)
{
    const struct particles *state = &reference->state;
    if (state->values[FIELD_STRESS])
        memset(state->values[FIELD_STRESS], 0, 6 * state->count * sizeof(double));
    if (model_uses(reference->model, FIELD_EPSILON)) {
        TRY(neighbors_update(reference, error));
        reference->potential_energy = pair_add_forces(reference);
    }
    if (reference->model->needs.bonds) {
        TRY(bonds_form(reference, error));
        bonds_add_forces(reference);
    }
    for (size_t i = 0; i < state->count && state->values[FIELD_PHASE]; i++)
        if (grain_is_set(state, i))
            *particles_row(state, FIELD_PHASE, i) = PHASE_SET;
    TRY(add_outer_forces(reference, 0, stepped, error));
    return pieces_evaluate(reference, stepped ? reference->model->dt : 0, error);
}

// Dashpots see a stopped particle at rest, whatever velocity it keeps.
static void swap_stopped(const struct particles *state, size_t first, double *velocities)
{
    for (size_t k = 3 * first; k < 3 * state->count && state->values[FIELD_STOPPED]; k++) {
        if (state->values[FIELD_STOPPED][k / 3] != 0) {
            const double kept = velocities[k];
            velocities[k] = state->values[FIELD_VELOCITY][k];
            state->values[FIELD_VELOCITY][k] = kept;
        }
    }
}

static silt_status evaluate(struct reference *reference, size_t first, bool newborn, bool stepped,
                            silt_error *error)
{
    const struct particles *state = &reference->state;
    double *velocities =
        allocate(state->values[FIELD_STOPPED] ? 3 * state->count : 0, sizeof *velocities);
    if (!velocities)
        return FAIL_MEMORY(error);
    start_forces(reference, first);
    swap_stopped(state, first, velocities);
    const silt_status status = newborn ? add_outer_forces(reference, first, false, error)
                                       : add_forces(reference, stepped, error);
    swap_stopped(state, first, velocities);
    free(velocities);
    for (size_t i = first; i < state->count && !stepped; i++)
        guide_closing(reference, i, 0);
    return status;
}

silt_status motion_evaluate(struct reference *reference, bool stepped, silt_error *error)
{
    return evaluate(reference, 0, false, stepped, error);
}

silt_status motion_evaluate_newborn(struct reference *reference, size_t first, silt_error *error)
{
    return evaluate(reference, first, true, false, error);
}

silt_status motion_check(const struct reference *reference, silt_error *error)
{
    const struct particles *state = &reference->state;
    // Out there, a double no longer resolves a grain.
    const struct model *model = reference->model;
    const double farthest = 1e12 * (model->census.typical_radius + model->census.farthest) +
                            vector_length(model->space.origin);
    for (size_t i = 0; i < state->count; i++) {
        const double *position = particles_row(state, FIELD_POSITION, i);
        const double *velocity = particles_row(state, FIELD_VELOCITY, i);
        const double *force = particles_row(state, FIELD_FORCE, i);
        if (!(vector_dot(position, position) < farthest * farthest) ||
            !isfinite(vector_dot(velocity, force)))
            return backend_unstable(error, reference->step,
                                    (int64_t)*particles_row(state, FIELD_ID, i));
    }
    return SILT_OK;
}

static void open_steps(const struct reference *reference, bool guided)
{
    const struct model *model = reference->model;
    struct particle particle = {0};
    for (size_t i = 0; i < reference->state.count; i++) {
        const double h = guided ? time_moving(reference, i, 1) : model->dt;
        select_particle(reference, i, &particle);
        if (h == 0) {
            memset(particle.kick, 0, 3 * sizeof *particle.kick);
            continue;
        }
        double move[3];
        if (guided)
            guide_before_opening(reference, i, h);
        if (model->explicit_drag)
            make_drag_a_force(&particle);
        if (model->integrator == INTEGRATOR_VERLET)
            open_verlet(&particle, h, move);
        else
            step_euler(&particle, h, move);
        if (guided)
            guide_after_opening(reference, i, h, move);
        for (int axis = 0; axis < 3; axis++)
            move_along(&particle, axis, move[axis]);
    }
}

static void close_steps(const struct reference *reference, bool guided)
{
    struct particle particle = {0};
    for (size_t i = 0; i < reference->state.count; i++) {
        if (reference->model->integrator == INTEGRATOR_VERLET) {
            select_particle(reference, i, &particle);
            close_verlet(&particle);
        }
        if (guided)
            guide_closing(reference, i, time_moving(reference, i, 0));
    }
}

// Moves the particles to the next step, and removes those that die on the way.
static silt_status move_all(struct reference *reference, size_t first_born, bool *blocked,
                            silt_error *error)
{
    const struct model *model = reference->model;
    const struct particles *state = &reference->state;
    if (first_born < state->count)
        lives_find_blocked(reference, first_born, blocked);
    open_steps(reference, model_is_guided(model));
    if (model->needs.drying)
        water_step(reference);
    TRY(pieces_open(reference, error));
    // Before the search, which needs finite positions.
    TRY(motion_check(reference, error));
    reference->step++;
    for (size_t i = 0; i < state->count && state->values[FIELD_AGE]; i++)
        state->values[FIELD_AGE][i] += model->dt;
    return model_is_transient(model) ? lives_reap(reference, blocked, error) : SILT_OK;
}

silt_status motion_step(struct reference *reference, silt_error *error)
{
    const struct model *model = reference->model;
    if (model->needs.soaking && reference->step % SOAK_STEPS == 0)
        TRY(water_soak(reference, error));
    const size_t first_born = reference->state.count;
    TRY(lives_give_birth(reference, error));
    bool *blocked =
        allocate(model_is_transient(model) ? reference->state.count : 0, sizeof *blocked);
    const silt_status status =
        blocked ? move_all(reference, first_born, blocked, error) : FAIL_MEMORY(error);
    free(blocked);
    TRY(status);
    TRY(motion_evaluate(reference, true, error));
    TRY(watch_jumps(reference, error));
    close_steps(reference, model_is_guided(model));
    pieces_close(reference);
    return SILT_OK;
}
