// What acts on the motion itself rather than as a force: speed limits, rods, pins, the carrying of
// orbits, and alignment. docs/toolkit.md gives their order.
#pragma once

#include "motion/drag.h"
#include "motion/turning.h"

// Takes the orbits' part out of a velocity, or puts it back.
INLINE void add_carried(constant struct constants *c, global uint *state, uint i, float sign,
                        real velocity[3])
{
    if (!USES(FIELD_CARRIED))
        return;
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        velocity[axis] += sign * REAL_AT(FIELD(FIELD_CARRIED, axis), i);
}

// Holds the length of `v` between the speed limits times `scale`, in the lanes where that is not 0.
INLINE void limit_speed(constant struct constants *c, global uint *state, uint i, real scale,
                        real v[3])
{
    if (!USES(FIELD_SPEEDMIN) & !USES(FIELD_SPEEDMAX))
        return;
    const real length = real_sqrt(dot3(v, v));
    const real most = FIELD_OR(FIELD_SPEEDMAX, 0, i, -1.0f) * scale;
    real wanted = real_max(length, FIELD_OR(FIELD_SPEEDMIN, 0, i, 0.0f) * scale);
    wanted = most >= 0.0f ? real_min(wanted, most) : wanted;
    const real factor = ((length > 0.0f) & (scale > 0.0f)) ? wanted / length : 1.0f;
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        v[axis] *= factor;
}

// A bundle's rods and pins.
struct hold {
    global const float *words;
    bits at;
    mask rod;
    mask pin;
};

#define HOLD_WORD(word) gather(hold.words + (word), hold.at)

INLINE struct hold hold_of(constant struct constants *c, global uint *state,
                           global const uint *nodes, uint i)
{
    const bits node = BITS_AT(FIELD(FIELD_NODE, 0), i);
    struct hold hold = {(global const float *)nodes,
                        (node == 0U ? node : node - 1U) * (uint)NODE_WORDS, 0, 0};
    const bits kind = node == 0U ? node : as_bits(HOLD_WORD(NODE_HOLD));
    hold.rod = (kind == (uint)LINK_ROD) & !is_stopped(c, state, i);
    hold.pin = (kind == (uint)LINK_PIN) & !is_stopped(c, state, i);
    return hold;
}

// Makes the velocity that of a pin, or one that a rod allows, with half a step of its damping.
INLINE void hold_velocity(struct hold hold, real h, real velocity[3])
{
    real arm[3];
    real pivot[3];
    real relative[3];
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        arm[axis] = HOLD_WORD(NODE_ARM + axis);
        pivot[axis] = HOLD_WORD(NODE_VELOCITY + axis);
        relative[axis] = velocity[axis] - pivot[axis];
    }
    const real per_length = real_rsqrt(real_max(dot3(arm, arm), 1e-30f));
    const real outward = dot3(relative, arm) * per_length;
    const real kept = decay_of(hold.rod ? 0.5f * h * HOLD_WORD(NODE_DAMPING) : 0.0f).kept;
    const real along = (HOLD_WORD(NODE_GROWTH) - kept * outward) * per_length;
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        const real swinging = pivot[axis] + kept * relative[axis] + along * arm[axis];
        velocity[axis] = hold.pin ? pivot[axis] : (hold.rod ? swinging : velocity[axis]);
    }
}

// RATTLE: the rod pulls along itself, by as much as brings the move back to its length.
INLINE void hold_move(struct hold hold, real h, real velocity[3], real move[3])
{
    real arm[3];
    real shift[3];
    real loose[3];
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        arm[axis] = HOLD_WORD(NODE_ARM + axis);
        shift[axis] = HOLD_WORD(NODE_SHIFT + axis);
        loose[axis] = arm[axis] + (move[axis] - shift[axis]);
    }
    const real length = HOLD_WORD(NODE_LENGTH);
    const real per_length = real_rsqrt(real_max(dot3(arm, arm), 1e-30f));
    const real outward = dot3(loose, arm) * per_length;
    const real excess = dot3(loose, loose) - length * length;
    const real pull =
        (real_sqrt(real_max(outward * outward - excess, 0.0f)) - outward) * per_length;
    const mask moving = h > 0.0f;
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        const real moved = hold.pin ? shift[axis] : move[axis] + pull * arm[axis];
        const real held = hold.pin ? shift[axis] / h : velocity[axis] + pull * arm[axis] / h;
        move[axis] = moving & (hold.pin | hold.rod) ? moved : move[axis];
        velocity[axis] = moving & (hold.pin | hold.rod) ? held : velocity[axis];
    }
}

// The least rotation that points the chosen local axis along the velocity.
INLINE void align(constant struct constants *c, global uint *state, uint i, const real velocity[3])
{
    const real aim[3] = {KIT_AT(aim_plane, 0, i), KIT_AT(aim_plane, 1, i), KIT_AT(aim_plane, 2, i)};
    const real squared = dot3(velocity, velocity);
    const mask aiming = (dot3(aim, aim) > 0.0f) & (squared > 1e-30f);
    if (!any_lane(aiming))
        return;
    real axes[3][3];
    real from[3];
    real halfway[3];
    load_axes(c, state, i, axes);
    UNROLLED
    for (int k = 0; k < 3; k++) {
        from[k] = aim[0] * axes[0][k] + aim[1] * axes[1][k] + aim[2] * axes[2][k];
        halfway[k] = from[k] + velocity[k] * real_rsqrt(squared);
    }
    // Facing straight backward, it turns about some axis across itself.
    const mask backward = dot3(halfway, halfway) < 1e-6f;
    UNROLLED
    for (int k = 0; k < 3; k++)
        halfway[k] = backward ? (real_abs(aim[1]) < 0.9f ? axes[1][k] - aim[1] * from[k]
                                                         : axes[2][k] - aim[2] * from[k])
                              : halfway[k];
    real about[3];
    cross3(from, halfway, about);
    UNROLLED
    for (int k = 0; k < 3; k++)
        about[k] = aiming ? about[k] : 0.0f;
    turn_orientation(c, state, i, about, dot3(from, halfway));
}

// After each evaluation. `h` is the step just closed, or 0.
INLINE void guide_closing(constant struct constants *c, global uint *state,
                          global const uint *nodes, uint i, real h, real velocity[3])
{
    add_carried(c, state, i, -1, velocity);
    limit_speed(c, state, i, h > 0.0f ? (real)1.0f : (real)0.0f, velocity);
    add_carried(c, state, i, 1, velocity);
    if (c->kit.held)
        hold_velocity(hold_of(c, state, nodes, i), h, velocity);
    if (c->kit.aim_plane != ABSENT)
        align(c, state, i, velocity);
}

INLINE void guide_before_opening(constant struct constants *c, global uint *state,
                                 global const uint *nodes, uint i, real h, real velocity[3])
{
    if (c->kit.held)
        hold_velocity(hold_of(c, state, nodes, i), h, velocity);
    add_carried(c, state, i, -1, velocity);
}

INLINE void guide_after_opening(constant struct constants *c, global uint *state,
                                global const uint *nodes, uint i, real h, real velocity[3],
                                real move[3])
{
    limit_speed(c, state, i, h, move);
    if (EULER)
        limit_speed(c, state, i, h > 0.0f ? (real)1.0f : (real)0.0f, velocity);
    if (c->kit.shift_plane != ABSENT) {
        UNROLLED
        for (int axis = 0; axis < 3; axis++)
            move[axis] += KIT_AT(shift_plane, axis, i);
    }
    add_carried(c, state, i, 1, velocity);
    if (c->kit.held)
        hold_move(hold_of(c, state, nodes, i), h, velocity, move);
}
