// Builds the neighbour list: for each grain, every other within the pair cutoff plus a skin.
#include "neighbors/rows.h"
#include "neighbors/sort.h"

#if CPU_FAMILY
#include "neighbors/compact.h"
#define LOOSE_BITS_AT(plane, j) (*(global const loose_bits *)((plane) + (j)))
#else
#define LOOSE_BITS_AT(plane, j) ((plane)[j])
#endif

// One work-item's search. Entries past `room` are counted but not stored.
struct search {
    global const uint *spots[3];
    global const uint *cell_rows;
    global const uint *radii;
    float quantum[3];
    float range_per_radius;
    global uint *entries;
    uint room;
    uint found;

    uint slot;
    uint spot[3];
    float own_range;
};

// Lists the slots from `begin` to `end` that are in range and, if asked, in one row of cells.
INLINE void scan_slots(struct search *search, uint begin, uint end, bool one_row, uint row)
{
    for (uint j = begin; j < end; j += LANES) {
        real delta[3];
        UNROLLED
        for (int axis = 0; axis < 3; axis++)
            delta[axis] =
                search->quantum[axis] *
                to_real(as_whole(LOOSE_BITS_AT(search->spots[axis], j) - search->spot[axis]));
        const real range =
            search->own_range + search->range_per_radius * as_real(LOOSE_BITS_AT(search->radii, j));
        const whole slots = as_whole(j + LANE_INDEX);
        mask near = (dot3(delta, delta) < range * range) & (slots < (int)end) &
                    (slots != (int)search->slot);
        if (one_row)
            near &= LOOSE_BITS_AT(search->cell_rows, j) == row;
#if CPU_FAMILY
        const uint chosen = lane_bits(near);
        store_chosen(search->entries +
                         (search->found < search->room ? search->found : search->room),
                     j, chosen);
        search->found += count_bits(chosen);
#else
        if (near && search->found < search->room)
            search->entries[(size_t)search->found * ENTRY_STRIDE] = j;
        search->found += near;
#endif
    }
}

// The cells that a search covers along one axis, counted from the grain's own.
struct span {
    int cell;
    float within; // the grain's place in its cell, from 0 to 1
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

INLINE struct span span_of(constant struct constants *c, global const struct grid *grid, uint spot,
                           int axis, float range)
{
    const ulong scaled = (ulong)spot * grid->cells[axis];
    const int used = (int)grid->used[axis];
    struct span span;
    span.cell = (int)(scaled >> 32);
    span.within = (float)(int)((uint)scaled >> 8) * 0x1p-24f;
    const float reach = range * grid->cells_per_length[axis] + 1e-6f;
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

// The square of the distance from the grain to a cell of its span.
INLINE float squared_gap(struct span span, int step)
{
    const float cells = step > 0 ? (float)step - span.within : span.within - (float)(step + 1);
    const float gap = (step == 0 ? 0 : cells) * span.gap_scale;
    return gap * gap;
}

INLINE uint wrapped_cell(struct span span, int step, uint used)
{
    const int cell = span.cell + step;
    return cell < 0 ? cell + used : (cell >= (int)used ? cell - used : cell);
}

INLINE void search_level(constant struct constants *c, constant struct level *level,
                         global const struct grid *grid, global const uint *buckets,
                         struct search *search)
{
    const float range = search->own_range + search->range_per_radius * level->largest_radius;
    const struct span x = span_of(c, grid, search->spot[0], 0, range);
    const struct span y = span_of(c, grid, search->spot[1], 1, range);
    const struct span z = span_of(c, grid, search->spot[2], 2, range);
    // A very large grain can span more rows than the level has grains.
    const uint across = (uint)(y.last - y.first + 1);
    if (across > MOST_ROWS_ACROSS ||
        (long)across * (z.last - z.first + 1) > (long)level->slot_count) {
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

KERNEL(list_neighbors)
{
    if (!rebuilding(control))
        return;
    const struct rows rows = rows_of_item(c);
    const uint row_length = c->levels[rows.level].row_length;
    struct search search;
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        search.spots[axis] = SCRATCH(SCRATCH_SPOT + axis);
        search.quantum[axis] = control->window_quantum[axis];
    }
    search.cell_rows = PLANE(work, WORK_ROW);
    search.radii = FIELD(FIELD_RADIUS, 0);
    search.range_per_radius = c->list_range;
    search.entries = list + rows.first_entry;
    // The CPU family stores whole bundles, so it keeps one spare.
    const uint spare = LANES > 1 ? LANES : 0;
    search.room = row_length * SLOTS_PER_ITEM - spare;
    search.found = 0;

    for (uint i = rows.first_slot; i < rows.end_slot; i++) {
        const uint row_start = search.found;
        search.slot = i;
        UNROLLED
        for (int axis = 0; axis < 3; axis++)
            search.spot[axis] = search.spots[axis][i];
        search.own_range = LIST_RANGE(as_float(search.radii[i]));
        const uint levels = is_vacant(c, state, i) ? 0 : c->level_count;
        for (uint level = 0; level < levels; level++)
            search_level(c, &c->levels[level], &control->grids[level], buckets, &search);
        PLANE(work, WORK_NEIGHBOR_COUNT)[i] = search.found - row_start;
#if CPU_FAMILY
        store_chosen(search.entries + (search.found < search.room ? search.found : search.room), i,
                     0);
        search.found = (search.found + LANES - 1) / LANES * LANES;
#endif
    }
    if (search.found > search.room)
        atomic_max(&control->row_needed[rows.level], (search.found + spare) / SLOTS_PER_ITEM + 1);
}
