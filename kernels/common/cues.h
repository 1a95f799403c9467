// How kernels reach the tables of common/kit.h, and the clocks of the particles.
#pragma once

#include "common/state.h"

INLINE global const struct cue *cue_at(constant struct constants *c, global const uint *cues,
                                       uint moment)
{
    return (global const struct cue *)(cues + (size_t)moment * c->kit.cue_words);
}

INLINE global const struct device_dial *dials_of(global const struct cue *cue)
{
    return (global const struct device_dial *)(cue + 1);
}

INLINE global const struct device_field *fields_of(constant struct constants *c,
                                                   global const struct cue *cue)
{
    return (global const struct device_field *)((global const uint *)cue + c->kit.first_field);
}

#define KIT_AT(plane, k, i) REAL_AT(PLANE(state, c->kit.plane + (k)), i)

// FIELD_NODE is one more than the node, and 0 for none. Returns ABSENT for a particle that has
// died, or is yet to be born.
INLINE uint slot_of_node(constant struct constants *c, global uint *state, global const uint *nodes,
                         uint node)
{
    const uint slot = nodes[(size_t)node * NODE_WORDS + NODE_SLOT];
    return FIELD(FIELD_NODE, 0)[slot] == node + 1 ? slot : ABSENT;
}

// An age is kept as a step, and the age at that step, so that it gathers no rounding.
INLINE real age_at(constant struct constants *c, global uint *state, uint step, uint i)
{
    return to_real(as_whole(step - BITS_AT(FIELD(FIELD_AGE, 1), i))) * c->step +
           REAL_AT(FIELD(FIELD_AGE, 0), i);
}

// For how long a bundle moves in the step that ends at `step`.
INLINE real time_moving(constant struct constants *c, global uint *state, uint step, uint i)
{
    real time = c->step;
    if (USES(FIELD_AGE))
        time = real_clamp(age_at(c, state, step, i), 0.0f, time);
    if (c->kit.transient)
        time = BITS_AT(FIELD(FIELD_ID, 0), i) == ABSENT ? 0.0f : time;
    return is_stopped(c, state, i) ? 0.0f : time;
}
