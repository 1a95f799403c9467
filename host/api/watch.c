// Stops a run whose kinetic energy is far above all that its scene could have supplied. The back
// ends test each step, but not every particle, and not for slow growth. Every bound here is
// generous, since a false alarm costs a sound run.
#include "api/simulation.h"
#include "model/state.h"

// On the speed. With a step no longer than `dt: auto` would choose, the bounds are the likelier to
// be wrong, and what does blow up soon passes either margin.
static const double MARGIN = 8;
static const double MARGIN_AT_SAFE_STEP = 1000;

struct supply {
    double speed;
    double reach; // the longest way that anything may be moved or sprung in one step
    bool stirred; // something that is keyframed can strike again and again
};

static void add_motion(struct supply *supply, const struct track *track, double dt)
{
    if (track->count < 2)
        return;
    supply->speed += fmin(track_top_speed(track), 2 * track_travel(track) / dt);
    supply->stirred = true;
}

// A keyframed stiffness or length can pump a swing without limit, and an orbit's arm can grow.
static bool is_unbounded(const struct toolkit *toolkit)
{
    for (size_t k = 0; k < toolkit->law_count; k++)
        for (int amount = 0; amount < AMOUNT_COUNT; amount++)
            if (toolkit->dials[toolkit->laws[k].amounts[amount].dial].track.count > 1)
                return true;
    for (size_t k = 0; k < toolkit->force_count; k++)
        if (toolkit->forces[k].knobs[KNOB_STIFFNESS].count > 1)
            return true;
    return toolkit_has(toolkit, FORCES(CUSTOM) | FORCES(ORBIT));
}

// Then the plan's top speed has the whole fall in it.
static bool has_floor(const struct plan *plan)
{
    const struct model *model = &plan->model;
    if (plan->batch_count > 1 || model->toolkit.stream_count || model->needs.pieces)
        return false;
    for (const struct obstacle *obstacle = model->obstacles;
         obstacle < model->obstacles + model->obstacle_count; obstacle++)
        if (obstacle_is_plane(obstacle) && !obstacle_moves(obstacle) &&
            -vector_dot(obstacle_pose(obstacle, 0, 0).axes[2], model->gravity) >=
                (1 - 1e-12) * vector_length(model->gravity))
            return true;
    return false;
}

static void add_solids(const struct model *model, double size, struct supply *supply)
{
    const bool contained = toolkit_has(&model->toolkit, FORCES(CONTAINER));
    for (int k = 0; k < model_solid_count(model); k++) {
        const struct obstacle *solid = model_solid(model, k);
        add_motion(supply, &solid->translate, model->dt);
        supply->stirred |= obstacle_moves(solid);
        if (contained || solid->rotate.count > 1)
            supply->reach = fmax(supply->reach, size + vector_length(solid->rest.origin) +
                                                    vector_length(solid->solid.center));
    }
}

static void add_toolkit(const struct model *model, double size, double mass, struct supply *supply)
{
    const struct toolkit *toolkit = &model->toolkit;
    for (const struct force *force = toolkit->forces;
         force < toolkit->forces + toolkit->force_count; force++) {
        if (force->kind != FORCE_ATTRACTOR)
            continue;
        // v² = 2 G M / r, at the nearest that a step resolves: r = v dt.
        const double pull = track_largest(&force->knobs[KNOB_STRENGTH]) *
                            (force->own_masses ? mass
                                               : track_largest(&force->knobs[KNOB_MASS]) *
                                                     fmax((double)force->count, 1));
        supply->speed += cbrt(2 * pull / model->dt);
        supply->stirred |= force->sources != NULL;
        for (int knob = 0; knob < KNOB_COUNT; knob++)
            supply->stirred |= force->knobs[knob].count > 1;
    }
    for (const struct link_law *law = toolkit->laws; law < toolkit->laws + toolkit->law_count;
         law++) {
        const struct track *path = &toolkit->dials[law->point_dial].track;
        const struct amount length = law->amounts[AMOUNT_LENGTH];
        add_motion(supply, path, model->dt);
        if (law->kind >= LINK_ROD) // it takes up its length at once
            supply->reach = fmax(
                supply->reach, size + vector_length(law->point) + track_largest(path) +
                                   length.base + track_largest(&toolkit->dials[length.dial].track));
    }
    for (size_t k = 0; k < toolkit->stream_count; k++)
        add_motion(supply, &toolkit->streams[k].translate, model->dt);
}

