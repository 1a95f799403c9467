// Contact of pieces with each other and with colliders. One kernel finds and counts the contacts,
// since a body's share its mass between them to find their damping. The other presses.
//
// The grain that finds a contact works it out for both pieces, and keeps its friction spring.
#pragma once

#include "forces/colliders.h"
#include "pieces/air.h"
#include "pieces/touching.h"

#define KEPT_SPRINGS(grain)                                                                        \
    (PIECE_TABLE(struct device_spring, TABLE_SPRINGS) + (size_t)(grain) * (2 * SPRINGS_A_GRAIN))
#define FRESH_SPRINGS(grain) (KEPT_SPRINGS(grain) + SPRINGS_A_GRAIN)
#define VELOCITY_OF(i)                                                                             \
    ((float3)(FLOAT_FIELD(FIELD_VELOCITY, 0)[i], FLOAT_FIELD(FIELD_VELOCITY, 1)[i],                \
              FLOAT_FIELD(FIELD_VELOCITY, 2)[i]))
#define COLLIDER(index) (&colliders[moment_of(control) * c->colliders_per_moment + (index)])

// For a bundle, a bit for each collider that it touches.
INLINE bits colliders_touched(constant struct constants *c, global const struct control *control,
                              global uint *state, global const struct device_collider *colliders,
                              global const float *tables, uint i)
{
    bits touched = 0;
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

// A grain that is in contact will need its springs.
INLINE void fetch_springs(constant struct constants *c, global uint *state, global uint4 *pieces,
                          uint i)
{
    global const struct device_grain *grain = GRAINS + NUMBER_OF(i);
    const int wanted = (grain->partner_count | grain->colliders) ? NUMBER_OF(i) : 0;
    prefetch_line(KEPT_SPRINGS(wanted));
    prefetch_line(FRESH_SPRINGS(wanted));
}

INLINE void count_touches(constant struct constants *c, global uint *state, global uint4 *pieces,
                          uint i, const struct partners *partners, uint touched)
{
    const int piece = PIECE_OF(i);
    touched = touched && CARRIERS[piece].active ? touched : 0;
    const uint partner_count = partners->count;
    uint touches = partner_count;
    for (uint left = touched; left; left &= left - 1)
        touches++;
    global struct device_grain *grain = GRAINS + NUMBER_OF(i);
    if (!(touches | grain->partner_count | grain->colliders | grain->kept | grain->fresh))
        return;
    for (uint k = 0; k < grain->fresh; k++) {
        global struct device_spring *kept = KEPT_SPRINGS(NUMBER_OF(i)) + k;
        kept->partner = kept[SPRINGS_A_GRAIN].partner;
        put3(kept->stretch, get3(kept[SPRINGS_A_GRAIN].stretch));
    }
    for (uint k = 0; k < partner_count; k++) {
        grain->partners[k] = partners->slots[k];
        atomic_inc(&BODIES[CARRIERS[PIECE_OF(partners->slots[k])].body].touches);
    }
    grain->kept = grain->fresh;
    grain->fresh = 0;
    grain->colliders = touched;
    grain->partner_count = partner_count;
    if (touches)
        atomic_add(&BODIES[CARRIERS[piece].body].touches, touches);
}

// It also finds the tied particles, and clears the forces if there is no pair force to set them.
KERNEL(touch_pieces)
{
    if (!pieces_evaluate(control))
        return;
    const struct rows rows = rows_of_item(c);
    FOR_EACH_BUNDLE_OF (i, rows) {
        const uint own = lane_bits(own_lanes(rows, i));
        const uint lining = own & lane_bits(!is_loose(c, state, i));
        const struct row row = row_of_bundle(c, work, list, rows, i);
        struct partners partners[LANES];
        for (uint lane = 0; lane < LANES; lane++) {
            partners[lane].count = 0;
            fetch_grain_ahead(c, state, pieces, i + lane);
            if (lining >> lane & 1)
                fetch_springs(c, state, pieces, i + lane);
        }
        for (uint k = 0; k < row.count && lining; k += 32) {
            const struct row part = {row.entries + (size_t)k * ENTRY_STRIDE,
                                     row.count - k < 32 ? row.count - k : 32};
            find_partners(c, state, sites, pieces, part, i, lining, partners);
        }
        const union {
            bits all;
            uint lanes[LANES];
        } touched = {lining ? colliders_touched(c, control, state, colliders, tables, i) : (bits)0};
        for (uint lane = 0; lane < LANES; lane++) {
            if (lining >> lane & 1)
                count_touches(c, state, pieces, i + lane, &partners[lane], touched.lanes[lane]);
            else if (own >> lane & 1 && is_tied(c, state, i + lane))
                find_tie(c, state, pieces, i + lane);
        }
        for (int axis = 0; axis < 3 && !c->pieces.paired; axis++)
            store_lanes(FLOAT_FIELD(FIELD_FORCE, axis), i, own_lanes(rows, i), 0.0f);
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

// Returns what acts on the grain that keeps the spring, at the end of its arm.
INLINE struct grain_load press(constant struct constants *c, global uint4 *pieces,
                               const struct pressing *contact, float elapsed, float3 arm)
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
    float least = FLT_MAX; // in a hollow, one piece has several: this one's lies flattest
    for (uint k = 0; k < grain->kept; k++) {
        global const struct device_spring *spring = KEPT_SPRINGS(contact->grain) + k;
        const float lifted = inner(get3(spring->stretch), normal);
        if (spring->partner == contact->partner && greater(lifted, -lifted) < least) {
            stretch = get3(spring->stretch);
            least = greater(lifted, -lifted);
        }
    }
    stretch = capped(stretch + slide * elapsed - inner(stretch, normal) * normal,
                     contact->friction * push / contact->stiffness);
    const float3 force = push * normal - capped(contact->stiffness * stretch + damping * slide,
                                                contact->friction * push);

    if (grain->fresh < SPRINGS_A_GRAIN) {
        global struct device_spring *fresh = FRESH_SPRINGS(contact->grain) + grain->fresh++;
        fresh->partner = contact->partner;
        put3(fresh->stretch, stretch);
    }
    const struct grain_load load = {
        force, outer(arm, force), greater(parting, -parting) >= c->pieces.resting_speed ? push : 0};
    return load;
}

INLINE void add_load(struct grain_load *sum, struct grain_load load)
{
    sum->force += load.force;
    sum->torque += load.torque;
    sum->hit += load.hit;
}

INLINE float3 grain_arm(constant struct constants *c, global uint *state, global uint4 *pieces,
                        uint i)
{
    return arm_of(CARRIERS + PIECE_OF(i), get3(GRAINS[NUMBER_OF(i)].place));
}

INLINE void press_pair(constant struct constants *c, global uint *state, global const uint4 *sites,
                       global uint4 *pieces, uint a, uint b, float elapsed, struct grain_load *load)
{
    const struct touch touch = touch_between(c, state, sites, pieces, a, b);
    if (touch.depth == 0)
        return;
    global const struct device_piece *first = PIECES + PIECE_OF(a);
    global const struct device_piece *second = PIECES + PIECE_OF(b);
    const float3 first_arm =
        grain_arm(c, state, pieces, a) - (RADIUS_OF(a) - touch.depth / 2) * touch.normal;
    const float3 second_arm = grain_arm(c, state, pieces, b) + touch.slid +
                              (RADIUS_OF(b) - touch.depth / 2) * touch.normal;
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
        GRAINS[NUMBER_OF(b)].patch ? FACES_OF_PIECE(PIECE_OF(b)) : NUMBER_OF(b)};
    const struct grain_load own = press(c, pieces, &contact, elapsed, first_arm);
    const struct grain_load other = {-own.force, outer(own.force, second_arm), own.hit};
    add_load(load, own);
    load_piece(c, pieces, PIECE_OF(b), other);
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
    add_load(load, press(c, pieces, &contact, elapsed, arm));
}

INLINE void pull_tie(constant struct constants *c, global uint *state, global uint4 *pieces, uint i)
{
    FOR_ENDS(end, WORLD + 1 + TIE_OF_GRAIN(NUMBER_OF(i)))
    for (int axis = 0; axis < 3; axis++)
        FLOAT_FIELD(FIELD_FORCE, axis)
    [i] += (*end % 2 ? -1.0f : 1.0f) * CONSTRAINTS[*end / 2].force[axis];
}

// The part of a grain's force that points away from the nearest mud, unless that rests on it.
INLINE float hit_by_mud(constant struct constants *c, global uint *state, global const uint4 *sites,
                        struct row row, uint i, float3 force)
{
    uint nearest = i;
    float least = HITTING_RANGE;
    for (uint k = 0; k < row.count; k++) {
        const uint j = neighbor_in(row, k);
        if (PIECE_OF(j) >= 0)
            continue;
        const float ratio = size_of(separation(c, sites, i, j)) * c->sigma_scale /
                            (as_float(sites[i].w) + as_float(sites[j].w));
        if (ratio < least && ratio > 0) {
            nearest = j;
            least = ratio;
        }
    }
    if (nearest == i)
        return 0;
    const float3 way = separation(c, sites, i, nearest);
    const float3 normal = way / size_of(way);
    const float parting = inner(VELOCITY_OF(i) - VELOCITY_OF(nearest), normal);
    return greater(parting, -parting) >= c->pieces.resting_speed ? greater(inner(force, normal), 0)
                                                                 : 0;
}

// Adds all that acts on each grain to its piece's sums: its contacts, and what mud and fields have
// left in its force. Tied particles get their constraints' forces.
KERNEL(press_pieces)
{
    if (!pieces_evaluate(control))
        return;
    const struct rows rows = rows_of_item(c);
    const float elapsed = control->closing ? c->step : 0;
    for (uint i = rows.first_slot; i < rows.end_slot; i++) {
        fetch_grain_ahead(c, state, pieces, i);
        if (CPU_FAMILY && i + 8 < c->paired_count && PIECE_OF(i + 8) >= 0)
            fetch_springs(c, state, pieces, i + 8);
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
        const bool pushed = load.force.x != 0 || load.force.y != 0 || load.force.z != 0;
        const bool dragged = c->pieces.dragged && CARRIERS[piece].active;
        if (!pushed && !dragged && !grain->colliders && !grain->partner_count)
            continue;
        if (pushed && c->pieces.glued && c->pieces.paired)
            load.hit =
                hit_by_mud(c, state, sites, row_of_slot(c, work, list, rows, i), i, load.force);
        const float3 arm = grain_arm(c, state, pieces, i);
        if (dragged)
            load.force += drag_grain(c, state, pieces, i, piece, arm);
        load.torque = outer(arm, load.force);
        for (uint index = 0, left = grain->colliders; left; index++, left >>= 1)
            if (left & 1)
                press_collider(c, state, pieces, COLLIDER(index), tables, index, i, elapsed, &load);
        for (uint k = 0; k < grain->partner_count; k++)
            press_pair(c, state, sites, pieces, i, grain->partners[k], elapsed, &load);
        load_piece(c, pieces, piece, load);
    }
}
