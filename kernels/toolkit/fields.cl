// The force fields. They add to the force, and leave in planes of their own what `advance` needs of
// winds, orbits and alignment. One build serves every scene.
#include "motion/turning.h"
#include "toolkit/reach.h"
#include "toolkit/whole.h"

// A bundle, and what the fields have added up to so far.
struct subject {
    struct place place;
    real elapsed; // in the step just closed
    real coming;
    real force[3];
    real air[4]; // Σ a v, and Σ a
    real shift[3];
    real carried[3];
    real aim[3];
};

INLINE void way_from_point(constant struct constants *c, struct fixed_point fixed,
                           const struct place *place, real way[3])
{
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        way[axis] = way_on_axis(c, fixed.offset[axis], fixed.tile[axis], place, axis);
}

INLINE void add_noise(constant struct constants *c, global const uint *kit,
                      global const struct device_field *field, const struct place *place,
                      real sum[3])
{
    real way[3];
    way_from_point(c, field->position, place, way);
    global const struct device_wave *waves =
        (global const struct device_wave *)(kit + field->first);
    for (uint k = 0; k < field->count; k++) {
        const real height =
            field->amplitude * sine_of_turns(dot_global(way, waves[k].number) * field->per_size +
                                             (waves[k].phase + waves[k].beat * field->clock));
        UNROLLED
        for (int axis = 0; axis < 3; axis++)
            sum[axis] += height * waves[k].push[axis];
    }
}

// `attraction` is G m M.
INLINE void attract(constant struct constants *c, global const struct device_field *field,
                    struct fixed_point source, const struct place *place, real attraction,
                    real core, real sum[3])
{
    real way[3];
    way_from_point(c, source, place, way);
    const real squared = dot3(way, way);
    const real size =
        real_clamp(real_abs(attraction) / (squared + field->softening * field->softening),
                   field->least, field->most);
    const real pull =
        squared > core * core ? sign_of(attraction) * size * real_rsqrt(squared) : 0.0f;
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        sum[axis] -= pull * way[axis];
}

INLINE void add_attractor(constant struct constants *c, global uint *state,
                          global const uint4 *pieces, global const uint *kit,
                          global const uint *nodes, global const struct device_field *field,
                          const struct subject *subject, uint i, real sum[3])
{
    const real attraction =
        field->strength * (field->ignore_mass ? (real)1.0f : whole_masses(c, state, pieces, i));
    const real core = ATTRACTOR_CORE * REAL_AT(FIELD(FIELD_RADIUS, 0), i);
    const bool listed = field->count > 0 || field->source_kind != SOURCE_POINTS;
    const uint count = listed ? field->count : 1;
    for (uint k = 0; k < count; k++) {
        struct fixed_point source = field->position;
        float mass = 1;
        if (field->source_kind != SOURCE_POINTS) {
            const uint slot = slot_of_node(c, state, nodes, kit[field->first + k]);
            if (slot == ABSENT)
                continue;
            UNROLLED
            for (int axis = 0; axis < 3; axis++) {
                source.offset[axis] = FIELD(FIELD_POSITION, axis)[slot];
                source.tile[axis] = (int)FIELD(FIELD_POSITION, TILE_PLANES + axis)[slot];
            }
            mass =
                field->source_kind == SOURCE_MASSIVE_NODES ? FLOAT_FIELD(FIELD_MASS, 0)[slot] : 1;
        } else if (listed) {
            source = ((global const struct fixed_point *)(kit + field->first))[k];
        }
        attract(c, field, source, &subject->place, attraction * mass, core, sum);
    }
}

// Its dashpot slows only what is still on the way out.
INLINE void add_container(constant struct constants *c, global uint *state,
                          global const float *tables, global const struct device_collider *shape,
                          global const struct device_field *field, const struct subject *subject,
                          uint i, real sum[3])
{
    const struct nearest nearest = nearest_on(c, shape, tables, &subject->place, FLT_MAX);
    real leaving = 0.0f;
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        leaving += REAL_AT(FIELD(FIELD_VELOCITY, axis), i) * nearest.normal[axis];
    const real push = field->strength + field->stiffness * nearest.distance +
                      (is_stopped(c, state, i) ? 0.0f : field->damping * real_max(leaving, 0.0f));
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        sum[axis] -= nearest.distance > 0.0f ? push * nearest.normal[axis] : 0.0f;
}

