// The pieces' shapes, as the device needs them to keep loose particles out.
#pragma once

#include "common/piece_records.h"
#include "model/piecework.h"

size_t hulls_count_shards(const struct rig *rig);
// The device takes a particle with no pair force to have a fineness of -1.
static inline float hulls_sieve(double sieve, double unit)
{
    return sieve < 0 ? -2 : (float)(sieve / unit);
}

// Fills zeroed tables. `unit` is the device's of length.
silt_status hulls_write(const struct rig *rig, double unit, struct device_hull *hulls,
                        struct device_shard *shards, silt_error *error);
