// Contact of pieces with each other and with colliders. One kernel finds and counts the contacts,
// since a body's share its mass between them to find their damping. The other presses.
//
// Both grains of a contact work it out alike, from the friction spring that the smaller one keeps.
#pragma once

#include "forces/colliders.h"
#include "neighbors/rows.h"
#include "pieces/sums.h"

#define PIECE_OF(i) ((int)FIELD(FIELD_PIECE, 0)[i])
#define NUMBER_OF(i) ((int)FIELD(FIELD_PIECE_GRAIN, 0)[i])
#define RADIUS_OF(i) (FLOAT_FIELD(FIELD_RADIUS, 0)[i])
#define KEPT_SPRINGS(grain)                                                                        \
    (PIECE_TABLE(struct device_spring, TABLE_SPRINGS) + (size_t)(grain) * (2 * SPRINGS_A_GRAIN))
#define FRESH_SPRINGS(grain) (KEPT_SPRINGS(grain) + SPRINGS_A_GRAIN)
#define COLLIDER(index) (&colliders[moment_of(control) * c->colliders_per_moment + (index)])

#if CPU_FAMILY
#define LANES_OF(chosen) lane_bits(chosen)
#else
#define LANES_OF(chosen) ((uint)(chosen))
#endif

// A bit for each of a bundle of neighbours that is of another piece, and may touch.
INLINE uint near_lanes(constant struct constants *c, global uint *state, global const uint4 *sites,
                       global const uint *neighbors, uint i, int piece)
{
    const whole others = as_whole(gather(FLOAT_FIELD(FIELD_PIECE, 0), BITS_AT(neighbors, 0)));
    const mask foreign = (others != piece) & (others >= 0);
    if (!any_lane(foreign))
        return 0;
    const uint4 own = sites[i];
    bits other[4];
    gather_records(sites, neighbors, other);
    const real delta[3] = {c->quantum[0] * to_real(as_whole(own.x - other[0])),
                           c->quantum[1] * to_real(as_whole(own.y - other[1])),
                           c->quantum[2] * to_real(as_whole(own.z - other[2]))};
    const real touching = (as_float(own.w) + as_real(other[3])) / c->sigma_scale;
    return LANES_OF(foreign & (dot3(delta, delta) < touching * touching));
}

struct touch {
    float depth; // 0 if they do not touch
    float3 normal;
};

// The normal points to the first.
INLINE struct touch touch_between(constant struct constants *c, global uint *state,
                                  global const uint4 *sites, global uint4 *pieces, uint i, uint j)
{
    struct touch touch = {0, (float3)0};
    global const struct carrier *own = CARRIERS + PIECE_OF(i);
    global const struct carrier *other = CARRIERS + PIECE_OF(j);
    if (own->body == other->body || !(own->active | other->active))
        return touch;
    const int4 quanta = as_int4(sites[i] - sites[j]);
    const float3 delta = (float3)(c->quantum[0] * (float)quanta.x, c->quantum[1] * (float)quanta.y,
                                  c->quantum[2] * (float)quanta.z);
    const float distance = size_of(delta);
    const float touching = RADIUS_OF(i) + RADIUS_OF(j);
    if (touching - distance > LEAST_DEPTH * touching && distance > 0) {
        touch.depth = touching - distance;
        touch.normal = delta / distance;
    }
    return touch;
}

// For a bundle, a bit for each collider that it touches.
INLINE bits colliders_touched(constant struct constants *c, global const struct control *control,
                              global uint *state, global const struct device_collider *colliders,
                              global const float *tables, uint i)
{
    bits touched = 0;
    if (!any_lane(as_whole(BITS_AT(FIELD(FIELD_PIECE, 0), i)) >= 0))
        return touched;
    struct place place;
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        place.offset[axis] = BITS_AT(FIELD(FIELD_POSITION, axis), i);
        place.tile[axis] = as_whole(BITS_AT(FIELD(FIELD_POSITION, TILE_PLANES + axis), i));
    }
    const real radius = REAL_AT(FIELD(FIELD_RADIUS, 0), i);
    for (uint k = 0; k < c->collider_count; k++) {
        const real depth = radius - nearest_on(c, COLLIDER(k), tables, &place, radius).distance;
        touched |= depth > LEAST_DEPTH * radius ? (bits)(1U << k) : (bits)0;
    }
    return touched;
}

