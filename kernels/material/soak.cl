// What a grain's water owes to its surroundings: exchange with the grains that it touches, and how
// far they and the colliders shelter it from the air. It runs once in SOAK_STEPS steps.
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
    struct place place;
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        place.offset[axis] = FIELD(FIELD_POSITION, axis)[i];
        place.tile[axis] = (int)FIELD(FIELD_POSITION, TILE_PLANES + axis)[i];
    }
    const real radius = FLOAT_FIELD(FIELD_RADIUS, 0)[i];
    for (uint k = 0; k < c->collider_count; k++) {
        const struct nearest nearest = nearest_on(c, &colliders[k], tables, &place, 2.0f * radius);
        const real toward[3] = {-nearest.normal[0], -nearest.normal[1], -nearest.normal[2]};
        add_cover(cover, toward,
                  COLLIDER_COVER / LANES * closeness(nearest.distance + radius, 2.0f * radius));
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
    global const uint *neighbors = list + rows.first_entry;
    for (uint i = rows.first_slot; i < rows.end_slot; i++) {
        const uint4 site = sites[i];
        const struct coat own = coat_at(coats, (bits)i);
        const real own_size = as_float(site.w);
        const real own_volume = cubed(own_size / own.water);
        const uint count = PLANE(work, WORK_NEIGHBOR_COUNT)[i];
        real cover[6] = {0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f};
        real inflow = 0.0f;
        for (uint k = 0; k < count; k += LANES, neighbors += ENTRY_STRIDE) {
            bits words[4];
            gather_records(sites, neighbors, words);
            real toward[3] = {c->quantum[0] * to_real(as_whole(words[0] - site.x)),
                              c->quantum[1] * to_real(as_whole(words[1] - site.y)),
                              c->quantum[2] * to_real(as_whole(words[2] - site.z))};
            const real size = as_real(words[3]);
            const real squared = dot3(toward, toward);
            const real inverse = squared > 0.0f ? real_rsqrt(squared) : 0.0f;
            const real close = squared > 0.0f
                                   ? closeness(squared * inverse * c->sigma_scale, own_size + size)
                                   : 0.0f;
            const real sine = real_min(size * inverse / c->sigma_scale, 1.0f);
            add_cover(cover, toward,
                      close * 0.5f * (1.0f - real_sqrt(1.0f - sine * sine)) * inverse * inverse);

            gather_records(coats, neighbors, words);
            const struct coat other = coat_from(words);
            const real span =
                real_min(SUBSTANCE(WATER_MAX, own.species), SUBSTANCE(WATER_MAX, other.species)) -
                1.0f;
            inflow +=
                close * span * (other.wetness - own.wetness) *
                real_min(SUBSTANCE(EXCHANGE, own.species), SUBSTANCE(EXCHANGE, other.species)) *
                real_min(cubed(size / other.water), own_volume); // never the NaN of a hidden size
        }
        if (site.w == NO_SIZE)
            continue;
        add_colliders(c, state, i, colliders + moment_of(control) * c->colliders_per_moment, tables,
                      cover);
        float exposed = 0;
        UNROLLED
        for (int side = 0; side < 6; side++) {
            const float open = 1 - sum_lanes(cover[side]) / FULL_COVER;
            exposed += open > 0 ? open : 0;
        }
        FLOAT_FIELD(FIELD_EXPOSED, 0)[i] = exposed < 1 ? exposed : 1;
        const real gain = sum_lanes(inflow) * (SOAK_STEPS * c->step) / own_volume;
        FLOAT_FIELD(FIELD_WATER, 0)
        [i] = first_lane(add_dithered(own.water, gain, dither_at(control->step / SOAK_STEPS)));
    }
}
