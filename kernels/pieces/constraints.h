// Constraints: the forces of hard ones and springs, the impacts on glue, and breaking.
// docs/pieces.md gives the laws.
#pragma once

#include "pieces/rigid.h"

#define DEGREES 57.29577951f

// A bound on how readily a carrier yields to a force at the end of an arm. Its hard constraints
// share its mass, so that together they cannot overshoot.
INLINE float yielding_to_force(constant struct constants *c, global uint4 *pieces, uint k,
                               float3 arm)
{
    global const struct carrier *carrier = CARRIERS + k;
    if (!carrier->active)
        return k > WORLD ? PIECES[k].hard_parts / carrier->mass : 0;
    const struct tensor inverse = get_tensor(carrier->inverse_inertia);
    const float3 own = turned(undone(get4(carrier->orient)), arm);
    return PIECES[k].hard_parts *
           (1 / carrier->mass + inner(inverse.diagonal.yzx + inverse.diagonal.zxy, own * own) -
            2 * inner(inverse.across, own.yzx * own.zxy));
}

INLINE float yielding_to_torque(constant struct constants *c, global uint4 *pieces, uint k)
{
    return CARRIERS[k].active
               ? PIECES[k].hard_parts * inner(get3(CARRIERS[k].inverse_inertia), (float3)1)
               : 0;
}

INLINE float3 resist_hard(constant struct constants *c, float yields, float3 error, float3 rate)
{
    const float h = c->pieces.hard_step;
    return yields > 0 ? -(HARD_STIFFNESS / h * error + HARD_DAMPING * rate) / (yields * h)
                      : (float3)0;
}

// The part of a vector that is held.
INLINE float3 held_part(uint condof, float3 direction, float3 v)
{
    const float3 along = inner(v, direction) * direction;
    return condof == 3 ? v : (condof == 2 ? v - along : along);
}

// The two anchors of a constraint, as they are now.
struct anchors {
    uint first;
    uint second;
    float3 first_arm;
    float3 second_arm;
    float3 apart;      // to the first from the second
    float4 first_turn; // since the start
    float4 second_turn;
};

INLINE struct anchors anchors_of(constant struct constants *c, global uint4 *pieces,
                                 global const struct device_constraint *constraint)
{
    struct anchors anchors;
    anchors.first = constraint->carriers[0];
    anchors.second = constraint->carriers[1];
    global const struct carrier *first = CARRIERS + anchors.first;
    global const struct carrier *second = CARRIERS + anchors.second;
    anchors.first_arm = arm_of(first, get3(constraint->offsets[0]));
    anchors.second_arm = arm_of(second, get3(constraint->offsets[1]));
    anchors.apart =
        way_round(c, anchors.second == WORLD ? constraint->world : second->position,
                  anchors.first == WORLD ? constraint->world : first->position, constraint->laps) +
        anchors.first_arm - anchors.second_arm;
    anchors.first_turn = composed(get4(first->orient), undone(get4(constraint->starts[0])));
    anchors.second_turn = composed(get4(second->orient), undone(get4(constraint->starts[1])));
    return anchors;
}

// The gap between cells that change size together does so too.
INLINE float3 scaled_gap(global const struct device_constraint *constraint, float3 gap,
                         float3 scale)
{
    const float4 start = get4(constraint->starts[1]);
    return constraint->joins_kin ? turned(start, scale * turned(undone(start), gap)) : gap;
}

// The share of its first distance from its `rest` that a hard constraint still allows.
INLINE float misfit_left(constant struct constants *c,
                         global const struct device_constraint *constraint, float misfit)
{
    const float distance = greater(misfit, -misfit);
    const float gravity = size_of((float3)(c->gravity[0], c->gravity[1], c->gravity[2]));
    const float steps = greater(EASING_PEAK * distance / constraint->pace,
                                gravity > 0 ? sqrt(EASING_TIME * distance / gravity) / c->step : 0);
    const float held_for = (float)constraint->held_for;
    const float done = held_for < steps ? held_for / steps : 1;
    return (1 - done) * (1 - done) * (1 + 2 * done);
}