INLINE void find_tie(constant struct constants *c, global uint *state, global uint4 *pieces, uint i)
{
    global struct carrier *carrier = CARRIERS + WORLD + 1 + TIE_OF_GRAIN(NUMBER_OF(i));
    for (int axis = 0; axis < 3; axis++) {
        carrier->position[axis] = (long)((ulong)FIELD(FIELD_POSITION, TILE_PLANES + axis)[i] << 32 |
                                         FIELD(FIELD_POSITION, axis)[i]);
        carrier->velocity[axis] = FLOAT_FIELD(FIELD_VELOCITY, axis)[i];
    }
    carrier->mass = FLOAT_FIELD(FIELD_MASS, 0)[i];
    carrier->present = 1;
}

INLINE bool is_tied(constant struct constants *c, global uint *state, uint i)
{
    return TIE_OF_GRAIN(NUMBER_OF(i)) >= 0 && FIELD(FIELD_ID, 0)[i] != ABSENT;
}

INLINE void count_touches(constant struct constants *c, global uint *state,
                          global const uint4 *sites, global uint4 *pieces,
                          global const uint *neighbors, uint count, uint i, uint touched)
{
    const int piece = PIECE_OF(i);
    touched = touched && CARRIERS[piece].active ? touched : 0;
    uint touches = 0;
    for (uint left = touched; left; left &= left - 1)
        touches++;
    for (uint k = 0; k < count; k += LANES, neighbors += ENTRY_STRIDE) {
        const uint near = near_lanes(c, state, sites, neighbors, i, piece);
        for (uint lane = 0; near >> lane; lane++)
            if (near >> lane & 1)
                touches += touch_between(c, state, sites, pieces, i, neighbors[lane]).depth > 0;
    }
    global struct device_grain *grain = GRAINS + NUMBER_OF(i);
    if (!(touches | grain->touches | grain->kept | grain->fresh))
        return;
    for (uint k = 0; k < grain->fresh; k++) {
        global struct device_spring *kept = KEPT_SPRINGS(NUMBER_OF(i)) + k;
        kept->partner = kept[SPRINGS_A_GRAIN].partner;
        put3(kept->stretch, get3(kept[SPRINGS_A_GRAIN].stretch));
    }
    grain->kept = grain->fresh;
    grain->fresh = 0;
    grain->colliders = touched;
    grain->touches = touches;
    if (touches)
        atomic_add(&BODIES[CARRIERS[piece].body].touches, touches);
}

// It also finds the tied particles, and clears the forces if there is no pair force to set them.
KERNEL(touch_pieces)
{
    if (!pieces_evaluate(control))
        return;
    const struct rows rows = rows_of_item(c);
    global const uint *neighbors = list + rows.first_entry;
    union {
        bits all;
        uint lanes[LANES];
    } touched = {(bits)0};
    for (uint i = rows.first_slot; i < rows.end_slot; i++) {
        const uint count = PLANE(work, WORK_NEIGHBOR_COUNT)[i];
        if (c->collider_count && (i == rows.first_slot || i % LANES == 0))
            touched.all = colliders_touched(c, control, state, colliders, tables, i - i % LANES);
        if (PIECE_OF(i) >= 0)
            count_touches(c, state, sites, pieces, neighbors, count, i, touched.lanes[i % LANES]);
        else if (is_tied(c, state, i))
            find_tie(c, state, pieces, i);
        for (int axis = 0; axis < 3 && !c->pieces.paired; axis++)
            FLOAT_FIELD(FIELD_FORCE, axis)[i] = 0;
        neighbors += (size_t)((count + LANES - 1) / LANES) * ENTRY_STRIDE;
    }
}

// One contact, as the grain that keeps its spring has it.
struct pressing {
    float depth;
    float3 normal;
    float3 slide;
    float stiffness;
    float damping;
    float damping_ratio;
    float friction;
    float crowding; // the contacts of each body over its mass, summed
    int grain;
    int partner;
};

// What one grain adds to its piece.
struct grain_load {
    float3 force;
    float3 torque;
    float hit;
};

INLINE float3 capped(float3 v, float longest)
{
    const float length = size_of(v);
    return length > longest ? v * (longest / length) : v;
}

INLINE float crowding_of(constant struct constants *c, global uint4 *pieces, int piece)
{
    global const struct device_body *body = BODIES + CARRIERS[piece].body;
    return (float)body->touches * body->inverse_mass;
}

// No more than the step could bear if all the piece's grains touched.
INLINE float bearable(constant struct constants *c, global uint4 *pieces, int piece,
                      float stiffness)
{
    const float rate = MOST_TOUCHING_PHASE / c->step;
    return CARRIERS[piece].active
               ? lesser(stiffness, rate * rate * CARRIERS[piece].mass / PIECES[piece].grain_count)
               : stiffness;
}

