// Steps the bodies that glue makes of several pieces, spreads impacts, and regroups the pieces of a
// body whose glue has changed. The kernels run in the order written. It has no switches.
#include "pieces/bodies.h"
#include "pieces/sums.h"
#include "pieces/walks.h"

INLINE void spread_impact(constant struct constants *c, global uint4 *pieces, uint k)
{
    global struct carrier *carrier = CARRIERS + k;
    float fading = 2; // the least of its glue's
    for (uint round = 0; round < c->pieces.rounds; round++) {
        float weight = 1;
        FOR_ENDS(end, k)
        {
            if (!is_glue(c, pieces, *end))
                continue;
            global const struct device_constraint_law *law = LAWS + CONSTRAINTS[*end / 2].law;
            fading = lesser(fading, law->fading);
            if (round < law->rounds && OTHER_END(*end) < c->pieces.piece_count)
                weight += law->propagation;
        }
        carrier->shares[round] =
            (round ? carrier->arrived[round - 1] : carrier->hit * c->step) / weight;
    }
    carrier->landed = carrier->arrived[c->pieces.rounds - 1];
    carrier->impact =
        fading > 1 ? 0 : carrier->impact + (carrier->landed - fading * carrier->impact);
}

KERNEL(move_bodies)
{
    if (!pieces_move(control))
        return;
    FOR_EACH (k, c->pieces.piece_count) {
        if (control->closing)
            spread_impact(c, pieces, k);
        if (CARRIERS[k].body != k || CARRIERS[k].alone)
            continue;
        if (control->evaluating) {
            const float3 force = take_three(BODY_SUMS_OF(k));
            const float3 torque = take_three(SUM_AT(BODY_SUMS_OF(k), 3));
            load_body(c, BODIES + k, force, torque,
                      c->pieces.dragged ? take_sum(SUM_AT(BODY_SUMS_OF(k), 6)) : 0);
        }
        step_body(c, control, BODIES + k);
    }
}

KERNEL(follow_bodies)
{
    if (!pieces_move(control))
        return;
    FOR_EACH (k, c->pieces.piece_count) {
        global struct carrier *carrier = CARRIERS + k;
        if (!carrier->alone)
            carry(c, BODIES + carrier->body, carrier, control->opening && carrier->body != WORLD);
        global const struct device_body *body = BODIES + carrier->body;
        carrier->regrouping = !control->opening || !carrier->active
                                  ? 0
                                  : (body->changed ? REGLUING : (body->resized ? REWEIGHING : 0));
        if (carrier->regrouping) {
            carrier->stage = UNSEEN;
            carrier->parent = k;
            carrier->holder = ABSENT;
            carrier->members = 0;
        }
    }
}

INLINE bool regroups(global const struct control *control)
{
    return control->opening && !control->bonds_needed;
}

// A parent is always less than its child, so whatever the order of the joins, a set's root is its
// least piece. Each step halves the way there for those that follow.
INLINE uint root_of(constant struct constants *c, global uint4 *pieces, uint k)
{
    for (;;) {
        const uint parent = atomic_or(&CARRIERS[k].parent, 0);
        if (parent == k)
            return k;
        const uint grandparent = atomic_or(&CARRIERS[parent].parent, 0);
        atomic_min(&CARRIERS[k].parent, grandparent);
        k = grandparent;
    }
}

INLINE void join(constant struct constants *c, global uint4 *pieces, uint a, uint b)
{
    for (;;) {
        a = root_of(c, pieces, a);
        b = root_of(c, pieces, b);
        const uint later = a > b ? a : b;
        if (a == b || atomic_cmpxchg(&CARRIERS[later].parent, later, a > b ? b : a) == later)
            return;
    }
}

KERNEL(join_bodies)
{
    if (!regroups(control))
        return;
    FOR_EACH (k, c->pieces.carrier_count) {
        BODIES[k].changed = BODIES[k].resized = 0;
        if (CARRIERS[k].regrouping)
            FOR_ENDS(end, k)
        if (is_glue(c, pieces, *end) && OTHER_END(*end) < k && CARRIERS[OTHER_END(*end)].active)
            join(c, pieces, k, OTHER_END(*end));
    }
}

KERNEL(walk_bodies)
{
    if (!regroups(control))
        return;
    FOR_EACH (k, c->pieces.piece_count)
        if (CARRIERS[k].regrouping == REGLUING && CARRIERS[k].parent == k)
            walk_body(c, pieces, k);
}

// A ring round a periodic box can turn only about its length, and a sheet not at all.
INLINE struct tensor inverted_for_loop(struct tensor inertia, uint endless)
{
    const struct tensor inverse = {
        (float3)(endless == 1, endless == 2, endless == 4) / inertia.diagonal, (float3)0};
    return inverse;
}

