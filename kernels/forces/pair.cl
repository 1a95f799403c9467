// The Lennard-Jones force and pair damping, summed over each grain's row of neighbours.
// The plane of ε holds its square root.
// Switches: SIZES_VARY, STRENGTHS_VARY, SHIFTED, DAMPED, WITH_PIECES.
#define WIDE 1

#include "neighbors/rows.h"

// A bundle of grains.
struct grains {
    bits site[4];
    bits motion[4];
    real strength; // its factor of ε_ij
    mask loose;
};

INLINE struct grains grains_at(constant struct constants *c, global uint *state,
                               global const uint4 *sites, global const uint4 *motions, uint i)
{
    struct grains own;
    load_records(sites + i, own.site);
    if (DAMPED)
        load_records(motions + i, own.motion);
    own.strength = STRENGTHS_VARY ? REAL_AT(FIELD(FIELD_EPSILON, 0), i) : (real)c->shared_epsilon;
    own.loose = WITH_PIECES ? is_loose(c, state, i) : (mask)-1;
    return own;
}

// Each of them against one of its neighbours.
struct pairs {
    real delta[3]; // from the neighbour to the grain
    real squared;
    real sigma2;
    real strength; // the neighbour's factor of ε_ij
    real parting;  // the dashpot's γ, times the relative velocity along `delta`
};

INLINE struct pairs pairs_of(constant struct constants *c, global uint *state,
                             global const uint4 *sites, global const uint4 *motions,
                             const struct grains *own, global const uint *entries)
{
    bits other[4];
    gather_neighbors(sites, entries, other);
    struct pairs pairs;
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        pairs.delta[axis] = c->quantum[axis] * to_real(as_whole(own->site[axis] - other[axis]));
    pairs.squared = dot3(pairs.delta, pairs.delta);
    const real sigma = as_real(own->site[3]) + as_real(other[3]);
    pairs.sigma2 = SIZES_VARY ? sigma * sigma : (real)(c->shared_sigma * c->shared_sigma);
    pairs.strength =
        STRENGTHS_VARY ? as_real(gather_words(FIELD(FIELD_EPSILON, 0), entries)) : (real)1;
    if (WITH_PIECES ? any_lane(!own->loose) : false) { // two pieces touch instead
        const whole piece = as_whole(gather_words(FIELD(FIELD_PIECE, 0), entries));
        pairs.squared = (own->loose | (piece < 0)) ? pairs.squared : 0.0f;
    }
    pairs.parting = 0.0f;
#if DAMPED
    gather_neighbors(motions, entries, other);
    real relative[3];
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        relative[axis] = as_real(own->motion[axis]) - as_real(other[axis]);
    pairs.parting = as_real(own->motion[3]) * as_real(other[3]) * dot3(relative, pairs.delta);
#endif
    return pairs;
}

// A row's padding is the grain itself, at no distance.
INLINE mask in_range(constant struct constants *c, const struct pairs *pairs)
{
    return (pairs->squared < c->cutoff * c->cutoff * pairs->sigma2) & (pairs->squared > 0.0f);
}

// The force on the grain, over the distance.
INLINE real force_per_distance(constant struct constants *c, const struct grains *own,
                               const struct pairs *pairs)
{
#if SHIFTED || DAMPED
    const real inverse_product = quick_rsqrt(pairs->squared * pairs->sigma2); // 1 / (r σ)
    const real inverse_squared = inverse_product * inverse_product * pairs->sigma2;
#else
    const real inverse_squared = 1.0f / pairs->squared;
#endif
    const real ratio2 = pairs->sigma2 * inverse_squared;
    const real ratio6 = ratio2 * ratio2 * ratio2;
    real force = (12 * own->strength * ratio6 - 6 * own->strength) * (ratio6 * inverse_squared);
#if SHIFTED
    force -= own->strength * c->force_shift * inverse_product;
#endif
    force *= pairs->strength;
#if DAMPED
    const real ramp =
        real_min((c->cutoff - pairs->squared * inverse_product) * c->damping_ramp, 1.0f);
    force -= pairs->parting * ramp * inverse_squared;
#endif
    return in_range(c, pairs) ? force : 0.0f;
}

INLINE void add_force(constant struct constants *c, const struct grains *own,
                      const struct pairs *pairs, real sum[3])
{
    const real force = force_per_distance(c, own, pairs);
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        sum[axis] += force * pairs->delta[axis];
}

KERNEL(pair_forces)
{
    if (!control->evaluating)
        return;
    const struct rows rows = rows_of_item(c);
    FOR_EACH_BUNDLE_OF (i, rows) {
        const struct grains own = grains_at(c, state, sites, motions, i);
        const struct row row = row_of_bundle(c, work, list, rows, i);
        real sum[3] = {0.0f, 0.0f, 0.0f};
        // Each turn fetches the next neighbours, and works on the last while they come.
        struct pairs last = {{0.0f, 0.0f, 0.0f}, 0.0f, 0.0f, 0.0f, 0.0f};
        FOR_EACH_ENTRY (entries, row) {
            prefetch_entries(entries);
            const struct pairs next = pairs_of(c, state, sites, motions, &own, entries);
            add_force(c, &own, &last, sum);
            last = next;
        }
        add_force(c, &own, &last, sum);
        UNROLLED
        for (int axis = 0; axis < 3; axis++)
            store_lanes(FLOAT_FIELD(FIELD_FORCE, axis), i, own_lanes(rows, i), sum[axis]);
    }
}

// Each grain's half of the energy of its pairs. It is a kernel of its own so that observing a run
// cannot change it.
KERNEL(pair_energies)
{
    const struct rows rows = rows_of_item(c);
    FOR_EACH_BUNDLE_OF (i, rows) {
        const struct grains own = grains_at(c, state, sites, motions, i);
        const struct row row = row_of_bundle(c, work, list, rows, i);
        real sum = 0.0f;
        FOR_EACH_ENTRY (entries, row) {
            prefetch_entries(entries);
            const struct pairs pairs = pairs_of(c, state, sites, motions, &own, entries);
            const real ratio2 = pairs.sigma2 / pairs.squared;
            const real ratio6 = ratio2 * ratio2 * ratio2;
            real energy = ratio6 * (ratio6 - 1.0f);
            if (SHIFTED)
                energy += (real_rsqrt(ratio2) - c->cutoff) * c->force_shift - c->energy_shift;
            sum += in_range(c, &pairs) ? energy * pairs.strength : 0.0f;
        }
        store_lanes(FLOAT_PLANE(work, WORK_ENERGY), i, own_lanes(rows, i),
                    0.5f * own.strength * sum);
    }
}

KERNEL(pair_stresses)
{
    const struct rows rows = rows_of_item(c);
    FOR_EACH_BUNDLE_OF (i, rows) {
        const struct grains own = grains_at(c, state, sites, motions, i);
        const struct row row = row_of_bundle(c, work, list, rows, i);
        real sum[6] = {0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f};
        FOR_EACH_ENTRY (entries, row) {
            prefetch_entries(entries);
            const struct pairs pairs = pairs_of(c, state, sites, motions, &own, entries);
            const real force = force_per_distance(c, &own, &pairs);
            UNROLLED
            for (int part = 0; part < 6; part++)
                sum[part] += virial_part(force, pairs.delta, part);
        }
        UNROLLED
        for (int part = 0; part < 6; part++)
            store_lanes(FLOAT_FIELD(FIELD_STRESS, part), i, own_lanes(rows, i), sum[part]);
    }
}
