// Moves the bonds along with a sort, by way of the old neighbour list's buffer: first the partners,
// then the ratios. The kernels run in the order written, before the state itself moves.
#pragma once

#include "material/bond_rows.h"
#include "neighbors/grid.h"

#define IN_TRANSIT(i, k)                                                                           \
    list[BOND_WORD(BOND_BLOCK, c->bond_room, (i) / BOND_BLOCK * BOND_BLOCK, k) / 2 +               \
         (i) % BOND_BLOCK]

KERNEL(gather_partners)
{
    if (!rebuilding(control))
        return;
    FOR_EACH (i, c->paired_count) {
        const uint source = SCRATCH(SCRATCH_SOURCE)[i];
        for (uint k = 0; k < ENTRIES[source]; k++)
            IN_TRANSIT(i, k) = PLANE(work, WORK_DESTINATION)[*PARTNERS(source, k)];
    }
}

KERNEL(gather_ratios)
{
    if (!rebuilding(control))
        return;
    FOR_EACH (i, c->paired_count) {
        const uint source = SCRATCH(SCRATCH_SOURCE)[i];
        for (uint k = 0; k < ENTRIES[source]; k++) {
            *PARTNERS(i, k) = IN_TRANSIT(i, k);
            IN_TRANSIT(i, k) = as_uint(*RATIOS(source, k));
        }
    }
}

KERNEL(settle_ratios)
{
    if (!rebuilding(control))
        return;
    FOR_EACH (i, c->paired_count)
        for (uint k = 0; k < ENTRIES[SCRATCH(SCRATCH_SOURCE)[i]]; k++)
            *RATIOS(i, k) = as_float(IN_TRANSIT(i, k));
}
