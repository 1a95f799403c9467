// Perlin noise.
#pragma once

#include <stdint.h>

// Three octaves, the first with features about 1 across. It seldom leaves [-0.6, 0.6].
double noise_at(uint64_t stream, const double point[3]);
