// Packs the chosen lanes of a bundle together, for the CPU family.
#pragma once

#include "common/real.h"

// For each 8-bit set of lanes, their numbers in order, one to a byte. Choosing lane k puts it
// before all of the higher ones.
#define LANES_0(rest) (rest), (rest) << 8
#define LANES_1(rest) LANES_0(rest), LANES_0((rest) << 8 | 1)
#define LANES_2(rest) LANES_1(rest), LANES_1((rest) << 8 | 2)
#define LANES_3(rest) LANES_2(rest), LANES_2((rest) << 8 | 3)
#define LANES_4(rest) LANES_3(rest), LANES_3((rest) << 8 | 4)
#define LANES_5(rest) LANES_4(rest), LANES_4((rest) << 8 | 5)
#define LANES_6(rest) LANES_5(rest), LANES_5((rest) << 8 | 6)
#define LANES_7(rest) LANES_6(rest), LANES_6((rest) << 8 | 7)
constant ulong CHOSEN_LANES[256] = {LANES_7(0UL)};

// A bundle that need not be aligned.
typedef bits __attribute__((aligned(4))) loose_bits;

// Writes `first` plus the number of each chosen lane, and then rubbish up to a whole bundle.
INLINE void store_chosen(global uint *out, uint first, uint chosen)
{
    const uchar8 lanes = as_uchar8(CHOSEN_LANES[chosen]);
    *(global loose_bits *)out = first + (bits)(lanes.s0, lanes.s1, lanes.s2, lanes.s3, lanes.s4,
                                               lanes.s5, lanes.s6, lanes.s7);
}
