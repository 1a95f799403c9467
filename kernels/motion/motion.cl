// All the per-particle stages of a pass, fused: the remaining forces, the end of one step, the
// start of the next, and the checks on the result.
// Switches: PAIRS and PLANES, and those of the files below.
#include "forces/contact.h"
#include "motion/gate.h"
#include "motion/integrate.h"
#include "motion/totals.h"

// The lanes that may have come within range of a grain that is not in their list.
INLINE mask outran_list(constant struct constants *c, global uint *state, global uint *work, uint i,
                        const real move[3])
{
    real drift[3];
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        drift[axis] =
            c->quantum[axis] * to_real(as_whole(BITS_AT(FIELD(FIELD_POSITION, axis), i) -
                                                BITS_AT(PLANE(work, WORK_ANCHOR + axis), i)));
    // The drift wraps at a tile, which a long enough move could hide behind.
    const float squared_skin = c->skin * c->skin;
    return (dot3(drift, drift) > 0.25f * squared_skin) | (dot3(move, move) > squared_skin);
}

KERNEL(advance)
{
    const bool evaluating = control->evaluating;
    const bool closing = control->closing;
    const bool opening = control->opening;
    if (!evaluating && !opening)
        return;
    const float dither = dither_at(control->step);
    const bool force_kept = CONTACTS || c->first_plane[FIELD_FORCE] != ABSENT;
    bool stale = false;

    FOR_EACH_BUNDLE (i, c->count) {
        const whole slots = as_whole(i + LANE_INDEX);
        const mask paired = slots < (int)c->paired_count;
        const real mass = REAL_AT(FIELD(FIELD_MASS, 0), i);
        const real inverse_mass = 1.0f / mass;
        real velocity[3];
        real force[3];
        UNROLLED
        for (int axis = 0; axis < 3; axis++) {
            velocity[axis] = REAL_AT(FIELD(FIELD_VELOCITY, axis), i);
            force[axis] = CONTACTS ? REAL_AT(FIELD(FIELD_FORCE, axis), i) : (real)0.0f;
        }

        if (evaluating || !CONTACTS) {
            UNROLLED
            for (int axis = 0; axis < 3; axis++)
                force[axis] = mass * c->gravity[axis] + (paired ? force[axis] : 0.0f);
            for (uint plane = 0; PLANES && plane < c->plane_count; plane++)
                add_contact(c, state, i, plane, planes, contacts, velocity, closing ? c->step : 0,
                            force);
        }
        real impulse[3];
        UNROLLED
        for (int axis = 0; axis < 3; axis++) {
            impulse[axis] = CONTACTS ? force[axis] * (inverse_mass * c->step)
                                     : (real)(c->gravity[axis] * c->step);
            if (force_kept && !opening)
                REAL_AT(FIELD(FIELD_FORCE, axis), i) = force[axis];
        }
        if (closing)
            close_step(c, state, i, impulse, dither, velocity);

        mask sound = dot3(velocity, velocity) + dot3(impulse, impulse) < FLT_MAX;
        if (opening) {
            real move[3];
            open_step(c, state, i, inverse_mass, impulse, dither, velocity, move);
            UNROLLED
            for (int axis = 0; axis < 3; axis++)
                sound &= move_along(c, state, i, axis, move[axis], dither);
            if (PAIRS && i < c->paired_count)
                stale |= any_lane(paired & outran_list(c, state, work, i, move));
        }
        UNROLLED
        for (int axis = 0; axis < 3; axis++)
            REAL_AT(FIELD(FIELD_VELOCITY, axis), i) = velocity[axis];
        if (PAIRS && opening && i < c->paired_count)
            publish(c, state, sites, motions, i);

        const mask lost = !sound & (slots < (int)c->count);
        if (any_lane(lost))
            atomic_min(&control->lost, least_lane(lost ? BITS_AT(FIELD(FIELD_ID, 0), i) : ABSENT));
    }
    if (stale)
        control->stale = 1;
}
