// Sorts the bare pixels of a plan by the size and shape of the regions that they form.
#include "analysis/gaps.h"

static const double CRUMB_AREA = 8 * DIAMETER * DIAMETER; // about five swollen grains
static const double PORE_LENGTH = 1.5 * DIAMETER;
static const double ISLAND_AREA = 6 * DIAMETER * DIAMETER;

static uint8_t remove_crumb(const struct region *solid)
{
    return solid->area < CRUMB_AREA ? SOLID : 0;
}

static uint8_t mark_gap(const struct region *bare)
{
    const double length = bare->extent + 2 * SWELLING;
    return length >= LEAST_LENGTH ? GAP | LONG_GAP : (length >= PORE_LENGTH ? GAP : 0);
}

// A short gap counts only as the continuation of a long one, past a bridge or a fallen grain.
static uint8_t remove_short_band(const struct region *band)
{
    return band->flags & LONG_GAP ? 0 : BAND;
}

static uint8_t fill_island(const struct region *island)
{
    return island->area < ISLAND_AREA ? BAND : 0;
}

// All that a disc of this radius covers as it rolls over bare ground.
static void find_outside(struct plan *plan, double radius)
{
    plan_grow(plan, (struct match){SOLID, SOLID}, radius - SWELLING, SEEN);
    plan_grow(plan, (struct match){SEEN, 0}, radius, OUTSIDE);
    plan_clear(plan, SEEN);
}

void gaps_find(struct plan *plan, double widest)
{
    plan_sift(plan, (struct match){SOLID, SOLID}, 4, remove_crumb);
    find_outside(plan, widest / 2);
    plan_sift(plan, (struct match){SOLID | OUTSIDE, 0}, 8, mark_gap);
    plan_grow(plan, (struct match){GAP, GAP}, WIDENING, BAND);
    plan_sift(plan, (struct match){BAND | OUTSIDE, BAND}, 8, remove_short_band);
    plan_sift(plan, (struct match){BAND | OUTSIDE, 0}, 4, fill_island);
}
