// Gathers pieces into bodies by their glue, keeping their momentum and angular momentum.
#include "model/bodies.h"

#include "base/sets.h"

size_t rig_carrier(const struct rig *rig, const struct constraint_anchor *anchor)
{
    switch (anchor->kind) {
    case ANCHOR_WORLD:
        return rig_world(rig);
    case ANCHOR_JOINT:
        return rig->piece_count + (size_t)anchor->index;
    case ANCHOR_PARTICLE:
        return rig_world(rig) + 1 + (size_t)anchor->tie;
    default:
        return (size_t)anchor->index;
    }
}

static uint32_t hard_parts(const struct rig *rig, int law)
{
    uint32_t most = 0;
    for (; law >= 0; law = rig->laws[law].next)
        if (rig->laws[law].kind == CONSTRAINT_HARD && most < 2)
            most = rig->laws[law].holding == HOLDING_ALL ? 2 : 1;
    return most;
}

static void list_ends(const struct rig *rig, struct bodies *bodies)
{
    for (size_t k = 0; k < 2 * rig->constraint_count; k++) {
        const size_t carrier = rig_carrier(rig, &rig->constraints[k / 2].anchors[k % 2]);
        bodies->first_end[carrier] += carrier != rig_world(rig);
        bodies->members[carrier].hard_parts += hard_parts(rig, rig->constraints[k / 2].law);
    }
    for (size_t k = 0; k < rig_carrier_count(rig); k++)
        bodies->first_end[k + 1] += bodies->first_end[k];
    for (size_t k = 2 * rig->constraint_count; k-- > 0;) {
        const size_t carrier = rig_carrier(rig, &rig->constraints[k / 2].anchors[k % 2]);
        if (carrier != rig_world(rig))
            bodies->ends[--bodies->first_end[carrier]] = (uint32_t)k;
    }
}

silt_status bodies_create(const struct assembly *assembly, double time, double dt,
                          struct bodies *bodies, silt_error *error)
{
    const struct rig *rig = &assembly->rig;
    const size_t count = rig_carrier_count(rig);
    *bodies = (struct bodies){
        allocate(count, sizeof *bodies->carriers), allocate(count, sizeof *bodies->bodies),
        allocate(count, sizeof *bodies->members), allocate(count + 1, sizeof *bodies->first_end),
        allocate(2 * rig->constraint_count, sizeof *bodies->ends)};
    if (!bodies->carriers || !bodies->bodies || !bodies->members || !bodies->first_end ||
        !bodies->ends)
        return FAIL_MEMORY(error);
    for (size_t k = 0; k < count; k++)
        bodies->carriers[k] =
            k < rig->piece_count ? assembly->pieces[k]
                                 : (struct piece_state){.orient = {0, 0, 0, 1}, .scale = {1, 1, 1}};
    for (size_t joint = 0; joint < rig->joint_count; joint++) {
        const struct path_pose pose = path_pose_at(rig, (int)joint, time, dt);
        piece_follow(NULL, &pose, &bodies->carriers[rig->piece_count + joint]);
    }
    list_ends(rig, bodies);
    return bodies_regroup(bodies, rig, assembly->constraints, error);
}

void bodies_weigh_alone(struct bodies *bodies, const struct rig *rig, size_t carrier)
{
    const struct piece_state *state = &bodies->carriers[carrier];
    struct rigid_body *body = &bodies->bodies[carrier];
    *body = (struct rigid_body){0};
    memcpy(body->position, state->position, sizeof body->position);
    memcpy(body->orient, state->orient, sizeof body->orient);
    memcpy(body->velocity, state->velocity, sizeof body->velocity);
    if (!state->active)
        return;
    const struct matrix inertia = piece_inertia(&rig->pieces[carrier], state);
    turn_vector_back(state->orient, state->spin, body->angular_momentum);
    matrix_apply(&inertia, body->angular_momentum, body->angular_momentum);
    turn_vector(state->orient, body->angular_momentum, body->angular_momentum);
    body->inverse_mass = 1 / state->mass;
    body->inverse_inertia = matrix_invert(inertia);
}

