// Makes the state's slots, and more of them when a stream has filled them.
#include <string.h>

#include "base/memory.h"
#include "pipeline/internal.h"

silt_status slots_create(struct pipeline *pipeline, union word **state, silt_error *error)
{
    struct constants *constants = &pipeline->constants;
    struct buffer *buffer = &pipeline->buffers[BUFFER_STATE];
    // Room to read a whole bundle past the end. An odd number of 128-byte lines keeps the planes
    // from competing for the same sets of a cache.
    constants->stride = (uint32_t)round_up(constants->count, 64) + 32;
    TRY(buffer_create(pipeline->device, buffer,
                      4 * (size_t)constants->kit.plane_count * constants->stride, "the particles",
                      error));
    TRY(buffer_map_zeroed(pipeline->device, buffer, (void **)state, error));
    for (size_t slot = 0; slot < constants->count && constants->kit.transient; slot++) {
        (*state)[plane_start(constants, FIELD_ID, 0) + slot].bits = ABSENT;
        (*state)[plane_start(constants, FIELD_RADIUS, 0) + slot].bits = NO_SIZE;
        for (int field = FIELD_PIECE; field <= FIELD_PIECE_GRAIN; field++)
            if (model_uses(pipeline->model, field))
                (*state)[plane_start(constants, field, 0) + slot].bits = ABSENT;
        if (model_uses(pipeline->model, FIELD_GRAIN_RADIUS))
            (*state)[plane_start(constants, FIELD_GRAIN_RADIUS, 0) + slot].bits = NO_SIZE;
    }
    return SILT_OK;
}

uint32_t slots_moved(const struct constants *old, const struct constants *now, uint32_t slot)
{
    for (uint32_t level = 0; level < old->level_count; level++)
        if (slot - old->levels[level].first_slot < old->levels[level].slot_count)
            return slot - old->levels[level].first_slot + now->levels[level].first_slot;
    return slot - old->paired_count + now->paired_count;
}

static silt_status copy_state(struct pipeline *pipeline, const struct constants *old,
                              const struct buffer *source, silt_error *error)
{
    const struct constants *now = &pipeline->constants;
    union word *from = NULL;
    union word *to = NULL;
    TRY(slots_create(pipeline, &to, error));
    TRY(buffer_map(pipeline->device, source, (void **)&from, error));
    for (size_t plane = 0; plane < now->sorted_planes; plane++) {
        for (uint32_t level = 0; level <= old->level_count; level++) {
            const bool paired = level < old->level_count;
            memcpy(to + plane * now->stride +
                       (paired ? now->levels[level].first_slot : now->paired_count),
                   from + plane * old->stride +
                       (paired ? old->levels[level].first_slot : old->paired_count),
                   sizeof *to *
                       (paired ? old->levels[level].slot_count : old->count - old->paired_count));
        }
    }
    TRY(buffer_unmap(pipeline->device, source, from, error));
    return buffer_unmap(pipeline->device, &pipeline->buffers[BUFFER_STATE], to, error);
}

// It happens before an evaluation, so the forces and the list need not be kept.
silt_status slots_grow(struct pipeline *pipeline, const uint32_t extra[MOST_LEVELS + 1],
                       silt_error *error)
{
    struct constants *constants = &pipeline->constants;
    const struct constants old = *constants;
    double count = constants->count;
    for (uint32_t level = 0; level <= MOST_LEVELS; level++) {
        count += extra[level];
        if (level < constants->level_count)
            constants->levels[level].slot_count += extra[level];
    }
    if (count > MOST_PARTICLES)
        return FAIL(error, SILT_NO_MEMORY, "the streams have filled the limit of %d particles",
                    MOST_PARTICLES);
    constants->count = (uint32_t)count;
    neighbors_lay_out(pipeline);
    for (int name = BUFFER_WORK; name <= BUFFER_LIST; name++)
        buffer_release(&pipeline->buffers[name]);
    struct buffer source = pipeline->buffers[BUFFER_STATE];
    pipeline->buffers[BUFFER_STATE] = (struct buffer){0};
    const silt_status status = copy_state(pipeline, &old, &source, error);
    buffer_release(&source);
    TRY(status);
    TRY(bonds_follow_slots(pipeline, &old, error));
    TRY(neighbors_prepare(pipeline, error));
    TRY(neighbors_allocate(pipeline, false, error));
    pipeline->control.stale = constants->paired_count > 0;
    pipeline->control.moved = 1;
    pipeline->growths++;
    return motion_bind(pipeline, error);
}
