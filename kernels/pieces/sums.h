// Sums of floats in wide fixed point. They are exact, so any order of atomic additions gives the
// same bits.
#pragma once

#include "pieces/rigid.h"

#define SUM_AT(first, k) ((first) + 2 * SUM_WORDS * (k))
#define LOADS_OF(piece) SUM_AT(PIECE_TABLE(uint, TABLE_LOAD_SUMS), (size_t)(piece)*LOAD_SUMS)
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

// It leaves zero.
INLINE float take_sum(global uint *sum)
{
    float total = 0;
    float worth = 0x1p-96f;
#pragma unroll 1 // or the words of many sums would be in registers at once
    for (int word = 0; word < SUM_WORDS; word++, worth *= 0x1p32f) {
        total += (float)((long)sum[word] - (long)sum[SUM_WORDS + word]) * worth;
        sum[word] = sum[SUM_WORDS + word] = 0;
    }
    return total;
}

INLINE float3 take_three(global uint *sums)
{
    const float x = take_sum(SUM_AT(sums, 0));
    const float y = take_sum(SUM_AT(sums, 1));
    return (float3)(x, y, take_sum(SUM_AT(sums, 2)));
}
