// Births and deaths. A stream's particles take vacant slots some steps ahead, and wait there hidden
// and still until their time. A death leaves its slot vacant. One build serves every scene.
#include "motion/expiry.h"
#include "neighbors/rows.h"
#include "toolkit/admission.h"
#include "toolkit/reach.h"
#include "toolkit/scalar.h"

INLINE bool meets_collider(constant struct constants *c, global uint *state,
                           global const float *tables, global const struct device_collider *solids,
                           uint i)
{
    struct place place;
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        place.offset[axis] = FIELD(FIELD_POSITION, axis)[i];
        place.tile[axis] = (int)FIELD(FIELD_POSITION, TILE_PLANES + axis)[i];
    }
    const real room = BIRTH_CLEARANCE * FLOAT_FIELD(FIELD_RADIUS, 0)[i];
    bool meets = false;
    for (uint k = 0; k < c->collider_count; k++)
        meets |= any_lane(nearest_on(c, &solids[k], tables, &place, room).distance < room);
    return meets;
}

// Marks the grains that are about to be born into a collider or an older grain.
KERNEL(block_births)
{
    const uint moment = moment_of(control);
    if (!control->opening || control->bonds_needed)
        return;
    const uint born = cue_at(c, cues, moment)->born;
    const uint newborn = control->born - born;
    if (newborn == 0)
        return;
    global const uint *ids = FIELD(FIELD_ID, 0);
    global const float *radii = FLOAT_FIELD(FIELD_RADIUS, 0);
    const struct rows rows = rows_of_item(c);
    for (uint i = rows.first_slot; i < rows.end_slot; i++) {
        if (ids[i] - born >= newborn)
            continue;
        bool blocked =
            meets_collider(c, state, tables, colliders + moment * c->colliders_per_moment, i);
        const struct row row = row_of_slot(c, work, list, rows, i);
        for (uint k = 0; k < row.count; k++) {
            const uint j = neighbor_in(row, k);
            const float room = BIRTH_CLEARANCE * (radii[i] + radii[j]);
            float squared = 0;
            UNROLLED
            for (int axis = 0; axis < 3; axis++) {
                const float delta = c->quantum[axis] * (float)(int)(FIELD(FIELD_POSITION, axis)[i] -
                                                                    FIELD(FIELD_POSITION, axis)[j]);
                squared += delta * delta;
            }
            blocked |= (ids[j] < ids[i]) & (squared < room * room);
        }
        PLANE(work, WORK_BLOCKED)[i] = blocked;
    }
}

INLINE mask is_in_kill_region(constant struct constants *c, global uint *state,
                              global const float *tables,
                              global const struct device_collider *solids,
                              global const struct device_field *fields, uint i)
{
    mask killed = 0;
    for (uint k = 0; k < c->kit.field_count; k++) {
        if (fields[k].kind != FORCE_KILL)
            continue;
        const struct place place = place_at(c, state, i);
        killed |= reached_by(c, state, tables, solids, &fields[k], &place, i);
    }
    return killed;
}

// Removes the grains that were blocked, and the particles in kill regions.
KERNEL(reap)
{
    if (!control->opening || control->bonds_needed)
        return;
    const uint moment = moment_of(control);
    const uint old = cue_at(c, cues, moment)->born;
    global const struct device_field *fields = fields_of(c, cue_at(c, cues, moment + 1));
    global const struct device_collider *solids =
        colliders + (moment + 1) * c->colliders_per_moment;
    uint blocked_count = 0;
    uint killed_count = 0;
    FOR_EACH_BUNDLE (i, c->count) {
        const whole slots = as_whole(i + LANE_INDEX);
        const bits ids = BITS_AT(FIELD(FIELD_ID, 0), i);
        const mask present =
            (ids < control->born) & (slots < (int)c->count) & is_loose(c, state, i);
        mask blocked = present & (ids >= old) &
                       (slots < (int)(c->pieces.piece_count ? c->count : c->paired_count));
        if (any_lane(blocked))
            blocked &= BITS_AT(PLANE(work, WORK_BLOCKED), i) != 0U;
        const mask killed =
            present & !blocked & is_in_kill_region(c, state, tables, solids, fields, i);
        if (!any_lane(blocked | killed))
            continue;
        blocked_count += count_lanes(blocked);
        killed_count += count_lanes(killed);
        vacate(c, state, i, blocked | killed);
        if (i < c->paired_count)
            publish_masked(c, state, sites, motions, i, !is_present(c, state, control->born, i),
                           is_stopped(c, state, i));
    }
    if (blocked_count)
        atomic_add(&control->removed[REMOVAL_BLOCKED], blocked_count);
    if (killed_count)
        atomic_add(&control->removed[REMOVAL_REGION], killed_count);
}
