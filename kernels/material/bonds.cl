// Bonds: damped springs that shrink with their grains, and break. Also erosion, which weighs them.
// With no fused multiply-add, a bond's two ends round alike however the compiler arranges a loop.
// Switches: MIXED, FRACTURED.
#pragma OPENCL FP_CONTRACT OFF
#define WIDE 1

#include "material/bond_sort.h"
#include "material/setting.h"
#include "motion/decay.h"

// One end of a bundle of bonds.
struct end {
    bits site[4];
    bits motion[4];
    struct coat coat;
    whole cell;
};

INLINE struct end own_end(constant struct constants *c, global uint *state,
                          global const uint4 *sites, global const uint4 *motions,
                          global const uint4 *coats, uint i)
{
    struct end end;
    load_records(sites + i, end.site);
    load_records(motions + i, end.motion);
    end.coat = coat_at(coats, i);
    end.cell = FRACTURED ? as_whole(BITS_AT(FIELD(FIELD_CELL, 0), i)) : (whole)-1;
    return end;
}

// Past a slot's last entry, the partner is some slot or other.
INLINE struct end far_end(constant struct constants *c, global uint *state,
                          global const uint4 *sites, global const uint4 *motions,
                          global const uint4 *coats, global const uint *partners)
{
    struct end end;
    bits coat[4];
    gather_records(sites, partners, end.site);
    gather_records(motions, partners, end.motion);
    gather_records(coats, partners, coat);
    end.coat = coat_from(coat);
    end.cell =
        FRACTURED ? as_whole(gather_scaled_words(FIELD(FIELD_CELL, 0), partners, 0)) : (whole)-1;
    return end;
}

#define MEAN(name)                                                                                 \
    (MIXED ? 0.5f * (SUBSTANCE(name, a->coat.species) + SUBSTANCE(name, b->coat.species))          \
           : SUBSTANCE(name, 0))

// C_ij
INLINE real strength_of(constant struct constants *c, global const float *tables,
                        const struct end *a, const struct end *b)
{
    const real dryness = 1.0f - 0.5f * (a->coat.wetness + b->coat.wetness);
    real strength = MEAN(BOND_STRENGTH) * (1.0f + (MEAN(HARDENING) - 1.0f) * dryness);
    if (c->mismatched)
        strength *= decay_of(MEAN(MISMATCH) * real_abs(a->coat.water - b->coat.water)).kept;
    const mask parted = (a->cell != b->cell) & ((a->cell | b->cell) >= 0);
    return parted ? strength * c->between_cells : strength;
}

struct bond {
    real delta[3]; // from b to a
    real push;     // the force on a, over the distance
    mask sound;
};

INLINE struct bond bond_between(constant struct constants *c, global const float *tables,
                                const struct end *a, const struct end *b, real ratio)
{
    struct bond bond;
    real relative[3];
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        bond.delta[axis] = c->quantum[axis] * to_real(as_whole(a->site[axis] - b->site[axis]));
        relative[axis] = as_real(a->motion[axis]) - as_real(b->motion[axis]);
    }
    const real touching = (as_real(a->site[3]) + as_real(b->site[3])) * (1 / c->sigma_scale);
    const real rest = ratio * touching;
    const real distance = real_sqrt(dot3(bond.delta, bond.delta));
    const real inverse = 1.0f / distance;
    const real stiffness = MEAN(BOND_STIFFNESS) + MEAN(BOND_MODULUS) * touching;
    real damping = MEAN(BOND_DAMPING);
    if (c->bonds_by_ratio)
        damping +=
            2.0f * MEAN(BOND_DAMPING_RATIO) *
            real_sqrt(stiffness * (a->coat.mass * b->coat.mass) / (a->coat.mass + b->coat.mass));
    bond.push =
        (stiffness * (rest - distance) - damping * dot3(relative, bond.delta) * inverse) * inverse;

    const real strength = strength_of(c, tables, a, b);
    const real luck =
        1.0f + MEAN(SCATTER) * signed_random(PAIR_BITS(a->coat.random, b->coat.random));
    bond.sound = is_set(a->coat.phase) & is_set(b->coat.phase) & (strength > 0.0f) &
                 (strength >= MEAN(THRESHOLD)) &
                 (distance - rest <= rest * MEAN(BREAK_STRAIN) * strength * luck) &
                 (distance > 0.0f);
    return bond;
}

