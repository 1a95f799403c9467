// The materials' constants, and what a grain shows its neighbours of its water.
#pragma once

#include "common/hash.h"
#include "common/state.h"

#ifndef MIXED // the switch for scenes that may have several materials
#define MIXED 1
#endif

INLINE real by_species(constant struct constants *c, global const float *table, bits species)
{
    if (MIXED == 0)
        return (real)table[0];
#ifdef look_up_eight
    if (c->material_count <= TABLE_PADDING)
        return look_up_eight(table, species);
#endif
    return c->material_count == 1 ? (real)table[0] : gather(table, species);
}

#define SUBSTANCE(name, species) by_species(c, tables + SUBSTANCE_##name * MOST_SPECIES, species)

// From -1 to 1.
INLINE real signed_random(bits random)
{
    return to_real(as_whole(random)) * 0x1p-23f - 1.0f;
}

INLINE real wetness_of(constant struct constants *c, global const float *tables, real water,
                       bits species)
{
    return real_min((water - 1.0f) * SUBSTANCE(PER_SPAN, species), 1.0f);
}

INLINE mask is_set(bits phase)
{
    return (phase == (uint)PHASE_SETTING) | (phase == (uint)PHASE_SET);
}

// Two grains must come to the very same verdict on their bond. So each reads both of them from
// these records, and combines them only in ways that commute.
struct coat {
    real water;
    real wetness;
    real mass;
    bits species;
    bits phase;
    bits random;
};

INLINE struct coat coat_from(const bits words[4])
{
    const struct coat coat = {as_real(words[0]), as_real(words[1]),  as_real(words[2]),
                              words[3] & 63U,    words[3] >> 6 & 3U, words[3] >> 8};
    return coat;
}

INLINE struct coat coat_at(global const uint4 *coats, uint i)
{
    bits words[4];
    load_records(coats + i, words);
    return coat_from(words);
}

INLINE void publish_coat(constant struct constants *c, global uint *state,
                         global const float *tables, global uint4 *coats, uint i)
{
    const bits species = BITS_AT(FIELD(FIELD_SPECIES, 0), i);
    const real water = REAL_AT(FIELD(FIELD_WATER, 0), i);
    const bits words[4] = {as_bits(water), as_bits(wetness_of(c, tables, water, species)),
                           BITS_AT(FIELD(FIELD_MASS, 0), i),
                           GRAIN_BITS(c->seed, BITS_AT(FIELD(FIELD_ID, 0), i)) << 8 |
                               BITS_AT(FIELD(FIELD_PHASE, 0), i) << 6 | species};
    store_records(coats + i, words);
}
