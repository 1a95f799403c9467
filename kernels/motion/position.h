// Arithmetic on fixed-point positions; common/layout.h describes them.
#pragma once

#include "common/state.h"

// With no grids, only the tile's own 32 bits limit it.
#define TILE_LIMIT (PAIRS ? FARTHEST_TILE : 1 << 30)

// Moves a bundle along one axis, and returns the lanes that stay in range. The dither lets
// moves of far less than a quantum add up to the right distance.
INLINE mask move_along(constant struct constants *c, global uint *state, uint i, int axis,
                       real distance, float dither)
{
    const real tiles = distance * c->tiles_per_length[axis];
    const mask sane = real_abs(tiles) < (float)TILE_LIMIT;
    const real whole_tiles = sane ? real_round(tiles) : 0.0f;
    const real quanta = sane ? (tiles - whole_tiles) * 0x1p32f : 0.0f;
    const real below = real_floor(real_min(quanta, 0x1.fffffep30f));
    const whole step = to_whole(below) + (quanta - below > dither ? (whole)1 : (whole)0);

    const bits before = BITS_AT(FIELD(FIELD_POSITION, axis), i);
    const bits after = before + as_bits(step);
    const whole carry = (after < before ? (whole)1 : (whole)0) + (step >> 31);
    const whole tile = as_whole(BITS_AT(FIELD(FIELD_POSITION, TILE_PLANES + axis), i) +
                                as_bits(to_whole(whole_tiles) + carry));
    BITS_AT(FIELD(FIELD_POSITION, axis), i) = after;
    BITS_AT(FIELD(FIELD_POSITION, TILE_PLANES + axis), i) = as_bits(tile);
    return sane & (tile < (int)TILE_LIMIT) & (tile > -(int)TILE_LIMIT);
}
