// Bonds the grains that have just set to their set neighbours. Each grain writes only its own row.
#pragma once

#include "common/substance.h"
#include "material/bond_rows.h"
#include "neighbors/rows.h"

// Marks, with the step, the grains that may gain a bond. An old mark only costs time.
KERNEL(mark_setting)
{
    if (!control->bonding)
        return;
    const struct rows rows = rows_of_item(c);
    global const uint *phases = FIELD(FIELD_PHASE, 0);
    global uint *marks = PLANE(work, WORK_MARK);
    const uint step = control->step;
    for (uint i = rows.first_slot; i < rows.end_slot; i++) {
        if (phases[i] != PHASE_SETTING)
            continue;
        const struct row row = row_of_slot(c, work, list, rows, i);
        marks[i] = step;
        for (uint k = 0; k < row.count; k++)
            marks[neighbor_in(row, k)] = step;
    }
}

// Closes the holes, and drops what an attempt that ran out of room has added.
INLINE uint keep_old_bonds(constant struct constants *c, global uint *state, global uint *bonds,
                           uint i)
{
    global const uint *phases = FIELD(FIELD_PHASE, 0);
    const uint entries = phases[i] == PHASE_SET ? ENTRIES[i] : 0;
    uint kept = 0;
    for (uint k = 0; k < entries; k++) {
        const uint j = *PARTNERS(i, k);
        *RATIOS(i, kept) = *RATIOS(i, k);
        *PARTNERS(i, kept) = j;
        kept += j != i && phases[j] != PHASE_SETTING;
    }
    return kept;
}

// The distance over the sum of the radii.
INLINE float ratio_between(constant struct constants *c, uint4 own, uint4 other)
{
    const float x = c->quantum[0] * (float)(int)(own.x - other.x);
    const float y = c->quantum[1] * (float)(int)(own.y - other.y);
    const float z = c->quantum[2] * (float)(int)(own.z - other.z);
    return c->sigma_scale * sqrt(x * x + y * y + z * z) / (as_float(own.w) + as_float(other.w));
}

KERNEL(form_bonds)
{
    if (!control->bonding)
        return;
    global const uint *phases = FIELD(FIELD_PHASE, 0);
    global const uint *species = FIELD(FIELD_SPECIES, 0);
    global const float *reaches = tables + SUBSTANCE_REACH * MOST_SPECIES;
    const struct rows rows = rows_of_item(c);
    for (uint i = rows.first_slot; i < rows.end_slot; i++) {
        if (PLANE(work, WORK_MARK)[i] != control->step ||
            (phases[i] != PHASE_SETTING && phases[i] != PHASE_SET))
            continue;
        uint entries = keep_old_bonds(c, state, bonds, i);
        const struct row row = row_of_slot(c, work, list, rows, i);
        for (uint k = 0; k < row.count; k++) {
            const uint j = neighbor_in(row, k);
            if (phases[j] != PHASE_SETTING && (phases[j] != PHASE_SET || phases[i] == PHASE_SET))
                continue;
            const float ratio = ratio_between(c, sites[i], sites[j]);
            if (!(ratio > 0 && ratio <= reaches[species[i]] && ratio <= reaches[species[j]]))
                continue;
            if (entries < c->bond_room) {
                *PARTNERS(i, entries) = j;
                *RATIOS(i, entries) = ratio;
            }
            entries++;
        }
        if (entries > c->bond_room)
            atomic_max(&control->bonds_needed, entries);
        ENTRIES[i] = entries < c->bond_room ? entries : c->bond_room;
    }
}
