// Loose particles against pieces' true shapes: those that a lining cannot hold, and births. Each is
// tried against every piece's bounding sphere. It has no switches.
#include "forces/colliders.h"
#include "pieces/hulls.h"
#include "pieces/sums.h"

// What a piece's `sieve` is compared with: the dry radius, or -1 with no pair force.
INLINE real fineness_of(constant struct constants *c, global uint *state, uint i)
{
    const real radius = USES(FIELD_GRAIN_RADIUS) ? REAL_AT(FIELD(FIELD_GRAIN_RADIUS, 0), i)
                                                 : REAL_AT(FIELD(FIELD_RADIUS, 0), i);
    return as_whole(i + LANE_INDEX) < (int)c->paired_count ? radius : -1.0f;
}

// Returns the force on the particle, and loads the piece.
INLINE float3 press_face(constant struct constants *c, global uint *state, global uint4 *pieces,
                         uint k, uint i, float3 way, struct gap gap)
{
    const uint body = CARRIERS[k].body;
    const float yields = BODIES[body].inverse_mass;
    const float pressing = yields > 0 ? sum_of(PRESSING_MASS(body), false) * yields : 0;
    const float mass =
        FLOAT_FIELD(FIELD_MASS, 0)[i] * MOST_PRESSING / greater(pressing, MOST_PRESSING);
    const float ratio = PIECES[k].damping_ratio;
    const float frequency = FACE_PHASE / (greater(2 * ratio, 1) * c->step);
    const float3 arm = way - gap.distance * gap.normal;
    float3 slide = -velocity_at(CARRIERS + k, arm);
    if (!USES(FIELD_STOPPED) || !FIELD(FIELD_STOPPED, 0)[i])
        slide += (float3)(FLOAT_FIELD(FIELD_VELOCITY, 0)[i], FLOAT_FIELD(FIELD_VELOCITY, 1)[i],
                          FLOAT_FIELD(FIELD_VELOCITY, 2)[i]);
    const float parting = inner(slide, gap.normal);
    const float depth = FLOAT_FIELD(FIELD_RADIUS, 0)[i] - gap.distance;
    const float push = mass * greater(lesser(frequency * (frequency * depth - 2 * ratio * parting),
                                             (c->pieces.rebound_speed - parting) / c->step),
                                      0);
    const float3 force =
        push * gap.normal - capped(mass * FACE_PHASE / c->step * (slide - parting * gap.normal),
                                   PIECES[k].friction * push);
    const struct grain_load load = {-force, outer(force, arm),
                                    greater(parting, -parting) >= c->pieces.resting_speed ? push
                                                                                          : 0};
    load_piece(c, pieces, k, load);
    return force;
}

// Returns whether they touch.
INLINE bool meet_piece(constant struct constants *c, global uint *state, global uint4 *pieces,
                       uint k, uint i, bool pressing)
{
    const float radius = FLOAT_FIELD(FIELD_RADIUS, 0)[i];
    const float3 way = way_to_slot(c, state, pieces, k, i);
    const struct gap gap = gap_to_piece(c, pieces, k, way, radius);
    if (radius - gap.distance <= LEAST_DEPTH * radius)
        return false;
    if (pressing) {
        const float3 force = press_face(c, state, pieces, k, i, way, gap);
        FLOAT_FIELD(FIELD_FORCE, 0)[i] += force.x;
        FLOAT_FIELD(FIELD_FORCE, 1)[i] += force.y;
        FLOAT_FIELD(FIELD_FORCE, 2)[i] += force.z;
    } else if (BODIES[CARRIERS[k].body].inverse_mass > 0) {
        add_exactly(PRESSING_MASS(CARRIERS[k].body), FLOAT_FIELD(FIELD_MASS, 0)[i]);
    }
    return true;
}