INLINE float3 hold_position(constant struct constants *c, global uint4 *pieces,
                            global const struct device_constraint_law *law,
                            global const struct device_constraint *constraint,
                            const struct anchors *anchors)
{
    const float3 direction = turned(anchors->second_turn, get3(law->condir));
    const float3 far_arm = anchors->second_arm + anchors->apart;
    const float3 gap =
        scaled_gap(constraint, get3(constraint->gap), get3(CARRIERS[anchors->second].scale));
    float rest = law->rest < 0 && law->holding == HOLDING_POSITION && law->condof == 3
                     ? size_of(gap)
                     : law->rest;
    float3 rate = held_part(law->condof, direction,
                            velocity_at(CARRIERS + anchors->first, anchors->first_arm) -
                                velocity_at(CARRIERS + anchors->second, far_arm));
    const float3 first_apart = turned(anchors->second_turn, gap);
    float left = rest < 0;
    if (law->kind == CONSTRAINT_HARD && law->rest >= 0) {
        const float misfit = size_of(held_part(law->condof, direction, first_apart)) - rest;
        left = misfit_left(c, constraint, misfit);
        rest += rest > 0 ? left * misfit : 0;
    }
    float3 error = held_part(law->condof, direction,
                             anchors->apart - (law->rest > 0 ? 0 : left) * first_apart);
    // Twice, or the rounding of a long slide would push along the free axis.
    error = held_part(law->condof, direction, error);
    const float length = size_of(error);
    if (rest > 0 && length > 0) {
        rate = held_part(1, error / length, rate);
        error *= (length - rest) / length;
    }
    if (law->kind == CONSTRAINT_SPRING)
        return -law->stiffness * error - law->damping * rate;
    const bool along_line = rest > 0 && law->condof == 3;
    return resist_hard(c,
                       yielding_to_force(c, pieces, anchors->first, anchors->first_arm) +
                           yielding_to_force(c, pieces, anchors->second,
                                             along_line ? anchors->second_arm : far_arm),
                       error, rate);
}

// `relative` has a positive scalar part, and turns by `angle`.
INLINE float3 hold_rotation(constant struct constants *c, global uint4 *pieces,
                            global const struct device_constraint_law *law,
                            const struct anchors *anchors, float4 relative, float angle)
{
    const float3 first_axis = turned(anchors->first_turn, get3(law->condir));
    const float3 second_axis = turned(anchors->second_turn, get3(law->condir));
    float3 rate = get3(CARRIERS[anchors->first].spin) - get3(CARRIERS[anchors->second].spin);
    // The whole turn; the swing of one axis from the other; or the twist, which is about the line
    // half way between them. Subtracting first keeps rounding from turning it about the free axis.
    const float3 about = law->condof == 3
                             ? relative.xyz
                             : (law->condof == 2 ? outer(second_axis, first_axis - second_axis)
                                                 : first_axis + second_axis);
    const float size = size_of(about);
    const float3 direction = size > 0 ? about / size : (float3)0;
    if (law->condof < 3) {
        const bool swings = law->condof == 2;
        angle = (swings ? 1 : 2) * atan2(swings ? size : inner(relative.xyz, second_axis),
                                         swings ? inner(first_axis, second_axis) : relative.w);
        rate = held_part(law->condof, swings ? second_axis : direction, rate);
    }
    if (law->kind == CONSTRAINT_SPRING)
        return -law->angular_stiffness * angle * direction - law->angular_damping * rate;
    return resist_hard(c,
                       yielding_to_torque(c, pieces, anchors->first) +
                           yielding_to_torque(c, pieces, anchors->second),
                       angle * direction, rate);
}

INLINE void break_constraint(constant struct constants *c, global uint4 *pieces,
                             global struct device_constraint *constraint, int next)
{
    if (LAWS[constraint->law].kind == CONSTRAINT_GLUE ||
        (next >= 0 && LAWS[next].kind == CONSTRAINT_GLUE))
        for (int end = 0; end < 2; end++)
            BODIES[CARRIERS[constraint->carriers[end]].body].changed = 1;
    if (next >= 0)
        constraint->readings[READING_IMPACT] = 0;
    constraint->law = next;
    constraint->broken = 1;
    put3(constraint->force, (float3)0);
    put3(constraint->torques[0], (float3)0);
    put3(constraint->torques[1], (float3)0);
}

