// Counter-based random numbers: each is a pure function of (seed, purpose, index), so none depends
// on the order of the work.
#pragma once

#include <math.h>
#include <stdint.h>

// The SplitMix64 finaliser, which is a bijection.
static inline uint64_t random_mix(uint64_t bits)
{
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

// An independent stream within another.
static inline uint64_t random_stream(uint64_t stream, uint64_t index)
{
    return random_mix(random_mix(stream) + 0x9e3779b97f4a7c15U * (index + 1));
}

// By name, so that adding a purpose changes no existing scene's numbers.
static inline uint64_t random_purpose(uint64_t stream, const char *purpose)
{
    while (*purpose)
        stream = random_stream(stream, (unsigned char)*purpose++);
    return stream;
}

// In (0, 1).
static inline double random_uniform(uint64_t stream, uint64_t index)
{
    return ((double)(random_stream(stream, index) >> 12) + 0.5) * 0x1p-52;
}

// Mean 0 and variance 1, by Box and Muller's transform.
static inline double random_normal(uint64_t stream, uint64_t index)
{
    return sqrt(-2 * log(random_uniform(stream, 2 * index))) *
           cos(2 * M_PI * random_uniform(stream, 2 * index + 1));
}
