// Sums the observables. Each work-item leaves compensated partial sums, which the host adds in
// double precision and in a fixed order.
#pragma once

#include "material/bond_rows.h"

KERNEL(sum_totals)
{
    float sums[TOTAL_COUNT] = {0};
    float errors[TOTAL_COUNT] = {0};
    FOR_EACH (i, c->count) {
        if (c->kit.transient ? FIELD(FIELD_ID, 0)[i] >= control->born : false)
            continue;
        float terms[TOTAL_COUNT] = {0};
        const bool of_piece = USES(FIELD_PIECE) ? (int)FIELD(FIELD_PIECE, 0)[i] >= 0 : false;
        const bool pair_force = c->pieces.carrier_count == 0 || c->pieces.paired;
        terms[TOTAL_PAIRS] =
            pair_force && i < c->paired_count ? FLOAT_PLANE(work, WORK_ENERGY)[i] : 0;
        UNROLLED
        for (int axis = 0; axis < 3; axis++) {
            const float velocity = of_piece ? 0 : FLOAT_FIELD(FIELD_VELOCITY, axis)[i];
            terms[TOTAL_MOMENTUM + axis] = FLOAT_FIELD(FIELD_MASS, 0)[i] * velocity;
            terms[TOTAL_KINETIC] += 0.5f * terms[TOTAL_MOMENTUM + axis] * velocity;
        }
        terms[TOTAL_WATER] = USES(FIELD_WATER) ? FLOAT_FIELD(FIELD_WATER, 0)[i] : 1;
        terms[TOTAL_DUST] = USES(FIELD_PHASE) ? FIELD(FIELD_PHASE, 0)[i] == PHASE_DUST : 0;
        for (uint k = 0; c->bond_room && k < ENTRIES[i]; k++)
            terms[TOTAL_BOND_ENDS] += *PARTNERS(i, k) != i;
        UNROLLED
        for (int k = 0; k < TOTAL_COUNT; k++) {
            // Knuth's two-sum finds the rounding error exactly.
            const float sum = sums[k] + terms[k];
            const float added = sum - sums[k];
            errors[k] += (sums[k] - (sum - added)) + (terms[k] - added);
            sums[k] = sum;
        }
    }
    UNROLLED
    for (int k = 0; k < TOTAL_COUNT; k++) {
        partials[(get_global_id(0) * TOTAL_COUNT + k) * 2] = as_uint(sums[k]);
        partials[(get_global_id(0) * TOTAL_COUNT + k) * 2 + 1] = as_uint(errors[k]);
    }
}
