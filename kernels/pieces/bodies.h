// The step of a rigid body, and how its pieces follow it.
#pragma once

#include "motion/dither.h"
#include "pieces/rigid.h"

enum {
    MIDPOINT_ROUNDS = 3
};

INLINE float3 dithered_sum(float3 value, float3 change, float dither)
{
    return (float3)(first_lane(add_dithered((real)value.x, (real)change.x, dither)),
                    first_lane(add_dithered((real)value.y, (real)change.y, dither)),
                    first_lane(add_dithered((real)value.z, (real)change.z, dither)));
}

// What turning about a small vector, by its length, adds to a quaternion.
INLINE float4 change_by_turning(float3 angle, float4 q)
{
    const float x = inner(angle, angle) / 4;
    return composed((float4)(angle * (0.5f - x * (1.0f / 12 - x * (1.0f / 240))),
                             -x * (0.5f - x * (1.0f / 24 - x * (1.0f / 720)))),
                    q);
}

// It turns with the angular velocity that it has half way, which keeps its energy.
INLINE float4 drifted(struct tensor inverse, float4 orient, float3 angular_momentum, float h,
                      float dither)
{
    float3 angle = 0;
    for (int round = 0; round < MIDPOINT_ROUNDS; round++)
        angle = h * applied_in_world(inverse, orient + change_by_turning(0.5f * angle, orient),
                                     angular_momentum);
    const float4 change = change_by_turning(angle, orient);
    orient = (float4)(dithered_sum(orient.xyz, change.xyz, dither),
                      first_lane(add_dithered((real)orient.w, (real)change.w, dither)));
    const float norm = squared_norm(orient);
    return norm > 0.999f && norm < 1.001f ? orient : orient / sqrt(norm);
}

// (1 - exp(-x)) / x
INLINE float mean_decay(float x)
{
    return x < 0.1f ? 1 - x * (0.5f - x * (1.0f / 6 - x * (1.0f / 24 - x * (1.0f / 120))))
                    : (1 - exp(-x)) / x;
}

// Drag eats into what a load does over a step. That is exact if it is linear, and stable at any.
INLINE void load_body(constant struct constants *c, global struct device_body *body, float3 force,
                      float3 torque, float drag)
{
    const float x = drag * body->inverse_mass * c->step;
    const float3 gravity = (float3)(c->gravity[0], c->gravity[1], c->gravity[2]);
    put3(body->acceleration, (force * body->inverse_mass + gravity) * mean_decay(x));
    put3(body->torque, torque * mean_decay(LINING_INERTIA * x));
}

// Closes one step and opens the next, as far as this pass does.
INLINE void step_body(constant struct constants *c, global const struct control *control,
                      global struct device_body *body)
{
    const float dither = dither_at(control->step);
    const struct tensor inverse = get_tensor(body->inverse_inertia);
    float3 velocity = get3(body->velocity);
    float3 angular_momentum = get3(body->angular_momentum);
    const float kick = c->pieces.euler ? c->step : 0.5f * c->step;
    const uint kicks = (control->closing && !c->pieces.euler) + control->opening;
    for (uint k = 0; k < kicks; k++) {
        velocity = dithered_sum(velocity, get3(body->acceleration) * kick, dither);
        angular_momentum = dithered_sum(angular_momentum, get3(body->torque) * kick, dither);
    }
    if (control->opening) {
        put_shifted(c, body->position, body->position, velocity * c->step, dither);
        put4(body->orient, drifted(inverse, get4(body->orient), angular_momentum, c->step, dither));
    }
    put3(body->velocity, velocity);
    put3(body->angular_momentum, angular_momentum);
    put3(body->spin, applied_in_world(inverse, get4(body->orient), angular_momentum));
}

INLINE void set_orient(global struct carrier *carrier, float4 orient)
{
    put4(carrier->orient, orient);
    put3(carrier->axes[0], turned(orient, (float3)(carrier->scale[0], 0, 0)));
    put3(carrier->axes[1], turned(orient, (float3)(0, carrier->scale[1], 0)));
    put3(carrier->axes[2], turned(orient, (float3)(0, 0, carrier->scale[2])));
}

// From the point that a piece changes size about to its centre, along its body's axes.
INLINE float3 swell_in_body(global const struct carrier *carrier)
{
    return turned(get4(carrier->turn), get3(carrier->scale) * get3(carrier->swell));
}

// Only a pass that opens a step moves anything.
INLINE void carry(constant struct constants *c, global const struct device_body *body,
                  global struct carrier *carrier, bool opening)
{
    const float3 arm = turned(get4(body->orient), get3(carrier->place));
    if (opening) {
        put_shifted(c, carrier->position, body->position, arm, 0.5f);
        for (int axis = 0; axis < 3; axis++)
            carrier->position[axis] += quanta_of_laps(c, axis, carrier->laps[axis]);
        set_orient(carrier, composed(get4(body->orient), get4(carrier->turn)));
    }
    put3(carrier->velocity,
         get3(body->velocity) + outer(get3(body->spin), arm) + swelling_of(carrier));
    put3(carrier->spin, get3(body->spin));
}

// Makes a carrier's body from the carrier alone.
INLINE void weigh_alone(constant struct constants *c, global uint4 *pieces, uint k)
{
    global const struct carrier *carrier = CARRIERS + k;
    global struct device_body *body = BODIES + k;
    for (int axis = 0; axis < 3; axis++)
        body->position[axis] = carrier->position[axis];
    put4(body->orient, get4(carrier->orient));
    put3(body->velocity, get3(carrier->velocity));
    put3(body->spin, get3(carrier->spin));
    if (!carrier->active)
        return;
    put3(body->angular_momentum, applied_in_world(inertia_of(PIECES + k, get3(carrier->scale)),
                                                  get4(carrier->orient), get3(carrier->spin)));
    body->inverse_mass = 1 / carrier->mass;
    put_tensor(body->inverse_inertia, get_tensor(carrier->inverse_inertia));
}
