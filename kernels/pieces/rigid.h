// The pieces' tables, and the arithmetic of one rigid body. Both families take one at a time.
#pragma once

#include "common/piece_records.h"
#include "common/state.h"

#define PIECE_TABLE(type, name) ((global type *)(pieces + c->pieces.tables[name]))
#define GRAINS PIECE_TABLE(struct device_grain, TABLE_GRAINS)
#define PIECES PIECE_TABLE(const struct device_piece, TABLE_PIECES)
#define CARRIERS PIECE_TABLE(struct carrier, TABLE_CARRIERS)
#define BODIES PIECE_TABLE(struct device_body, TABLE_BODIES)
#define LAWS PIECE_TABLE(const struct device_constraint_law, TABLE_LAWS)
#define CONSTRAINTS PIECE_TABLE(struct device_constraint, TABLE_CONSTRAINTS)
#define ENDS PIECE_TABLE(const uint, TABLE_ENDS)
#define WORLD (c->pieces.piece_count + c->pieces.joint_count)

// Visits each end that is on a carrier: twice the constraint, plus the anchor.
#define FOR_ENDS(end, carrier)                                                                     \
    for (global const uint *end = ENDS + PIECES[carrier].first_end,                                \
                           *last_end = end + PIECES[carrier].end_count;                            \
         end < last_end; end++)

// Whether this pass has anything for the pieces to do.
INLINE bool pieces_move(global const struct control *control)
{
    return (control->evaluating || control->opening) && !control->bonds_needed;
}

INLINE bool pieces_evaluate(global const struct control *control)
{
    return control->evaluating && !control->bonds_needed;
}

INLINE float3 get3(global const float *v)
{
    return (float3)(v[0], v[1], v[2]);
}

INLINE float4 get4(global const float *v)
{
    return (float4)(v[0], v[1], v[2], v[3]);
}

INLINE void put3(global float *to, float3 v)
{
    to[0] = v.x;
    to[1] = v.y;
    to[2] = v.z;
}

INLINE void put4(global float *to, float4 v)
{
    put3(to, v.xyz);
    to[3] = v.w;
}

