// The `real` type that the physics is written over: one float in the GPU family, and eight or
// sixteen in the CPU family, whose compilers do not vectorise across work-items. Comparisons give a
// `mask`, and `mask ? a : b` chooses lane by lane.
#pragma once

// The tests override this for Oclgrind, which cannot run code that is inlined but not optimised.
#ifndef INLINE
#define INLINE static inline __attribute__((always_inline))
#endif

// The switch WIDE asks for sixteen where the processor has them.
#if CPU_FAMILY && defined(WIDE) && WIDE && defined(__clang__) && defined(__AVX512DQ__)
#include "common/sixteen.h"
#elif CPU_FAMILY

#define LANES 8
typedef float8 real;
typedef int8 whole;
typedef uint8 bits;
#define as_real as_float8
#define as_whole as_int8
#define as_bits as_uint8
#define to_real(x) convert_float8(x)
#define to_whole(x) convert_int8(x)
#define LANE_INDEX ((bits)(0, 1, 2, 3, 4, 5, 6, 7))

// PoCL leaves many built-ins as calls. These forms become single instructions.
#if defined(__clang__) && defined(__AVX2__)
#undef to_real
#undef to_whole
#define to_real(x) __builtin_convertvector(x, float8)
#define to_whole(x) __builtin_convertvector(x, int8)
#define real_sqrt(x) __builtin_ia32_sqrtps256(x)
#define real_floor(x) __builtin_ia32_roundps256(x, 9)
#define real_round(x) __builtin_ia32_roundps256(x, 8)
#define lane_bits(chosen) ((uint)__builtin_ia32_movmskps256(as_float8(chosen)))
#define count_bits(x) ((uint)__builtin_popcount(x))
// A lookup among the first eight entries of a table, which must have that many.
typedef float8 __attribute__((aligned(4))) loose_real;
#define look_up_eight(table, at)                                                                   \
    __builtin_ia32_permvarsf256(*(global const loose_real *)(table), as_int8(at))
#else
#define real_sqrt sqrt
#define real_floor floor
#define real_round rint
#define count_bits popcount
INLINE uint lane_bits(int8 chosen)
{
    const int8 flags = chosen & (int8)(1, 2, 4, 8, 16, 32, 64, 128);
    const int4 folded = flags.lo | flags.hi;
    return (uint)(folded.x | folded.y | folded.z | folded.w);
}
#endif

#define any_lane(chosen) (lane_bits(chosen) != 0)
#define count_lanes(chosen) count_bits(lane_bits(chosen))
#define real_rsqrt(x) (1.0f / real_sqrt(x))
#define first_lane(x) ((x).s0)

INLINE uint least_lane(bits x)
{
    const uint4 four = min(x.lo, x.hi);
    return min(min(four.x, four.y), min(four.z, four.w));
}

INLINE real gather(global const float *table, bits at)
{
    return (real)(table[at.s0], table[at.s1], table[at.s2], table[at.s3], table[at.s4],
                  table[at.s5], table[at.s6], table[at.s7]);
}

#else

#define LANES 1
typedef float real;
typedef int whole;
typedef uint bits;
#define as_real as_float
#define as_whole as_int
#define as_bits as_uint
#define to_real(x) ((float)(x))
#define to_whole(x) convert_int(x)
#define LANE_INDEX 0U
#define real_sqrt sqrt
#define real_rsqrt rsqrt
#define real_floor floor
#define real_round rint
#define lane_bits(chosen) ((uint)(chosen))
#define any_lane(chosen) (chosen)
#define count_lanes(chosen) ((uint)(chosen))
#define least_lane(x) (x)
#define first_lane(x) (x)
#define gather(table, at) ((table)[at])

#endif

typedef whole mask;

// The place of the lowest bit that is set.
#if defined(__clang__) && defined(__AVX2__)
#define lowest_bit(x) ((uint)__builtin_ctz(x))
#else
#define lowest_bit(x) (31 - clz((x) & -(x)))
#endif

// Good to a few of the last bits, and only for positive numbers.
#ifndef quick_rsqrt
#define quick_rsqrt real_rsqrt
#endif

INLINE real real_min(real a, real b)
{
    return a < b ? a : b;
}

INLINE real real_max(real a, real b)
{
    return a > b ? a : b;
}

INLINE real real_abs(real x)
{
    return as_real(as_bits(x) & 0x7fffffffU);
}

// A loop over a handful of components, which must unroll to keep them in registers.
#define UNROLLED _Pragma("unroll")

INLINE real dot3(const real a[3], const real b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

INLINE real dot_global(const real a[3], global const float *b)
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

INLINE void cross3(const real a[3], const real b[3], real out[3])
{
    out[0] = a[1] * b[2] - a[2] * b[1];
    out[1] = a[2] * b[0] - a[0] * b[2];
    out[2] = a[0] * b[1] - a[1] * b[0];
}

INLINE real real_clamp(real x, real low, real high)
{
    return real_min(real_max(x, low), high);
}

// One end's half of a pair's virial, with tension positive: xx, xy, xz, yy, yz or zz. `push` is the
// repulsion over the distance.
INLINE real virial_part(real push, const real delta[3], int part)
{
    return -0.5f * push * delta[(part > 2) + (part > 4)] * delta[part < 3 ? part : 1 + (part > 3)];
}
