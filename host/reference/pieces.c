// Steps rigid pieces. The grains' own step moves their grains too, and these put them right.
#include "reference/pieces.h"

#include "model/harvested.h"

enum {
    MIDPOINT_ROUNDS = 3
};

void pieces_release(struct reference *reference)
{
    struct reference_pieces *pieces = reference->pieces;
    if (!pieces)
        return;
    bodies_free(&pieces->bodies);
    piece_faces_release(pieces);
    free(pieces->loads);
    free(pieces->body_loads);
    free(pieces->springs);
    free(pieces->old_springs);
    free(pieces->tie_rows);
    free(pieces->touches.items);
    free(pieces);
    reference->pieces = NULL;
}

static void place_grains(struct reference *reference)
{
    const struct assembly carried = {reference->state.assembly.rig, NULL,
                                     reference->pieces->bodies.carriers};
    pieces_place_grains(&carried, &reference->state);
}

silt_status pieces_start(struct reference *reference, silt_error *error)
{
    const struct model *model = reference->model;
    const struct assembly *assembly = &reference->state.assembly;
    const struct rig *rig = &assembly->rig;
    pieces_release(reference);
    if (!model->needs.pieces)
        return SILT_OK;
    struct reference_pieces *pieces = reference->pieces = allocate(1, sizeof *pieces);
    if (!pieces)
        return FAIL_MEMORY(error);
    pieces->loads = allocate(rig_carrier_count(rig), sizeof *pieces->loads);
    pieces->body_loads = allocate(rig_carrier_count(rig), sizeof *pieces->body_loads);
    pieces->springs = allocate(rig->grain_count, sizeof *pieces->springs);
    pieces->old_springs = allocate(rig->grain_count, sizeof *pieces->old_springs);
    pieces->tie_rows = allocate(rig->tie_count, sizeof *pieces->tie_rows);
    if (!pieces->loads || !pieces->body_loads || !pieces->springs || !pieces->old_springs ||
        !pieces->tie_rows)
        return FAIL_MEMORY(error);
    for (size_t k = 0; k < assembly->spring_count; k++) {
        struct kept_springs *kept = &pieces->springs[(size_t)assembly->springs[k].grain];
        kept->springs[kept->count++] = assembly->springs[k];
    }
    TRY(piece_faces_start(reference, error));
    return bodies_create(assembly, (double)reference->step * model->dt, model->dt, &pieces->bodies,
                         error);
}

// Takes what mud and fields do to the grains, and where the tied particles are.
static void gather_grains(struct reference *reference)
{
    const struct particles *state = &reference->state;
    const struct rig *rig = &state->assembly.rig;
    struct reference_pieces *pieces = reference->pieces;
    for (size_t k = 0; k < rig->tie_count; k++)
        pieces->tie_rows[k] = SIZE_MAX;
    for (size_t i = 0; i < state->count; i++) {
        const double *position = particles_row(state, FIELD_POSITION, i);
        const double mass = *particles_row(state, FIELD_MASS, i);
        const int tie = grain_tie(state, i);
        if (tie >= 0) {
            struct piece_state *carrier =
                &pieces->bodies.carriers[rig_world(rig) + 1 + (size_t)tie];
            pieces->tie_rows[tie] = i;
            memcpy(carrier->position, position, sizeof carrier->position);
            memcpy(carrier->velocity, particles_row(state, FIELD_VELOCITY, i),
                   sizeof carrier->velocity);
            carrier->mass = mass;
        } else if (grain_is_of_piece(state, i)) {
            const size_t p = (size_t)*particles_row(state, FIELD_PIECE, i);
            double arm[3];
            double force[3];
            vector_subtract(position, pieces->bodies.carriers[p].position, arm);
            for (int axis = 0; axis < 3; axis++)
                force[axis] = particles_row(state, FIELD_FORCE, i)[axis] -
                              mass * reference->model->gravity[axis];
            load_add(&pieces->loads[p], arm, force, 1);
            if (model_uses(reference->model, FIELD_AIRRESIST))
                piece_air_add(reference, i, arm);
        }
    }
}

