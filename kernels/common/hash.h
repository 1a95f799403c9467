// The random numbers that are drawn while stepping. They depend on the seed and on ids alone, and
// are macros so that the host's integers and the kernels' vectors give the same ones.
#pragma once

#define HASH_ROUND(x, factor) (((x) ^ (x) >> 16) * (factor))
#define HASH(x) HASH_ROUND(HASH_ROUND((x), 0x7feb352dU), 0x846ca68bU)

// A grain's 24 random bits. Those of a pair are the top 24 of the hash of their sum.
#define GRAIN_BITS(seed, id) (HASH((id) + (seed)) >> 8)
#define PAIR_BITS(first, second) (HASH((first) + (second) + 0x9e3779b9U) >> 8)

// The 24 random bits of one part of a stream's birth.
#define BIRTH_BITS(draw, part) (HASH(HASH(draw) + (part)*0x9e3779b9U) >> 8)
