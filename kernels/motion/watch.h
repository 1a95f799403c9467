// The part of the watch for instability that every step pays for: two comparisons.
#pragma once

#include "common/state.h"

// `impulse` is the change of velocity that the force gives in a step.
INLINE void watch_step(constant struct constants *c, global struct control *control,
                       global uint *state, uint i, const real impulse[3], const real move[3])
{
    if (!CONTACTS)
        return;
    const whole slots = as_whole(i + LANE_INDEX);
    const real radius = REAL_AT(FIELD(FIELD_RADIUS, 0), i);
    const real safe_move = JUMP_LENGTH * c->sigma_scale * radius;
    const mask hasty = (dot3(move, move) > safe_move * safe_move) & (slots < (int)c->paired_count);
    mask kicked = (dot3(impulse, impulse) > c->runaway_squared) & (slots < (int)c->count);
    if (!any_lane(hasty | kicked))
        return;
    if (any_lane(hasty))
        control->watch.hasty = 1;
    const real safe_kick = KICK_LENGTH / c->step * radius;
    kicked &= dot3(impulse, impulse) > safe_kick * safe_kick;
    // A piece, a pin or a rod may bear any force on a grain.
    if (USES(FIELD_PIECE))
        kicked &= as_whole(BITS_AT(FIELD(FIELD_PIECE, 0), i)) < 0;
    if (USES(FIELD_NODE))
        kicked &= BITS_AT(FIELD(FIELD_NODE, 0), i) == 0U;
    if (any_lane(kicked)) {
        const uint id = least_lane(kicked ? BITS_AT(FIELD(FIELD_ID, 0), i) : ABSENT);
        atomic_max(&control->watch.kicked, ~id);
        atomic_min(&control->lost, id);
    }
}
