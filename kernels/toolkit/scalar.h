// Positions and velocities of single slots, for the kernels that take one particle at a time.
#pragma once

#include "common/cues.h"

INLINE long joined(uint offset, uint tile)
{
    return (long)((ulong)tile << 32 | offset);
}

INLINE long coordinate_of(constant struct constants *c, global uint *state, uint slot, int axis)
{
    return joined(FIELD(FIELD_POSITION, axis)[slot],
                  FIELD(FIELD_POSITION, TILE_PLANES + axis)[slot]);
}

// A difference of coordinates as a length, to the nearest periodic copy.
INLINE float length_of(constant struct constants *c, long quanta, int axis)
{
    const int spare = c->period_bits[axis] < 0 ? 0 : 32 - c->period_bits[axis];
    return (float)((long)((ulong)quanta << spare) >> spare) * c->quantum[axis];
}
