// How a grain touches another piece: on the true faces that one of that piece's grains stands for.
#pragma once

#include "neighbors/rows.h"
#include "pieces/rigid.h"

#define PIECE_OF(i) ((int)FIELD(FIELD_PIECE, 0)[i])
#define NUMBER_OF(i) ((int)FIELD(FIELD_PIECE_GRAIN, 0)[i])
#define RADIUS_OF(i) (FLOAT_FIELD(FIELD_RADIUS, 0)[i])
#define PATCH_OF(grain) ((global const struct patch *)(pieces + (grain)->patch))

// The pieces' grains lie in no order among the slots, so a loop over those asks for them early.
INLINE void fetch_grain_ahead(constant struct constants *c, global uint *state,
                              global uint4 *pieces, uint i)
{
    const uint coming = i + 32 < c->paired_count ? i + 32 : i;
    prefetch_line(&GRAINS[NUMBER_OF(coming)]);
    prefetch_line(&GRAINS[NUMBER_OF(coming)].fresh);
}

// For each lane of a bundle, a bit for each of up to 32 neighbours that is of another piece, and
// may touch.
INLINE bits near_entries(constant struct constants *c, global uint *state,
                         global const uint4 *sites, struct row part, uint i)
{
    const whole piece = as_whole(BITS_AT(FIELD(FIELD_PIECE, 0), i));
    const float reach = lesser(c->list_range, MOST_PATCH_RANGE) / c->sigma_scale;
    bits own[4];
    load_records(sites + i, own);
    bits near = 0;
    uint bit = 1;
    FOR_EACH_ENTRY (entries, part) {
        prefetch_entries(entries);
        bits other[4];
        gather_neighbors(sites, entries, other);
        real delta[3];
        UNROLLED
        for (int axis = 0; axis < 3; axis++)
            delta[axis] = c->quantum[axis] * to_real(as_whole(own[axis] - other[axis]));
        const real range = (as_real(own[3]) + as_real(other[3])) * reach;
        const whole others = as_whole(gather_words(FIELD(FIELD_PIECE, 0), entries));
        near |= ((others != piece) & (others >= 0) & (dot3(delta, delta) < range * range))
                    ? (bits)bit
                    : (bits)0;
        bit <<= 1;
    }
    return near;
}

// To the first from the second.
INLINE float3 separation(constant struct constants *c, global const uint4 *sites, uint i, uint j)
{
    const int4 quanta = as_int4(sites[i] - sites[j]);
    return (float3)(c->quantum[0] * (float)quanta.x, c->quantum[1] * (float)quanta.y,
                    c->quantum[2] * (float)quanta.z);
}

INLINE float3 patch_normal(global const struct patch *patch, int k, float3 scale)
{
    const float3 normal = get3(patch->planes[k]);
    if (scale.x == scale.y && scale.x == scale.z)
        return normal;
    return normal / scale / size_of(normal / scale);
}

// Slides a grain within its patch, as near as it can get to a point. All is along its piece's axes,
// from its centre. False if the point is behind its faces, or `touching` or more in front of one.
INLINE bool slide_toward(global const struct patch *patch, float3 scale, float radius,
                         float touching, float3 point, float3 *slid)
{
    float3 face = 0;
    float height = 0;
    for (int k = 0; k < patch->faces; k++) {
        const float3 normal = patch_normal(patch, k, scale);
        face = inner(normal, point) > height ? normal : face;
        height = greater(height, inner(normal, point));
    }
    if (height == 0 || height >= touching)
        return false;
    float3 way = point - height * face;
    float3 edge = 0;
    float beyond = PATCH_SLACK * radius;
    for (int k = 0; k < patch->faces; k++) {
        const float3 normal = patch_normal(patch, k, scale);
        edge = inner(normal, way) > beyond ? outer(face, normal) : edge;
        beyond = greater(beyond, inner(normal, way));
    }
    if (inner(edge, edge) > 0)
        way = inner(point, edge) / inner(edge, edge) * edge;
    float share = patch->reach * radius / greater(size_of(way), patch->reach * radius);
    for (int k = 0; k < patch->count; k++) {
        const float out = inner(patch_normal(patch, k, scale), way);
        const float room = (patch->planes[k][3] + 2 * PATCH_SLACK) * radius;
        share = out * share > room ? room / out : share;
    }
    *slid = share * way;
    return true;
}

struct touch {
    float depth;   // 0 if they do not touch
    float3 normal; // toward the first
    float3 slid;   // from the second's centre, to where it touches from
};

