// Rounding with no bias, so that changes far below the last bit of a number still add up.
#pragma once

#include "common/real.h"

// The same for all particles, and spread evenly over [0, 1) as the steps go by.
INLINE float dither_at(uint step)
{
    return (float)(step * 0x9e3779b9U >> 8) * 0x1p-24f;
}

INLINE real add_dithered(real value, real change, float dither)
{
    const real last_bit = as_real(as_bits(value) & 0x7f800000U) * 0x1p-23f;
    return change == 0.0f ? value : value + (change + (dither - 0.5f) * last_bit);
}