#define OWN_END(i) own_end(c, state, sites, motions, coats, i)
#define FAR_END(i, k) far_end(c, state, sites, motions, coats, PARTNERS(i, k))
// The lanes whose entry k is a bond.
#define HELD(i, k, entries)                                                                        \
    (((entries) > (int)(k)) & (BITS_AT(PARTNERS(i, k), 0) != (i) + LANE_INDEX))

// The partners of the coming slots lie a little past these ones'.
INLINE void fetch_bonds_ahead(constant struct constants *c, global const uint4 *sites,
                              global const uint4 *motions, global const uint4 *coats,
                              global uint *bonds, uint i, uint k)
{
    prefetch_line(PARTNERS(i + 4 * BOND_BLOCK, k));
    prefetch_line(RATIOS(i + 4 * BOND_BLOCK, k));
    UNROLLED
    for (int lane = 0; lane < LANES; lane += 5) {
        prefetch_line(sites + PARTNERS(i, k)[lane] + 32);
        prefetch_line(motions + PARTNERS(i, k)[lane] + 32);
        prefetch_line(coats + PARTNERS(i, k)[lane] + 32);
    }
}

KERNEL(bond_forces)
{
    if (!control->evaluating || control->bonds_needed)
        return;
    FOR_EACH_BUNDLE (i, c->paired_count) {
        const whole entries = as_whole(BITS_AT(ENTRIES, i));
        if (!any_lane(entries > 0))
            continue;
        const struct end own = OWN_END(i);
        real sum[3] = {0.0f, 0.0f, 0.0f};
        whole last_sound = 0;
        for (uint k = 0; any_lane(entries > (int)k); k++) {
            fetch_bonds_ahead(c, sites, motions, coats, bonds, i, k);
            const struct end other = FAR_END(i, k);
            const struct bond bond =
                bond_between(c, tables, &own, &other, REAL_AT(RATIOS(i, k), 0));
            const mask held = HELD(i, k, entries);
            const mask sound = held & bond.sound;
            if (any_lane(held ^ sound))
                BITS_AT(PARTNERS(i, k), 0) = sound ? BITS_AT(PARTNERS(i, k), 0) : i + LANE_INDEX;
            last_sound = sound ? (whole)(k + 1) : last_sound;
            UNROLLED
            for (int axis = 0; axis < 3; axis++)
                sum[axis] += (sound ? bond.push : 0.0f) * bond.delta[axis];
        }
        BITS_AT(ENTRIES, i) = as_bits(last_sound);
        UNROLLED
        for (int axis = 0; axis < 3; axis++)
            REAL_AT(FIELD(FIELD_FORCE, axis), i) += sum[axis];
    }
}

// Adds to what pair_stresses has left.
KERNEL(bond_stresses)
{
    FOR_EACH_BUNDLE (i, c->paired_count) {
        const whole entries = as_whole(BITS_AT(ENTRIES, i));
        const struct end own = OWN_END(i);
        for (uint k = 0; any_lane(entries > (int)k); k++) {
            const struct end other = FAR_END(i, k);
            const struct bond bond =
                bond_between(c, tables, &own, &other, REAL_AT(RATIOS(i, k), 0));
            UNROLLED
            for (int part = 0; part < 6; part++)
                REAL_AT(FIELD(FIELD_STRESS, part), i) +=
                    virial_part(HELD(i, k, entries) ? bond.push : 0.0f, bond.delta, part);
        }
    }
}

// Turns to dust the set grains at the surface that their bonds hold too weakly.
KERNEL(erode)
{
    FOR_EACH_BUNDLE (i, c->paired_count) {
        const whole entries = as_whole(BITS_AT(ENTRIES, i));
        const bits slots = i + LANE_INDEX;
        const struct end own = OWN_END(i);
        real hold = 0.0f;
        for (uint k = 0; any_lane(entries > (int)k); k++) {
            const struct end other = FAR_END(i, k);
            hold += HELD(i, k, entries) ? strength_of(c, tables, &own, &other) : 0.0f;
        }
        const bits phase = BITS_AT(FIELD(FIELD_PHASE, 0), i);
        const mask loose = is_set(phase) & (REAL_AT(FIELD(FIELD_EXPOSED, 0), i) > AT_SURFACE) &
                           (hold < SUBSTANCE(LEAST_HOLD, own.coat.species)) &
                           (as_whole(slots) < (int)c->paired_count);
        BITS_AT(FIELD(FIELD_PHASE, 0), i) = loose ? (bits)PHASE_DUST : phase;
    }
}
