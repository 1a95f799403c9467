// One step of a grain's water: evaporation or rain, and all that follows from the new value.
#pragma once

#include "common/substance.h"
#include "motion/decay.h"
#include "motion/dither.h"

// μ over its value at birth: 1 / (1 - d), with d the share of the free water that is lost.
INLINE real thickening(constant struct constants *c, global uint *state, global const float *tables,
                       uint i)
{
    const real at_birth = REAL_AT(FIELD(FIELD_BIRTH_WATER, 0), i) - 1.0f;
    const real left = REAL_AT(FIELD(FIELD_WATER, 0), i) - 1.0f;
    const real cap = SUBSTANCE(VISCOSITY_CAP, BITS_AT(FIELD(FIELD_SPECIES, 0), i));
    return left >= at_birth ? 1.0f : at_birth / real_max(left, at_birth / cap);
}

// dw/dt = rate w, where `rates` holds each material's rate times the step.
INLINE real weathered(constant struct constants *c, global uint *state, global const float *tables,
                      global const float *rates, uint i, bits species, float dither)
{
    const real water = REAL_AT(FIELD(FIELD_WATER, 0), i);
    const real rate = by_species(c, rates, species);
    const real scatter = signed_random(GRAIN_BITS(c->seed, BITS_AT(FIELD(FIELD_ID, 0), i)));
    const real shelter =
        SUBSTANCE(EXPOSURE, species) * (1.0f - FIELD_OR(FIELD_EXPOSED, 0, i, 1.0f));
    const real x = real_min(real_abs(rate) * (1.0f - shelter) *
                                (1.0f + SUBSTANCE(DRYING_SCATTER, species) * scatter),
                            20.0f);
    const struct decay decay = decay_of(x);
    const real change = water * x * decay.first / (rate < 0.0f ? -1.0f : decay.kept);
    return real_min(real_max(add_dithered(water, change, dither), 1.0f),
                    SUBSTANCE(WATER_MAX, species));
}

INLINE void follow_water(constant struct constants *c, global uint *state,
                         global const float *tables, uint i, bits species, real water, mask dust)
{
    const real radius = REAL_AT(FIELD(FIELD_GRAIN_RADIUS, 0), i) * water;
    REAL_AT(FIELD(FIELD_RADIUS, 0), i) = radius;
    if (USES(FIELD_BIRTH_MASS))
        REAL_AT(FIELD(FIELD_MASS, 0), i) = REAL_AT(FIELD(FIELD_BIRTH_MASS, 0), i) *
                                           exp(SUBSTANCE(MASS_FOLLOWS, species) *
                                               (REAL_AT(FIELD(FIELD_BIRTH_WATER, 0), i) - water));
    if (!USES(FIELD_EPSILON))
        return;
    const real wetness = wetness_of(c, tables, water, species);
    const real strength = SUBSTANCE(STRENGTH_DRY, species) * (1.0f - wetness) +
                          SUBSTANCE(STRENGTH_WET, species) * wetness;
    const real volume =
        SUBSTANCE(IS_STRESS, species) > 0.0f ? 8.0f * radius * radius * radius : 1.0f;
    const real root_epsilon = real_sqrt(strength * volume * (dust ? (real)c->dust_cohesion : 1.0f));
    REAL_AT(FIELD(FIELD_EPSILON, 0), i) = root_epsilon;
    if (USES(FIELD_DAMPING))
        REAL_AT(FIELD(FIELD_DAMPING, 0), i) =
            (root_epsilon > 0.0f ? SUBSTANCE(DAMPING, species) : 0.0f) +
            SUBSTANCE(DAMPING_FACTOR, species) * root_epsilon *
                real_sqrt(REAL_AT(FIELD(FIELD_MASS, 0), i)) / radius;
}

// Returns the lanes that have just set. Those that are not `present` stay as they are.
INLINE mask step_water(constant struct constants *c, global uint *state, global const float *tables,
                       global const float *rates, uint i, mask present, float dither)
{
    const bits species = BITS_AT(FIELD(FIELD_SPECIES, 0), i);
    const real water = present ? weathered(c, state, tables, rates, i, species, dither)
                               : REAL_AT(FIELD(FIELD_WATER, 0), i);
    REAL_AT(FIELD(FIELD_WATER, 0), i) = water;

    const bits phase = BITS_AT(FIELD(FIELD_PHASE, 0), i);
    const mask dust = phase == (uint)PHASE_DUST;
    const mask firm = present & (water < SUBSTANCE(SET_BELOW, species));
    const mask setting = firm & (phase == (uint)PHASE_WET);
    const bits set = setting ? (bits)PHASE_SETTING : (bits)PHASE_SET;
    BITS_AT(FIELD(FIELD_PHASE, 0), i) = dust ? phase : (firm ? set : (bits)PHASE_WET);
    follow_water(c, state, tables, i, species, water, dust);
    return setting;
}

// For grains whose bonds have been formed.
INLINE void finish_setting(constant struct constants *c, global uint *state, uint i)
{
    const bits phase = BITS_AT(FIELD(FIELD_PHASE, 0), i);
    BITS_AT(FIELD(FIELD_PHASE, 0), i) = phase == (uint)PHASE_SETTING ? (bits)PHASE_SET : phase;
}
