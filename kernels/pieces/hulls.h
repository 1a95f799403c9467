// A point against a piece's true shape, which is triangles, or for a fragment its grains.
#pragma once

#include "pieces/rigid.h"
#include "toolkit/scalar.h"

#define HULLS PIECE_TABLE(const struct device_hull, TABLE_HULLS)
#define FOR_SHARDS(shard, hull)                                                                    \
    for (global const struct device_shard *                                                        \
             shard = PIECE_TABLE(const struct device_shard, TABLE_SHARDS) + (hull)->first_shard,   \
            *last_shard = shard + (hull)->shard_count;                                             \
         shard < last_shard; shard++)

INLINE float reach_of(constant struct constants *c, global uint4 *pieces, uint k)
{
    const float3 scale = get3(CARRIERS[k].scale);
    return HULLS[k].reach * greater(scale.x, greater(scale.y, scale.z));
}

// To a slot from a piece's centre.
INLINE float3 way_to_slot(constant struct constants *c, global uint *state, global uint4 *pieces,
                          uint k, uint i)
{
    global const long *centre = CARRIERS[k].position;
    return (float3)(length_of(c, coordinate_of(c, state, i, 0) - centre[0], 0),
                    length_of(c, coordinate_of(c, state, i, 1) - centre[1], 1),
                    length_of(c, coordinate_of(c, state, i, 2) - centre[2], 2));
}

INLINE float3 times_rows(global const float (*rows)[3], float3 v)
{
    return (float3)(inner(get3(rows[0]), v), inner(get3(rows[1]), v), inner(get3(rows[2]), v));
}

INLINE bool is_within(global const float *low, global const float *high, float3 point,
                      float3 margin)
{
    const float3 above = point + margin - get3(low);
    const float3 below = get3(high) + margin - point;
    return above.x > 0 && above.y > 0 && above.z > 0 && below.x > 0 && below.y > 0 && below.z > 0;
}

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

// `way` is from its centre.
INLINE bool piece_holds(constant struct constants *c, global uint4 *pieces, uint k, float3 way)
{
    global const struct device_hull *hull = HULLS + k;
    const float3 point = times_rows(hull->from_own, turned(undone(get4(CARRIERS[k].orient)), way) /
                                                        get3(CARRIERS[k].scale));
    if (!is_within(hull->low, hull->high, point, (float3)0))
        return false;
    int winding = 0;
    FOR_SHARDS(shard, hull)
    {
        const bool over = is_within(shard->low, shard->high, point, (float3)(0, 0, 9));
        for (uint t = over ? shard->count : 0; t-- > 0;)
            winding +=
                crossing(get3(shard->corners[t][0]) - point, get3(shard->corners[t][1]) - point,
                         get3(shard->corners[t][2]) - point);
    }
    return winding != 0;
}

INLINE float3 shorter(float3 a, float3 b)
{
    return inner(b, b) < inner(a, a) ? b : a;
}

// These two give the place that is nearest to the origin.
INLINE float3 nearest_on_edge(float3 a, float3 b)
{
    const float3 edge = b - a;
    const float along = -inner(a, edge);
    return along <= 0 ? a : (along >= inner(edge, edge) ? b : a + along / inner(edge, edge) * edge);
}

INLINE float3 nearest_on_triangle(float3 a, float3 b, float3 d)
{
    const float3 normal = outer(b - a, d - a);
    const float squared = inner(normal, normal);
    if (squared > 0 && inner(outer(a, b - a), normal) >= 0 && inner(outer(b, d - b), normal) >= 0 &&
        inner(outer(d, a - d), normal) >= 0)
        return inner(a, normal) / squared * normal;
    return shorter(shorter(nearest_on_edge(a, b), nearest_on_edge(b, d)), nearest_on_edge(d, a));
}

// Whether a triangle is wholly beyond a margin round the origin, along some axis.
INLINE bool is_beyond(float3 a, float3 b, float3 d, float3 margin)
{
    const int3 beyond = ((a > margin) & (b > margin) & (d > margin)) |
                        ((a < -margin) & (b < -margin) & (d < -margin));
    return beyond.x | beyond.y | beyond.z;
}

struct gap {
    float distance; // negative only inside a grain
    float3 normal;  // toward the point
};

// Along the piece's own axes.
INLINE struct gap gap_to_triangles(constant struct constants *c, global uint4 *pieces, uint k,
                                   float3 own, float limit)
{
    global const struct device_hull *hull = HULLS + k;
    const float3 scale = get3(CARRIERS[k].scale);
    const float3 point = times_rows(hull->from_own, own / scale);
    const float3 margin = limit * (float3)(size_of(get3(hull->from_own[0]) / scale),
                                           size_of(get3(hull->from_own[1]) / scale),
                                           size_of(get3(hull->from_own[2]) / scale));
    float3 nearest = (float3)(2 * limit, 0, 0);
    if (!is_within(hull->low, hull->high, point, margin))
        return (struct gap){limit, (float3)0};
    FOR_SHARDS(shard, hull)
    {
        for (uint t = is_within(shard->low, shard->high, point, margin) ? shard->count : 0;
             t-- > 0;) {
            const float3 a = get3(shard->corners[t][0]) - point;
            const float3 b = get3(shard->corners[t][1]) - point;
            const float3 d = get3(shard->corners[t][2]) - point;
            if (!is_beyond(a, b, d, margin))
                nearest =
                    shorter(nearest, nearest_on_triangle(scale * times_rows(hull->to_own, a),
                                                         scale * times_rows(hull->to_own, b),
                                                         scale * times_rows(hull->to_own, d)));
        }
    }
    const float distance = size_of(nearest);
    const struct gap gap = {distance, distance > 0 ? -nearest / distance : (float3)0};
    return gap;
}

INLINE struct gap gap_to_grains(constant struct constants *c, global uint4 *pieces, uint k,
                                float3 own, float limit)
{
    const float3 scale = get3(CARRIERS[k].scale);
    struct gap gap = {limit, (float3)0};
    global const struct device_grain *grain = GRAINS + HULLS[k].first_ball;
    for (uint left = HULLS[k].ball_count; left; left--, grain++) {
        const float3 way = own - scale * get3(grain->place);
        const float length = size_of(way);
        const float distance = length - grain->radius * lesser(scale.x, lesser(scale.y, scale.z));
        if (distance < gap.distance) {
            gap.distance = distance;
            gap.normal = length > 0 ? way / length : (float3)0;
        }
    }
    return gap;
}

// From the nearest place on its surface. If that is not within `limit`, nor is the result.
INLINE struct gap gap_to_piece(constant struct constants *c, global uint4 *pieces, uint k,
                               float3 way, float limit)
{
    const float4 orient = get4(CARRIERS[k].orient);
    const float3 own = turned(undone(orient), way);
    struct gap gap = HULLS[k].ball_count ? gap_to_grains(c, pieces, k, own, limit)
                                         : gap_to_triangles(c, pieces, k, own, limit);
    gap.normal = turned(orient, gap.normal);
    return gap;
}
