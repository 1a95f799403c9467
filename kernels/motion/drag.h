// Drag and viscosity: du/dt = -a u - b |u| u, for the velocity u through the air, along each of a
// particle's own axes. docs/model.md derives how Verlet takes them together with a force.
// Switches: AIR, QUADRATIC, SHAPED, FRAMED (shapes from connections), EXPLICIT_DRAG, GUIDED.
#pragma once

#include "common/cues.h"
#include "motion/decay.h"
#include "motion/dither.h"

// With no shapes in the scene, the three axes share one solution.
#define DRAG_AXES (SHAPED ? 3 : 1)
#define DRAG_AXIS(axis) (SHAPED ? (axis) : 0)

struct drag {
    real wind[3];
    real axes[3][3]; // the local axes in the world
    mask isotropic;
    real together[3];  // with FRAMED: 1 if axis k and the next are solved as one, and 0 if not
    real linear[3];    // a h, for each axis
    real quadratic[3]; // b h
    real viscous;      // μ h / m
};

INLINE void load_axes(constant struct constants *c, global uint *state, uint i, real axes[3][3])
{
    const real x = FIELD_OR(FIELD_ORIENT, 0, i, 0.0f);
    const real y = FIELD_OR(FIELD_ORIENT, 1, i, 0.0f);
    const real z = FIELD_OR(FIELD_ORIENT, 2, i, 0.0f);
    const real w = FIELD_OR(FIELD_ORIENT, 3, i, 1.0f);
    axes[0][0] = 1.0f - 2.0f * (y * y + z * z);
    axes[0][1] = 2.0f * (x * y + z * w);
    axes[0][2] = 2.0f * (x * z - y * w);
    axes[1][0] = 2.0f * (x * y - z * w);
    axes[1][1] = 1.0f - 2.0f * (x * x + z * z);
    axes[1][2] = 2.0f * (y * z + x * w);
    axes[2][0] = 2.0f * (x * z + y * w);
    axes[2][1] = 2.0f * (y * z - x * w);
    axes[2][2] = 1.0f - 2.0f * (x * x + y * y);
}

// The lanes whose shape comes from their connections.
INLINE mask is_framed(constant struct constants *c, global uint *state, uint i)
{
    return FIELD_OR(FIELD_DRAGSHAPE, 0, i, -1.0f) < 0.0f;
}

INLINE void load_drag_axes(constant struct constants *c, global uint *state, uint i,
                           real axes[3][3])
{
    load_axes(c, state, i, axes);
    if (!FRAMED)
        return;
    const mask framed = is_framed(c, state, i);
    UNROLLED
    for (int k = 0; k < 9; k++)
        axes[k / 3][k % 3] = framed ? KIT_AT(frame_plane, k, i) : axes[k / 3][k % 3];
}

INLINE void load_factors(constant struct constants *c, global uint *state, uint i,
                         struct drag *drag, real factors[3])
{
    // "No shape" is stored as -1, which makes a factor of 1 here.
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        factors[axis] = real_abs(FRAMED ? FIELD_OR(FIELD_DRAGSHAPE, axis, i, 1.0f)
                                        : REAL_AT(FIELD(FIELD_DRAGSHAPE, axis), i));
    if (!FRAMED) {
        drag->isotropic = REAL_AT(FIELD(FIELD_DRAGSHAPE, 0), i) < 0.0f;
        return;
    }
    const mask framed = is_framed(c, state, i);
    const mask connected = framed & (KIT_AT(frame_plane, 9, i) > 0.0f);
    const real normal = FIELD_OR(FIELD_DRAGNORMAL, 0, i, 1.0f);
    const real tangent = FIELD_OR(FIELD_DRAGTANGENT, 0, i, 1.0f);
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        factors[axis] = connected ? normal + (tangent - normal) * KIT_AT(frame_plane, 9 + axis, i)
                                  : factors[axis];
    const real per_difference = 1.0f / real_max(LIKE_FACTORS * real_max(normal, tangent), 1e-30f);
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        drag->together[axis] =
            framed ? real_clamp(2.0f - real_abs(factors[axis] - factors[(axis + 1) % 3]) *
                                           per_difference,
                                0.0f, 1.0f)
                   : 0.0f;
}

// `h` is the length of the step.
INLINE void load_drag(constant struct constants *c, global uint *state, uint i, real inverse_mass,
                      real thickening, real h, struct drag *drag)
{
    drag->viscous = FIELD_OR(FIELD_VISCOSITY, 0, i, 0.0f) * thickening * inverse_mass * h;
    if (GUIDED)
        drag->viscous += FIELD_OR(FIELD_VELOCITY_DAMPING, 0, i, 0.0f) * h;
    const bool windy = GUIDED ? c->kit.air_plane != ABSENT : false;
    real rate = 0.0f;
    if (AIR)
        rate = (windy ? KIT_AT(air_plane, 3, i) : REAL_AT(FIELD(FIELD_AIRRESIST, 0), i)) *
               FIELD_OR(FIELD_DRAG, 0, i, 1.0f) * (c->drag_ignores_mass ? h : inverse_mass * h);
    const real exponent = QUADRATIC ? FIELD_OR(FIELD_DRAGEXP, 0, i, 2.0f) : (real)1.0f;
    real factors[3] = {1.0f, 1.0f, 1.0f};
    if (SHAPED) {
        load_factors(c, state, i, drag, factors);
        load_drag_axes(c, state, i, drag->axes);
    }
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        drag->wind[axis] = 0.0f;
        if (AIR)
            drag->wind[axis] =
                windy ? KIT_AT(air_plane, axis, i) : FIELD_OR(FIELD_TARGETV, axis, i, 0.0f);
        drag->linear[axis] = rate * factors[axis] * (2.0f - exponent) * c->linear_drag;
        drag->quadratic[axis] = rate * factors[axis] * (exponent - 1.0f) * c->quadratic_drag;
    }
}

