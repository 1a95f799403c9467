// The functions behind exact drag, in forms that stay accurate from 0 to very large arguments.
#pragma once

#include "common/real.h"

// For a rate k over a step h, with x = k h.
struct decay {
    real kept;   // exp(-x)
    real first;  // (1 - kept) / x
    real second; // (1 - first) / x
};

INLINE struct decay decay_of(real x)
{
    struct decay decay;
    real series = 1.0f / 40320 - x * (1.0f / 362880);
    series = 1.0f / 5040 - x * series;
    series = 1.0f / 720 - x * series;
    series = 1.0f / 120 - x * series;
    series = 1.0f / 24 - x * series;
    series = 1.0f / 6 - x * series;
    decay.second = 0.5f - x * series;
    decay.first = 1.0f - x * decay.second;
    decay.kept = 1.0f - x * decay.first;
    const mask large = x > 0.6f;
    if (any_lane(large)) {
        const real divisor = real_max(x, 0.6f);
        decay.kept = large ? exp(-real_min(divisor, 200.0f)) : decay.kept;
        decay.first = large ? (1.0f - decay.kept) / divisor : decay.first;
        decay.second = large ? (1.0f - decay.first) / divisor : decay.second;
    }
    return decay;
}

// log(1 + y) / y, for y >= -1/2.
INLINE real log_ratio(real y)
{
    const real inverse = 1.0f / (2.0f + y);
    const real z2 = y * y * inverse * inverse; // log(1 + y) = 2 atanh(z)
    real series = 1.0f / 11 + z2 * (1.0f / 13);
    series = 1.0f / 9 + z2 * series;
    series = 1.0f / 7 + z2 * series;
    series = 1.0f / 5 + z2 * series;
    series = 1.0f / 3 + z2 * series;
    real ratio = 2.0f * inverse * (1.0f + z2 * series);
    const mask large = y > 1.0f;
    if (any_lane(large))
        ratio = large ? log(1.0f + y) / real_max(y, 1.0f) : ratio;
    return ratio;
}
