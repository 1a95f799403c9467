// The two integrators. A step opens with the old force, which moves the particle, and closes with
// the new one. `impulse` is F h / m throughout, and `h` is each lane's own length of step.
//
// Verlet holds back a share of the opening impulse, the "kick", and gives the same share of the
// closing one. The share is a half without drag. With drag it is kept in the kick planes.
// Switches: EULER, DRAGGED (air or viscosity), CONTACTS (the force depends on the position).
#pragma once

#include "motion/drag.h"

#define KICK_AT(axis, i) REAL_AT(PLANE(state, c->kick_plane + DRAG_AXIS(axis)), i)

INLINE void open_euler(real h, const struct drag *drag, const real impulse[3], float dither,
                       real velocity[3], real move[3])
{
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        velocity[axis] = add_dithered(velocity[axis], impulse[axis], dither);
    if (AIR) {
        const real nothing[3] = {0.0f, 0.0f, 0.0f};
        real u[3];
        struct response responses[3];
        velocity_through_air(drag, velocity, u);
        real speed[3];
        sizes_on_axes(drag, u, speed);
        respond(drag, 0.0f, speed, nothing, responses);
        apply_response(drag, responses, u, nothing, dither, velocity);
    }
    const real viscous = DRAGGED ? drag->viscous : (real)0.0f;
    const struct decay decay = decay_of(viscous);
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        velocity[axis] =
            viscous < 0.5f
                ? add_dithered(velocity[axis], -viscous * decay.first * velocity[axis], dither)
                : decay.kept * velocity[axis];
        move[axis] = velocity[axis] * h;
    }
}

INLINE void open_plain_verlet(real h, const real impulse[3], float dither, real velocity[3],
                              real move[3])
{
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        move[axis] = (velocity[axis] + 0.5f * impulse[axis]) * h;
        velocity[axis] =
            add_dithered(velocity[axis], (CONTACTS ? 0.5f : 1.0f) * impulse[axis], dither);
    }
}

// `steady` is the impulse with any explicit drag in it.
INLINE void open_dragged_verlet(constant struct constants *c, global uint *state, uint i, real h,
                                const struct drag *drag, const real impulse[3],
                                const real steady[3], float dither, real velocity[3], real move[3])
{
    // Viscosity pulls toward rest, which as seen from the air is one more steady force.
    real world[3];
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        world[axis] = steady[axis] - drag->viscous * drag->wind[axis];
    real u[3];
    real g[3];
    real held[3];
    velocity_through_air(drag, velocity, u);
    to_local(drag, world, g);
    to_local(drag, impulse, held);

    const real midway[3] = {u[0] + 0.5f * g[0], u[1] + 0.5f * g[1], u[2] + 0.5f * g[2]};
    real pull[3];
    real speed[3];
    sizes_on_axes(drag, g, pull);
    sizes_on_axes(drag, midway, speed);
    UNROLLED
    for (int axis = 0; axis < DRAG_AXES; axis++)
        speed[axis] = real_max(speed[axis] - 0.5f * pull[axis], 0.0f);
    struct response responses[3];
    respond(drag, drag->viscous, speed, pull, responses);
    UNROLLED
    for (int axis = 0; axis < DRAG_AXES; axis++)
        if (CONTACTS)
            KICK_AT(axis, i) = responses[axis].fall;

    real extra[3];
    real travel[3];
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        const struct response *response = &responses[DRAG_AXIS(axis)];
        extra[axis] = response->push * g[axis];
        if (CONTACTS)
            extra[axis] -= response->fall * held[axis];
        travel[axis] = response->coast * u[axis] + response->fall * g[axis];
    }
    to_world(drag, travel, move);
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        move[axis] = (move[axis] + drag->wind[axis]) * h;
    apply_response(drag, responses, u, extra, dither, velocity);
}

INLINE void open_step(constant struct constants *c, global uint *state, uint i, real inverse_mass,
                      real thickening, real h, const real impulse[3], float dither,
                      real velocity[3], real move[3])
{
    struct drag drag;
    real steady[3] = {impulse[0], impulse[1], impulse[2]};
    if (DRAGGED)
        load_drag(c, state, i, inverse_mass, thickening, h, &drag);
    if (EXPLICIT_DRAG)
        make_drag_explicit(&drag, velocity, steady);
    if (EULER)
        open_euler(h, &drag, steady, dither, velocity, move);
    else if (DRAGGED)
        open_dragged_verlet(c, state, i, h, &drag, impulse, steady, dither, velocity, move);
    else
        open_plain_verlet(h, impulse, dither, velocity, move);
}

INLINE void close_step(constant struct constants *c, global uint *state, uint i,
                       const real impulse[3], float dither, real velocity[3])
{
    const bool kick_owed = CONTACTS ? !EULER : false;
    if (!kick_owed)
        return;
    struct drag drag;
    if (SHAPED)
        load_drag_axes(c, state, i, drag.axes);
    real turned[3];
    real world[3];
    to_local(&drag, impulse, turned);
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        turned[axis] *= DRAGGED ? KICK_AT(axis, i) : (real)0.5f;
    to_world(&drag, turned, world);
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        velocity[axis] = add_dithered(velocity[axis], world[axis], dither);
}
