// Sines and rotations.
#pragma once

#include "common/state.h"

#define TURN 6.283185307f

// sin(2π turns)
INLINE real sine_of_turns(real turns)
{
    const real within = turns - real_round(turns);
    const real folded =
        real_abs(within) > 0.25f ? (within < 0.0f ? (real)-0.5f : (real)0.5f) - within : within;
    const real x = folded * TURN;
    const real x2 = x * x;
    real series = 1.0f / 362880 - x2 * (1.0f / 39916800);
    series = 1.0f / 5040 - x2 * series;
    series = 1.0f / 120 - x2 * series;
    series = 1.0f / 6 - x2 * series;
    return x - x * x2 * series;
}

// Follows a bundle's orientation with a rotation, whose quaternion need not be of unit length.
// Lanes with no vector part keep their bits.
INLINE void turn_orientation(constant struct constants *c, global uint *state, uint i,
                             const real vector[3], real scalar)
{
    real old[3];
    real turned[3];
    UNROLLED
    for (int k = 0; k < 3; k++)
        old[k] = REAL_AT(FIELD(FIELD_ORIENT, k), i);
    const real old_scalar = REAL_AT(FIELD(FIELD_ORIENT, 3), i);
    cross3(vector, old, turned);
    UNROLLED
    for (int k = 0; k < 3; k++)
        turned[k] += scalar * old[k] + old_scalar * vector[k];
    const real turned_scalar = scalar * old_scalar - dot3(vector, old);
    const real scale = real_rsqrt(dot3(turned, turned) + turned_scalar * turned_scalar);
    const mask turning = dot3(vector, vector) > 0.0f;
    UNROLLED
    for (int k = 0; k < 3; k++)
        REAL_AT(FIELD(FIELD_ORIENT, k), i) = turning ? turned[k] * scale : old[k];
    REAL_AT(FIELD(FIELD_ORIENT, 3), i) = turning ? turned_scalar * scale : old_scalar;
}