// The angular speed as the last step began, now, and as the coming one will end.
struct speeds {
    real before;
    real now;
    real next;
};

INLINE struct speeds speed_up(constant struct constants *c, global uint *state,
                              global const struct device_field *field,
                              const struct subject *subject, uint i, mask reached, real squared)
{
    const real drive =
        field->strength * (field->ignore_mass ? (real)1.0f : REAL_AT(FIELD(FIELD_MASS, 0), i));
    const real growth = real_min(drive / real_max(squared, 1e-30f), field->most);
    const real most = field->max_speed;
    const real before = REAL_AT(FIELD(FIELD_SPEED_GAINED, field->turn), i);
    const real now =
        real_max(before, real_min(before + growth * subject->elapsed, most - field->speed));
    REAL_AT(FIELD(FIELD_SPEED_GAINED, field->turn), i) = reached ? now : before;
    const struct speeds speeds = {
        real_clamp(field->speed + before, -most, most), real_clamp(field->speed + now, -most, most),
        real_clamp(field->speed + now + growth * subject->coming, -most, most)};
    return speeds;
}

INLINE void add_orbit(constant struct constants *c, global uint *state,
                      global const struct device_field *field, struct subject *subject, uint i,
                      mask reached)
{
    const real axis[3] = {field->vector[0], field->vector[1], field->vector[2]};
    real way[3];
    real round[3];
    real inward[3];
    way_from_point(c, field->position, &subject->place, way);
    const struct speeds speeds = speed_up(c, state, field, subject, i, reached, dot3(way, way));
    cross3(axis, way, round);
    UNROLLED
    for (int k = 0; k < 3; k++) {
        subject->carried[k] += reached ? speeds.now * round[k] : 0.0f;
        way[k] += subject->shift[k];
    }
    cross3(axis, way, round);
    cross3(axis, round, inward);
    const real turns = (speeds.now + speeds.next) * subject->coming * (0.5f / TURN);
    const real sine = sine_of_turns(turns);
    const real half_sine = sine_of_turns(0.5f * turns);
    UNROLLED
    for (int k = 0; k < 3; k++)
        subject->shift[k] +=
            reached ? sine * round[k] + 2.0f * half_sine * half_sine * inward[k] : 0.0f;
}

INLINE void spin(constant struct constants *c, global uint *state,
                 global const struct device_field *field, const struct subject *subject, uint i,
                 mask reached)
{
    const struct speeds speeds = speed_up(c, state, field, subject, i, reached, 1.0f);
    const real turns =
        (speeds.before + speeds.now) * subject->elapsed * (0.25f / TURN); // of half the angle
    const real sine = reached ? sine_of_turns(turns) : 0.0f;
    const real about[3] = {sine * field->vector[0], sine * field->vector[1],
                           sine * field->vector[2]};
    turn_orientation(c, state, i, about, sine_of_turns(0.25f - turns));
}

INLINE void begin_subject(constant struct constants *c, global uint *state, uint i,
                          struct subject *subject)
{
    subject->place = place_at(c, state, i);
    subject->air[3] = FIELD_OR(FIELD_AIRRESIST, 0, i, 0.0f);
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        subject->air[axis] = subject->air[3] * FIELD_OR(FIELD_TARGETV, axis, i, 0.0f);
        subject->force[axis] = subject->shift[axis] = subject->carried[axis] = subject->aim[axis] =
            0.0f;
    }
}

INLINE real weight_of(constant struct constants *c, global uint *state, global const uint4 *pieces,
                      global const struct device_field *field, uint i)
{
    const real mass = REAL_AT(FIELD(FIELD_MASS, 0), i);
    if (field->ignore_mass)
        return mass;
    if (!c->pieces.piece_count || (field->kind == FORCE_WIND && c->drag_ignores_mass))
        return 1.0f;
    const real whole_piece = whole_masses(c, state, pieces, i);
    return mass == whole_piece ? 1.0f : mass / whole_piece;
}