INLINE struct touch touch_between(constant struct constants *c, global uint *state,
                                  global const uint4 *sites, global uint4 *pieces, uint i, uint j)
{
    struct touch touch = {0, (float3)0, (float3)0};
    global const struct device_grain *grain = GRAINS + NUMBER_OF(j);
    const float touching = RADIUS_OF(i) + RADIUS_OF(j);
    float3 delta = separation(c, sites, i, j);
    if (grain->patch) {
        global const struct carrier *other = CARRIERS + PIECE_OF(j);
        const float4 orient = get4(other->orient);
        float3 slid;
        if (!slide_toward(PATCH_OF(grain), get3(other->scale), RADIUS_OF(j), touching,
                          turned(undone(orient), delta), &slid))
            return touch;
        touch.slid = turned(orient, slid);
        delta -= touch.slid;
    }
    const float distance = size_of(delta);
    if (touching - distance > LEAST_DEPTH * touching && distance > 0) {
        touch.depth = touching - distance;
        touch.normal = delta / distance;
    }
    return touch;
}

INLINE bool can_touch(global const struct carrier *first, global const struct carrier *second)
{
    return (first->body != second->body) & ((first->active | second->active) != 0);
}

// Whether it is for the first to find their contact. Of two round grains the smaller does, since it
// has room for fewer partners round it.
INLINE bool feels(constant struct constants *c, global uint *state, global uint4 *pieces, uint i,
                  uint j)
{
    global const struct device_grain *first = GRAINS + NUMBER_OF(i);
    global const struct device_grain *second = GRAINS + NUMBER_OF(j);
    if (first->patch | second->patch)
        return second->patch;
    return first->radius != second->radius ? first->radius < second->radius : first < second;
}

// One grain's contacts with other pieces, while they are found.
struct partners {
    uint count;
    uint slots[MOST_PARTNERS];
    int pieces[MOST_PARTNERS];     // -1 for a round grain
    float4 touches[MOST_PARTNERS]; // the normal and the depth
};

// Of the patches of one piece that face one way, only the deepest counts. With no room left, the
// shallowest of all gives way.
INLINE void add_partner(struct partners *partners, uint slot, int piece, struct touch touch)
{
    for (uint k = 0; k < partners->count && piece >= 0; k++)
        if (partners->pieces[k] == piece && partners->touches[k].w >= touch.depth &&
            inner(partners->touches[k].xyz, touch.normal) > SAME_FACING)
            return;
    uint place = 0;
    uint shallowest = 0;
    for (uint k = 0; k < partners->count; k++) {
        if (piece >= 0 && partners->pieces[k] == piece &&
            inner(partners->touches[k].xyz, touch.normal) > SAME_FACING)
            continue;
        partners->slots[place] = partners->slots[k];
        partners->pieces[place] = partners->pieces[k];
        partners->touches[place] = partners->touches[k];
        shallowest =
            partners->touches[place].w < partners->touches[shallowest].w ? place : shallowest;
        place++;
    }
    if (place < MOST_PARTNERS)
        partners->count = place + 1;
    else if (partners->touches[place = shallowest].w >= touch.depth)
        return;
    partners->slots[place] = slot;
    partners->pieces[place] = piece;
    partners->touches[place] = (float4)(touch.normal, touch.depth);
}

// Adds the contacts of the `chosen` lanes of a bundle with a part of their rows. All the candidates
// are found first, so that their records are on their way together.
INLINE void find_partners(constant struct constants *c, global uint *state,
                          global const uint4 *sites, global uint4 *pieces, struct row part, uint i,
                          uint chosen, struct partners partners[LANES])
{
    union {
        bits all;
        uint lanes[LANES];
    } near = {near_entries(c, state, sites, part, i)};
    for (uint lane = 0; lane < LANES; lane++) {
        const struct row row = {part.entries + lane, part.count};
        uint left = chosen >> lane & 1 && !GRAINS[NUMBER_OF(i + lane)].inner ? near.lanes[lane] : 0;
        for (near.lanes[lane] = 0; left; left &= left - 1) {
            const uint j = neighbor_in(row, lowest_bit(left));
            const bool kept = can_touch(CARRIERS + PIECE_OF(i + lane), CARRIERS + PIECE_OF(j));
            prefetch_line(&GRAINS[NUMBER_OF(kept ? j : i)].patch);
            near.lanes[lane] |= kept ? left & -left : 0;
        }
    }
    for (uint lane = 0; lane < LANES; lane++) {
        const struct row row = {part.entries + lane, part.count};
        for (uint left = near.lanes[lane]; left; left &= left - 1) {
            const uint j = neighbor_in(row, lowest_bit(left));
            if (!feels(c, state, pieces, i + lane, j))
                continue;
            const struct touch touch = touch_between(c, state, sites, pieces, i + lane, j);
            if (touch.depth > 0)
                add_partner(&partners[lane], j, GRAINS[NUMBER_OF(j)].patch ? PIECE_OF(j) : -1,
                            touch);
        }
    }
}
