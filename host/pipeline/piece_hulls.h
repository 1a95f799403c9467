// The pieces' shapes, as the device needs them to keep streams out.
#pragma once

#include "common/piece_records.h"
#include "model/rig.h"

size_t hulls_count_shards(const struct rig *rig);
// Fills zeroed tables. `unit` is the device's of length.
silt_status hulls_write(const struct rig *rig, double unit, struct device_hull *hulls,
                        struct device_shard *shards, silt_error *error);
