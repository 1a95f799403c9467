// Drag on a piece: each grain feels -m (a + b |u|) u, for its own velocity u through the air.
#pragma once

#include "pieces/sums.h"

#define OWN_OR(field, k, fallback) (USES(field) ? FLOAT_FIELD(field, k)[i] : (fallback))

// Returns the force, and adds how fast that grows with the speed to the piece's sums.
INLINE float3 drag_grain(constant struct constants *c, global uint *state, global uint4 *pieces,
                         uint i, int piece, float3 arm)
{
    float air[4]; // targetv and airresist
    UNROLLED
    for (int k = 0; k < 4; k++)
        air[k] = c->kit.air_plane != ABSENT
                     ? FLOAT_PLANE(state, c->kit.air_plane + k)[i]
                     : (k < 3 ? OWN_OR(FIELD_TARGETV, k, 0) : FLOAT_FIELD(FIELD_AIRRESIST, 0)[i]);
    const float resistance = air[3] * OWN_OR(FIELD_DRAG, 0, 1) *
                             (c->drag_ignores_mass ? FLOAT_FIELD(FIELD_MASS, 0)[i] : 1);
    const float exponent = OWN_OR(FIELD_DRAGEXP, 0, 2);
    const float3 u = velocity_at(CARRIERS + piece, arm) - (float3)(air[0], air[1], air[2]);
    const float linear = resistance * (2 - exponent) * c->linear_drag;
    const float quadratic = resistance * (exponent - 1) * c->quadratic_drag * size_of(u);
    add_exactly(SUM_AT(LOADS_OF(piece), 7), linear + 2 * quadratic);
    return -(linear + quadratic) * u;
}
