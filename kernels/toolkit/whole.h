// The mass that a field takes a particle to have. A grain of a rigid piece has its piece's, and
// gets its own share of the result.
#pragma once

#include "common/piece_records.h"
#include "common/state.h"

INLINE global const struct carrier *carriers_in(constant struct constants *c,
                                                global const uint4 *pieces)
{
    return (global const struct carrier *)(pieces + c->pieces.tables[TABLE_CARRIERS]);
}

INLINE float whole_mass(constant struct constants *c, global uint *state,
                        global const uint4 *pieces, uint i)
{
    const uint piece = c->pieces.piece_count ? FIELD(FIELD_PIECE, 0)[i] : ABSENT;
    return piece < c->pieces.piece_count ? carriers_in(c, pieces)[piece].mass
                                         : FLOAT_FIELD(FIELD_MASS, 0)[i];
}

INLINE real whole_masses(constant struct constants *c, global uint *state,
                         global const uint4 *pieces, uint i)
{
    const real own = REAL_AT(FIELD(FIELD_MASS, 0), i);
    if (!c->pieces.piece_count)
        return own;
    const bits piece = BITS_AT(FIELD(FIELD_PIECE, 0), i);
    const mask lining = piece < c->pieces.piece_count;
    if (!any_lane(lining))
        return own;
    const bits word = (lining ? piece : (bits)0) * (uint)(sizeof(struct carrier) / 4);
    return lining ? gather(&carriers_in(c, pieces)->mass, word) : own;
}