// The loose grain that is nearest to a piece's, over the sum of their radii.
struct nearest_mud {
    double ratio; // 0 if there is none
    size_t row;
};

static void find_nearest_mud(const struct reference *reference, struct nearest_mud *nearest)
{
    const struct particles *state = &reference->state;
    const struct grain *grains = reference->grains;
    for (size_t i = 0; i < state->count; i++) {
        for (size_t k = reference->pairs.first[i]; k < reference->pairs.first[i + 1]; k++) {
            const size_t j = reference->pairs.other[k];
            const bool own = grain_is_of_piece(state, i);
            if (own == grain_is_of_piece(state, j))
                continue;
            struct nearest_mud *best = &nearest[own ? i : j];
            const double ratio =
                space_distance(&reference->model->space, grains[i].position, grains[j].position) /
                (grains[i].radius + grains[j].radius);
            if (ratio < (best->ratio > 0 ? best->ratio : HITTING_RANGE) && ratio > 0)
                *best = (struct nearest_mud){ratio, own ? j : i};
        }
    }
}

// The part of each grain's force that points away from the nearest mud, unless that rests on it.
static silt_status add_hits_by_mud(struct reference *reference, silt_error *error)
{
    const struct model *model = reference->model;
    const struct particles *state = &reference->state;
    struct nearest_mud *nearest = allocate(state->count, sizeof *nearest);
    if (!nearest)
        return FAIL_MEMORY(error);
    find_nearest_mud(reference, nearest);
    for (size_t i = 0; i < state->count; i++) {
        if (nearest[i].ratio == 0)
            continue;
        double normal[3];
        double passing[3];
        space_separation(&model->space, reference->grains[i].position,
                         reference->grains[nearest[i].row].position, normal);
        vector_normalize(normal);
        vector_subtract(particles_row(state, FIELD_VELOCITY, i),
                        particles_row(state, FIELD_VELOCITY, nearest[i].row), passing);
        const double push =
            vector_dot(particles_row(state, FIELD_FORCE, i), normal) -
            *particles_row(state, FIELD_MASS, i) * vector_dot(model->gravity, normal);
        if (fabs(vector_dot(passing, normal)) >= model->pieces.resting_speed)
            reference->pieces->loads[(size_t)*particles_row(state, FIELD_PIECE, i)].hit +=
                fmax(push, 0);
    }
    free(nearest);
    return SILT_OK;
}

static void gather_bodies(struct reference *reference)
{
    const struct rig *rig = &reference->state.assembly.rig;
    const struct reference_pieces *pieces = reference->pieces;
    for (size_t p = 0; p < rig->piece_count; p++) {
        const size_t body = pieces->bodies.members[p].body;
        double arm[3];
        bodies_gathered(&pieces->bodies, rig, p, arm);
        vector_subtract(arm, pieces->bodies.bodies[body].position, arm);
        load_add(&pieces->body_loads[body], arm, pieces->loads[p].force, 1);
        pieces->body_loads[body].drag += pieces->loads[p].drag;
        for (int axis = 0; axis < 3; axis++)
            pieces->body_loads[body].torque[axis] += pieces->loads[p].torque[axis];
    }
    for (size_t k = 0; k < rig->tie_count; k++)
        for (int axis = 0; axis < 3 && pieces->tie_rows[k] != SIZE_MAX; axis++)
            particles_row(&reference->state, FIELD_FORCE, pieces->tie_rows[k])[axis] +=
                pieces->loads[rig_world(rig) + 1 + k].force[axis];
}

static double acceleration_of(const struct reference *reference, size_t body, int axis)
{
    const double inverse_mass = reference->pieces->bodies.bodies[body].inverse_mass;
    return inverse_mass > 0 ? (reference->pieces->body_loads[body].force[axis] * inverse_mass +
                               reference->model->gravity[axis]) *
                                  piece_air_spares(reference, body, false)
                            : 0;
}

