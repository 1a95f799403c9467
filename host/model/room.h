// The memory that a simulation has to fit in, for the stages that come before any is allocated.
#pragma once

#include "base/error.h"
#include "model/model.h"

// Zeroed, it takes any number.
struct room {
    // How many particles of a model fit, if this share of them has neighbours. It also says what
    // sets that limit.
    double (*most)(const struct room *room, const struct model *model, double paired_share,
                   silt_error *limit);
    const char *device; // as it was asked for
};

// Short of the limit, since a list may grow, and in two digits.
static inline double room_advice(double most)
{
    const double advised = 0.85 * most;
    const double unit = advised < 100 ? 1 : pow(10, floor(log10(advised)) - 1);
    return floor(advised / unit) * unit;
}
