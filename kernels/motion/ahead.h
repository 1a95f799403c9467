// A step is a sweep over more planes than the prefetcher of a processor follows well. So the CPU
// family asks for them ahead of time.
#pragma once

#include "common/state.h"

#if CPU_FAMILY && defined(__clang__) && defined(__AVX2__)

enum {
    SLOTS_AHEAD = 64
};

INLINE void fetch_field(constant struct constants *c, global uint *state, enum field field,
                        int width, uint i)
{
    if (!USES(field))
        return;
    UNROLLED
    for (int k = 0; k < width; k++)
        prefetch_line(FIELD(field, k) + i + SLOTS_AHEAD);
}

INLINE void fetch_ahead(constant struct constants *c, global uint *state, uint i)
{
    fetch_field(c, state, FIELD_POSITION, 3 + TILE_PLANES, i);
    fetch_field(c, state, FIELD_VELOCITY, 3, i);
    fetch_field(c, state, FIELD_MASS, 1, i);
    if (PAIRS) {
        fetch_field(c, state, FIELD_FORCE, 3, i);
        fetch_field(c, state, FIELD_RADIUS, 1, i);
        fetch_field(c, state, FIELD_DAMPING, 1, i);
        fetch_field(c, state, FIELD_VISCOSITY, 1, i);
        fetch_field(c, state, FIELD_SHEAR, 2, i);
        prefetch_line(PLANE(state, c->kick_plane) + i + SLOTS_AHEAD);
    }
    if (DRYING) {
        fetch_field(c, state, FIELD_ID, 1, i);
        fetch_field(c, state, FIELD_SPECIES, 1, i);
        fetch_field(c, state, FIELD_WATER, 1, i);
        fetch_field(c, state, FIELD_GRAIN_RADIUS, 1, i);
        fetch_field(c, state, FIELD_EPSILON, 1, i);
        fetch_field(c, state, FIELD_PHASE, 1, i);
        fetch_field(c, state, FIELD_GRIP, 1, i);
    }
    if (AIR) {
        fetch_field(c, state, FIELD_AIRRESIST, 1, i);
        fetch_field(c, state, FIELD_TARGETV, 3, i);
    }
    if (SHAPED) {
        fetch_field(c, state, FIELD_DRAGSHAPE, 3, i);
        fetch_field(c, state, FIELD_ORIENT, 4, i);
    }
    if (GUIDED ? c->kit.transient : 0) {
        fetch_field(c, state, FIELD_ID, 1, i);
        fetch_field(c, state, FIELD_AGE, 2, i);
        fetch_field(c, state, FIELD_LIFE, 1, i);
    }
}

#else
#define fetch_ahead(c, state, i)
#endif
