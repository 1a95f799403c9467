// Eight numbers at a time, in the compiler's own vector types. Each operation rounds as it would on
// one number, so every processor gives the same bits.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    LANES = 8
};

// They may lie anywhere that their elements may.
#define VECTOR_OF(count) __attribute__((vector_size(4 * (count)), aligned(4), may_alias))
typedef float floats VECTOR_OF(LANES);
typedef int32_t ints VECTOR_OF(LANES); // a comparison gives -1 or 0
typedef uint32_t words VECTOR_OF(LANES);
typedef uint32_t four_words VECTOR_OF(4);

// Helpers are macros or take pointers, since how a vector is passed depends on the processor.
#define FLOATS(integers) __builtin_convertvector((ints)(integers), floats)
#define TRUNCATED(reals) __builtin_convertvector(reals, ints)
#define WHERE(mask, reals) ((floats)((mask) & (ints)(reals)))
#define CHOOSE(mask, yes, no) (((mask) & (ints)(yes)) | (~(mask) & (ints)(no)))

// A WIDE function is compiled a second time for AVX2, with the INLINED ones that it calls.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define WIDE __attribute__((target_clones("avx2", "default")))
#else
#define WIDE
#endif
#define INLINED static inline __attribute__((always_inline))

INLINED int lanes_any(const ints *mask)
{
    typedef uint64_t pairs __attribute__((vector_size(4 * LANES)));
    const pairs both = (pairs)*mask;
    return (both[0] | both[1] | both[2] | both[3]) != 0;
}

INLINED uint32_t lanes_sum(const ints *counts)
{
    uint32_t sum = 0;
    for (int lane = 0; lane < LANES; lane++)
        sum += (uint32_t)(*counts)[lane];
    return sum;
}

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (words){__VA_ARGS__})
#endif
#if defined(__clang__) || __GNUC__ >= 12
#define JOIN(low, high) __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7)
#else
#define JOIN(a, b) ((words){(a)[0], (a)[1], (a)[2], (a)[3], (b)[0], (b)[1], (b)[2], (b)[3]})
#endif

// Turns eight records of four words into four vectors, or back.
INLINED void lanes_transpose(words v[4])
{
    const words a = SHUFFLE(v[0], v[1], 0, 8, 1, 9, 4, 12, 5, 13);
    const words b = SHUFFLE(v[0], v[1], 2, 10, 3, 11, 6, 14, 7, 15);
    const words c = SHUFFLE(v[2], v[3], 0, 8, 1, 9, 4, 12, 5, 13);
    const words d = SHUFFLE(v[2], v[3], 2, 10, 3, 11, 6, 14, 7, 15);
    v[0] = SHUFFLE(a, c, 0, 1, 8, 9, 4, 5, 12, 13);
    v[1] = SHUFFLE(a, c, 2, 3, 10, 11, 6, 7, 14, 15);
    v[2] = SHUFFLE(b, d, 0, 1, 8, 9, 4, 5, 12, 13);
    v[3] = SHUFFLE(b, d, 2, 3, 10, 11, 6, 7, 14, 15);
}

#define RECORD(k) (*(const four_words *)((const char *)records + 8 * (size_t)index[k]))

// Word k of each of eight records goes to vector k. The indices count half records, since a load
// can scale one by 8 for nothing, and not by 16.
INLINED void lanes_gather(const void *records, const uint32_t index[LANES], words v[4])
{
    v[0] = JOIN(RECORD(0), RECORD(4));
    v[1] = JOIN(RECORD(1), RECORD(5));
    v[2] = JOIN(RECORD(2), RECORD(6));
    v[3] = JOIN(RECORD(3), RECORD(7));
    lanes_transpose(v);
}

// The reverse, to eight records in a row.
INLINED void lanes_store(words v[4], void *records)
{
    lanes_transpose(v);
    words *pairs = records;
    pairs[0] = SHUFFLE(v[0], v[1], 0, 1, 2, 3, 8, 9, 10, 11);
    pairs[1] = SHUFFLE(v[2], v[3], 0, 1, 2, 3, 8, 9, 10, 11);
    pairs[2] = SHUFFLE(v[0], v[1], 4, 5, 6, 7, 12, 13, 14, 15);
    pairs[3] = SHUFFLE(v[2], v[3], 4, 5, 6, 7, 12, 13, 14, 15);
}
