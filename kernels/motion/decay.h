// The functions behind exact drag, in forms that stay accurate from 0 to very large arguments.
#pragma once

#include "common/real.h"

// For a rate k over a step h, with x = k h.
struct decay {
    real kept;   // exp(-x)
    real first;  // (1 - kept) / x
    real second; // (1 - first) / x
};

// These take up to three numbers at once. With one branch for them all, their series overlap in the
// processor.
INLINE void decays_of(int count, const real x[3], struct decay decays[3])
{
    mask large = 0;
    UNROLLED
    for (int k = 0; k < count; k++) {
        real series = 1.0f / 40320 - x[k] * (1.0f / 362880);
        series = 1.0f / 5040 - x[k] * series;
        series = 1.0f / 720 - x[k] * series;
        series = 1.0f / 120 - x[k] * series;
        series = 1.0f / 24 - x[k] * series;
        series = 1.0f / 6 - x[k] * series;
        decays[k].second = 0.5f - x[k] * series;
        decays[k].first = 1.0f - x[k] * decays[k].second;
        decays[k].kept = 1.0f - x[k] * decays[k].first;
        large |= x[k] > 0.6f;
    }
    if (!any_lane(large))
        return;
    UNROLLED
    for (int k = 0; k < count; k++) {
        struct decay *decay = &decays[k];
        const real divisor = real_max(x[k], 0.6f);
        large = x[k] > 0.6f;
        decay->kept = large ? exp(-real_min(divisor, 200.0f)) : decay->kept;
        decay->first = large ? (1.0f - decay->kept) / divisor : decay->first;
        decay->second = large ? (1.0f - decay->first) / divisor : decay->second;
    }
}

INLINE struct decay decay_of(real x)
{
    const real numbers[3] = {x, x, x};
    struct decay decays[3];
    decays_of(1, numbers, decays);
    return decays[0];
}

// log(1 + y) / y, for y >= -1/2.
INLINE void log_ratios(int count, const real y[3], real ratios[3])
{
    mask large = 0;
    UNROLLED
    for (int k = 0; k < count; k++) {
        const real inverse = 1.0f / (2.0f + y[k]);
        const real z2 = y[k] * y[k] * inverse * inverse; // log(1 + y) = 2 atanh(z)
        real series = 1.0f / 11 + z2 * (1.0f / 13);
        series = 1.0f / 9 + z2 * series;
        series = 1.0f / 7 + z2 * series;
        series = 1.0f / 5 + z2 * series;
        series = 1.0f / 3 + z2 * series;
        ratios[k] = 2.0f * inverse * (1.0f + z2 * series);
        large |= y[k] > 1.0f;
    }
    if (!any_lane(large))
        return;
    UNROLLED
    for (int k = 0; k < count; k++)
        ratios[k] = y[k] > 1.0f ? log(1.0f + y[k]) / real_max(y[k], 1.0f) : ratios[k];
}
