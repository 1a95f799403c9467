// Finds every two spheres that overlap, in time and memory that follow their number.
#pragma once

#include "base/error.h"
#include "geometry/space.h"

// Starts zeroed, and can be reused. Each pair appears once: sphere i is paired with
// other[first[i]] up to, but not including, other[first[i + 1]].
struct near_pairs {
    size_t *first;
    uint32_t *other;
    size_t capacity;
};

// Pairs i and j if they are nearer than reach[i] + reach[j]. A sphere of reach 0 is left out.
silt_status near_pairs_find(struct near_pairs *pairs, const struct space *space, size_t count,
                            const double *position, const double *reach, silt_error *error);
void near_pairs_free(struct near_pairs *pairs);
