// Lowers a flat square lid onto the surface everywhere, and marks what lies deep under every lid.
// That is a morphological closing: it spans grooves, and follows slopes and steps.
#include "analysis/relief.h"

#include "base/memory.h"

static const int HALF_LID = (int)(2 * DIAMETER);
static const float DEPTH = (float)(2 * DIAMETER); // the dents between grains are shallower

// Replaces each value of a cyclic line by the greatest within HALF_LID, by doubling the window.
static void spread_line(float *values, int count, size_t stride, float *scratch)
{
    const int lid = 2 * HALF_LID + 1, padded = count + lid - 1;
    for (int k = 0; k < padded; k++)
        scratch[k] = values[stride * (size_t)plan_wrap(k - HALF_LID, count)];
    for (int window = 1; window < lid;) {
        const int step = window < lid - window ? window : lid - window;
        window += step;
        for (int k = 0; k + window <= padded; k++)
            scratch[k] = scratch[k] > scratch[k + step] ? scratch[k] : scratch[k + step];
    }
    for (int k = 0; k < count; k++)
        values[stride * (size_t)k] = scratch[k];
}

// Also negates, so that a second call takes the least and restores the sign.
static void spread(const struct plan *plan, float *values, float *scratch)
{
    const size_t width = (size_t)plan->size[0];
    for (size_t row = 0; row < plan_area(plan); row += width)
        spread_line(values + row, plan->size[0], 1, scratch);
    for (size_t x = 0; x < width; x++)
        spread_line(values + x, plan->size[1], width, scratch);
    for (size_t i = 0; i < plan_area(plan); i++)
        values[i] = -values[i];
}

void relief_carve(struct plan *plan, const float *tops)
{
    float *lids = allocate(plan_area(plan), sizeof *lids);
    float *scratch = allocate((size_t)plan->size[0] + (size_t)plan->size[1] + 2 * (size_t)HALF_LID,
                              sizeof *scratch);
    if (lids && scratch) {
        for (size_t i = 0; i < plan_area(plan); i++)
            lids[i] = plan->flags[i] & SOLID ? tops[i] : -INFINITY;
        spread(plan, lids, scratch);
        spread(plan, lids, scratch);
        for (size_t i = 0; i < plan_area(plan); i++)
            if (lids[i] - tops[i] > DEPTH)
                plan->flags[i] &= (uint8_t)~SOLID;
    } else {
        plan->failed = true;
    }
    free(lids);
    free(scratch);
}
