// Puts a window of births in vacant slots, in order of slot, as the host has planned. These kernels
// do nothing unless a window is due, so it does not matter where they stand in the queue.
#pragma once

#include "common/hash.h"
#include "motion/turning.h"
#include "primitives/scan.h"
#include "toolkit/scalar.h"

#define ADMISSION ((global struct admission *)births)
#define RUNS ((global const struct birth_run *)(ADMISSION + 1))
#define VACANT_MASKS ((global uint *)(RUNS + ADMISSION->run_count))
#define VACANT_COUNTS (VACANT_MASKS + slot_words(c) + 1)

INLINE uint slot_words(constant struct constants *c)
{
    return (c->count + SLOTS_A_WORD - 1) / SLOTS_A_WORD;
}

INLINE bool window_is_due(global const struct control *control)
{
    return control->admitting && control->births.planned && !control->births.crowded &&
           !control->bonds_needed;
}

KERNEL(mark_vacancies)
{
    if (!window_is_due(control))
        return;
    FOR_EACH (word, slot_words(c)) {
        uint vacant = 0;
        for (uint k = 0; k < SLOTS_A_WORD; k++) {
            const uint i = word * SLOTS_A_WORD + k;
            vacant |= (uint)((i < c->count) & (FIELD(FIELD_ID, 0)[i] == ABSENT)) << k;
        }
        VACANT_MASKS[word] = vacant;
        VACANT_COUNTS[word] = popcount(vacant);
    }
}

KERNEL(sum_vacancies)
{
    local uint shared[GROUP_SIZE];
    scan_sum_parts(VACANT_COUNTS, window_is_due(control) ? slot_words(c) : 0, partials, shared);
}

KERNEL(scan_vacancies)
{
    local uint shared[GROUP_SIZE];
    scan_within_parts(VACANT_COUNTS, window_is_due(control) ? slot_words(c) : 0, partials, shared);
}

INLINE uint vacant_before(constant struct constants *c, global uint *births, uint slot)
{
    const uint word = slot / SLOTS_A_WORD;
    return (word ? VACANT_COUNTS[word - 1] : 0) +
           popcount(VACANT_MASKS[word] & ((1U << slot % SLOTS_A_WORD) - 1));
}

// Lets `admit` go ahead, or else stalls the queue until the host has made more slots.
KERNEL(grant_births)
{
    if (get_global_id(0) > 0)
        return;
    control->births.granted = 0;
    if (!window_is_due(control))
        return;
    const uint index = control->admit_at % PLANNED_STEPS;
    global const struct birth_window *window = &ADMISSION->windows[index];
    for (uint level = 0; level <= MOST_LEVELS; level++) {
        const uint first = vacant_before(c, births, FIRST_SLOT_OF(c, level));
        const uint vacant = vacant_before(c, births, FIRST_SLOT_OF(c, level + 1)) - first;
        const uint needed = window->before[level + 1] - window->before[level];
        ADMISSION->ranks[level] = first;
        control->births.missing[level] = (int)(needed - vacant);
        control->births.crowded |= needed > vacant;
    }
    if (control->births.crowded)
        return;
    ADMISSION->window = index;
    control->births.granted = 1;
    control->births.planned -= window->steps;
    control->admit_at += window->steps;
    control->admitting = 0;
    control->stale |= window->before[MOST_LEVELS] > 0;
}

INLINE float birth_random(uint draw, uint part)
{
    return (float)(int)BIRTH_BITS(draw, part) * 0x1p-24f;
}

// Uniform in the unit ball: the greatest of three draws has the distribution of its radii.
INLINE void point_in_ball(uint draw, float point[3])
{
    float radius = 0;
    UNROLLED
    for (uint part = 0; part < 3; part++)
        radius = birth_random(draw, part) > radius ? birth_random(draw, part) : radius;
    const float z = 2 * birth_random(draw, 3) - 1;
    const float turns = birth_random(draw, 4);
    const float level = radius * sqrt(1 - z * z);
    point[0] = level * first_lane(sine_of_turns((real)(turns + 0.25f)));
    point[1] = level * first_lane(sine_of_turns((real)turns));
    point[2] = radius * z;
}

INLINE void give_birth(constant struct constants *c, global uint *state, global const uint *kit,
                       global const struct birth_run *run, uint number, uint i)
{
    global const uint *row =
        kit + run->pool + (size_t)((run->first_row + number) % run->pool_rows) * c->sorted_planes;
    for (uint plane = 0; plane < c->sorted_planes; plane++)
        PLANE(state, plane)[i] = row[plane];
    const float later = (float)number * run->spacing;
    FIELD(FIELD_ID, 0)[i] = run->first_id + number;
    FLOAT_FIELD(FIELD_AGE, 0)[i] = -(run->delay + later);
    FIELD(FIELD_AGE, 1)[i] = run->step;
    float spread[3];
    point_in_ball(run->first_draw + number, spread);
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        const float along = later * run->source_velocity[axis];
        const ulong place = (ulong)(coordinate_of(c, state, i, axis) +
                                    joined(run->place.offset[axis], (uint)run->place.tile[axis]) +
                                    (long)(along * (c->tiles_per_length[axis] * 0x1p32f)));
        FIELD(FIELD_POSITION, axis)[i] = (uint)place;
        FIELD(FIELD_POSITION, TILE_PLANES + axis)[i] = (uint)(place >> 32);
        FLOAT_FIELD(FIELD_VELOCITY, axis)
        [i] += run->spread * spread[axis] + run->inherited * run->source_velocity[axis];
        if (USES(FIELD_REST))
            FLOAT_FIELD(FIELD_REST, axis)[i] += run->rest[axis] + along;
    }
}

KERNEL(admit)
{
    if (!control->births.granted)
        return;
    global const struct birth_window *window = &ADMISSION->windows[ADMISSION->window];
    global const struct birth_run *runs = RUNS + window->first_run;
    global const uint *masks = VACANT_MASKS;
    FOR_EACH (i, c->count) {
        if (!(masks[i / SLOTS_A_WORD] >> i % SLOTS_A_WORD & 1))
            continue;
        uint level = i < c->paired_count ? 0 : MOST_LEVELS;
        while (i >= FIRST_SLOT_OF(c, level + 1))
            level++;
        const uint rank =
            window->before[level] + vacant_before(c, births, i) - ADMISSION->ranks[level];
        if (rank >= window->before[level + 1])
            continue;
        uint low = 0;
        for (uint high = window->run_count; high - low > 1;) {
            const uint middle = (low + high) / 2;
            high = runs[middle].first_rank <= rank ? high : middle;
            low = runs[middle].first_rank <= rank ? middle : low;
        }
        give_birth(c, state, kit, &runs[low], rank - runs[low].first_rank, i);
    }
}
