// The GPU family's list: each work-item searches for one grain.
#pragma once

#include "neighbors/rows.h"
#include "neighbors/sort.h"
#include "neighbors/walk.h"

// Entries past `room` are counted but not stored.
struct search {
    global const uint *spots[3];
    global const uint *cell_rows;
    global const float *radii;
    float quantum[3];
    float range_per_radius;
    struct reach box;
    uint slot;
    global uint *entries;
    uint room;
    uint found;
};

INLINE void scan_slots(struct search *search, uint begin, uint end, bool one_row, uint row)
{
    for (uint j = begin; j < end; j++) {
        float delta[3];
        UNROLLED
        for (int axis = 0; axis < 3; axis++)
            delta[axis] = search->quantum[axis] *
                          (float)(int)(search->spots[axis][j] - search->box.spot[axis]);
        const float range = search->box.own_range + search->range_per_radius * search->radii[j];
        const bool near = dot3(delta, delta) < range * range && j != search->slot &&
                          (!one_row || search->cell_rows[j] == row);
        if (near && search->found < search->room)
            search->entries[(size_t)search->found * ENTRY_STRIDE] = j << ENTRY_SHIFT;
        search->found += near;
    }
}

KERNEL(list_neighbors)
{
    const struct rows rows = rows_of_item(c);
    if (!rebuilding(control) || rows.first_slot >= rows.end_slot)
        return;
    const uint i = rows.first_slot;
    struct search search;
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        search.spots[axis] = SCRATCH(SCRATCH_SPOT + axis);
        search.quantum[axis] = control->window_quantum[axis];
        search.box.spot[axis] = search.spots[axis][i];
        search.box.half_size[axis] = 0;
    }
    search.cell_rows = PLANE(work, WORK_ROW);
    search.radii = FLOAT_FIELD(FIELD_RADIUS, 0);
    search.range_per_radius = c->list_range;
    search.box.own_range = LIST_RANGE(search.radii[i]);
    search.slot = i;
    search.entries = list + rows.first_entry;
    search.room = c->levels[rows.level].row_length;
    search.found = 0;

    const uint levels = is_vacant(c, state, i) ? 0 : c->level_count;
    for (uint level = 0; level < levels; level++)
        search_level(c, &c->levels[level], &control->grids[level], buckets, &search.box, &search);
    PLANE(work, WORK_NEIGHBOR_COUNT)[i] = search.found;
    if (search.found > search.room)
        atomic_max(&control->row_needed[rows.level], search.found);
}
