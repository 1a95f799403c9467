// Contact with colliders: a spring and dashpot along the normal, and Coulomb friction through a
// tangential spring that remembers its stretch. A set grain grips instead, with a spring of its own
// that also pulls.
#pragma once

#include "common/substance.h"
#include "forces/colliders.h"

INLINE void cap_length(real v[3], real limit)
{
    const real length = real_sqrt(dot3(v, v));
    const real scale = length > limit ? limit / length : 1.0f;
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        v[axis] *= scale;
}

// A plane keeps the stretch along its two tangents, and any other collider along the world's axes.
INLINE bool shear_is_flat(global const struct device_collider *collider)
{
    return !SOLIDS || collider->kind == SOLID_PLANE;
}

#define SHEAR_AT(k) REAL_AT(FIELD(FIELD_SHEAR, collider->first_shear + (k)), i)

INLINE void load_shear(constant struct constants *c, global uint *state, uint i,
                       global const struct device_collider *collider, real shear[3])
{
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        shear[axis] = shear_is_flat(collider) ? SHEAR_AT(0) * collider->axes[0][axis] +
                                                    SHEAR_AT(1) * collider->axes[1][axis]
                                              : SHEAR_AT(axis);
}

INLINE void store_shear(constant struct constants *c, global uint *state, uint i,
                        global const struct device_collider *collider, const real shear[3])
{
    UNROLLED
    for (int k = 0; k < 2; k++)
        SHEAR_AT(k) = shear_is_flat(collider) ? dot_global(shear, collider->axes[k]) : shear[k];
    if (!shear_is_flat(collider))
        SHEAR_AT(2) = shear[2];
}

// It reads the place anew, which spares a GPU the registers to keep it.
INLINE void velocity_against(constant struct constants *c, global uint *state, uint i,
                             global const struct device_collider *collider, const real velocity[3],
                             real relative[3])
{
    real way[3] = {0.0f, 0.0f, 0.0f};
    const struct place place = place_at(c, state, i);
    if (c->colliders_per_moment)
        way_from(c, collider, &place, way);
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        relative[axis] = velocity[axis] - collider->velocity[axis] -
                         (collider->spin[(axis + 1) % 3] * way[(axis + 2) % 3] -
                          collider->spin[(axis + 2) % 3] * way[(axis + 1) % 3]);
}

struct contact {
    real stiffness;
    real damping;
    real friction;
    real adhesion;
    real grip_stiffness;
};

#define CONTACT(name) by_species(c, table + CONTACT_##name * c->material_count, species)

INLINE struct contact contact_of(constant struct constants *c, global uint *state, uint i,
                                 global const float *table, real diameter)
{
    const bits species = BITS_AT(FIELD(FIELD_SPECIES, 0), i);
    struct contact contact;
    contact.stiffness = CONTACT(STIFFNESS) + CONTACT(MODULUS) * diameter;
    contact.damping =
        CONTACT(DAMPING) + CONTACT(DAMPING_RATIO) * 2.0f *
                               real_sqrt(contact.stiffness * REAL_AT(FIELD(FIELD_MASS, 0), i));
    contact.friction = CONTACT(FRICTION);
    contact.adhesion =
        DRYING ? CONTACT(ADHESION) + CONTACT(ADHESION_STRESS) * diameter * diameter : (real)0.0f;
    contact.grip_stiffness =
        DRYING ? CONTACT(GRIP_STIFFNESS) + CONTACT(GRIP_MODULUS) * diameter : (real)0.0f;
    return contact;
}

// Adds one collider's force on a bundle. `elapsed` is the time since the last evaluation.
INLINE void add_contact(constant struct constants *c, global uint *state, uint i, uint index,
                        global const struct device_collider *collider, global const float *tables,
                        const real velocity[3], real elapsed, real force[3])
{
    const struct place place = place_at(c, state, i);
    const bool grips = DRYING ? USES(FIELD_GRIP) : false;
    const bits gripped = grips ? BITS_AT(FIELD(FIELD_GRIP, 0), i) : (bits)0;
    const mask was_gripping = (gripped >> index & 1U) != 0U;
    const real radius = REAL_AT(FIELD(FIELD_RADIUS, 0), i);
    const struct nearest nearest =
        nearest_on(c, collider, tables, &place, was_gripping ? (real)FLT_MAX : radius);
    const real depth = radius - nearest.distance;
    // The dashpot starts with a jump, so a grain placed just touching must not be left to rounding.
    const mask touching = depth > 1e-6f * radius;
    real shear[3] = {0.0f, 0.0f, 0.0f};
    if (any_lane(touching | was_gripping)) {
        const struct contact contact = contact_of(
            c, state, i, tables + CONTACT_TABLE + index * CONTACT_CONSTANTS * c->material_count,
            2.0f * radius);
        mask gripping = 0;
        if (grips) {
            gripping =
                is_set(BITS_AT(FIELD(FIELD_PHASE, 0), i)) & (contact.adhesion > 0.0f) &
                (touching | (was_gripping & (-depth * contact.grip_stiffness <= contact.adhesion)));
            BITS_AT(FIELD(FIELD_GRIP, 0), i) =
                gripping ? gripped | 1U << index : gripped & ~(1U << index);
        }
        real slide[3];
        velocity_against(c, state, i, collider, velocity, slide);
        const real parting = dot3(slide, nearest.normal);
        const real hold = gripping ? contact.adhesion : 0.0f;
        const real push = (touching ? contact.stiffness : contact.grip_stiffness) * depth -
                          contact.damping * parting;
        const real normal = touching | gripping ? real_max(push, -hold) : 0.0f;
        const real limit = real_max(contact.friction * normal, hold);
        const real stiffness = gripping ? contact.grip_stiffness : contact.stiffness;

        load_shear(c, state, i, collider, shear);
        const real lifted = dot3(shear, nearest.normal);
        real friction[3];
        UNROLLED
        for (int axis = 0; axis < 3; axis++) {
            slide[axis] -= parting * nearest.normal[axis];
            shear[axis] += slide[axis] * elapsed - lifted * nearest.normal[axis];
        }
        cap_length(shear, limit / stiffness);
        UNROLLED
        for (int axis = 0; axis < 3; axis++)
            friction[axis] = stiffness * shear[axis] + contact.damping * slide[axis];
        cap_length(friction, limit);
        UNROLLED
        for (int axis = 0; axis < 3; axis++) {
            force[axis] += normal * nearest.normal[axis] - friction[axis];
            shear[axis] = touching | gripping ? shear[axis] : 0.0f;
        }
    }
    store_shear(c, state, i, collider, shear);
}