INLINE void to_local(const struct drag *drag, const real world[3], real turned[3])
{
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        turned[axis] = SHAPED ? dot3(drag->axes[axis], world) : world[axis];
}

INLINE void to_world(const struct drag *drag, const real turned[3], real world[3])
{
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        world[axis] = SHAPED ? turned[0] * drag->axes[0][axis] + turned[1] * drag->axes[1][axis] +
                                   turned[2] * drag->axes[2][axis]
                             : turned[axis];
}

INLINE void velocity_through_air(const struct drag *drag, const real velocity[3], real u[3])
{
    const real relative[3] = {velocity[0] - drag->wind[0], velocity[1] - drag->wind[1],
                              velocity[2] - drag->wind[2]};
    to_local(drag, relative, u);
}

// What the law means by the size of a local vector on each axis.
INLINE void sizes_on_axes(const struct drag *drag, const real v[3], real sizes[3])
{
    const bool some_whole = FRAMED ? false : (SHAPED ? any_lane(drag->isotropic) : true);
    const real length = some_whole ? real_sqrt(dot3(v, v)) : (real)0.0f;
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        const int next = (axis + 1) % 3;
        const int last = (axis + 2) % 3;
        if (FRAMED)
            sizes[axis] = real_sqrt(v[axis] * v[axis] + drag->together[axis] * v[next] * v[next] +
                                    drag->together[last] * v[last] * v[last]);
        else if (SHAPED)
            sizes[axis] = drag->isotropic ? length : real_abs(v[axis]);
        else
            sizes[axis] = length;
    }
}

// How one axis responds over a step to its velocity u and a steady acceleration g:
//   u' = kept u + push g h,   move = (coast u + fall g h) h.
struct response {
    real kept;
    real lost; // 1 - kept, without the cancellation
    real push;
    real coast;
    real fall;
};

// `speed` is |u| and `pull` is |g| h. The quadratic term is replaced by its mean over the step.
INLINE void respond(const struct drag *drag, real viscous, const real speed[3], const real pull[3],
                    struct response responses[3])
{
    real rate[3];
    real shortening[3];
    struct decay decays[3];
    UNROLLED
    for (int k = 0; k < DRAG_AXES; k++) {
        rate[k] = drag->linear[k] + viscous;
        shortening[k] = 1.0f;
    }
    if (QUADRATIC) {
        real approach[3];
        real excess[3];
        real ratio[3];
        UNROLLED
        for (int k = 0; k < DRAG_AXES; k++)
            approach[k] = real_sqrt(rate[k] * rate[k] + 4.0f * drag->quadratic[k] * pull[k]);
        decays_of(DRAG_AXES, approach, decays);
        UNROLLED
        for (int k = 0; k < DRAG_AXES; k++)
            excess[k] =
                (drag->quadratic[k] * speed[k] - 0.5f * (approach[k] - rate[k])) * decays[k].first;
        log_ratios(DRAG_AXES, excess, ratio);
        UNROLLED
        for (int k = 0; k < DRAG_AXES; k++) {
            const real first = decays[k].first;
            rate[k] = real_max(0.5f * (approach[k] + rate[k]) + excess[k] * ratio[k], 0.0f);
            shortening[k] = excess[k] > 1e-6f ? first * ratio[k] * (1.0f + excess[k]) *
                                                    (approach[k] + excess[k] * ratio[k]) /
                                                    (approach[k] * first + excess[k])
                                              : 1.0f;
        }
    }
    decays_of(DRAG_AXES, rate, decays);
    UNROLLED
    for (int k = 0; k < DRAG_AXES; k++) {
        const struct response response = {decays[k].kept, rate[k] * decays[k].first,
                                          decays[k].first, decays[k].first * shortening[k],
                                          decays[k].second};
        responses[k] = response;
    }
}

// Sets the velocity to the wind plus `kept u + extra`. Weak drag is applied as a change instead, so
// that none leaves the velocity exactly as it was.
INLINE void apply_response(const struct drag *drag, const struct response responses[3],
                           const real u[3], const real extra[3], float dither, real velocity[3])
{
    mask weak = responses[0].lost < 0.5f;
    UNROLLED
    for (int axis = 1; axis < DRAG_AXES; axis++)
        weak &= responses[axis].lost < 0.5f;
    real turned[3];
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        const struct response *response = &responses[DRAG_AXIS(axis)];
        turned[axis] = (weak ? -response->lost : response->kept) * u[axis] + extra[axis];
    }
    real world[3];
    to_world(drag, turned, world);
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        velocity[axis] =
            add_dithered(weak ? velocity[axis] : drag->wind[axis], world[axis], dither);
}

// Moves the air's part of the drag into an ordinary change of velocity.
INLINE void make_drag_explicit(struct drag *drag, const real velocity[3], real impulse[3])
{
    real u[3];
    real turned[3];
    real world[3];
    real speed[3];
    velocity_through_air(drag, velocity, u);
    sizes_on_axes(drag, u, speed);
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        turned[axis] = (drag->linear[axis] + drag->quadratic[axis] * speed[axis]) * u[axis];
        drag->linear[axis] = drag->quadratic[axis] = 0.0f;
    }
    to_world(drag, turned, world);
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        impulse[axis] -= world[axis];
}
