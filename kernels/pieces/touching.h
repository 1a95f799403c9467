// How a grain touches another piece: on the true faces that one of that piece's grains stands for.
#pragma once

#include "neighbors/rows.h"
#include "pieces/rigid.h"

#define PIECE_OF(i) ((int)FIELD(FIELD_PIECE, 0)[i])
#define NUMBER_OF(i) ((int)FIELD(FIELD_PIECE_GRAIN, 0)[i])
#define RADIUS_OF(i) (FLOAT_FIELD(FIELD_RADIUS, 0)[i])
#define PATCH_OF(grain) ((global const struct patch *)(pieces + (grain)->patch))

// A bit for each of a bundle of neighbours that is of another piece, and may touch.
INLINE uint near_lanes(constant struct constants *c, global uint *state, global const uint4 *sites,
                       const uint slots[LANES], uint i, int piece)
{
#define SLOT_RECORD(lane) sites[slots[lane]]
    const whole others = as_whole(gather(FLOAT_FIELD(FIELD_PIECE, 0), *(const bits *)slots));
    const mask foreign = (others != piece) & (others >= 0);
    if (!any_lane(foreign))
        return 0;
    const uint4 own = sites[i];
    bits other[4];
    READ_RECORDS(SLOT_RECORD, other);
    const real delta[3] = {c->quantum[0] * to_real(as_whole(own.x - other[0])),
                           c->quantum[1] * to_real(as_whole(own.y - other[1])),
                           c->quantum[2] * to_real(as_whole(own.z - other[2]))};
    const real range = (as_float(own.w) + as_real(other[3])) *
                       (lesser(c->list_range, MOST_PATCH_RANGE) / c->sigma_scale);
    return lane_bits(foreign & (dot3(delta, delta) < range * range));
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

// Whether it is for the first to find their contact. Of two round grains the smaller does, since it
// has room for fewer partners round it.
INLINE bool feels(constant struct constants *c, global uint *state, global uint4 *pieces, uint i,
                  uint j)
{
    global const struct carrier *own = CARRIERS + PIECE_OF(i);
    global const struct carrier *other = CARRIERS + PIECE_OF(j);
    if (own->body == other->body || !(own->active | other->active))
        return false;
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

// Leaves their slots in the grain, and returns how many there are.
INLINE uint find_partners(constant struct constants *c, global uint *state,
                          global const uint4 *sites, global uint4 *pieces, struct row row, uint i)
{
    global struct device_grain *grain = GRAINS + NUMBER_OF(i);
    if (grain->inner)
        return 0;
    struct partners partners;
    partners.count = 0;
    for (uint k = 0; k < row.count; k += LANES) {
        uint slots[LANES] __attribute__((aligned(4 * LANES)));
        UNROLLED
        for (uint lane = 0; lane < LANES; lane++)
            slots[lane] = k + lane < row.count ? neighbor_in(row, k + lane) : i;
        const uint near = near_lanes(c, state, sites, slots, i, PIECE_OF(i));
        for (uint lane = 0; near >> lane; lane++) {
            const uint j = slots[lane];
            if (!(near >> lane & 1) || !feels(c, state, pieces, i, j))
                continue;
            const struct touch touch = touch_between(c, state, sites, pieces, i, j);
            if (touch.depth > 0)
                add_partner(&partners, j, GRAINS[NUMBER_OF(j)].patch ? PIECE_OF(j) : -1, touch);
        }
    }
    for (uint k = 0; k < partners.count; k++) {
        grain->partners[k] = partners.slots[k];
        atomic_inc(&BODIES[CARRIERS[PIECE_OF(partners.slots[k])].body].touches);
    }
    return partners.count;
}
