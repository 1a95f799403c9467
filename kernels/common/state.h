// How kernels reach the state, and how they share out the slots.
#pragma once

#include "common/kit.h"
#include "common/records.h"

// Every kernel takes the same arguments, so the host binds them in one place. `sites`, `motions`
// and `coats` repeat what a grain reads of a neighbour, four words to a slot. `colliders` and
// `rates` have a row for each step of a batch.
#define KERNEL(name)                                                                               \
    kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void name(                      \
        constant struct constants *restrict c, global struct control *restrict control,            \
        global uint *restrict state, global uint *restrict work, global uint4 *restrict sites,     \
        global uint4 *restrict motions, global uint4 *restrict coats, global uint *restrict list,  \
        global uint *restrict bonds, global uint *restrict buckets,                                \
        global uint *restrict partials, global const struct device_collider *restrict colliders,   \
        global const float *restrict rates, global const float *restrict tables,                   \
        global const uint *restrict kit, global const uint *restrict cues,                         \
        global uint *restrict nodes, global uint *restrict births, global uint4 *restrict pieces,  \
        global const ulong *restrict paths)

INLINE uint moment_of(global const struct control *control)
{
    return control->step - control->first_moment;
}

#define PLANE(buffer, plane) ((buffer) + (size_t)(plane)*c->stride)
#define FLOAT_PLANE(buffer, plane) ((global float *)PLANE(buffer, plane))
#define FIELD(field, component) PLANE(state, c->first_plane[field] + (component))
#define FLOAT_FIELD(field, component) ((global float *)FIELD(field, component))
#define USES(field) (c->first_plane[field] != ABSENT)
#define SCRATCH(plane) FIELD(FIELD_FORCE, plane)

// FOR_EACH visits single items, and FOR_EACH_BUNDLE the first of each LANES. A CPU work-item takes
// a run of them; GPU work-items take turns, so that their accesses coalesce.
#if CPU_FAMILY
#define FOR_SPAN(i, count, increment)                                                              \
    for (uint i = get_global_id(0) * CPU_SPAN,                                                     \
              span_end = i + CPU_SPAN < (count) ? i + CPU_SPAN : (count);                          \
         i < span_end; i += (increment))
#define FOR_EACH(i, count) FOR_SPAN(i, count, 1)
#define FOR_EACH_BUNDLE(i, count) FOR_SPAN(i, count, LANES)
#else
#define FOR_EACH(i, count) for (uint i = get_global_id(0); i < (count); i += get_global_size(0))
#define FOR_EACH_BUNDLE FOR_EACH
#endif

// The address need not be valid.
#if CPU_FAMILY && defined(__clang__) && defined(__AVX2__)
#define prefetch_line(address) __builtin_prefetch((const void *)(size_t)(address))
#else
#define prefetch_line(address) ((void)(address))
#endif

// The bundle of LANES slots from i on. Planes are padded, so the last bundle is whole.
#define BITS_AT(plane, i) (*(global bits *)((plane) + (i)))
#define REAL_AT(plane, i) (*(global real *)((plane) + (i)))

// A field that the scene may not use.
#define FIELD_OR(field, component, i, fallback)                                                    \
    (USES(field) ? REAL_AT(FIELD(field, component), i) : (real)(fallback))

// The lanes that hold a particle.
INLINE mask is_present(constant struct constants *c, global uint *state, uint born, uint i)
{
    return c->kit.transient ? BITS_AT(FIELD(FIELD_ID, 0), i) < born : (bits)0 == 0U;
}

INLINE mask is_stopped(constant struct constants *c, global uint *state, uint i)
{
    return (USES(FIELD_STOPPED) ? BITS_AT(FIELD(FIELD_STOPPED, 0), i) : (bits)0) != 0U;
}

// The lanes that are not grains of a rigid piece, which kernels/pieces/ moves.
INLINE mask is_loose(constant struct constants *c, global uint *state, uint i)
{
    return (USES(FIELD_PIECE) ? as_whole(BITS_AT(FIELD(FIELD_PIECE, 0), i)) : (whole)-1) < 0;
}

// Copies a bundle's state to where the pair force reads it. The size of a `hidden` lane is NaN,
// which fails every test of range, and dashpots see a `still` one at rest.
INLINE void publish_masked(constant struct constants *c, global uint *state, global uint4 *sites,
                           global uint4 *motions, uint i, mask hidden, mask still)
{
    bits words[4];
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        words[axis] = BITS_AT(FIELD(FIELD_POSITION, axis), i);
    words[3] =
        hidden ? (bits)NO_SIZE : as_bits(c->sigma_scale * REAL_AT(FIELD(FIELD_RADIUS, 0), i));
    store_records(sites + i, words);
    if (USES(FIELD_DAMPING)) {
        UNROLLED
        for (int axis = 0; axis < 3; axis++)
            words[axis] = still ? (bits)0 : BITS_AT(FIELD(FIELD_VELOCITY, axis), i);
        words[3] = as_bits(real_sqrt(REAL_AT(FIELD(FIELD_DAMPING, 0), i)));
        store_records(motions + i, words);
    }
}

// For particles that are all there, and all free to move.
INLINE void publish(constant struct constants *c, global uint *state, global uint4 *sites,
                    global uint4 *motions, uint i)
{
    publish_masked(c, state, sites, motions, i, (mask)0, (mask)0);
}