// The inertia of a point of unit mass.
INLINE struct tensor inertia_at(float3 arm)
{
    const float3 squares = arm * arm;
    const struct tensor inertia = {squares.yzx + squares.zxy, -arm.yzx * arm.zxy};
    return inertia;
}

// As seen from the set's root.
INLINE void add_member(constant struct constants *c, global uint4 *pieces, uint k, uint root)
{
    global const struct carrier *carrier = CARRIERS + k;
    global uint *sums = BODY_SUMS_OF(root);
    const float3 arm = way_round(c, CARRIERS[root].position, carrier->position, carrier->laps);
    const float3 momentum = carrier->mass * (get3(carrier->velocity) - swelling_of(carrier) -
                                             get3(CARRIERS[root].velocity));
    const struct tensor own = inertia_of(PIECES + k, get3(carrier->scale));
    const float4 orient = get4(carrier->orient);
    const float3 x = applied_in_world(own, orient, (float3)(1, 0, 0));
    const float3 y = applied_in_world(own, orient, (float3)(0, 1, 0));
    const float3 z = applied_in_world(own, orient, (float3)(0, 0, 1));
    const float3 spin = get3(carrier->spin);
    const struct tensor point = inertia_at(arm);
    add_exactly(sums, carrier->mass);
    add_three(SUM_AT(sums, 1), carrier->mass * arm);
    add_three(SUM_AT(sums, 4), momentum);
    add_three(SUM_AT(sums, 7), x * spin.x + y * spin.y + z * spin.z + outer(arm, momentum));
    add_three(SUM_AT(sums, 10), (float3)(x.x, y.y, z.z) + carrier->mass * point.diagonal);
    add_three(SUM_AT(sums, 13), (float3)(y.z, z.x, x.y) + carrier->mass * point.across);
}

KERNEL(sum_bodies)
{
    if (!regroups(control))
        return;
    FOR_EACH (k, c->pieces.piece_count) {
        if (!CARRIERS[k].regrouping)
            continue;
        const uint root = CARRIERS[k].body = root_of(c, pieces, k);
        atomic_inc(&CARRIERS[root].members);
        FOR_ENDS(end, k)
        if (is_glue(c, pieces, *end) && !CARRIERS[OTHER_END(*end)].active)
            atomic_min(&CARRIERS[root].holder, OTHER_END(*end));
        add_member(c, pieces, k, root);
    }
}

INLINE void weigh_body(constant struct constants *c, global uint4 *pieces, uint k)
{
    global uint *sums = BODY_SUMS_OF(k);
    global struct device_body *body = BODIES + k;
    const float mass = take_sum(sums);
    const float3 centre = take_three(SUM_AT(sums, 1)) / mass;
    const float3 momentum = take_three(SUM_AT(sums, 4));
    const float3 angular_momentum = take_three(SUM_AT(sums, 7)) - outer(centre, momentum);
    struct tensor inertia = inertia_at(centre);
    inertia.diagonal = take_three(SUM_AT(sums, 10)) - mass * inertia.diagonal;
    inertia.across = take_three(SUM_AT(sums, 13)) - mass * inertia.across;
    if (CARRIERS[k].members == 1) {
        weigh_alone(c, pieces, k);
        return;
    }
    put_shifted(c, body->position, CARRIERS[k].position, centre, 0.5f);
    put4(body->orient, (float4)(0, 0, 0, 1));
    put3(body->velocity, get3(CARRIERS[k].velocity) + momentum / mass);
    put3(body->angular_momentum, angular_momentum);
    body->inverse_mass = 1 / mass;
    put_tensor(body->inverse_inertia, CARRIERS[k].endless
                                          ? inverted_for_loop(inertia, CARRIERS[k].endless)
                                          : inverted(inertia));
}

KERNEL(weigh_bodies)
{
    if (!regroups(control))
        return;
    FOR_EACH (k, c->pieces.piece_count)
        if (CARRIERS[k].regrouping && CARRIERS[k].body == k)
            weigh_body(c, pieces, k);
}

KERNEL(attach_bodies)
{
    if (!regroups(control))
        return;
    FOR_EACH (k, c->pieces.piece_count) {
        global struct carrier *carrier = CARRIERS + k;
        if (!carrier->regrouping)
            continue;
        global const struct carrier *root = CARRIERS + carrier->body;
        carrier->held = root->holder != ABSENT;
        carrier->alone = !carrier->held && root->members == 1;
        carrier->body = carrier->held ? root->holder : carrier->body;
        global const struct device_body *body = BODIES + carrier->body;
        const float4 back = undone(get4(body->orient));
        const float4 turn = composed(back, get4(carrier->orient));
        put3(carrier->place,
             turned(back, way_round(c, body->position, carrier->position, carrier->laps)));
        put4(carrier->turn,
             carrier->alone ? (float4)(0, 0, 0, 1) : turn / sqrt(squared_norm(turn)));
        put3(carrier->core, get3(carrier->place) - swell_in_body(carrier));
    }
}
