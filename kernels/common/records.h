// Turns records of four words into four bundles, and back.
#pragma once

#include "common/real.h"

#if LANES > 1

// Vector k holds the records of lanes k, k + 4 and so on.
#if LANES == 8
#define ROW_OF_RECORDS(record, k) (bits)(record(k), record((k) + 4))
#define LOW_WORDS(a, b) (bits)(a.s0, b.s0, a.s1, b.s1, a.s4, b.s4, a.s5, b.s5)
#define HIGH_WORDS(a, b) (bits)(a.s2, b.s2, a.s3, b.s3, a.s6, b.s6, a.s7, b.s7)
#define LOW_PAIRS(a, b) (bits)(a.s01, b.s01, a.s45, b.s45)
#define HIGH_PAIRS(a, b) (bits)(a.s23, b.s23, a.s67, b.s67)
#else
#define ROW_OF_RECORDS(record, k)                                                                  \
    (bits)(record(k), record((k) + 4), record((k) + 8), record((k) + 12))
#define IN_EACH_QUAD(a, b, p, q, r, s)                                                             \
    __builtin_shufflevector(a, b, p, q, r, s, p + 4, q + 4, r + 4, s + 4, p + 8, q + 8, r + 8,     \
                            s + 8, p + 12, q + 12, r + 12, s + 12)
#define LOW_WORDS(a, b) IN_EACH_QUAD(a, b, 0, 16, 1, 17)
#define HIGH_WORDS(a, b) IN_EACH_QUAD(a, b, 2, 18, 3, 19)
#define LOW_PAIRS(a, b) IN_EACH_QUAD(a, b, 0, 1, 16, 17)
#define HIGH_PAIRS(a, b) IN_EACH_QUAD(a, b, 2, 3, 18, 19)
#endif

// Transposes the 4 x 4 matrix in each 128 bits of four vectors.
INLINE void transpose_quads(const bits in[4], bits out[4])
{
    const bits low01 = LOW_WORDS(in[0], in[1]);
    const bits high01 = HIGH_WORDS(in[0], in[1]);
    const bits low23 = LOW_WORDS(in[2], in[3]);
    const bits high23 = HIGH_WORDS(in[2], in[3]);
    out[0] = LOW_PAIRS(low01, low23);
    out[1] = HIGH_PAIRS(low01, low23);
    out[2] = LOW_PAIRS(high01, high23);
    out[3] = HIGH_PAIRS(high01, high23);
}

#endif

// `record` is a macro that gives a lane's record.
#if LANES == 1
#define READ_RECORDS(record, words)                                                                \
    const uint4 only = record(0);                                                                  \
    words[0] = only.x, words[1] = only.y, words[2] = only.z, words[3] = only.w
#else
#define READ_RECORDS(record, words)                                                                \
    const bits rows[4] = {ROW_OF_RECORDS(record, 0), ROW_OF_RECORDS(record, 1),                    \
                          ROW_OF_RECORDS(record, 2), ROW_OF_RECORDS(record, 3)};                   \
    transpose_quads(rows, words)
#endif

INLINE void load_records(global const uint4 *records, bits words[4])
{
#define NEXT_RECORD(lane) records[lane]
    READ_RECORDS(NEXT_RECORD, words);
}

// Each of `numbers` is a slot, shifted up by `shift` bits.
INLINE void gather_scaled(global const uint4 *records, global const uint *numbers, int shift,
                          bits words[4])
{
#define SCALED_RECORD(lane)                                                                        \
    (*(global const uint4 *)((global const uint *)records + (size_t)numbers[lane] * (4 >> shift)))
    READ_RECORDS(SCALED_RECORD, words);
}

#define gather_records(records, slots, words) gather_scaled(records, slots, 0, words)

// Likewise for single words. Loads one by one beat a processor's own gather, which the compiler
// would make of them if they were not volatile.
INLINE bits gather_scaled_words(global const uint *plane, global const uint *numbers, int shift)
{
#if LANES == 1
    return plane[*numbers >> shift];
#else
    union {
        uint lanes[LANES];
        bits all;
    } words;
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        words.lanes[lane] = *(global const volatile uint *)((global const uchar *)plane +
                                                            (size_t)numbers[lane] * (4 >> shift));
    return words.all;
#endif
}

INLINE void store_records(global uint4 *records, const bits words[4])
{
#if LANES == 1
    // Oclgrind takes a plain assignment here for a store of undefined values.
    vstore4((uint4)(words[0], words[1], words[2], words[3]), 0, (global uint *)records);
#else
    bits rows[4];
    transpose_quads(words, rows);
    UNROLLED
    for (int k = 0; k < 4; k++) {
        records[k] = rows[k].s0123;
        records[k + 4] = rows[k].s4567;
#if LANES == 16
        records[k + 8] = rows[k].s89ab;
        records[k + 12] = rows[k].scdef;
#endif
    }
#endif
}
