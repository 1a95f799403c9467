// Rigid pieces: their contacts and constraints, the step of those that move alone, and the places
// of their grains. It has no switches.
#define WIDE 1

#include "pieces/bodies.h"
#include "pieces/constraints.h"
#include "pieces/contacts.h"

enum {
    REWEIGHING_STEPS = 16 // a glued body whose pieces change size is weighed again this often
};

// Each round of an impulse takes a step, so it needs no kernel of its own.
INLINE void gather_shares(constant struct constants *c, global uint4 *pieces, uint k)
{
    for (uint round = 0; round < c->pieces.rounds; round++) {
        float arrived = CARRIERS[k].shares[round];
        FOR_ENDS(end, k)
        if (is_glue(c, pieces, *end) && round < LAWS[CONSTRAINTS[*end / 2].law].rounds)
            arrived += LAWS[CONSTRAINTS[*end / 2].law].propagation *
                       CARRIERS[OTHER_END(*end)].shares[round];
        CARRIERS[k].arrived[round] = arrived;
    }
}

INLINE void gather_loads(constant struct constants *c, global uint4 *pieces, uint k)
{
    global struct carrier *carrier = CARRIERS + k;
    float3 force = 0;
    float3 torque = 0;
    float drag = 0;
    carrier->hit = 0;
    if (c->pieces.faced)
        take_sum(PRESSING_MASS(k));
    if (carrier->loaded) {
        force = take_three(LOADS_OF(k));
        torque = take_three(SUM_AT(LOADS_OF(k), 3));
        carrier->hit = take_sum(SUM_AT(LOADS_OF(k), 6));
        drag = c->pieces.dragged ? take_sum(SUM_AT(LOADS_OF(k), 7)) : 0;
        carrier->loaded = 0;
    }
    if (!carrier->active || carrier->held)
        return;
    FOR_ENDS(end, k)
    {
        force += (*end % 2 ? -1.0f : 1.0f) * get3(CONSTRAINTS[*end / 2].force);
        torque += get3(CONSTRAINTS[*end / 2].torques[*end % 2]);
    }
    if (carrier->alone) {
        load_body(c, BODIES + k, force, torque, drag);
        return;
    }
    const float3 arm = turned(get4(BODIES[carrier->body].orient), get3(carrier->place));
    add_three(BODY_SUMS_OF(carrier->body), force);
    add_three(SUM_AT(BODY_SUMS_OF(carrier->body), 3), torque + outer(arm, force));
    add_exactly(SUM_AT(BODY_SUMS_OF(carrier->body), 6), drag);
}

INLINE void follow_path(constant struct constants *c, global const struct device_piece *piece,
                        global const struct device_path *path, global struct carrier *carrier)
{
    const float4 orient = composed(get4(path->orient), get4(piece->turn));
    const float3 arm = turned(get4(path->orient), get3(piece->base)) +
                       turned(orient, get3(path->scale) * get3(piece->lever));
    put_shifted(c, carrier->position, path->position, arm, 0.5f);
    set_orient(carrier, orient);
    put3(carrier->velocity, get3(path->velocity) + outer(get3(path->spin), arm) +
                                turned(orient, get3(path->growth) * get3(piece->lever)));
    put3(carrier->spin, get3(path->spin));
}

// Takes a carrier that has keyframes to the end of the step that opens.
INLINE void follow_keyframes(constant struct constants *c, global uint4 *pieces, uint k,
                             global const struct device_path *path, uint next_step)
{
    global const struct device_piece *piece = PIECES + k;
    global struct carrier *carrier = CARRIERS + k;
    const float3 scale = get3(path->scale);
    const bool rescaled = scale.x != carrier->scale[0] || scale.y != carrier->scale[1] ||
                          scale.z != carrier->scale[2];
    put3(carrier->growth, get3(path->growth) / scale);
    carrier->growing = path->growth[0] != 0 || path->growth[1] != 0 || path->growth[2] != 0;
    if (rescaled) {
        // The world's origin is too far off for a place in it to be exact.
        if (carrier->body == WORLD)
            put_shifted(c, carrier->position, carrier->position,
                        turned(get4(carrier->orient),
                               (scale - get3(carrier->scale)) * get3(carrier->swell)),
                        0.5f);
        put3(carrier->scale, scale);
        put3(carrier->place, get3(carrier->core) + swell_in_body(carrier));
        set_orient(carrier, get4(carrier->orient));
        carrier->mass = piece->mass * scale.x * scale.y * scale.z;
        put_tensor(carrier->inverse_inertia, inverted(inertia_of(piece, scale)));
    }
    const bool following = !carrier->active;
    if (following)
        follow_path(c, piece, path, carrier);
    if (following && piece->activates && piece->active_step == next_step) {
        carrier->active = 1;
        BODIES[k].changed = 1;
        FOR_ENDS(end, k)
        if (is_glue(c, pieces, *end))
            BODIES[CARRIERS[OTHER_END(*end)].body].changed = 1;
    }
    if (carrier->alone && (following || rescaled))
        weigh_alone(c, pieces, k);
    carrier->rescaled |= rescaled && !carrier->alone && !carrier->held;
    if (carrier->rescaled && next_step % REWEIGHING_STEPS == 0) {
        BODIES[carrier->body].resized = 1;
        carrier->rescaled = 0;
    }
}