// PoCL would leave dot and cross as calls.
INLINE float inner(float3 a, float3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

INLINE float3 outer(float3 a, float3 b)
{
    return a.yzx * b.zxy - a.zxy * b.yzx;
}

INLINE float size_of(float3 v)
{
    return sqrt(inner(v, v));
}

INLINE float lesser(float a, float b)
{
    return a < b ? a : b;
}

INLINE float greater(float a, float b)
{
    return a > b ? a : b;
}

// Quaternions need not be of unit length, so that rounding never has to be put right with a jolt.
INLINE float squared_norm(float4 q)
{
    return inner(q.xyz, q.xyz) + q.w * q.w;
}

INLINE float3 turned(float4 q, float3 v)
{
    const float3 once = outer(q.xyz, v);
    return v + 2 / squared_norm(q) * (q.w * once + outer(q.xyz, once));
}

INLINE float4 undone(float4 q)
{
    return (float4)(-q.xyz, q.w);
}

// `second`, and then `first`.
INLINE float4 composed(float4 first, float4 second)
{
    return (float4)(first.w * second.xyz + second.w * first.xyz + outer(first.xyz, second.xyz),
                    first.w * second.w - inner(first.xyz, second.xyz));
}

struct tensor {
    float3 diagonal;
    float3 across; // yz, zx, xy
};

INLINE struct tensor get_tensor(global const float *numbers)
{
    const struct tensor tensor = {get3(numbers), get3(numbers + 3)};
    return tensor;
}

INLINE void put_tensor(global float *numbers, struct tensor tensor)
{
    put3(numbers, tensor.diagonal);
    put3(numbers + 3, tensor.across);
}

INLINE float3 applied(struct tensor t, float3 v)
{
    return t.diagonal * v + t.across.zxy * v.yzx + t.across.yzx * v.zxy;
}

// Of a tensor that is along a quaternion's axes.
INLINE float3 applied_in_world(struct tensor t, float4 q, float3 v)
{
    return turned(q, applied(t, turned(undone(q), v)));
}

INLINE struct tensor inverted(struct tensor t)
{
    const float scale = 1 / (t.diagonal.x + t.diagonal.y + t.diagonal.z); // or it could overflow
    const float3 d = t.diagonal * scale;
    const float3 a = t.across * scale;
    struct tensor inverse = {d.yzx * d.zxy - a * a, a.yzx * a.zxy - a * d};
    const float factor =
        scale / (d.x * inverse.diagonal.x + a.z * inverse.across.z + a.y * inverse.across.y);
    inverse.diagonal *= factor;
    inverse.across *= factor;
    return inverse;
}

// Along its own axes.
INLINE struct tensor inertia_of(global const struct device_piece *piece, float3 scale)
{
    const float swelling = scale.x * scale.y * scale.z;
    const float3 squares = get3(piece->spread) * scale * scale * swelling;
    const struct tensor inertia = {squares.yzx + squares.zxy,
                                   -get3(piece->spread + 3) * scale.yzx * scale.zxy * swelling};
    return inertia;
}

INLINE float3 capped(float3 v, float longest)
{
    const float length = size_of(v);
    return length > longest ? v * (longest / length) : v;
}

// Whole periods along an axis, in quanta.
INLINE long quanta_of_laps(constant struct constants *c, int axis, int laps)
{
    return laps ? (long)((ulong)(long)laps << (32 + c->period_bits[axis])) : 0;
}

// To a point that is first taken back by so many periods.
INLINE float3 way_round(constant struct constants *c, global const long *from,
                        global const long *to, global const int *laps)
{
    return (float3)((float)(to[0] - from[0] - quanta_of_laps(c, 0, laps[0])) * c->quantum[0],
                    (float)(to[1] - from[1] - quanta_of_laps(c, 1, laps[1])) * c->quantum[1],
                    (float)(to[2] - from[2] - quanta_of_laps(c, 2, laps[2])) * c->quantum[2]);
}

// Rounds up with the chance that `dither` is below the fraction. What is out of range goes far.
INLINE long quanta_in(constant struct constants *c, int axis, float length, float dither)
{
    const float wanted = length * c->tiles_per_length[axis] * 0x1p32f;
    const float quanta = wanted > -0x1p59f && wanted < 0x1p59f ? wanted : 0x1p59f;
    const long toward_zero = (long)quanta;
    const float fraction = quanta - (float)toward_zero;
    return toward_zero + (fraction > dither) - (fraction + 1 <= dither);
}

INLINE void put_shifted(constant struct constants *c, global long *to, global const long *from,
                        float3 shift, float dither)
{
    to[0] = from[0] + quanta_in(c, 0, shift.x, dither);
    to[1] = from[1] + quanta_in(c, 1, shift.y, dither);
    to[2] = from[2] + quanta_in(c, 2, shift.z, dither);
}

INLINE float3 arm_of(global const struct carrier *carrier, float3 offset)
{
    return offset.x * get3(carrier->axes[0]) + offset.y * get3(carrier->axes[1]) +
           offset.z * get3(carrier->axes[2]);
}

INLINE float3 velocity_at(global const struct carrier *carrier, float3 arm)
{
    const float3 velocity = get3(carrier->velocity) + outer(get3(carrier->spin), arm);
    if (!carrier->growing)
        return velocity;
    const float4 orient = get4(carrier->orient);
    return velocity + turned(orient, get3(carrier->growth) * turned(undone(orient), arm));
}

// The velocity that a change of size gives a piece within its body.
INLINE float3 swelling_of(global const struct carrier *carrier)
{
    return carrier->growing ? arm_of(carrier, get3(carrier->growth) * get3(carrier->swell))
                            : (float3)0;
}

INLINE bool is_glue(constant struct constants *c, global uint4 *pieces, uint end)
{
    const int law = CONSTRAINTS[end / 2].law;
    return law >= 0 && LAWS[law].kind == CONSTRAINT_GLUE;
}

#define OTHER_END(end) (CONSTRAINTS[(end) / 2].carriers[1 - (end) % 2])