static void find_members(struct bodies *bodies, const struct rig *rig,
                         const struct constraint_state *constraints, uint32_t *sets,
                         uint32_t *holders)
{
    const size_t count = rig_carrier_count(rig);
    for (size_t k = 0; k < count; k++)
        holders[k] = UINT32_MAX;
    for (int holding = 0; holding < 2; holding++) { // the sets must be whole before they are held
        for (size_t k = 0; k < 2 * rig->constraint_count; k++) {
            const int law = (int)constraints[k / 2].law;
            const struct constraint_anchor *anchors = rig->constraints[k / 2].anchors;
            const uint32_t own = (uint32_t)rig_carrier(rig, &anchors[k % 2]);
            const uint32_t other = (uint32_t)rig_carrier(rig, &anchors[1 - k % 2]);
            if (law < 0 || rig->laws[law].kind != CONSTRAINT_GLUE || !bodies->carriers[own].active)
                continue;
            if (bodies->carriers[other].active)
                sets_join(sets, own, other);
            else if (holding && other < holders[sets_find(sets, own)])
                holders[sets_find(sets, own)] = other;
        }
    }
    for (uint32_t k = 0; k < count; k++) {
        const uint32_t first = sets_find(sets, k);
        bodies->members[k].body = holders[first] != UINT32_MAX ? holders[first] : first;
        bodies->members[k].alone = bodies->members[k].body == k;
        if (first != k)
            bodies->members[first].alone = false;
    }
}

void bodies_gathered(const struct bodies *bodies, const struct rig *rig, size_t carrier,
                     double position[3])
{
    for (int axis = 0; axis < 3; axis++)
        position[axis] = bodies->carriers[carrier].position[axis] -
                         bodies->members[carrier].laps[axis] * rig->period[axis];
}

// The velocity that a change of size gives a piece within its body.
static void swelling_of(const struct bodies *bodies, size_t k, double velocity[3])
{
    for (int axis = 0; axis < 3; axis++)
        velocity[axis] = bodies->carriers[k].growth[axis] * bodies->members[k].swell[axis];
    piece_arm(&bodies->carriers[k], velocity, velocity);
}

// From the point that a piece changes size about to its centre, along its body's axes.
static void swell_in_body(const struct bodies *bodies, size_t k, double way[3])
{
    for (int axis = 0; axis < 3; axis++)
        way[axis] = bodies->carriers[k].scale[axis] * bodies->members[k].swell[axis];
    turn_vector(bodies->members[k].turn, way, way);
}

// A ring round a periodic box can turn only about its length, and a sheet not at all.
static struct matrix invert_inertia(struct matrix inertia, uint32_t endless)
{
    double inverse[3];
    for (int axis = 0; axis < 3; axis++)
        inverse[axis] = endless == 1U << axis ? 1 / inertia.at[axis][axis] : 0;
    return endless ? matrix_diagonal(inverse) : matrix_invert(inertia);
}

// While the sums are made, the body's members hold them: `inverse_mass` the mass, and so on.
static void add_member(struct bodies *bodies, const struct rig *rig, size_t k, bool second_moments)
{
    const struct piece_state *state = &bodies->carriers[k];
    struct rigid_body *body = &bodies->bodies[bodies->members[k].body];
    double arm[3];
    double relative[3];
    bodies_gathered(bodies, rig, k, arm);
    vector_subtract(arm, body->position, arm);
    swelling_of(bodies, k, relative);
    vector_subtract(state->velocity, relative, relative);
    vector_subtract(relative, body->velocity, relative);
    if (!second_moments) { // running means
        body->inverse_mass += state->mass;
        for (int axis = 0; axis < 3; axis++) {
            body->position[axis] += arm[axis] * state->mass / body->inverse_mass;
            body->velocity[axis] += relative[axis] * state->mass / body->inverse_mass;
        }
        return;
    }
    const struct matrix inertia =
        matrix_carry(matrix_of_turn(state->orient), piece_inertia(&rig->pieces[k], state), 1);
    double orbit[3];
    vector_cross(arm, relative, orbit);
    for (int row = 0; row < 3; row++) {
        body->angular_momentum[row] +=
            vector_dot(inertia.at[row], state->spin) + state->mass * orbit[row];
        for (int column = 0; column < 3; column++)
            body->inverse_inertia.at[row][column] +=
                inertia.at[row][column] +
                state->mass * ((row == column) * vector_dot(arm, arm) - arm[row] * arm[column]);
    }
}

static bool is_glued_free(const struct bodies *bodies, size_t k)
{
    return !bodies->members[k].alone && bodies->carriers[bodies->members[k].body].active;
}

