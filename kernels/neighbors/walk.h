// Walks the cells that can hold a neighbour of anything in a box. Whoever includes it defines
// `struct search` and `scan_slots`, which is given each run of slots.
#pragma once

#include "neighbors/grid.h"

struct reach {
    uint spot[3]; // of the box's middle
    float half_size[3];
    float own_range; // to which a neighbour's share is added
};

struct search;

// With `one_row`, only the slots that are in that row of cells count.
INLINE void scan_slots(struct search *search, uint begin, uint end, bool one_row, uint row);

// The cells that a search covers along one axis, counted from that of the box's middle.
struct span {
    int cell;
    float within; // the middle's place in its cell, from 0 to 1
    float half_size;
    int first;
    int last;
    float gap_scale; // the cell size; 0 if the span goes right round, so that gaps are unknown
};

// Rounds down, for numbers above -2^24.
INLINE int cell_below(float x)
{
    const int truncated = (int)x;
    return truncated - (x < (float)truncated);
}

INLINE struct span span_of(constant struct constants *c, global const struct grid *grid,
                           const struct reach *box, int axis, float range)
{
    const ulong scaled = (ulong)box->spot[axis] * grid->cells[axis];
    const int used = (int)grid->used[axis];
    struct span span;
    span.cell = (int)(scaled >> 32);
    span.within = (float)(int)((uint)scaled >> 8) * 0x1p-24f;
    span.half_size = box->half_size[axis];
    const float reach = (range + span.half_size) * grid->cells_per_length[axis] * 1.000001f + 1e-6f;
    span.first = cell_below(span.within - reach);
    span.last = cell_below(span.within + reach);
    span.gap_scale = grid->cell_size[axis];
    const bool periodic = c->period_bits[axis] >= 0;
    const bool right_round = periodic && span.last - span.first >= used;
    if (right_round || (!periodic && span.first < -span.cell))
        span.first = -span.cell;
    if (right_round || (!periodic && span.last >= used - span.cell))
        span.last = used - 1 - span.cell;
    if (right_round)
        span.gap_scale = 0;
    return span;
}

// The square of the distance from the box to a cell of its span.
INLINE float squared_gap(struct span span, int step)
{
    const float cells = step > 0 ? (float)step - span.within : span.within - (float)(step + 1);
    const float gap = cells * span.gap_scale - span.half_size;
    return step != 0 && gap > 0 ? gap * gap : 0;
}

INLINE uint wrapped_cell(struct span span, int step, uint used)
{
    const int cell = span.cell + step;
    return cell < 0 ? cell + used : (cell >= (int)used ? cell - used : cell);
}

INLINE void search_level(constant struct constants *c, constant struct level *level,
                         global const struct grid *grid, global const uint *buckets,
                         const struct reach *box, struct search *search)
{
    const float range = box->own_range + c->list_range * level->largest_radius;
    const struct span x = span_of(c, grid, box, 0, range);
    const struct span y = span_of(c, grid, box, 1, range);
    const struct span z = span_of(c, grid, box, 2, range);
    // A level can have fewer bundles than there are rows to visit.
    const uint across = (uint)(y.last - y.first + 1);
    if (across > MOST_ROWS_ACROSS ||
        (long)across * (z.last - z.first + 1) * LANES > (long)level->slot_count) {
        scan_slots(search, level->first_slot, level->first_slot + level->slot_count, false, 0);
        return;
    }
    const int length = (int)grid->row_buckets;
    // The run of buckets in each row, in two parts if it passes the row's end.
    int first = (x.cell + x.first + (int)grid->used[0] * (x.cell + x.first < 0)) % length;
    int end = first + x.last - x.first + 1;
    if (end - first >= length) {
        first = 0;
        end = length;
    }
    for (int dz = z.first; dz <= z.last; dz++) {
        const float left = range * range - squared_gap(z, dz);
        for (int dy = y.first; dy <= y.last; dy++) {
            if (squared_gap(y, dy) > left)
                continue;
            const uint row = row_of(grid, wrapped_cell(y, dy, grid->used[1]),
                                    wrapped_cell(z, dz, grid->used[2]));
            global const uint *starts = buckets + first_bucket_of(level, grid, row);
            scan_slots(search, starts[first], starts[end < length ? end : length], true, row);
            if (end > length)
                scan_slots(search, starts[0], starts[end - length], true, row);
        }
    }
}