silt_status pieces_evaluate(struct reference *reference, double elapsed, silt_error *error)
{
    const struct particles *state = &reference->state;
    struct reference_pieces *pieces = reference->pieces;
    if (!pieces)
        return SILT_OK;
    const size_t carriers = rig_carrier_count(&state->assembly.rig);
    memset(pieces->loads, 0, carriers * sizeof *pieces->loads);
    memset(pieces->body_loads, 0, carriers * sizeof *pieces->body_loads);
    gather_grains(reference);
    if (reference->model->pieces.glued && reference->model->pieces.paired)
        TRY(add_hits_by_mud(reference, error));
    if (reference->model->pieces.faced)
        TRY(piece_faces_add(reference, error));
    constraints_add(reference, elapsed);
    TRY(piece_contacts_add(reference, elapsed, error));
    if (elapsed > 0 && reference->model->pieces.glued)
        constraints_spread_impacts(reference);
    gather_bodies(reference);
    for (size_t i = 0; i < state->count; i++) {
        if (!grain_is_of_piece(state, i))
            continue;
        const size_t p = (size_t)*particles_row(state, FIELD_PIECE, i);
        for (int axis = 0; axis < 3; axis++)
            particles_row(state, FIELD_FORCE, i)[axis] =
                *particles_row(state, FIELD_MASS, i) *
                acceleration_of(reference, pieces->bodies.members[p].body, axis);
    }
    return SILT_OK;
}

static bool is_free_body(const struct bodies *bodies, size_t k)
{
    return bodies->members[k].body == k && bodies->bodies[k].inverse_mass > 0;
}

static void kick(struct reference *reference, double time)
{
    const struct reference_pieces *pieces = reference->pieces;
    for (size_t k = 0; k < reference->state.assembly.rig.piece_count; k++) {
        for (int axis = 0; axis < 3 && is_free_body(&pieces->bodies, k); axis++) {
            pieces->bodies.bodies[k].velocity[axis] += acceleration_of(reference, k, axis) * time;
            pieces->bodies.bodies[k].angular_momentum[axis] +=
                pieces->body_loads[k].torque[axis] * piece_air_spares(reference, k, true) * time;
        }
    }
}

// It turns with the angular velocity that it has half way, which keeps its energy.
static void drift(struct rigid_body *body, double h)
{
    double midway[4];
    double half[4];
    memcpy(midway, body->orient, sizeof midway);
    for (int round = 0; round < MIDPOINT_ROUNDS; round++) {
        double angle[3];
        rigid_body_spin(body, midway, angle);
        for (int axis = 0; axis < 3; axis++)
            angle[axis] *= h / 2;
        turn_about(angle, half);
        turn_compose(half, body->orient, midway);
    }
    turn_compose(half, midway, body->orient);
    for (int axis = 0; axis < 3; axis++)
        body->position[axis] += body->velocity[axis] * h;
}

static void carry(struct reference *reference)
{
    struct bodies *bodies = &reference->pieces->bodies;
    for (size_t p = 0; p < reference->state.assembly.rig.piece_count; p++)
        if (bodies->carriers[p].active)
            bodies_carry(bodies, &reference->state.assembly.rig, p);
}

// Takes the joints, and the pieces that have keyframes, to the end of the step.
static void follow_paths(struct reference *reference)
{
    const struct rig *rig = &reference->state.assembly.rig;
    struct bodies *bodies = &reference->pieces->bodies;
    const double dt = reference->model->dt;
    struct path_pose pose;
    int posed = -1;
    for (size_t k = 0; k < rig_world(rig); k++) {
        const struct piece *piece = k < rig->piece_count ? &rig->pieces[k] : NULL;
        const int path = piece ? piece->path : (int)(k - rig->piece_count);
        struct piece_state *state = &bodies->carriers[k];
        if (path < 0)
            continue;
        if (path != posed)
            pose = path_pose_at(rig, posed = path, (double)(reference->step + 1) * dt, dt);
        for (int axis = 0; axis < 3; axis++)
            state->growth[axis] = pose.growth[axis] / pose.scale[axis];
        if (!state->active) {
            piece_follow(piece, &pose, state);
            bodies_weigh_alone(bodies, rig, k);
        } else if (vector_distance(pose.scale, state->scale) > 0) {
            piece_rescale(piece, pose.scale, state);
            reference->pieces->regrouping = true;
        }
    }
}

