// The CPU family's list. Grains that follow each other in a weave are mostly close together, and
// make a group. One walk of the cells collects the candidates near the group's box, and each of its
// grains then sifts those.
#pragma once

#include "neighbors/compact.h"
#include "neighbors/sort.h"
#include "neighbors/walk.h"
#include "neighbors/weave.h"

enum {
    MOST_CANDIDATES = MOST_AT_ONCE - LANES, // before the last bundle of them
    SIFTED_TOGETHER = 4
};

// With a and b the ways from the box's middle, and r and s the shares of the range, two grains are
// near if b² - s² - 2 (a·b + r s) < r² - a². Each square is moved by this share of itself, which is
// more than the sum can lose to rounding.
#define SLACK 4e-6f

typedef union {
    bits bundles[MOST_CANDIDATES / LANES + 2];
    uint words[MOST_CANDIDATES + 2 * LANES];
} column;

enum {
    COLUMN_WAY = 0, // three
    COLUMN_SHARE = 3,
    COLUMN_ENTRY,
    COLUMN_SQUARES,
    COLUMN_COUNT
};

struct search {
    global const uint *spots[3];
    global const uint *cell_rows;
    global const float *radii;
    float quantum[3];
    float range_per_radius;
    float bare_range; // of a grain of no size

    struct reach box;
    uint first_slot; // of the group
    uint end_slot;
    uint held; // candidates
    column *columns;
    struct weave *weave;
};

#define LOOSE_AT(plane, j) (*(global const loose_bits *)((plane) + (j)))
#define COLUMN_AT(name, k) (*(loose_bits *)(search->columns[name].words + (k)))
#define CANDIDATES(name, bundle) as_real(search->columns[name].bundles[bundle])

// Adds the near candidates to the rows of `count` slots, which share the reading of them.
INLINE void sift_for(struct search *search, uint first, uint bundles, const int count)
{
    float factors[SIFTED_TOGETHER][4];
    float limits[SIFTED_TOGETHER];
    uint *ends[SIFTED_TOGETHER];
    UNROLLED
    for (int n = 0; n < count; n++) {
        const uint i = first + n;
        float way[3];
        UNROLLED
        for (int axis = 0; axis < 3; axis++) {
            way[axis] = search->quantum[axis] *
                        (float)(int)(search->spots[axis][i] - search->box.spot[axis]);
            factors[n][COLUMN_WAY + axis] = -2 * way[axis];
        }
        const float share = search->bare_range + search->range_per_radius * search->radii[i];
        factors[n][COLUMN_SHARE] = -2 * share;
        limits[n] = (1 + SLACK) * share * share -
                    (1 - SLACK) * (way[0] * way[0] + way[1] * way[1] + way[2] * way[2]);
        make_room(search->weave, i % ENTRY_STRIDE);
        ends[n] =
            ROW_WORDS(search->weave, i % ENTRY_STRIDE) + HELD(search->weave, i % ENTRY_STRIDE);
    }
    for (uint k = 0; k < bundles; k++) {
        real terms[COLUMN_COUNT];
        UNROLLED
        for (int name = 0; name < COLUMN_COUNT; name++)
            terms[name] = CANDIDATES(name, k);
        const bits entries = as_bits(terms[COLUMN_ENTRY]);
        UNROLLED
        for (int n = 0; n < count; n++) {
            real sum = terms[COLUMN_SQUARES];
            UNROLLED
            for (int name = COLUMN_WAY; name <= COLUMN_SHARE; name++)
                sum += factors[n][name] * terms[name];
            const uint near =
                lane_bits((sum < limits[n]) & (entries != (first + n) << ENTRY_SHIFT));
            *(loose_bits *)ends[n] = pack_lanes(entries, near);
            ends[n] += count_bits(near);
        }
    }
    UNROLLED
    for (int n = 0; n < count; n++) {
        const uint row = (first + n) % ENTRY_STRIDE;
        HELD(search->weave, row) = (uint)(ends[n] - ROW_WORDS(search->weave, row));
    }
}

// Adds the candidates that are held to the rows of the group.
INLINE void sift(struct search *search)
{
    const uint bundles = (search->held + LANES - 1) / LANES;
    UNROLLED
    for (int name = COLUMN_WAY; name <= COLUMN_ENTRY; name++)
        COLUMN_AT(name, search->held) = (bits)NO_SIZE;
    for (uint k = 0; k < bundles; k++) {
        const real way[3] = {CANDIDATES(COLUMN_WAY, k), CANDIDATES(COLUMN_WAY + 1, k),
                             CANDIDATES(COLUMN_WAY + 2, k)};
        const real share = CANDIDATES(COLUMN_SHARE, k);
        search->columns[COLUMN_SQUARES].bundles[k] =
            as_bits((1 - SLACK) * dot3(way, way) - (1 + SLACK) * share * share);
    }
    uint i = search->first_slot;
    for (; i + SIFTED_TOGETHER <= search->end_slot; i += SIFTED_TOGETHER)
        sift_for(search, i, bundles, SIFTED_TOGETHER);
    for (; i < search->end_slot; i++)
        sift_for(search, i, bundles, 1);
    search->held = 0;
}

