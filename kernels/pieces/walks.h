// Follows a body's glue from piece to piece, to find how it lies across a periodic box, and the
// points that its pieces change size about. One work-item takes a whole body.
#pragma once

#include "pieces/rigid.h"

enum stage {
    UNSEEN,
    PLACED,
    SCALED
};

// Puts a piece at the end of one of the two queues, unless it has been in it. Returns the new end.
INLINE uint enqueue(constant struct constants *c, global uint4 *pieces, uint last, uint k,
                    uint stage)
{
    if (CARRIERS[k].stage >= stage)
        return last;
    CARRIERS[last].links[stage - PLACED] = k;
    CARRIERS[k].links[stage - PLACED] = ABSENT;
    CARRIERS[k].stage = stage;
    return k;
}

INLINE int3 get_laps(global const int *laps)
{
    return (int3)(laps[0], laps[1], laps[2]);
}

INLINE void put_laps(global int *to, int3 laps)
{
    to[0] = laps.x;
    to[1] = laps.y;
    to[2] = laps.z;
}

INLINE void place_pieces(constant struct constants *c, global uint4 *pieces, uint first)
{
    uint last = enqueue(c, pieces, first, first, PLACED);
    uint holder = ABSENT;
    int3 held_at = 0;
    uint endless = 0;
    put_laps(CARRIERS[first].laps, (int3)0);
    for (uint k = first; k != ABSENT; k = CARRIERS[k].links[0]) {
        FOR_ENDS(end, k)
        {
            if (!is_glue(c, pieces, *end))
                continue;
            const uint other = OTHER_END(*end);
            const int3 laps = get_laps(CARRIERS[k].laps) +
                              (*end % 2 ? 1 : -1) * get_laps(CONSTRAINTS[*end / 2].laps);
            if (!CARRIERS[other].active) {
                if (other <= holder) {
                    holder = other;
                    held_at = laps;
                }
                continue;
            }
            if (CARRIERS[other].stage == UNSEEN)
                put_laps(CARRIERS[other].laps, laps);
            last = enqueue(c, pieces, last, other, PLACED);
            const int3 off = get_laps(CARRIERS[other].laps) - laps;
            endless |= (off.x ? 1U : 0U) | (off.y ? 2U : 0U) | (off.z ? 4U : 0U);
        }
    }
    CARRIERS[first].endless = endless;
    for (uint k = first; k != ABSENT; k = CARRIERS[k].links[0])
        put_laps(CARRIERS[k].laps, get_laps(CARRIERS[k].laps) - held_at);
}

// Cells that are glued together change size about their centre of mass, or about the anchors by
// which they are glued to anything else.
INLINE void scale_pieces(constant struct constants *c, global uint4 *pieces, uint first)
{
    uint last = enqueue(c, pieces, first, first, SCALED);
    const float3 origin = get3(PIECES[first].lever);
    float4 centre = 0;
    float4 anchors = 0;
    for (uint k = first; k != ABSENT; k = CARRIERS[k].links[1]) {
        const float3 lever = get3(PIECES[k].lever) - origin;
        centre += PIECES[k].mass * (float4)(lever, 1);
        FOR_ENDS(end, k)
        {
            if (!is_glue(c, pieces, *end))
                continue;
            if (CONSTRAINTS[*end / 2].joins_kin)
                last = enqueue(c, pieces, last, OTHER_END(*end), SCALED);
            else
                anchors += (float4)(lever + get3(CONSTRAINTS[*end / 2].offsets[*end % 2]), 1);
        }
    }
    const float3 pivot = anchors.w > 0 ? anchors.xyz / anchors.w : centre.xyz / centre.w;
    for (uint k = first; k != ABSENT; k = CARRIERS[k].links[1])
        put3(CARRIERS[k].swell, get3(PIECES[k].lever) - origin - pivot);
}

INLINE void walk_body(constant struct constants *c, global uint4 *pieces, uint first)
{
    place_pieces(c, pieces, first);
    for (uint k = first; k != ABSENT; k = CARRIERS[k].links[0])
        if (PIECES[k].kin && CARRIERS[k].stage == PLACED)
            scale_pieces(c, pieces, k);
}
