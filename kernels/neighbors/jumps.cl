// Finds grains that have jumped through each other in the step that is open. These kernels are
// built and queued only once some grain has moved far enough for that, and run in the order
// written. In the middle of a step, a velocity times the step is the move.
#include "neighbors/rows.h"

INLINE bool is_due(constant struct constants *c, global const struct control *control)
{
    bool listed = !control->full && (!control->stale || control->rebuilt);
    for (uint level = 0; level < c->level_count; level++)
        listed &= control->row_needed[level] == 0;
    return control->watch.hasty && control->mid_step && !control->admitting && listed;
}

INLINE float3 move_of(constant struct constants *c, global uint *state, uint step, uint i)
{
    float time = c->step;
    if (USES(FIELD_AGE)) // it may have been born within the step
        time = clamp((float)(int)(step + 1 - FIELD(FIELD_AGE, 1)[i]) * c->step +
                         FLOAT_FIELD(FIELD_AGE, 0)[i],
                     0.0f, time);
    if (USES(FIELD_STOPPED) ? FIELD(FIELD_STOPPED, 0)[i] : 0)
        time = 0;
    return time * (float3)(FLOAT_FIELD(FIELD_VELOCITY, 0)[i], FLOAT_FIELD(FIELD_VELOCITY, 1)[i],
                           FLOAT_FIELD(FIELD_VELOCITY, 2)[i]);
}

// From j to i at any distance, by the nearest periodic copy.
INLINE float gap_along(constant struct constants *c, global uint *state, uint i, uint j, int axis)
{
    global const uint *offsets = FIELD(FIELD_POSITION, axis);
    global const uint *tiles = FIELD(FIELD_POSITION, TILE_PLANES + axis);
    const int unused = c->period_bits[axis] < 0 ? 0 : 32 - c->period_bits[axis];
    const ulong quanta = ((ulong)(tiles[i] - tiles[j]) << 32) + offsets[i] - offsets[j];
    return c->quantum[axis] * (float)((long)(quanta << unused) >> unused);
}

INLINE float square_of(float3 v)
{
    return v.x * v.x + v.y * v.y + v.z * v.z;
}

// False for a slot with no particle, whose size is NaN.
INLINE bool has_jumped(constant struct constants *c, global uint *state, global const uint4 *sites,
                       uint step, uint i, uint j)
{
    const float sigma = as_float(sites[i].w) + as_float(sites[j].w);
    const float3 move = move_of(c, state, step, i) - move_of(c, state, step, j);
    if (!(square_of(move) > JUMP_LENGTH * JUMP_LENGTH * sigma * sigma))
        return false;
    const float3 after = (float3)(gap_along(c, state, i, j, 0), gap_along(c, state, i, j, 1),
                                  gap_along(c, state, i, j, 2));
    return dot(after, after - move) < 0 &&
           square_of(cross(after, move)) <
               JUMP_CORE * JUMP_CORE * sigma * sigma * square_of(move) &&
           FLOAT_FIELD(FIELD_EPSILON, 0)[i] > 0 && FLOAT_FIELD(FIELD_EPSILON, 0)[j] > 0;
}

// Where there are more fliers than places, the step decides which are searched.
INLINE uint turn_of(constant struct constants *c, global const struct control *control)
{
    return control->step * 0x9e3779b9U % c->paired_count;
}

KERNEL(find_near_jumps)
{
    if (!is_due(c, control))
        return;
    const struct rows rows = rows_of_item(c);
    for (uint i = rows.first_slot; i < rows.end_slot; i++) {
        const float size = as_float(sites[i].w);
        const float squared = square_of(move_of(c, state, control->step, i));
        const bool hasty = squared > JUMP_LENGTH * JUMP_LENGTH * size * size;
        const struct row row = row_of_slot(c, work, list, rows, i);
        for (uint k = 0; hasty && k < row.count; k++)
            if (has_jumped(c, state, sites, control->step, i, neighbor_in(row, k)))
                atomic_max(&control->watch.jumper, ~i);
        if (squared > c->cutoff * c->cutoff * size * size)
            atomic_max(&control->watch.fliers[FIELD(FIELD_ID, 0)[i] % WATCHED_FLIERS],
                       1 + (i + turn_of(c, control)) % c->paired_count);
    }
}

KERNEL(find_far_jumps)
{
    if (!is_due(c, control))
        return;
    for (uint k = 0; k < WATCHED_FLIERS; k++) {
        if (!control->watch.fliers[k])
            continue;
        const uint flier = (control->watch.fliers[k] - 1 + c->paired_count - turn_of(c, control)) %
                           c->paired_count;
        FOR_EACH (j, c->paired_count)
            if (has_jumped(c, state, sites, control->step, flier, j))
                atomic_max(&control->watch.jumper, ~flier);
    }
}

KERNEL(name_jump)
{
    if (!is_due(c, control))
        return;
    for (uint k = 0; k < WATCHED_FLIERS && get_global_id(0) == 0; k++)
        control->watch.fliers[k] = 0;
    if (!control->watch.jumper)
        return;
    const uint jumper = ~control->watch.jumper;
    if (get_global_id(0) == 0)
        control->lost = FIELD(FIELD_ID, 0)[jumper];
    FOR_EACH (j, c->paired_count)
        if (has_jumped(c, state, sites, control->step, jumper, j))
            atomic_max(&control->watch.jumped, ~FIELD(FIELD_ID, 0)[j]);
}
