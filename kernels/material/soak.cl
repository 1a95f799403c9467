// What a grain's water owes to its surroundings: exchange with the grains that it touches, and how
// far they and the colliders shelter it from the air. It runs once in SOAK_STEPS steps.
#define WIDE 1

#include "common/substance.h"
#include "forces/colliders.h"
#include "motion/dither.h"
#include "neighbors/rows.h"

// 1 for two that touch, falling to 0 at SOAK_RANGE times that distance.
INLINE real closeness(real distance, real touching)
{
    return real_min(real_max((SOAK_RANGE - distance / touching) * 5.0f, 0.0f), 1.0f);
}

// Shares a solid angle among the six directions along the axes.
INLINE void add_cover(real cover[6], const real toward[3], real weight)
{
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        const real share = weight * toward[axis] * toward[axis];
        cover[2 * axis] += toward[axis] > 0.0f ? share : 0.0f;
        cover[2 * axis + 1] += toward[axis] > 0.0f ? 0.0f : share;
    }
}

INLINE void add_colliders(constant struct constants *c, global uint *state, uint i,
                          global const struct device_collider *colliders,
                          global const float *tables, real cover[6])
{
    const struct place place = place_at(c, state, i);
    const real radius = REAL_AT(FIELD(FIELD_RADIUS, 0), i);
    for (uint k = 0; k < c->collider_count; k++) {
        const struct nearest nearest = nearest_on(c, &colliders[k], tables, &place, 2.0f * radius);
        const real toward[3] = {-nearest.normal[0], -nearest.normal[1], -nearest.normal[2]};
        add_cover(cover, toward,
                  COLLIDER_COVER * closeness(nearest.distance + radius, 2.0f * radius));
    }
}

INLINE real cubed(real x)
{
    return x * x * x;
}

KERNEL(soak)
{
    if (!control->opening || control->step % SOAK_STEPS || control->bonds_needed)
        return;
    const struct rows rows = rows_of_item(c);
    FOR_EACH_BUNDLE_OF (i, rows) {
        bits site[4];
        load_records(sites + i, site);
        const struct coat own = coat_at(coats, i);
        const real own_size = as_real(site[3]);
        const real own_volume = cubed(own_size / own.water);
        const struct row row = row_of_bundle(c, work, list, rows, i);
        real cover[6] = {0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f};
        real inflow = 0.0f;
        FOR_EACH_ENTRY (entries, row) {
            prefetch_entries(entries);
            bits words[4];
            gather_neighbors(sites, entries, words);
            real toward[3] = {c->quantum[0] * to_real(as_whole(words[0] - site[0])),
                              c->quantum[1] * to_real(as_whole(words[1] - site[1])),
                              c->quantum[2] * to_real(as_whole(words[2] - site[2]))};
            const real size = as_real(words[3]);
            const real squared = dot3(toward, toward);
            const real inverse = squared > 0.0f ? real_rsqrt(squared) : 0.0f;
            const real close = squared > 0.0f
                                   ? closeness(squared * inverse * c->sigma_scale, own_size + size)
                                   : 0.0f;
            const real sine = real_min(size * inverse / c->sigma_scale, 1.0f);
            add_cover(cover, toward,
                      close * 0.5f * (1.0f - real_sqrt(1.0f - sine * sine)) * inverse * inverse);

            gather_neighbors(coats, entries, words);
            const struct coat other = coat_from(words);
            const real span =
                real_min(SUBSTANCE(WATER_MAX, own.species), SUBSTANCE(WATER_MAX, other.species)) -
                1.0f;
            inflow +=
                close * span * (other.wetness - own.wetness) *
                real_min(SUBSTANCE(EXCHANGE, own.species), SUBSTANCE(EXCHANGE, other.species)) *
                real_min(cubed(size / other.water), own_volume); // never the NaN of a hidden size
        }
        add_colliders(c, state, i, colliders + moment_of(control) * c->colliders_per_moment, tables,
                      cover);
        real exposed = 0.0f;
        UNROLLED
        for (int side = 0; side < 6; side++)
            exposed += real_max(1.0f - cover[side] / FULL_COVER, 0.0f);
        const real water = add_dithered(own.water, inflow * (SOAK_STEPS * c->step) / own_volume,
                                        dither_at(control->step / SOAK_STEPS));
        const mask shown = own_lanes(rows, i) & (site[3] != NO_SIZE);
        store_lanes(FLOAT_FIELD(FIELD_EXPOSED, 0), i, shown, real_min(exposed, 1.0f));
        store_lanes(FLOAT_FIELD(FIELD_WATER, 0), i, shown, water);
    }
}
