// All the per-particle stages of a pass, fused: the remaining forces, the end of one step, the
// start of the next, and the checks on the result.
// Switches: PAIRS, COLLIDERS, DRYING and GUIDED (any of the toolkit), and those of the files below.
#define WIDE 1

#include "forces/contact.h"
#include "material/water.h"
#include "motion/ahead.h"
#include "motion/expiry.h"
#include "motion/guide.h"
#include "motion/integrate.h"
#include "motion/position.h"
#include "motion/watch.h"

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
    real allowed = 0.5f * c->skin;
    if (DRYING ? c->swelling : 0)
        allowed -= c->list_range * (REAL_AT(FIELD(FIELD_RADIUS, 0), i) -
                                    REAL_AT(PLANE(work, WORK_ANCHOR_RADIUS), i));
    // The drift wraps at a tile, which a long enough move could hide behind.
    return (dot3(drift, drift) > allowed * real_abs(allowed)) |
           (dot3(move, move) > c->skin * c->skin);
}

INLINE real impulse_of(constant struct constants *c, real force, int axis, real inverse_mass,
                       real h)
{
    return CONTACTS ? force * (inverse_mass * h) : c->gravity[axis] * h;
}

KERNEL(advance)
{
    const bool evaluating = control->evaluating;
    const bool closing = control->closing;
    const bool opening = control->opening;
    if ((!evaluating && !opening) || control->bonds_needed)
        return;
    const uint step = control->step;
    const uint born = control->born;
    const float dither = dither_at(step);
    const bool force_kept = CONTACTS || USES(FIELD_FORCE);
    const bool bonding = control->bonding;
    const uint moment = moment_of(control);
    bool stale = false;
    bool setting = false;
    uint expired = 0;

    FOR_EACH_BUNDLE (i, c->count) {
        fetch_ahead(c, state, i);
        const whole slots = as_whole(i + LANE_INDEX);
        const mask paired = slots < (int)c->paired_count;
        const real mass = REAL_AT(FIELD(FIELD_MASS, 0), i);
        const real inverse_mass = 1.0f / mass;
        const mask pushed =
            (GUIDED ? c->kit.applied : 0) | (PAIRS ? c->pieces.faced : 0) ? slots >= 0 : paired;
        mask present = GUIDED ? is_present(c, state, born, i) : slots >= 0;
        const mask still = GUIDED ? is_stopped(c, state, i) : (mask)0;
        const real last_step = GUIDED ? time_moving(c, state, step, i) : (real)c->step;
        const real next_step = GUIDED ? time_moving(c, state, step + 1, i) : (real)c->step;
        const real elapsed = closing ? last_step : (real)0.0f;
        real velocity[3];
        real force[3];
        UNROLLED
        for (int axis = 0; axis < 3; axis++) {
            velocity[axis] = REAL_AT(FIELD(FIELD_VELOCITY, axis), i);
            force[axis] = CONTACTS ? REAL_AT(FIELD(FIELD_FORCE, axis), i) : (real)0.0f;
        }

        if (evaluating || !CONTACTS) {
            real seen[3];
            UNROLLED
            for (int axis = 0; axis < 3; axis++) {
                force[axis] = mass * c->gravity[axis] + (pushed ? force[axis] : 0.0f);
                seen[axis] = still ? 0.0f : velocity[axis];
            }
            for (uint k = 0; COLLIDERS && k < c->collider_count; k++)
                add_contact(c, state, i, k, &colliders[moment * c->colliders_per_moment + k],
                            tables, seen, elapsed, force);
        }
        if (DRYING && bonding)
            finish_setting(c, state, i);
        real impulse[3];
        UNROLLED
        for (int axis = 0; axis < 3; axis++) {
            impulse[axis] = impulse_of(c, force[axis], axis, inverse_mass, last_step);
            if (force_kept && !opening)
                REAL_AT(FIELD(FIELD_FORCE, axis), i) = force[axis];
        }
        if (closing)
            close_step(c, state, i, impulse, dither, velocity);
        if (GUIDED && evaluating)
            guide_closing(c, state, nodes, i, elapsed, velocity);

        mask sound = dot3(velocity, velocity) + dot3(impulse, impulse) < FLT_MAX;
        if (opening) {
            real move[3];
            if (GUIDED) {
                UNROLLED
                for (int axis = 0; axis < 3; axis++)
                    impulse[axis] = impulse_of(c, force[axis], axis, inverse_mass, next_step);
                guide_before_opening(c, state, nodes, i, next_step, velocity);
            }
            open_step(c, state, i, inverse_mass,
                      DRYING ? thickening(c, state, tables, i) : (real)1.0f, next_step, impulse,
                      dither, velocity, move);
            if (GUIDED)
                guide_after_opening(c, state, nodes, i, next_step, velocity, move);
            if (DRYING)
                setting |= any_lane(step_water(c, state, tables, rates + moment * c->material_count,
                                               i, present, dither));
            UNROLLED
            for (int axis = 0; axis < 3; axis++)
                sound &= move_along(c, state, i, axis, move[axis], dither);
            if (PAIRS && i < c->paired_count)
                stale |=
                    any_lane(paired & is_loose(c, state, i) & outran_list(c, state, work, i, move));
            watch_step(c, control, state, i, impulse, move);
            if (GUIDED ? USES(FIELD_LIFE) : false) {
                const mask dead = expire(c, state, step + 1, i, present & (slots < (int)c->count));
                expired += count_lanes(dead);
                present &= !dead;
            }
        }
        UNROLLED
        for (int axis = 0; axis < 3; axis++)
            REAL_AT(FIELD(FIELD_VELOCITY, axis), i) = velocity[axis];
#if PAIRS
        if (opening && i < c->paired_count) {
            publish_masked(c, state, sites, motions, i, !present, still);
            if (DRYING ? c->coated : 0)
                publish_coat(c, state, tables, coats, i);
        }
#endif

        const mask lost = present & (!sound) & (slots < (int)c->count);
        if (any_lane(lost))
            atomic_min(&control->lost, least_lane(lost ? BITS_AT(FIELD(FIELD_ID, 0), i) : ABSENT));
    }
    if (expired)
        atomic_add(&control->removed[REMOVAL_AGE], expired);
    if (stale)
        control->stale = 1;
    if (setting)
        control->setting = 1;
}
