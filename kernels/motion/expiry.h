// Deaths. They come once the particles have moved, so the dead take no part in the next evaluation,
// which breaks their bonds.
#pragma once

#include "common/cues.h"

#define VACATE(field, value)                                                                       \
    BITS_AT(FIELD(field, 0), i) = dying ? (bits)(value) : BITS_AT(FIELD(field, 0), i)

INLINE void vacate(constant struct constants *c, global uint *state, uint i, mask dying)
{
    VACATE(FIELD_ID, ABSENT);
    if (USES(FIELD_NODE))
        VACATE(FIELD_NODE, 0);
    if (i >= c->paired_count)
        return;
    VACATE(FIELD_RADIUS, NO_SIZE);
    if (USES(FIELD_GRAIN_RADIUS))
        VACATE(FIELD_GRAIN_RADIUS, NO_SIZE);
}

// Of the lanes that are `present`, removes and returns those that are too old by `step`.
INLINE mask expire(constant struct constants *c, global uint *state, uint step, uint i,
                   mask present)
{
    const real life = REAL_AT(FIELD(FIELD_LIFE, 0), i);
    const mask dying = present & is_loose(c, state, i) & (life >= 0.0f) &
                       (age_at(c, state, step, i) > life * LIFE_MARGIN);
    if (any_lane(dying))
        vacate(c, state, i, dying);
    return dying;
}
