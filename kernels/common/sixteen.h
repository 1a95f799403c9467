// The `real` type and its built-ins for AVX-512. common/real.h includes it.
#pragma once

#define LANES 16
typedef float16 real;
typedef int16 whole;
typedef uint16 bits;
#define as_real(x) __builtin_astype(x, float16)
#define as_whole(x) __builtin_astype(x, int16)
#define as_bits(x) __builtin_astype(x, uint16)
#define to_real(x) __builtin_convertvector(x, float16)
#define to_whole(x) __builtin_convertvector(x, int16)
#define LANE_INDEX ((bits)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))

#define PRESENT_ROUNDING 4
#define ALL_LANES 0xffff
#define real_sqrt(x) __builtin_ia32_sqrtps512(x, PRESENT_ROUNDING)
#define real_rsqrt(x) (1.0f / real_sqrt(x))
#define real_floor(x) __builtin_ia32_rndscaleps_mask(x, 9, (real)0.0f, ALL_LANES, PRESENT_ROUNDING)
#define real_round(x) __builtin_ia32_rndscaleps_mask(x, 8, (real)0.0f, ALL_LANES, PRESENT_ROUNDING)
#define lane_bits(chosen) ((uint)__builtin_ia32_cvtd2mask512(chosen))
#define count_bits(x) ((uint)__builtin_popcount(x))
#define first_lane(x) ((x).s0)
#define any_lane(chosen) (lane_bits(chosen) != 0)
#define count_lanes(chosen) count_bits(lane_bits(chosen))

typedef float8 __attribute__((aligned(4))) loose_eight;

INLINE real look_up_eight(global const float *table, bits at)
{
    const float8 entries = *(global const loose_eight *)table;
    return __builtin_ia32_permvarsf512((real)(entries, entries), as_whole(at));
}
#define look_up_eight look_up_eight

INLINE uint least_lane(bits x)
{
    uint least = UINT_MAX;
    for (int k = 0; k < LANES; k++)
        least = x[k] < least ? x[k] : least;
    return least;
}

INLINE real gather(global const float *table, bits at)
{
    real values;
    for (int k = 0; k < LANES; k++)
        values[k] = table[at[k]];
    return values;
}

// The processor's 14-bit estimate and a step of Newton's method. Zero gives NaN.
INLINE real quick_rsqrt(real x)
{
    const real guess = __builtin_ia32_rsqrt14ps512_mask(x, (real)0.0f, ALL_LANES);
    return guess + (0.5f * guess) * (1.0f - (x * guess) * guess);
}
#define quick_rsqrt quick_rsqrt
