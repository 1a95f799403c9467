// The frame that a particle's connections give it: the eigenvectors of the mean of n nᵀ over the
// directions to the particles that it is tied or bonded to.
#pragma once

#include "common/cues.h"
#include "material/bond_rows.h"

// The six parts of a symmetric matrix: xx, xy, xz, yy, yz, zz.
#define PART_ROW(part) (((part) > 2) + ((part) > 4))
#define PART_COLUMN(part) ((part) < 3 ? (part) : 1 + ((part) > 3))

enum {
    JACOBI_SWEEPS = 5
};

INLINE void add_bond_directions(constant struct constants *c, global uint *state,
                                global const uint4 *sites, global uint *bonds, uint i,
                                real spread[6])
{
    const whole entries = as_whole(BITS_AT(ENTRIES, i));
    for (uint k = 0; any_lane(entries > (int)k); k++) {
        bits other[4];
        real arm[3];
        gather_records(sites, PARTNERS(i, k), other);
        UNROLLED
        for (int axis = 0; axis < 3; axis++)
            arm[axis] = c->quantum[axis] *
                        to_real(as_whole(other[axis] - BITS_AT(FIELD(FIELD_POSITION, axis), i)));
        const real squared = dot3(arm, arm); // 0 for a hole
        const real weight = ((entries > (int)k) & (squared > 0.0f)) ? 1.0f / squared : 0.0f;
        UNROLLED
        for (int part = 0; part < 6; part++)
            spread[part] += weight * arm[PART_ROW(part)] * arm[PART_COLUMN(part)];
    }
}

// One of Jacobi's rotations. `across[k]` is the entry between the two axes other than k.
INLINE void rotate_about(int k, real diagonal[3], real across[3], real axes[3][3])
{
    const int p = (k + 1) % 3;
    const int q = (k + 2) % 3;
    const real gap = 0.5f * (diagonal[q] - diagonal[p]);
    const real size = real_abs(gap) + real_sqrt(gap * gap + across[k] * across[k]);
    const real tangent =
        real_abs(across[k]) > 1e-12f ? (gap < 0.0f ? -across[k] : across[k]) / size : 0.0f;
    const real cosine = real_rsqrt(1.0f + tangent * tangent);
    const real sine = tangent * cosine;
    diagonal[p] -= tangent * across[k];
    diagonal[q] += tangent * across[k];
    across[k] = 0.0f;
    const real with_p = across[q];
    across[q] = cosine * with_p - sine * across[p];
    across[p] = sine * with_p + cosine * across[p];
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        const real first = axes[p][axis];
        axes[p][axis] = cosine * first - sine * axes[q][axis];
        axes[q][axis] = sine * first + cosine * axes[q][axis];
    }
}

INLINE void swap_lanes(mask chosen, real *a, real *b)
{
    const real first = *a;
    *a = chosen ? *b : first;
    *b = chosen ? first : *b;
}

// The greatest eigenvalue comes first, so that an axis keeps its place from step to step.
KERNEL(find_frames)
{
    if (!control->evaluating || control->bonds_needed)
        return;
    FOR_EACH_BUNDLE (i, c->count) {
        real spread[6];
        UNROLLED
        for (int part = 0; part < 6; part++)
            spread[part] = KIT_AT(frame_plane, part, i);
        if (c->bond_room ? i < c->paired_count : false)
            add_bond_directions(c, state, sites, bonds, i, spread);
        const real count = spread[0] + spread[3] + spread[5];
        real diagonal[3] = {spread[0], spread[3], spread[5]};
        real across[3] = {spread[4], spread[2], spread[1]};
        real axes[3][3] = {{1.0f, 0.0f, 0.0f}, {0.0f, 1.0f, 0.0f}, {0.0f, 0.0f, 1.0f}};
        const int sweeps = any_lane(count > 0.0f) ? JACOBI_SWEEPS : 0;
        for (int sweep = 0; sweep < sweeps; sweep++) {
            UNROLLED
            for (int k = 0; k < 3; k++)
                rotate_about(k, diagonal, across, axes);
        }
        UNROLLED
        for (int round = 0; round < 3; round++) {
            const int k = round % 2;
            const mask swapped = diagonal[k] < diagonal[k + 1];
            swap_lanes(swapped, &diagonal[k], &diagonal[k + 1]);
            UNROLLED
            for (int axis = 0; axis < 3; axis++)
                swap_lanes(swapped, &axes[k][axis], &axes[k + 1][axis]);
        }
        UNROLLED
        for (int k = 0; k < 9; k++)
            KIT_AT(frame_plane, k, i) = axes[k / 3][k % 3];
        UNROLLED
        for (int k = 0; k < 3; k++)
            KIT_AT(frame_plane, 9 + k, i) =
                count > 0.0f ? real_clamp(2.0f * diagonal[k] / count, 0.0f, 1.0f) : 0.0f;
    }
}
