// Which particles a force field reaches.
#pragma once

#include "common/cues.h"
#include "forces/colliders.h"

// `solids` is the row of the colliders and regions.
INLINE mask reached_by(constant struct constants *c, global uint *state, global const float *tables,
                       global const struct device_collider *solids,
                       global const struct device_field *field, const struct place *place, uint i)
{
    mask reached = (bits)field->active != 0U;
    if (field->groups)
        reached &= (BITS_AT(FIELD(FIELD_GROUPS, 0), i) & field->groups) != 0U;
    if (field->region == ABSENT || !any_lane(reached))
        return reached;
    const real distance = nearest_on(c, &solids[field->region], tables, place, FLT_MIN).distance;
    return reached & (field->outside ? distance > 0.0f : distance <= 0.0f);
}
