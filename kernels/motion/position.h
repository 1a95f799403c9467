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

// The height of a bundle above a plane. It stays precise far along a tilted one.
INLINE real height_above(constant struct constants *c, global uint *state, uint i,
                         constant struct device_plane *plane)
{
    real coarse = 0.0f;
    real fine = 0.0f;
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        if (plane->normal[axis] == 0)
            continue;
        const bits offset = BITS_AT(FIELD(FIELD_POSITION, axis), i);
        const whole quanta = as_whole(offset - plane->offset[axis]);
        const whole tiles = as_whole(BITS_AT(FIELD(FIELD_POSITION, TILE_PLANES + axis), i)) -
                            plane->tile[axis] -
                            (offset < plane->offset[axis] ? (whole)1 : (whole)0) - (quanta >> 31);
        coarse += to_real(tiles) * plane->coarse_rise[axis];
        fine += to_real(tiles) * plane->fine_rise[axis] +
                to_real(quanta) * (c->quantum[axis] * plane->normal[axis]);
    }
    return coarse + fine;
}