// `arm` is the grain's own, and `keeps` tells whether it is the one that the contact was set up
// for.
INLINE void press(constant struct constants *c, global uint4 *pieces,
                  const struct pressing *contact, float elapsed, bool keeps, float3 arm,
                  struct grain_load *load)
{
    const float3 normal = contact->normal;
    const float damping =
        contact->damping + (contact->crowding > 0 ? 2 * contact->damping_ratio *
                                                        sqrt(contact->stiffness / contact->crowding)
                                                  : 0);
    const float parting = inner(contact->slide, normal);
    const float3 slide = contact->slide - parting * normal;
    const float push = greater(contact->stiffness * contact->depth - damping * parting, 0);

    global struct device_grain *grain = GRAINS + contact->grain;
    float3 stretch = 0;
    for (uint k = 0; k < grain->kept; k++)
        if (KEPT_SPRINGS(contact->grain)[k].partner == contact->partner)
            stretch = get3(KEPT_SPRINGS(contact->grain)[k].stretch);
    stretch = capped(stretch + slide * elapsed - inner(stretch, normal) * normal,
                     contact->friction * push / contact->stiffness);
    const float3 force = push * normal - capped(contact->stiffness * stretch + damping * slide,
                                                contact->friction * push);

    load->force += keeps ? force : -force;
    load->torque += outer(arm, keeps ? force : -force);
    load->hit += greater(parting, -parting) >= c->pieces.resting_speed ? push : 0;
    if (keeps && grain->fresh < SPRINGS_A_GRAIN) {
        global struct device_spring *fresh = FRESH_SPRINGS(contact->grain) + grain->fresh++;
        fresh->partner = contact->partner;
        put3(fresh->stretch, stretch);
    }
}

INLINE float3 grain_arm(constant struct constants *c, global uint *state, global uint4 *pieces,
                        uint i)
{
    return arm_of(CARRIERS + PIECE_OF(i), get3(GRAINS[NUMBER_OF(i)].place));
}

INLINE void press_pair(constant struct constants *c, global uint *state, global const uint4 *sites,
                       global uint4 *pieces, uint i, uint j, float elapsed, struct grain_load *load)
{
    const float own_size = GRAINS[NUMBER_OF(i)].radius;
    const float other_size = GRAINS[NUMBER_OF(j)].radius;
    const bool keeps = own_size != other_size ? own_size < other_size : NUMBER_OF(i) < NUMBER_OF(j);
    const uint a = keeps ? i : j;
    const uint b = keeps ? j : i;
    const struct touch touch = touch_between(c, state, sites, pieces, a, b);
    if (touch.depth == 0)
        return;
    global const struct device_piece *first = PIECES + PIECE_OF(a);
    global const struct device_piece *second = PIECES + PIECE_OF(b);
    const float3 first_arm =
        grain_arm(c, state, pieces, a) - (RADIUS_OF(a) - touch.depth / 2) * touch.normal;
    const float3 second_arm =
        grain_arm(c, state, pieces, b) + (RADIUS_OF(b) - touch.depth / 2) * touch.normal;
    const struct pressing contact = {
        touch.depth,
        touch.normal,
        velocity_at(CARRIERS + PIECE_OF(a), first_arm) -
            velocity_at(CARRIERS + PIECE_OF(b), second_arm),
        lesser(
            bearable(c, pieces, PIECE_OF(a), first->stiffness + first->modulus * 2 * RADIUS_OF(a)),
            bearable(c, pieces, PIECE_OF(b),
                     second->stiffness + second->modulus * 2 * RADIUS_OF(b))),
        greater(first->damping, second->damping),
        greater(first->damping_ratio, second->damping_ratio),
        lesser(first->friction, second->friction),
        crowding_of(c, pieces, PIECE_OF(a)) + crowding_of(c, pieces, PIECE_OF(b)),
        NUMBER_OF(a),
        NUMBER_OF(b)};
    press(c, pieces, &contact, elapsed, keeps, keeps ? first_arm : second_arm, load);
}

#define FIRST_LANES(v) ((float3)(first_lane((v)[0]), first_lane((v)[1]), first_lane((v)[2])))