static void add_pieces(const struct model *model, double size, struct supply *supply)
{
    const struct rig *rig = &model->pieces.rig;
    for (size_t k = 0; k < rig->path_count; k++)
        add_motion(supply, &rig->paths[k].position, model->dt);
    supply->stirred |= rig_has_keyframes(rig);
    supply->reach = fmax(supply->reach, size);
    for (size_t k = 0; k < rig->law_count; k++)
        supply->reach = fmax(supply->reach, rig->laws[k].rest);
    for (size_t k = 0; k < rig->constraint_count; k++)
        supply->reach = fmax(supply->reach, vector_length(rig->constraints[k].gap));
}

// What contacts store, from cohesion, swelling or crushing, gives less than a radius a step.
static double most_energy(const silt_simulation *simulation)
{
    const struct plan *plan = &simulation->plan;
    const struct model *model = &plan->model;
    const struct watch *watch = &simulation->watch;
    const double radius = fmax(model->census.typical_radius, model->census.paired_radius.high);
    const double size = 2 * (model->census.farthest + radius);
    struct supply supply = {plan->top_speed, radius};
    for (size_t k = 0; k < simulation->next_batch && k < plan->batch_count; k++)
        if (plan->batches[k].crowded)
            supply.reach = size;
    add_solids(model, size, &supply);
    add_toolkit(model, size, watch->mass, &supply);
    if (model->needs.pieces)
        add_pieces(model, size, &supply);

    const double steps = (double)simulation->step;
    const double acceleration =
        plan->driven_acceleration + (has_floor(plan) ? 0 : vector_length(model->gravity));
    const double speed = supply.speed * (supply.stirred ? 1 + steps : 1) +
                         acceleration * steps * model->dt + supply.reach / model->dt;
    const double margin = model->dt > plan->safe_step * (1 + 1e-9) ? MARGIN : MARGIN_AT_SAFE_STEP;
    return margin * margin * (watch->mass * speed * speed / 2 + watch->first_energy);
}

struct weighing {
    double mass;
    double top_speed;
    double fastest; // its id
};

static silt_status weigh(const silt_simulation *simulation, struct weighing *weighing,
                         silt_error *error)
{
    struct backend *backend = simulation->backend;
    double ids[STATE_CHUNK];
    double masses[STATE_CHUNK];
    double velocities[STATE_CHUNK][3];
    for (size_t first = 0; first < backend->count; first += STATE_CHUNK) {
        const size_t left = backend->count - first;
        const size_t count = left < STATE_CHUNK ? left : STATE_CHUNK;
        TRY(backend->operations->read(backend, FIELD_ID, first, count, ids, error));
        TRY(backend->operations->read(backend, FIELD_MASS, first, count, masses, error));
        TRY(backend->operations->read(backend, FIELD_VELOCITY, first, count, *velocities, error));
        for (size_t i = 0; i < count; i++) {
            weighing->mass += masses[i];
            if (vector_length(velocities[i]) > weighing->top_speed)
                *weighing = (struct weighing){weighing->mass, vector_length(velocities[i]), ids[i]};
        }
    }
    const struct rig *rig = &simulation->plan.model.pieces.rig;
    for (size_t k = 0; k < rig->piece_count; k++)
        weighing->mass += rig->pieces[k].mass * pow(rig->pieces[k].largest_scale, 3);
    return SILT_OK;
}

silt_status watch_energy(silt_simulation *simulation, const struct totals *totals,
                         silt_error *error)
{
    struct watch *watch = &simulation->watch;
    if (!watch->begun)
        *watch = (struct watch){true, totals->kinetic_energy + fabs(totals->potential_energy)};
    if (!is_unbounded(&simulation->plan.model.toolkit) &&
        totals->kinetic_energy > most_energy(simulation)) {
        // The mass is read only when the last one no longer accounts for the energy.
        struct weighing weighing = {0};
        TRY(weigh(simulation, &weighing, error));
        watch->mass = fmax(watch->mass, weighing.mass);
        watch->tripped = totals->kinetic_energy > most_energy(simulation);
        if (watch->tripped) {
            simulation->failure =
                FAIL(&simulation->cause, SILT_UNSTABLE,
                     UNSTABLE_AT "particle %.0f has a speed of %.3g, and the kinetic energy, %.3g, "
                                 "is far more than the scene has to give",
                     (long long)simulation->step, weighing.fastest, weighing.top_speed,
                     totals->kinetic_energy);
            rescue_explain(simulation, &simulation->cause);
            return simulation_check(simulation, error);
        }
    }
    watch->sound_step = simulation->step;
    return SILT_OK;
}
