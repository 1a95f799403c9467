// Packs the chosen lanes of a bundle together, for the CPU family.
#pragma once

#include "common/real.h"

// A bundle that need not be aligned.
typedef bits __attribute__((aligned(4))) loose_bits;

#if LANES == 16

#define pack_lanes(values, chosen)                                                                 \
    as_bits(__builtin_ia32_compresssi512_mask(as_whole(values), as_whole(values), chosen))

#else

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

// The chosen lanes come first, and rubbish after them.
INLINE bits pack_lanes(bits values, uint chosen)
{
    const uchar8 bytes = as_uchar8(CHOSEN_LANES[chosen]);
    const bits lanes =
        (bits)(bytes.s0, bytes.s1, bytes.s2, bytes.s3, bytes.s4, bytes.s5, bytes.s6, bytes.s7);
#if defined(__clang__) && defined(__AVX2__)
    return as_bits(__builtin_ia32_permvarsi256(as_whole(values), as_whole(lanes)));
#else
    return shuffle(values, lanes);
#endif
}

#endif
