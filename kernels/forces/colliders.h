// How far a bundle is from a collider's surface, and which way that faces.
#pragma once

#include "common/state.h"

#ifndef SOLIDS // the switch for colliders other than planes
#define SOLIDS 1
#endif

struct place {
    bits offset[3];
    whole tile[3];
};

struct nearest {
    real distance; // negative inside
    real normal[3];
};

INLINE struct place place_at(constant struct constants *c, global uint *state, uint i)
{
    struct place place;
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        place.offset[axis] = BITS_AT(FIELD(FIELD_POSITION, axis), i);
        place.tile[axis] = as_whole(BITS_AT(FIELD(FIELD_POSITION, TILE_PLANES + axis), i));
    }
    return place;
}

// The way from a point along one axis, as whole tiles and signed quanta.
INLINE void way_along(constant struct constants *c, uint offset, int tile,
                      const struct place *place, int axis, real *tiles, real *length)
{
    const whole quanta = as_whole(place->offset[axis] - offset);
    whole crossed = place->tile[axis] - tile -
                    (place->offset[axis] < offset ? (whole)1 : (whole)0) - (quanta >> 31);
    if (c->period_bits[axis] >= 0) { // to the nearest copy
        const int period = 1 << c->period_bits[axis];
        crossed &= period - 1;
        crossed -= 2 * crossed + (quanta >> 31) >= period ? (whole)period : (whole)0;
    }
    *tiles = to_real(crossed);
    *length = to_real(quanta) * c->quantum[axis];
}

INLINE real way_on_axis(constant struct constants *c, uint offset, int tile,
                        const struct place *place, int axis)
{
    real tiles;
    real length;
    way_along(c, offset, tile, place, axis, &tiles, &length);
    return length + tiles * (c->quantum[axis] * 0x1p32f);
}

INLINE void way_from(constant struct constants *c, global const struct device_collider *collider,
                     const struct place *place, real way[3])
{
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        way[axis] = way_on_axis(c, collider->offset[axis], collider->tile[axis], place, axis);
}

// It stays precise far along a tilted plane.
INLINE struct nearest nearest_on_plane(constant struct constants *c,
                                       global const struct device_collider *plane,
                                       const struct place *place)
{
    struct nearest nearest;
    real coarse = 0.0f;
    real fine = 0.0f;
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        nearest.normal[axis] = plane->axes[2][axis];
        if (plane->axes[2][axis] == 0)
            continue;
        real tiles;
        real length;
        way_along(c, plane->offset[axis], plane->tile[axis], place, axis, &tiles, &length);
        coarse += tiles * plane->coarse_rise[axis];
        fine += tiles * plane->fine_rise[axis] + length * plane->axes[2][axis];
    }
    nearest.distance = coarse + fine;
    return nearest;
}

INLINE real sign_of(real x)
{
    return x < 0.0f ? -1.0f : (real)1.0f;
}

// See struct solid in host/geometry/solid.h. The normal is not yet of unit length.
INLINE struct nearest nearest_on_box(global const struct device_collider *box, const real point[3])
{
    struct nearest nearest;
    real beyond[3];
    real side[3];
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        const real from_middle = point[axis] - box->center[axis];
        const real folded = real_abs(from_middle) - box->mirror[axis];
        beyond[axis] = real_abs(folded) - box->half_size[axis];
        side[axis] = sign_of(from_middle) * sign_of(folded);
    }
    const real most = real_max(beyond[0], real_max(beyond[1], beyond[2]));
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        nearest.normal[axis] =
            side[axis] * (most > 0.0f ? real_max(beyond[axis], 0.0f)
                                      : (beyond[axis] == most ? 1.0f : (real)0.0f));
    nearest.distance = most > 0.0f ? real_sqrt(dot3(nearest.normal, nearest.normal)) : most;
    return nearest;
}

INLINE real blend(real a, real b, real t)
{
    return a + (b - a) * t;
}

// Trilinear. Outside the grid, it is the way to the surface point that the nearest face sees.
INLINE struct nearest nearest_on_grid(global const struct device_collider *grid,
                                      global const float *tables, const real point[3], real range)
{
    struct nearest nearest;
    real outside[3];
    real t[3];
    bits at = grid->first_sample;
    const uint strides[3] = {1, grid->samples[0], grid->samples[0] * grid->samples[1]};
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        const real from_middle = point[axis] - grid->center[axis];
        const real half_size = grid->half_size[axis];
        const real inside = real_max(real_min(from_middle, half_size), -half_size);
        nearest.normal[axis] = outside[axis] = from_middle - inside;
        const real cells = (inside + half_size) / grid->cell;
        const real below = real_min(real_floor(cells), (float)(grid->samples[axis] - 2));
        t[axis] = cells - below;
        at += as_bits(to_whole(below)) * strides[axis];
    }
    nearest.distance = real_sqrt(dot3(outside, outside));
    if (!any_lane(nearest.distance < range + grid->rounding))
        return nearest;

    real along[4];
    real slopes[4];
    UNROLLED
    for (int k = 0; k < 4; k++) {
        global const float *row = tables + (k & 1) * strides[1] + (k >> 1) * strides[2];
        const real low = gather(row, at);
        slopes[k] = gather(row + 1, at) - low;
        along[k] = low + slopes[k] * t[0];
    }
    const real low = blend(along[0], along[1], t[1]);
    const real high = blend(along[2], along[3], t[1]);
    const real gradient[3] = {
        blend(blend(slopes[0], slopes[1], t[1]), blend(slopes[2], slopes[3], t[1]), t[2]),
        blend(along[1] - along[0], along[3] - along[2], t[2]), high - low};
    const real sample = blend(low, high, t[2]);
    const real scale = sample * real_rsqrt(real_max(dot3(gradient, gradient), 1e-30f));
    const mask out = nearest.distance > 0.0f;
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        nearest.normal[axis] = out ? outside[axis] + scale * gradient[axis] : gradient[axis];
    nearest.distance = out ? real_sqrt(dot3(nearest.normal, nearest.normal)) : sample;
    return nearest;
}

// Past `range` the distance may be too small, but never less than that.
INLINE struct nearest nearest_on(constant struct constants *c,
                                 global const struct device_collider *collider,
                                 global const float *tables, const struct place *place, real range)
{
    if (!SOLIDS || collider->kind == SOLID_PLANE)
        return nearest_on_plane(c, collider, place);
    real way[3];
    real point[3];
    way_from(c, collider, place, way);
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        point[axis] = dot_global(way, collider->axes[axis]);
    const struct nearest own = collider->kind == SOLID_BOX
                                   ? nearest_on_box(collider, point)
                                   : nearest_on_grid(collider, tables, point, range);
    const real scale = real_rsqrt(real_max(dot3(own.normal, own.normal), 1e-30f));
    struct nearest nearest;
    nearest.distance = own.distance - collider->rounding;
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        nearest.normal[axis] = scale * (own.normal[0] * collider->axes[0][axis] +
                                        own.normal[1] * collider->axes[1][axis] +
                                        own.normal[2] * collider->axes[2][axis]);
    return nearest;
}
