// Sorts the slots by level, bucket and id. The order depends on the positions alone, never on
// which work-item came first. The kernels run in the order written.
#pragma once

#include "common/substance.h"
#include "neighbors/grid.h"
#include "primitives/scan.h"

INLINE bool is_vacant(constant struct constants *c, global uint *state, uint i)
{
    return c->kit.transient ? FIELD(FIELD_ID, 0)[i] == ABSENT : false;
}

// Vacant slots go to the far end of their level's table, a few to a bucket.
INLINE uint vacant_bucket(constant struct level *level, uint i)
{
    return level->first_bucket + level->bucket_count - 1 -
           (i - level->first_slot) / 4 % level->bucket_count;
}

// Here and in the scan, a count of zero stands in for an early return, which some compilers
// mishandle before a barrier. A work-group finds its own box first, so few atomics are global.
KERNEL(measure_bounds)
{
    local int box[2][3];
    const uint bucket_count = rebuilding(control) ? c->bucket_count + 1 : 0;
    const uint count = bucket_count ? c->paired_count : 0;
    FOR_EACH (bucket, bucket_count)
        buckets[bucket] = 0;
    for (uint axis = get_local_id(0); axis < 3; axis += GROUP_SIZE) {
        box[0][axis] = INT_MAX;
        box[1][axis] = INT_MIN;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int axis = 0; axis < 3; axis++) {
        if (c->period_bits[axis] >= 0)
            continue;
        int lowest = INT_MAX;
        int highest = INT_MIN;
        FOR_EACH (i, count) {
            if (is_vacant(c, state, i))
                continue;
            const int place = (int)(coordinate(c, state, i, axis) >> BOUNDS_SHIFT);
            lowest = place < lowest ? place : lowest;
            highest = place > highest ? place : highest;
        }
        if (lowest <= highest) {
            atomic_min(&box[0][axis], lowest);
            atomic_max(&box[1][axis], highest);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint axis = get_local_id(0); axis < 3; axis += GROUP_SIZE) {
        if (box[0][axis] <= box[1][axis]) {
            atomic_min(&control->lowest[axis], box[0][axis]);
            atomic_max(&control->highest[axis], box[1][axis]);
        }
    }
}

KERNEL(plan_grids)
{
    if (get_global_id(0) > 0 || !rebuilding(control))
        return;
    uint span[3];
    plan_window(c, control, span);
    for (uint level = 0; level < c->level_count; level++)
        plan_grid(c, control, &c->levels[level], span, &control->grids[level]);
    control->rebuilt = control->moved = 1;
}

// Each count goes one place on, so that the scan leaves where each bucket starts.
KERNEL(count_buckets)
{
    if (!rebuilding(control))
        return;
    FOR_EACH (i, c->paired_count) {
        const uint level = level_of_slot(c, i);
        global const struct grid *grid = &control->grids[level];
        uint cell[3];
        UNROLLED
        for (int axis = 0; axis < 3; axis++)
            cell[axis] = cell_of(grid, spot_of(c, control, state, i, axis), axis);
        const uint bucket =
            is_vacant(c, state, i)
                ? vacant_bucket(&c->levels[level], i)
                : first_bucket_of(&c->levels[level], grid, row_of(grid, cell[1], cell[2])) +
                      cell[0] % grid->row_buckets;
        SCRATCH(SCRATCH_BUCKET)[i] = bucket;
        SCRATCH(SCRATCH_ARRIVAL)[i] = atomic_inc(&buckets[bucket + 1]);
    }
}

KERNEL(sum_buckets)
{
    local uint shared[GROUP_SIZE];
    scan_sum_parts(buckets, rebuilding(control) ? c->bucket_count + 1 : 0, partials, shared);
}

KERNEL(scan_buckets)
{
    local uint shared[GROUP_SIZE];
    scan_within_parts(buckets, rebuilding(control) ? c->bucket_count + 1 : 0, partials, shared);
}

KERNEL(fill_buckets)
{
    if (!rebuilding(control))
        return;
    FOR_EACH (i, c->paired_count)
        SCRATCH(SCRATCH_MEMBER)
    [buckets[SCRATCH(SCRATCH_BUCKET)[i]] + SCRATCH(SCRATCH_ARRIVAL)[i]] = i;
}

KERNEL(order_buckets)
{
    if (!rebuilding(control))
        return;
    global const uint *ids = FIELD(FIELD_ID, 0);
    FOR_EACH (i, c->paired_count) {
        const uint bucket = SCRATCH(SCRATCH_BUCKET)[i];
        uint slot = buckets[bucket];
        for (uint member = slot; member < buckets[bucket + 1]; member++) {
            const uint other = SCRATCH(SCRATCH_MEMBER)[member];
            slot += ids[other] == ids[i] ? other < i : ids[other] < ids[i]; // vacant ones tie
        }
        SCRATCH(SCRATCH_SOURCE)[slot] = i;
        if (c->bond_room)
            PLANE(work, WORK_DESTINATION)[i] = slot;
    }
}

// The old neighbour list is of no more use, so its buffer holds the state on the way.
KERNEL(gather_state)
{
    if (!rebuilding(control))
        return;
    for (uint plane = 0; plane < c->sorted_planes; plane++)
        FOR_EACH_BUNDLE (i, c->paired_count) {
            prefetch_line(PLANE(state, plane + 1) + i);
            prefetch_line(PLANE(list, plane + 1) + i);
            global const uint *sources = SCRATCH(SCRATCH_SOURCE) + i;
            if (i + LANES <= c->paired_count)
                BITS_AT(PLANE(list, plane), i) =
                    gather_scaled_words(PLANE(state, plane), sources, 0);
            else
                for (uint lane = 0; i + lane < c->paired_count; lane++)
                    PLANE(list, plane)[i + lane] = PLANE(state, plane)[sources[lane]];
        }
}

// Each work-item reads back only the slots that it has just written.
KERNEL(settle_state)
{
    if (!rebuilding(control))
        return;
    for (uint plane = 0; plane < c->sorted_planes; plane++)
        FOR_EACH (i, c->paired_count)
            PLANE(state, plane)[i] = PLANE(list, plane)[i];
    FOR_EACH_BUNDLE (i, c->paired_count) {
        publish_masked(c, state, sites, motions, i, !is_present(c, state, control->born, i),
                       is_stopped(c, state, i));
        UNROLLED
        for (int axis = 0; axis < 3; axis++)
            BITS_AT(PLANE(work, WORK_ANCHOR + axis), i) = BITS_AT(FIELD(FIELD_POSITION, axis), i);
        if (c->swelling)
            BITS_AT(PLANE(work, WORK_ANCHOR_RADIUS), i) = BITS_AT(FIELD(FIELD_RADIUS, 0), i);
        if (c->coated)
            publish_coat(c, state, tables, coats, i);
    }
    FOR_EACH (i, c->paired_count) {
        global const struct grid *grid = &control->grids[level_of_slot(c, i)];
        uint spot[3];
        UNROLLED
        for (int axis = 0; axis < 3; axis++)
            SCRATCH(SCRATCH_SPOT + axis)[i] = spot[axis] = spot_of(c, control, state, i, axis);
        PLANE(work, WORK_ROW)
        [i] = row_of(grid, cell_of(grid, spot[1], 1), cell_of(grid, spot[2], 2));
    }
}