static void weigh(struct bodies *bodies, const struct rig *rig)
{
    for (size_t k = 0; k < rig_carrier_count(rig); k++) {
        if (bodies->members[k].alone)
            bodies_weigh_alone(bodies, rig, k);
        else
            bodies->bodies[k] = (struct rigid_body){.orient = {0, 0, 0, 1}};
    }
    for (int second_moments = 0; second_moments < 2; second_moments++)
        for (size_t k = 0; k < rig->piece_count; k++)
            if (is_glued_free(bodies, k))
                add_member(bodies, rig, k, second_moments);
    for (size_t k = 0; k < rig_carrier_count(rig); k++) {
        struct membership *member = &bodies->members[k];
        struct rigid_body *body = &bodies->bodies[member->body];
        if (member->body == k && !member->alone) {
            body->inverse_mass = 1 / body->inverse_mass;
            body->inverse_inertia = invert_inertia(body->inverse_inertia, member->endless);
        }
        const double back[4] = {-body->orient[0], -body->orient[1], -body->orient[2],
                                body->orient[3]};
        bodies_gathered(bodies, rig, k, member->place);
        vector_subtract(member->place, body->position, member->place);
        turn_vector(back, member->place, member->place);
        turn_compose(back, bodies->carriers[k].orient, member->turn);
        swell_in_body(bodies, k, member->core);
        vector_subtract(member->place, member->core, member->core);
    }
}

silt_status bodies_regroup(struct bodies *bodies, const struct rig *rig,
                           const struct constraint_state *constraints, silt_error *error)
{
    uint32_t *sets = sets_create(rig_carrier_count(rig));
    uint32_t *holders = allocate(rig_carrier_count(rig), sizeof *holders);
    const bool made = sets && holders;
    if (made)
        find_members(bodies, rig, constraints, sets, holders);
    free(sets);
    free(holders);
    if (!made)
        return FAIL_MEMORY(error);
    if (rig->walked)
        TRY(bodies_walk(bodies, rig, constraints, error));
    weigh(bodies, rig);
    return SILT_OK;
}

void rigid_body_spin(const struct rigid_body *body, const double orient[4], double spin[3])
{
    turn_vector_back(orient, body->angular_momentum, spin);
    matrix_apply(&body->inverse_inertia, spin, spin);
    turn_vector(orient, spin, spin);
}

void bodies_carry(struct bodies *bodies, const struct rig *rig, size_t carrier)
{
    const struct membership *member = &bodies->members[carrier];
    const struct rigid_body *body = &bodies->bodies[member->body];
    struct piece_state *state = &bodies->carriers[carrier];
    if (body->inverse_mass > 0)
        rigid_body_spin(body, body->orient, state->spin);
    else
        memmove(state->spin, bodies->carriers[member->body].spin, sizeof state->spin);
    double arm[3];
    double swelling[3];
    swell_in_body(bodies, carrier, arm);
    for (int axis = 0; axis < 3; axis++)
        arm[axis] += member->core[axis];
    turn_vector(body->orient, arm, arm);
    turn_compose(body->orient, member->turn, state->orient);
    vector_cross(state->spin, arm, state->velocity);
    swelling_of(bodies, carrier, swelling);
    for (int axis = 0; axis < 3; axis++) {
        state->position[axis] =
            body->position[axis] + arm[axis] + member->laps[axis] * rig->period[axis];
        state->velocity[axis] += body->velocity[axis] + swelling[axis];
    }
}

void bodies_report(const struct bodies *bodies, struct assembly *assembly)
{
    const struct rig *rig = &assembly->rig;
    for (size_t p = 0; p < rig->piece_count; p++) {
        assembly->pieces[p] = bodies->carriers[p];
        const uint32_t body = bodies->members[p].body;
        assembly->pieces[p].body = body == rig_world(rig) ? -1.0 : body;
    }
    for (size_t k = 0; k < 2 * rig->constraint_count; k++) {
        const struct constraint_anchor *anchor = &rig->constraints[k / 2].anchors[k % 2];
        const struct piece_state *carrier = &bodies->carriers[rig_carrier(rig, anchor)];
        double *place = assembly->constraints[k / 2].anchors[k % 2];
        piece_arm(carrier, anchor->offset, place);
        for (int axis = 0; axis < 3; axis++)
            place[axis] += carrier->position[axis];
    }
}

void bodies_free(struct bodies *bodies)
{
    free(bodies->carriers);
    free(bodies->bodies);
    free(bodies->members);
    free(bodies->first_end);
    free(bodies->ends);
    *bodies = (struct bodies){0};
}