// From now on the anchors are held as they are, where a hard law would fling them back.
INLINE void take_hold(constant struct constants *c, global uint4 *pieces,
                      global const struct device_constraint_law *law, const struct anchors *anchors,
                      global struct device_constraint *constraint)
{
    const float4 back = undone(anchors->second_turn);
    put3(constraint->gap, scaled_gap(constraint, turned(back, anchors->apart),
                                     1 / get3(CARRIERS[anchors->second].scale)));
    constraint->held_for = 0;
    constraint->borne[0] = constraint->borne[1] = 0;
    if (law->holding != HOLDING_POSITION)
        put4(constraint->starts[0], composed(back, get4(CARRIERS[anchors->first].orient)));
}

// A hard constraint rings under a sudden load, so it goes by its mean force and torque, unless they
// are more than any ringing would give.
INLINE bool is_overcome(global const struct device_constraint_law *law,
                        global struct device_constraint *constraint, bool closing)
{
    bool overcome = false;
    UNROLLED
    for (int k = 0; k < READING_COUNT; k++) {
        float reading = constraint->readings[k];
        if (law->kind == CONSTRAINT_HARD && (k == READING_FORCE || k == READING_TORQUE)) {
            global float *borne = &constraint->borne[k == READING_TORQUE];
            *borne += closing ? (reading - *borne) * constraint->heed : 0;
            reading = greater(*borne, reading / HARD_OVERSHOOT);
        }
        overcome |= reading > law->limits[k];
    }
    return overcome;
}

INLINE void hold(constant struct constants *c, global uint4 *pieces,
                 global struct device_constraint *constraint, bool closing)
{
    global const struct device_constraint_law *law = LAWS + constraint->law;
    const struct anchors anchors = anchors_of(c, pieces, constraint);
    global const struct carrier *first = CARRIERS + anchors.first;
    global const struct carrier *second = CARRIERS + anchors.second;
    if ((anchors.first > WORLD && !first->present) ||
        (anchors.second > WORLD && !second->present)) {
        break_constraint(c, pieces, constraint, -1);
        return;
    }
    constraint->held_for += closing && constraint->held_for < MOST_HELD_STEPS;
    float4 relative = composed(anchors.first_turn, undone(anchors.second_turn));
    relative = relative.w < 0 ? -relative : relative;
    const float angle = 2 * atan2(size_of(relative.xyz), relative.w);
    const bool pulls = law->kind != CONSTRAINT_GLUE && law->condof > 0;
    float3 force = 0;
    float3 torque = 0;
    if (pulls && law->holding != HOLDING_ROTATION)
        force = hold_position(c, pieces, law, constraint, &anchors);
    if (pulls && law->holding != HOLDING_POSITION)
        torque = hold_rotation(c, pieces, law, &anchors, relative, angle);
    put3(constraint->force, force);
    put3(constraint->torques[0], torque + outer(anchors.first_arm, force));
    put3(constraint->torques[1], -torque - outer(anchors.second_arm + anchors.apart, force));

    global float *readings = constraint->readings;
    readings[READING_FORCE] = size_of(force);
    readings[READING_DISTANCE] = size_of(anchors.apart);
    readings[READING_TORQUE] = size_of(torque);
    readings[READING_ANGLE] = angle * DEGREES;
    if (law->kind == CONSTRAINT_GLUE && closing)
        readings[READING_IMPACT] +=
            greater(first->landed, second->landed) - law->fading * readings[READING_IMPACT];
    const bool breaks = is_overcome(law, constraint, closing);
    const int coming = breaks ? law->next : constraint->law;
    const bool yields =
        first->active || second->active || anchors.first > WORLD || anchors.second > WORLD;
    if (coming >= 0 && LAWS[coming].kind == CONSTRAINT_HARD && (breaks || !yields))
        take_hold(c, pieces, LAWS + coming, &anchors, constraint);
    if (breaks)
        break_constraint(c, pieces, constraint, law->next);
}

KERNEL(hold_constraints)
{
    if (!pieces_evaluate(control))
        return;
    FOR_EACH (k, c->pieces.constraint_count)
        if (CONSTRAINTS[k].law >= 0)
            hold(c, pieces, CONSTRAINTS + k, control->closing);
}