KERNEL(move_pieces)
{
    if (!pieces_move(control))
        return;
    global const struct device_path *next_paths =
        (global const struct device_path *)paths +
        (moment_of(control) + 1) * c->pieces.paths_per_moment;
    FOR_EACH (k, c->pieces.carrier_count) {
        global struct carrier *carrier = CARRIERS + k;
        BODIES[k].touches = 0;
        carrier->present = 0;
        if (k < c->pieces.piece_count && control->closing && c->pieces.glued)
            gather_shares(c, pieces, k);
        if (k < c->pieces.piece_count && control->evaluating)
            gather_loads(c, pieces, k);
        if (carrier->active && carrier->alone) {
            step_body(c, control, BODIES + k);
            carry(c, BODIES + k, carrier, control->opening);
        }
        if (control->opening && PIECES[k].path != ABSENT)
            follow_keyframes(c, pieces, k, next_paths + PIECES[k].path, control->step + 1);
    }
}

// Returns whether it may have come within range of a grain that is not in its list.
INLINE bool move_grain(constant struct constants *c, global uint *state, global const uint *work,
                       global uint4 *sites, uint i, global const struct carrier *carrier,
                       global const struct device_grain *grain, float3 arm, bool *sound)
{
    const float3 scale = get3(carrier->scale);
    const float radius = grain->radius * lesser(scale.x, lesser(scale.y, scale.z));
    const float lengths[3] = {arm.x, arm.y, arm.z};
    global uint *site = (global uint *)(sites + i);
    float squared = 0;
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        const long place =
            carrier->position[axis] + (long)(lengths[axis] * c->tiles_per_length[axis] * 0x1p32f);
        const int tile = (int)(place >> 32);
        site[axis] = FIELD(FIELD_POSITION, axis)[i] = (uint)place;
        FIELD(FIELD_POSITION, TILE_PLANES + axis)[i] = (uint)tile;
        *sound &= tile < FARTHEST_TILE && tile > -FARTHEST_TILE;
        const float drift =
            c->quantum[axis] * (float)(int)((uint)place - PLANE(work, WORK_ANCHOR + axis)[i]);
        squared += drift * drift;
    }
    site[3] = as_uint(c->sigma_scale * radius);
    RADIUS_OF(i) = radius;
    if (USES(FIELD_GRAIN_RADIUS))
        FLOAT_FIELD(FIELD_GRAIN_RADIUS, 0)[i] = radius;
    FLOAT_FIELD(FIELD_MASS, 0)[i] = grain->mass * scale.x * scale.y * scale.z;
    float allowed = 0.5f * c->skin;
    if (c->swelling)
        allowed -= c->list_range * (radius - FLOAT_PLANE(work, WORK_ANCHOR_RADIUS)[i]);
    return allowed < 0 || squared > allowed * allowed;
}

// After `advance`, which has taken these grains for free ones.
KERNEL(place_grains)
{
    if (!pieces_move(control))
        return;
    const bool opening = control->opening;
    bool stale = false;
    FOR_EACH (i, c->paired_count) {
        fetch_grain_ahead(c, state, pieces, i);
        if (PIECE_OF(i) < 0)
            continue;
        global const struct carrier *carrier = CARRIERS + PIECE_OF(i);
        global const struct device_grain *grain = GRAINS + NUMBER_OF(i);
        const float3 arm = arm_of(carrier, get3(grain->place));
        const float3 velocity = velocity_at(carrier, arm);
        const float squared_speed = inner(velocity, velocity);
        bool sound = squared_speed < FLT_MAX;
        FLOAT_FIELD(FIELD_VELOCITY, 0)[i] = velocity.x;
        FLOAT_FIELD(FIELD_VELOCITY, 1)[i] = velocity.y;
        FLOAT_FIELD(FIELD_VELOCITY, 2)[i] = velocity.z;
        if (opening) {
            // The drift wraps at a tile, which a long enough move could hide behind.
            stale |= move_grain(c, state, work, sites, i, carrier, grain, arm, &sound) ||
                     squared_speed * c->step * c->step > c->skin * c->skin;
            if (USES(FIELD_DAMPING))
                put3((global float *)(motions + i), velocity);
        } else {
            global const struct device_body *body = BODIES + carrier->body;
            for (int axis = 0; axis < 3; axis++)
                FLOAT_FIELD(FIELD_FORCE, axis)
            [i] = body->inverse_mass > 0 ? FLOAT_FIELD(FIELD_MASS, 0)[i] * body->acceleration[axis]
                                         : 0;
        }
        if (!sound)
            atomic_min(&control->lost, FIELD(FIELD_ID, 0)[i]);
    }
    if (stale)
        control->stale = 1;
}
