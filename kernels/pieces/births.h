// Keeps a stream's grains from being born inside a piece, where no grain of its lining is near.
#pragma once

#include "pieces/rigid.h"
#include "toolkit/scalar.h"

// 1 or -1, as it is wound, if a triangle is straight above the origin.
INLINE int crossing(float3 a, float3 b, float3 d)
{
    const float3 x = (float3)(a.x, b.x, d.x);
    const float3 y = (float3)(a.y, b.y, d.y);
    const float3 areas = outer(x, y);
    const float height = inner(areas, (float3)(a.z, b.z, d.z));
    return (lesser(lesser(areas.x, areas.y), lesser(areas.z, height)) > 0) -
           (greater(greater(areas.x, areas.y), greater(areas.z, height)) < 0);
}

INLINE bool is_between(global const float *low, global const float *high, float3 point)
{
    return point.x > low[0] && point.x < high[0] && point.y > low[1] && point.y < high[1];
}

// `way` is from its centre.
INLINE bool piece_holds(constant struct constants *c, global uint4 *pieces, uint k, float3 way)
{
    global const struct device_hull *hull = PIECE_TABLE(const struct device_hull, TABLE_HULLS) + k;
    const float3 scale = get3(CARRIERS[k].scale);
    const float reach = hull->reach * greater(scale.x, greater(scale.y, scale.z));
    if (inner(way, way) >= reach * reach)
        return false;
    const float3 own = turned(undone(get4(CARRIERS[k].orient)), way) / scale;
    const float3 point =
        (float3)(inner(get3(hull->from_own[0]), own), inner(get3(hull->from_own[1]), own),
                 inner(get3(hull->from_own[2]), own));
    if (!is_between(hull->low, hull->high, point) || point.z < hull->low[2] ||
        point.z > hull->high[2])
        return false;
    global const struct device_shard *shards =
        PIECE_TABLE(const struct device_shard, TABLE_SHARDS) + hull->first_shard;
    int winding = 0;
    for (global const struct device_shard *shard = shards; shard < shards + hull->shard_count;
         shard++)
        for (uint t = is_between(shard->low, shard->high, point) ? shard->count : 0; t-- > 0;)
            winding +=
                crossing(get3(shard->corners[t][0]) - point, get3(shard->corners[t][1]) - point,
                         get3(shard->corners[t][2]) - point);
    return winding != 0;
}

// After `block_births`.
KERNEL(bar_births)
{
    if (!control->opening || control->bonds_needed)
        return;
    const uint born = cue_at(c, cues, moment_of(control))->born;
    const uint newborn = control->born - born;
    if (newborn == 0)
        return;
    FOR_EACH (i, c->paired_count) {
        if (FIELD(FIELD_ID, 0)[i] - born >= newborn)
            continue;
        bool blocked = PLANE(work, WORK_BLOCKED)[i];
        for (uint k = 0; k < c->pieces.piece_count && !blocked; k++) {
            global const long *centre = CARRIERS[k].position;
            blocked =
                piece_holds(c, pieces, k,
                            (float3)(length_of(c, coordinate_of(c, state, i, 0) - centre[0], 0),
                                     length_of(c, coordinate_of(c, state, i, 1) - centre[1], 1),
                                     length_of(c, coordinate_of(c, state, i, 2) - centre[2], 2)));
        }
        PLANE(work, WORK_BLOCKED)[i] = blocked;
    }
}