INLINE void finish_subject(constant struct constants *c, global uint *state, uint i,
                           const struct subject *subject)
{
    const mask paired = as_whole(i + LANE_INDEX) < (int)c->paired_count;
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        if (c->kit.applied)
            REAL_AT(FIELD(FIELD_FORCE, axis), i) =
                subject->force[axis] + (paired ? REAL_AT(FIELD(FIELD_FORCE, axis), i) : 0.0f);
        if (c->kit.air_plane != ABSENT)
            KIT_AT(air_plane, axis, i) =
                subject->air[3] > 0.0f ? subject->air[axis] / subject->air[3] : 0.0f;
        if (c->kit.aim_plane != ABSENT)
            KIT_AT(aim_plane, axis, i) = subject->aim[axis];
        if (c->kit.shift_plane != ABSENT) {
            KIT_AT(shift_plane, axis, i) = subject->shift[axis];
            REAL_AT(FIELD(FIELD_VELOCITY, axis), i) +=
                subject->carried[axis] - REAL_AT(FIELD(FIELD_CARRIED, axis), i);
            REAL_AT(FIELD(FIELD_CARRIED, axis), i) = subject->carried[axis];
        }
    }
    if (c->kit.air_plane != ABSENT)
        KIT_AT(air_plane, 3, i) = subject->air[3];
    if (c->kit.frame_plane != ABSENT) // link_forces sums the connections there
        for (int k = 0; k < 6; k++)
            KIT_AT(frame_plane, k, i) = 0.0f;
}

KERNEL(field_forces)
{
    if (!control->evaluating || control->bonds_needed)
        return;
    const uint moment = moment_of(control);
    global const struct device_field *fields = fields_of(c, cue_at(c, cues, moment));
    global const struct device_collider *solids = colliders + moment * c->colliders_per_moment;
    FOR_EACH_BUNDLE (i, c->count) {
        struct subject subject;
        begin_subject(c, state, i, &subject);
        subject.elapsed = control->closing ? time_moving(c, state, control->step, i) : (real)0.0f;
        subject.coming = time_moving(c, state, control->step + 1, i);
        bits reach = 0;
        for (uint k = 0; k < c->kit.field_count; k++) {
            global const struct device_field *field = &fields[k];
            if (field->kind == FORCE_KILL)
                continue;
            const mask reached = reached_by(c, state, tables, solids, field, &subject.place, i);
            if (!any_lane(reached))
                continue;
            reach |= reached ? (bits)(1U << k) : (bits)0;
            real sum[3] = {0.0f, 0.0f, 0.0f};
            if (field->kind == FORCE_WIND || field->kind == FORCE_CURL_NOISE)
                add_noise(c, kit, field, &subject.place, sum);
            else if (field->kind == FORCE_ATTRACTOR)
                add_attractor(c, state, pieces, kit, nodes, field, &subject, i, sum);
            else if (field->kind == FORCE_CONTAINER)
                add_container(c, state, tables, &solids[field->shape], field, &subject, i, sum);
            else if (field->kind == FORCE_ORBIT)
                add_orbit(c, state, field, &subject, i, reached & !is_stopped(c, state, i));
            else if (field->kind == FORCE_SPIN)
                spin(c, state, field, &subject, i, reached);

            const real weight = weight_of(c, state, pieces, field, i);
            UNROLLED
            for (int axis = 0; axis < 3; axis++) {
                if (field->kind == FORCE_WIND)
                    subject.air[axis] +=
                        reached ? weight * field->strength * (field->vector[axis] + sum[axis])
                                : 0.0f;
                else if (field->kind == FORCE_ALIGN)
                    subject.aim[axis] = reached ? (real)field->vector[axis] : subject.aim[axis];
                else
                    subject.force[axis] +=
                        reached
                            ? weight * (sum[axis] +
                                        (field->kind == FORCE_UNIFORM ? field->vector[axis] : 0))
                            : 0.0f;
            }
            if (field->kind == FORCE_WIND)
                subject.air[3] += reached ? weight * field->strength : 0.0f;
        }
        finish_subject(c, state, i, &subject);
        if (c->kit.reach_plane != ABSENT)
            BITS_AT(PLANE(state, c->kit.reach_plane), i) = reach;
    }
}
