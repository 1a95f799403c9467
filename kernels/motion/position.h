// Arithmetic on fixed-point positions; common/layout.h describes them.
#pragma once

#include "common/state.h"

// With no grids, only the tile's own 32 bits limit it.
#define TILE_LIMIT (PAIRS ? FARTHEST_TILE : 1 << 30)

INLINE whole rounded_quanta(real quanta, float dither)
{
    const real below = real_floor(quanta);
    return to_whole(below) + (quanta - below > dither ? (whole)1 : (whole)0);
}

// Moves a bundle along one axis, and returns the lanes that stay in range. The dither lets
// moves of far less than a quantum add up to the right distance.
INLINE mask move_along(constant struct constants *c, global uint *state, uint i, int axis,
                       real distance, float dither)
{
    const real tiles = distance * c->tiles_per_length[axis];
    real quanta = tiles * 0x1p32f;
    whole whole_tiles = 0;
    mask sane = real_abs(tiles) < 0.25f;
    if (any_lane(!sane)) {
        sane = real_abs(tiles) < (float)TILE_LIMIT;
        const real rounded = sane ? real_round(tiles) : 0.0f;
        quanta = sane ? real_min((tiles - rounded) * 0x1p32f, 0x1.fffffep30f) : 0.0f;
        whole_tiles = to_whole(rounded);
    }
    const whole step = rounded_quanta(quanta, dither);
    const bits before = BITS_AT(FIELD(FIELD_POSITION, axis), i);
    const bits after = before + as_bits(step);
    BITS_AT(FIELD(FIELD_POSITION, axis), i) = after;
    const whole crossed = whole_tiles + (after < before ? (whole)1 : (whole)0) + (step >> 31);
    if (!any_lane(crossed != 0))
        return sane;
    const whole tile =
        as_whole(BITS_AT(FIELD(FIELD_POSITION, TILE_PLANES + axis), i) + as_bits(crossed));
    BITS_AT(FIELD(FIELD_POSITION, TILE_PLANES + axis), i) = as_bits(tile);
    return sane & (tile < (int)TILE_LIMIT) & (tile > -(int)TILE_LIMIT);
}
