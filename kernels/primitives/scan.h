// An inclusive prefix sum, in place, in two launches of the same work-groups. Each sums its part,
// and then adds the sums of those before it, so none waits for another. With one work-item to a
// group, as in the CPU family, each part is a plain loop.
#pragma once

#include "common/state.h"

// The values that a work-item takes between barriers.
#define SCAN_RUN (GROUP_SIZE > 1 ? 4 : 1)

// The sum of the values of this work-item and those before it in its group. Sets `total` to the
// sum of all.
INLINE uint group_scan(uint value, local uint *shared, uint *total)
{
#if GROUP_SIZE > 1
    const uint item = get_local_id(0);
    for (uint gap = 1; gap < GROUP_SIZE; gap *= 2) {
        shared[item] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        value += item >= gap ? shared[item - gap] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    shared[item] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    *total = shared[GROUP_SIZE - 1];
    barrier(CLK_LOCAL_MEM_FENCE);
#else
    *total = value;
#endif
    return value;
}

INLINE uint group_sum(global const uint *values, uint begin, uint end, local uint *shared)
{
    uint sum = 0;
    for (uint i = begin + get_local_id(0); i < end; i += GROUP_SIZE)
        sum += values[i];
    uint total;
    group_scan(sum, shared, &total);
    return total;
}

INLINE uint part_start(uint count, uint part)
{
    const uint length = (count / (uint)get_global_size(0) + 1) * GROUP_SIZE;
    return min(part * length, count);
}

INLINE void scan_sum_parts(global const uint *values, uint count, global uint *sums,
                           local uint *shared)
{
    const uint part = get_group_id(0);
    const uint sum =
        group_sum(values, part_start(count, part), part_start(count, part + 1), shared);
    if (get_local_id(0) == 0)
        sums[part] = sum;
}

INLINE void scan_within_parts(global uint *values, uint count, global const uint *sums,
                              local uint *shared)
{
    const uint part = get_group_id(0);
    const uint end = part_start(count, part + 1);
    uint before = group_sum(sums, 0, part, shared);
    for (uint first = part_start(count, part); first < end; first += GROUP_SIZE * SCAN_RUN) {
        const uint i = first + get_local_id(0) * SCAN_RUN;
        uint sums_so_far[SCAN_RUN];
        uint own = 0;
        UNROLLED
        for (uint k = 0; k < SCAN_RUN; k++)
            sums_so_far[k] = own += i + k < end ? values[i + k] : 0;
        uint total;
        const uint start = before + group_scan(own, shared, &total) - own;
        UNROLLED
        for (uint k = 0; k < SCAN_RUN; k++)
            if (i + k < end)
                values[i + k] = start + sums_so_far[k];
        before += total;
    }
}