INLINE void scan_slots(struct search *search, uint begin, uint end, bool one_row, uint row)
{
    for (uint j = begin; j < end; j += LANES) {
        real way[3];
        real gap[3];
        UNROLLED
        for (int axis = 0; axis < 3; axis++) {
            way[axis] =
                search->quantum[axis] *
                to_real(as_whole(LOOSE_AT(search->spots[axis], j) - search->box.spot[axis]));
            gap[axis] = real_max(real_abs(way[axis]) - search->box.half_size[axis], 0.0f);
        }
        const real share = search->range_per_radius * as_real(LOOSE_AT(search->radii, j));
        const real range = search->box.own_range + share;
        const bits slots = j + LANE_INDEX;
        mask near = (dot3(gap, gap) < range * range) & (as_whole(slots) < (int)end);
        if (one_row)
            near &= LOOSE_AT(search->cell_rows, j) == row;
        const uint chosen = lane_bits(near);
        UNROLLED
        for (int axis = 0; axis < 3; axis++)
            COLUMN_AT(COLUMN_WAY + axis, search->held) = pack_lanes(as_bits(way[axis]), chosen);
        COLUMN_AT(COLUMN_SHARE, search->held) = pack_lanes(as_bits(share), chosen);
        COLUMN_AT(COLUMN_ENTRY, search->held) = pack_lanes(slots << ENTRY_SHIFT, chosen);
        search->held += count_bits(chosen);
        if (search->held >= MOST_CANDIDATES)
            sift(search);
    }
}

// How far, in quanta of the window, the grains of a group may be from its first. Along a periodic
// axis, the copy of a neighbour that is nearest to the box's middle must be so for all of them.
INLINE void limit_groups(constant struct constants *c, global const struct control *control,
                         uint level, float limits[3])
{
    const float radius = c->levels[level].largest_radius;
    for (int axis = 0; axis < 3; axis++) {
        const float per_length = 1 / control->window_quantum[axis];
        const float safe =
            0x1p31f - (c->period_bits[axis] < 0
                           ? 0
                           : per_length * LIST_RANGE(radius + c->levels[0].largest_radius));
        const float useful = per_length * LIST_RANGE(2 * radius) * (axis ? 1.5f : 4.0f);
        limits[axis] = useful < 0.9f * safe ? useful : 0.9f * safe;
    }
}

// Takes slots from `first_slot` on, for as long as they are close, and puts a box round them.
INLINE void form_group(struct search *search, const float limits[3], uint end)
{
    const uint first = search->first_slot;
    int low[3] = {0, 0, 0};
    int high[3] = {0, 0, 0};
    float radius = search->radii[first];
    uint i = first + 1;
    for (; i < end; i++) {
        int way[3];
        bool close = search->radii[i] >= 0;
        UNROLLED
        for (int axis = 0; axis < 3; axis++) {
            way[axis] = (int)(search->spots[axis][i] - search->spots[axis][first]);
            close &= ((float)way[axis] < limits[axis]) & ((float)way[axis] > -limits[axis]);
        }
        if (!close)
            break;
        UNROLLED
        for (int axis = 0; axis < 3; axis++) {
            low[axis] = way[axis] < low[axis] ? way[axis] : low[axis];
            high[axis] = way[axis] > high[axis] ? way[axis] : high[axis];
        }
        radius = search->radii[i] > radius ? search->radii[i] : radius;
    }
    search->end_slot = i;
    search->box.own_range = search->bare_range + search->range_per_radius * radius;
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        const int middle = (low[axis] + high[axis]) >> 1;
        search->box.spot[axis] = search->spots[axis][first] + (uint)middle;
        search->box.half_size[axis] =
            (1 + SLACK) * search->quantum[axis] * (float)(high[axis] - middle);
    }
}

KERNEL(list_neighbors)
{
    if (!rebuilding(control))
        return;
    const struct rows rows = rows_of_item(c);
    column columns[COLUMN_COUNT];
    struct weave weave;
    float limits[3];
    limit_groups(c, control, rows.level, limits);
    struct search search;
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        search.spots[axis] = SCRATCH(SCRATCH_SPOT + axis);
        search.quantum[axis] = control->window_quantum[axis];
    }
    search.cell_rows = PLANE(work, WORK_ROW);
    search.radii = FLOAT_FIELD(FIELD_RADIUS, 0);
    search.range_per_radius = c->list_range;
    search.bare_range = LIST_RANGE(0);
    search.held = 0;
    search.columns = columns;
    search.weave = &weave;

    global uint *block = list + rows.first_entry;
    const uint lines = c->levels[rows.level].row_length * (BLOCK / ENTRY_STRIDE);
    uint last_length = 0;
    uint used = 1; // lines of ENTRY_STRIDE words
    for (uint skipped = 0; skipped < WEAVE_OF(rows.first_slot); skipped++)
        block[skipped] = ENTRY_STRIDE;
    for (uint first = rows.first_slot / ENTRY_STRIDE * ENTRY_STRIDE; first < rows.end_slot;
         first += ENTRY_STRIDE) {
        const uint begin = first > rows.first_slot ? first : rows.first_slot;
        const uint end =
            first + ENTRY_STRIDE < rows.end_slot ? first + ENTRY_STRIDE : rows.end_slot;
        open_weave(&weave, block + (size_t)used * ENTRY_STRIDE, used < lines ? lines - used : 0);
        for (uint line = 0; line < last_length; line++)
            prefetch_line(weave.lines + (size_t)line * ENTRY_STRIDE);
        for (search.first_slot = begin; search.first_slot < end;
             search.first_slot = search.end_slot) {
            search.end_slot = search.first_slot + 1;
            if (is_vacant(c, state, search.first_slot))
                continue;
            form_group(&search, limits, end);
            for (uint level = 0; level < c->level_count; level++)
                search_level(c, &c->levels[level], &control->grids[level], buckets, &search.box,
                             &search);
            sift(&search);
        }
        for (uint i = begin; i < end; i++)
            PLANE(work, WORK_NEIGHBOR_COUNT)[i] = length_of_row(&weave, i - first);
        last_length = close_weave(&weave, first);
        used += last_length;
        block[WEAVE_OF(first)] = used * ENTRY_STRIDE;
    }
    if (used > lines)
        atomic_max(&control->row_needed[rows.level], used / (BLOCK / ENTRY_STRIDE) + 1);
}
