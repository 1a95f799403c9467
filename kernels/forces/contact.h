// Contact with planes: a spring and dashpot along the normal, and Coulomb friction through a
// tangential spring that remembers its stretch.
#pragma once

#include "motion/position.h"

// Scales a vector in a plane down to at most `limit` long.
INLINE void cap_length(real v[2], real limit)
{
    const real length = real_sqrt(v[0] * v[0] + v[1] * v[1]);
    const real scale = length > limit ? limit / length : 1.0f;
    v[0] *= scale;
    v[1] *= scale;
}

// Adds one plane's force on a bundle. `elapsed` is the time since the last evaluation.
INLINE void add_contact(constant struct constants *c, global uint *state, uint i, uint index,
                        constant struct device_plane *planes, global const float *contacts,
                        const real velocity[3], float elapsed, real force[3])
{
    constant struct device_plane *plane = &planes[index];
    const real radius = REAL_AT(FIELD(FIELD_RADIUS, 0), i);
    const real depth = radius - height_above(c, state, i, plane);
    // The dashpot starts with a jump, so a grain placed just touching must not be left to rounding.
    const mask touching = depth > 1e-6f * radius;
    real shear[2] = {0.0f, 0.0f};
    if (any_lane(touching)) {
        const bits at = (index * c->material_count + BITS_AT(FIELD(FIELD_SPECIES, 0), i)) *
                        (uint)CONTACT_CONSTANTS;
        const real stiffness = gather(contacts + CONTACT_STIFFNESS, at) +
                               gather(contacts + CONTACT_MODULUS, at) * 2.0f * radius;
        const real damping = gather(contacts + CONTACT_DAMPING, at) +
                             gather(contacts + CONTACT_DAMPING_RATIO, at) * 2.0f *
                                 real_sqrt(stiffness * REAL_AT(FIELD(FIELD_MASS, 0), i));
        const real push = stiffness * depth - damping * dot_constant(velocity, plane->normal);
        const real normal = touching ? real_max(push, 0.0f) : 0.0f;
        const real limit = gather(contacts + CONTACT_FRICTION, at) * normal;

        real slide[2];
        UNROLLED
        for (int k = 0; k < 2; k++) {
            slide[k] = dot_constant(velocity, plane->tangents[k]);
            shear[k] = REAL_AT(FIELD(FIELD_SHEAR, 2 * index + k), i) + slide[k] * elapsed;
        }
        cap_length(shear, limit / stiffness);
        real friction[2] = {stiffness * shear[0] + damping * slide[0],
                            stiffness * shear[1] + damping * slide[1]};
        cap_length(friction, limit);
        UNROLLED
        for (int axis = 0; axis < 3; axis++)
            force[axis] += normal * plane->normal[axis] - friction[0] * plane->tangents[0][axis] -
                           friction[1] * plane->tangents[1][axis];
    }
    UNROLLED
    for (int k = 0; k < 2; k++)
        REAL_AT(FIELD(FIELD_SHEAR, 2 * index + k), i) = touching ? shear[k] : 0.0f;
}
