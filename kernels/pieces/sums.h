// Sums of floats in wide fixed point. They are exact, so any order of atomic additions gives the
// same bits.
#pragma once

#include "pieces/rigid.h"

#define SUM_AT(first, k) ((first) + 2 * SUM_WORDS * (k))
#define LOADS_OF(piece) SUM_AT(PIECE_TABLE(uint, TABLE_LOAD_SUMS), (size_t)(piece)*LOAD_SUMS)
#define PRESSING_MASS(body) SUM_AT(LOADS_OF(body), 8)
#define BODY_SUMS_OF(body) SUM_AT(PIECE_TABLE(uint, TABLE_BODY_SUMS), (size_t)(body)*BODY_SUMS)

// A term that is too large, or not finite, counts as huge, which the run then finds unstable.
INLINE void add_exactly(global uint *sum, float term)
{
    const uint pattern = as_uint(term);
    const int wanted = (int)(pattern >> 23 & 255) - 150 + SUM_POINT;
    if (wanted < 0)
        return;
    const int shift = wanted < 32 * (SUM_WORDS - 1) ? wanted : 32 * (SUM_WORDS - 1);
    ulong left = (ulong)((pattern & 0x7fffffU) | 0x800000U) << (shift & 31);
    sum += (pattern >> 31) * SUM_WORDS;
#pragma unroll 1
    for (int word = shift >> 5; left && word < SUM_WORDS; word++) {
        const uint before = atomic_add(sum + word, (uint)left);
        left = (left >> 32) + (before + (uint)left < before);
    }
}

INLINE void add_three(global uint *sums, float3 terms)
{
    add_exactly(SUM_AT(sums, 0), terms.x);
    add_exactly(SUM_AT(sums, 1), terms.y);
    add_exactly(SUM_AT(sums, 2), terms.z);
}

INLINE float sum_of(global uint *sum, bool clearing)
{
    float total = 0;
    float worth = 0x1p-96f;
#pragma unroll 1 // or the words of many sums would be in registers at once
    for (int word = 0; word < SUM_WORDS; word++, worth *= 0x1p32f) {
        total += (float)((long)sum[word] - (long)sum[SUM_WORDS + word]) * worth;
        if (clearing)
            sum[word] = sum[SUM_WORDS + word] = 0;
    }
    return total;
}

INLINE float take_sum(global uint *sum)
{
    return sum_of(sum, true);
}

INLINE float3 take_three(global uint *sums)
{
    const float x = take_sum(SUM_AT(sums, 0));
    const float y = take_sum(SUM_AT(sums, 1));
    return (float3)(x, y, take_sum(SUM_AT(sums, 2)));
}

// What one grain adds to its piece.
struct grain_load {
    float3 force;
    float3 torque;
    float hit;
};

INLINE void load_piece(constant struct constants *c, global uint4 *pieces, int piece,
                       struct grain_load load)
{
    add_three(LOADS_OF(piece), load.force);
    add_three(SUM_AT(LOADS_OF(piece), 3), load.torque);
    add_exactly(SUM_AT(LOADS_OF(piece), 6), c->pieces.glued ? load.hit : 0);
    CARRIERS[piece].loaded = 1;
}