// For the chosen lanes of a bundle. Each is marked if it touches any.
INLINE void meet_pieces(constant struct constants *c, global uint *state, global uint *work,
                        global uint4 *pieces, uint i, mask chosen, bool pressing)
{
    const real fineness = fineness_of(c, state, i);
    chosen &= fineness < c->pieces.coarsest_sieve;
    if (!any_lane(chosen))
        return;
    const struct place place = place_at(c, state, i);
    const real radius = REAL_AT(FIELD(FIELD_RADIUS, 0), i);
    for (uint k = 0; k < c->pieces.piece_count; k++) {
        real way[3];
        UNROLLED
        for (int axis = 0; axis < 3; axis++) {
            const long centre = CARRIERS[k].position[axis];
            way[axis] = way_on_axis(c, (uint)centre, (int)(centre >> 32), &place, axis);
        }
        const real range = reach_of(c, pieces, k) + radius;
        const uint near =
            lane_bits(chosen & (fineness < HULLS[k].sieve) & (dot3(way, way) < range * range));
        for (uint lane = 0; near >> lane; lane++)
            if (near >> lane & 1 && meet_piece(c, state, pieces, k, i + lane, pressing))
                PLANE(work, WORK_FACING)[i + lane] = 1;
    }
}

// Sums the mass that presses on each body. It also clears the forces that nothing else has set.
KERNEL(find_faces)
{
    if (!pieces_evaluate(control))
        return;
    const uint born = c->kit.transient ? cue_at(c, cues, moment_of(control))->born : ABSENT;
    FOR_EACH_BUNDLE (i, c->count) {
        const whole slots = as_whole(i + LANE_INDEX);
        for (int axis = 0; axis < 3 && !c->kit.applied && i + LANES > c->paired_count; axis++)
            REAL_AT(FIELD(FIELD_FORCE, axis), i) =
                slots < (int)c->paired_count ? REAL_AT(FIELD(FIELD_FORCE, axis), i) : 0.0f;
        BITS_AT(PLANE(work, WORK_FACING), i) = 0;
        const mask untied = as_whole(BITS_AT(FIELD(FIELD_PIECE_GRAIN, 0), i)) == -1;
        meet_pieces(c, state, work, pieces, i,
                    untied & (BITS_AT(FIELD(FIELD_ID, 0), i) < born) & (slots < (int)c->count),
                    false);
    }
}

KERNEL(press_faces)
{
    if (!pieces_evaluate(control))
        return;
    FOR_EACH_BUNDLE (i, c->count)
        meet_pieces(c, state, work, pieces, i, BITS_AT(PLANE(work, WORK_FACING), i) != 0U, true);
}

INLINE bool bars_birth(constant struct constants *c, global uint *state, global uint4 *pieces,
                       uint k, uint i)
{
    const float room = BIRTH_CLEARANCE * FLOAT_FIELD(FIELD_RADIUS, 0)[i];
    const float3 way = way_to_slot(c, state, pieces, k, i);
    const float range = reach_of(c, pieces, k) + room;
    if (inner(way, way) >= range * range)
        return false;
    const bool paired = i < c->paired_count;
    const float radius =
        FLOAT_FIELD(USES(FIELD_GRAIN_RADIUS) ? FIELD_GRAIN_RADIUS : FIELD_RADIUS, 0)[i];
    const bool faced = (paired ? radius : -1) < HULLS[k].sieve;
    return ((paired || faced) && piece_holds(c, pieces, k, way)) ||
           (faced && gap_to_piece(c, pieces, k, way, room).distance < room);
}

// After `block_births`, which finds only the grains of a lining.
KERNEL(bar_births)
{
    if (!control->opening || control->bonds_needed)
        return;
    const uint born = cue_at(c, cues, moment_of(control))->born;
    const uint newborn = control->born - born;
    if (newborn == 0)
        return;
    FOR_EACH (i, c->count) {
        if (FIELD(FIELD_ID, 0)[i] - born >= newborn)
            continue;
        bool blocked = i < c->paired_count && PLANE(work, WORK_BLOCKED)[i];
        for (uint k = 0; k < c->pieces.piece_count && !blocked; k++)
            blocked = bars_birth(c, state, pieces, k, i);
        PLANE(work, WORK_BLOCKED)[i] = blocked;
    }
}