INLINE void press_collider(constant struct constants *c, global uint *state, global uint4 *pieces,
                           global const struct device_collider *collider,
                           global const float *tables, uint index, uint i, float elapsed,
                           struct grain_load *load)
{
    struct place place;
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        place.offset[axis] = FIELD(FIELD_POSITION, axis)[i];
        place.tile[axis] = (int)FIELD(FIELD_POSITION, TILE_PLANES + axis)[i];
    }
    const struct nearest nearest = nearest_on(c, collider, tables, &place, (real)RADIUS_OF(i));
    const float distance = first_lane(nearest.distance);
    const float3 normal = FIRST_LANES(nearest.normal);
    real way[3] = {0.0f, 0.0f, 0.0f};
    if (c->colliders_per_moment)
        way_from(c, collider, &place, way);

    const int piece = PIECE_OF(i);
    const float3 arm = grain_arm(c, state, pieces, i) - distance * normal;
    global const float *law = tables + CONTACT_TABLE +
                              index * CONTACT_CONSTANTS * c->material_count + PIECES[piece].species;
    const struct pressing contact = {
        RADIUS_OF(i) - distance,
        normal,
        velocity_at(CARRIERS + piece, arm) - get3(collider->velocity) -
            outer(get3(collider->spin), FIRST_LANES(way) - distance * normal),
        bearable(c, pieces, piece,
                 law[CONTACT_STIFFNESS * c->material_count] +
                     law[CONTACT_MODULUS * c->material_count] * 2 * RADIUS_OF(i)),
        law[CONTACT_DAMPING * c->material_count],
        law[CONTACT_DAMPING_RATIO * c->material_count],
        law[CONTACT_FRICTION * c->material_count],
        crowding_of(c, pieces, piece),
        NUMBER_OF(i),
        -1 - (int)index};
    press(c, pieces, &contact, elapsed, true, arm, load);
}

INLINE void pull_tie(constant struct constants *c, global uint *state, global uint4 *pieces, uint i)
{
    FOR_ENDS(end, WORLD + 1 + TIE_OF_GRAIN(NUMBER_OF(i)))
    for (int axis = 0; axis < 3; axis++)
        FLOAT_FIELD(FIELD_FORCE, axis)
    [i] += (*end % 2 ? -1.0f : 1.0f) * CONSTRAINTS[*end / 2].force[axis];
}

// Adds all that acts on each grain to its piece's sums: its contacts, and what mud and fields have
// left in its force. Tied particles get their constraints' forces.
KERNEL(press_pieces)
{
    if (!pieces_evaluate(control))
        return;
    const struct rows rows = rows_of_item(c);
    const float elapsed = control->closing ? c->step : 0;
    global const uint *next_row = list + rows.first_entry;
    for (uint i = rows.first_slot; i < rows.end_slot; i++) {
        const uint count = PLANE(work, WORK_NEIGHBOR_COUNT)[i];
        global const uint *neighbors = next_row;
        next_row += (size_t)((count + LANES - 1) / LANES) * ENTRY_STRIDE;
        const int piece = PIECE_OF(i);
        if (piece < 0) {
            if (is_tied(c, state, i))
                pull_tie(c, state, pieces, i);
            continue;
        }
        struct grain_load load = {(float3)(FLOAT_FIELD(FIELD_FORCE, 0)[i],
                                           FLOAT_FIELD(FIELD_FORCE, 1)[i],
                                           FLOAT_FIELD(FIELD_FORCE, 2)[i])};
        global const struct device_grain *grain = GRAINS + NUMBER_OF(i);
        if (!grain->touches && load.force.x == 0 && load.force.y == 0 && load.force.z == 0)
            continue;
        load.torque = outer(grain_arm(c, state, pieces, i), load.force);
        for (uint index = 0, left = grain->colliders; left; index++, left >>= 1)
            if (left & 1)
                press_collider(c, state, pieces, COLLIDER(index), tables, index, i, elapsed, &load);
        for (uint k = 0; k < count && grain->touches; k += LANES, neighbors += ENTRY_STRIDE) {
            const uint near = near_lanes(c, state, sites, neighbors, i, piece);
            for (uint lane = 0; near >> lane; lane++)
                if (near >> lane & 1)
                    press_pair(c, state, sites, pieces, i, neighbors[lane], elapsed, &load);
        }
        add_three(LOADS_OF(piece), load.force);
        add_three(SUM_AT(LOADS_OF(piece), 3), load.torque);
        add_exactly(SUM_AT(LOADS_OF(piece), 6), c->pieces.glued ? load.hit : 0);
        CARRIERS[piece].loaded = 1;
    }
}