silt_status pieces_open(struct reference *reference, silt_error *error)
{
    const struct model *model = reference->model;
    const struct assembly *assembly = &reference->state.assembly;
    struct reference_pieces *pieces = reference->pieces;
    if (!pieces)
        return SILT_OK;
    kick(reference, model->integrator == INTEGRATOR_VERLET ? model->dt / 2 : model->dt);
    for (size_t k = 0; k < assembly->rig.piece_count; k++)
        if (is_free_body(&pieces->bodies, k))
            drift(&pieces->bodies.bodies[k], model->dt);
    follow_paths(reference);
    carry(reference);
    for (size_t p = 0; p < assembly->rig.piece_count; p++) {
        struct piece_state *state = &pieces->bodies.carriers[p];
        if (!state->active &&
            (double)reference->step + 1 >= piece_active_step(&assembly->rig.pieces[p], model->dt))
            state->active = pieces->regrouping = true;
    }
    if (pieces->regrouping)
        TRY(bodies_regroup(&pieces->bodies, &assembly->rig, assembly->constraints, error));
    pieces->regrouping = false;
    place_grains(reference);
    return SILT_OK;
}

void pieces_close(struct reference *reference)
{
    if (!reference->pieces)
        return;
    if (reference->model->integrator == INTEGRATOR_VERLET)
        kick(reference, reference->model->dt / 2);
    carry(reference);
    place_grains(reference);
}

silt_status pieces_copy_out(struct backend *backend, struct assembly *assembly, silt_error *error)
{
    const struct reference *reference = (struct reference *)backend;
    const struct reference_pieces *pieces = reference->pieces;
    if (!pieces)
        return SILT_OK;
    TRY(assembly_copy(&reference->state.assembly, assembly, error));
    bodies_report(&pieces->bodies, assembly);
    struct list springs = {0};
    for (size_t grain = 0; grain < assembly->rig.grain_count; grain++)
        for (int k = 0; k < pieces->springs[grain].count; k++)
            list_add(&springs, &pieces->springs[grain].springs[k], sizeof *assembly->springs);
    free(assembly->springs);
    assembly->springs = springs.items;
    assembly->spring_count = springs.count;
    return springs.failed ? FAIL_MEMORY(error) : SILT_OK;
}

void pieces_total(const struct reference *reference, struct totals *totals)
{
    if (!reference->pieces)
        return;
    const struct assembly carried = {reference->state.assembly.rig, NULL,
                                     reference->pieces->bodies.carriers};
    pieces_add_totals(&carried, &totals->kinetic_energy, totals->momentum);
}

void pieces_cache(struct reference *reference, struct cache *cache)
{
    struct assembly *assembly = &reference->state.assembly;
    if (!reference->model->needs.pieces)
        return;
    cache_rig(cache, reference->model, assembly);
    CACHE_ARRAY(cache, assembly->constraints, assembly->rig.constraint_count);
    if (cache_restores(cache))
        cache->failed = pieces_start(reference, NULL) != SILT_OK;
    struct reference_pieces *pieces = reference->pieces;
    if (cache->failed || !pieces)
        return;
    const size_t carriers = rig_carrier_count(&assembly->rig);
    CACHE_ARRAY(cache, pieces->bodies.carriers, carriers);
    CACHE_ARRAY(cache, pieces->bodies.bodies, carriers);
    CACHE_ARRAY(cache, pieces->bodies.members, carriers);
    CACHE_ARRAY(cache, pieces->body_loads, carriers);
    CACHE_ARRAY(cache, pieces->springs, assembly->rig.grain_count);
    CACHE_MEMBER(cache, pieces->regrouping);
}
