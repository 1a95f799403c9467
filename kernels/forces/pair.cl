// The Lennard-Jones force and pair damping, summed over each grain's row of neighbours.
// The plane of ε holds its square root.
// Switches: SIZES_VARY, STRENGTHS_VARY, SHIFTED, DAMPED, WITH_PIECES.
#include "neighbors/rows.h"

// A grain against a bundle of its neighbours.
struct pairs {
    real delta[3]; // from the neighbour to the grain
    real squared;
    real sigma;
    real strength; // ε_ij, less a factor that is the same for the whole row
    mask active;
};

INLINE struct pairs pairs_of(constant struct constants *c, global uint *state,
                             global const uint4 *sites, global const uint *neighbors, uint4 own,
                             uint i)
{
    bits other[4];
    gather_records(sites, neighbors, other);
    struct pairs pairs;
    pairs.delta[0] = c->quantum[0] * to_real(as_whole(own.x - other[0]));
    pairs.delta[1] = c->quantum[1] * to_real(as_whole(own.y - other[1]));
    pairs.delta[2] = c->quantum[2] * to_real(as_whole(own.z - other[2]));
    pairs.squared = dot3(pairs.delta, pairs.delta);
    pairs.sigma = SIZES_VARY ? as_float(own.w) + as_real(other[3]) : (real)c->shared_sigma;
    pairs.strength =
        STRENGTHS_VARY ? gather(FLOAT_FIELD(FIELD_EPSILON, 0), BITS_AT(neighbors, 0)) : (real)1;
    // A row's padding is the grain itself, at no distance.
    pairs.active = (pairs.squared < c->cutoff * c->cutoff * (pairs.sigma * pairs.sigma)) &
                   (pairs.squared > 0.0f);
    if (WITH_PIECES ? (int)FIELD(FIELD_PIECE, 0)[i] >= 0 : false) // two pieces touch instead
        pairs.active &= as_whole(gather(FLOAT_FIELD(FIELD_PIECE, 0), BITS_AT(neighbors, 0))) < 0;
    return pairs;
}

INLINE float row_strength(constant struct constants *c, global uint *state, uint i)
{
    return STRENGTHS_VARY ? FLOAT_FIELD(FIELD_EPSILON, 0)[i] : c->shared_epsilon;
}

// The force on the grain, over the distance.
INLINE real force_per_distance(constant struct constants *c, const struct pairs *pairs,
                               float strength, global const uint4 *motions,
                               global const uint *neighbors, float4 own_motion)
{
    const real sigma2 = pairs->sigma * pairs->sigma;
#if SHIFTED || DAMPED
    const real inverse_product = real_rsqrt(pairs->squared * sigma2); // 1 / (r σ)
    const real inverse_squared = inverse_product * inverse_product * sigma2;
#else
    const real inverse_squared = 1.0f / pairs->squared;
#endif
    const real ratio2 = sigma2 * inverse_squared;
    const real ratio6 = ratio2 * ratio2 * ratio2;
    real force = (12 * strength * ratio6 - 6 * strength) * (ratio6 * inverse_squared);
#if SHIFTED
    force -= strength * c->force_shift * inverse_product;
#endif
    force *= pairs->strength;
#if DAMPED
    bits other[4];
    gather_records(motions, neighbors, other);
    const real relative[3] = {own_motion.x - as_real(other[0]), own_motion.y - as_real(other[1]),
                              own_motion.z - as_real(other[2])};
    const real ramp =
        real_min((c->cutoff - pairs->squared * inverse_product) * c->damping_ramp, 1.0f);
    force -=
        own_motion.w * as_real(other[3]) * ramp * inverse_squared * dot3(relative, pairs->delta);
#endif
    return pairs->active ? force : 0.0f;
}

KERNEL(pair_forces)
{
    if (!control->evaluating)
        return;
    const struct rows rows = rows_of_item(c);
    global const uint *neighbors = list + rows.first_entry;
    for (uint i = rows.first_slot; i < rows.end_slot; i++) {
        const uint4 own = sites[i];
        const float4 own_motion = DAMPED ? as_float4(motions[i]) : (float4)0;
        const float strength = row_strength(c, state, i);
        const uint count = PLANE(work, WORK_NEIGHBOR_COUNT)[i];
        real sum[3] = {0.0f, 0.0f, 0.0f};
        for (uint k = 0; k < count; k += LANES, neighbors += ENTRY_STRIDE) {
            const struct pairs pairs = pairs_of(c, state, sites, neighbors, own, i);
            const real force =
                force_per_distance(c, &pairs, strength, motions, neighbors, own_motion);
            UNROLLED
            for (int axis = 0; axis < 3; axis++)
                sum[axis] += force * pairs.delta[axis];
        }
        UNROLLED
        for (int axis = 0; axis < 3; axis++)
            FLOAT_FIELD(FIELD_FORCE, axis)[i] = sum_lanes(sum[axis]);
    }
}

// Each grain's half of the energy of its pairs. It is a kernel of its own so that observing a run
// cannot change it.
KERNEL(pair_energies)
{
    const struct rows rows = rows_of_item(c);
    global const uint *neighbors = list + rows.first_entry;
    for (uint i = rows.first_slot; i < rows.end_slot; i++) {
        const uint4 own = sites[i];
        const uint count = PLANE(work, WORK_NEIGHBOR_COUNT)[i];
        real sum = 0.0f;
        for (uint k = 0; k < count; k += LANES, neighbors += ENTRY_STRIDE) {
            const struct pairs pairs = pairs_of(c, state, sites, neighbors, own, i);
            const real ratio2 = pairs.sigma * pairs.sigma / pairs.squared;
            const real ratio6 = ratio2 * ratio2 * ratio2;
            real energy = ratio6 * (ratio6 - 1.0f);
            if (SHIFTED)
                energy += (real_rsqrt(ratio2) - c->cutoff) * c->force_shift - c->energy_shift;
            sum += pairs.active ? energy * pairs.strength : 0.0f;
        }
        FLOAT_PLANE(work, WORK_ENERGY)[i] = 0.5f * row_strength(c, state, i) * sum_lanes(sum);
    }
}

KERNEL(pair_stresses)
{
    const struct rows rows = rows_of_item(c);
    global const uint *neighbors = list + rows.first_entry;
    for (uint i = rows.first_slot; i < rows.end_slot; i++) {
        const float4 own_motion = DAMPED ? as_float4(motions[i]) : (float4)0;
        const uint count = PLANE(work, WORK_NEIGHBOR_COUNT)[i];
        real sum[6] = {0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f};
        for (uint k = 0; k < count; k += LANES, neighbors += ENTRY_STRIDE) {
            const struct pairs pairs = pairs_of(c, state, sites, neighbors, sites[i], i);
            const real force = force_per_distance(c, &pairs, row_strength(c, state, i), motions,
                                                  neighbors, own_motion);
            UNROLLED
            for (int part = 0; part < 6; part++)
                sum[part] += virial_part(force, pairs.delta, part);
        }
        UNROLLED
        for (int part = 0; part < 6; part++)
            FLOAT_FIELD(FIELD_STRESS, part)[i] = sum_lanes(sum[part]);
    }
}
