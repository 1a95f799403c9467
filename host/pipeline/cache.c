// Lists what the device needs to go on with equal bits.
#include "model/harvested.h"
#include "pipeline/internal.h"

// Every buffer is kept whole, unless it is here.
static const enum {
    KEPT,
    SCRATCH, // only its size matters
    REMADE   // it follows from the model, or is uploaded before each use
} TREATMENT[BUFFER_COUNT] = {
    [BUFFER_CONSTANTS] = REMADE, [BUFFER_CONTROL] = REMADE, [BUFFER_PARTIALS] = SCRATCH,
    [BUFFER_COLLIDERS] = REMADE, [BUFFER_RATES] = REMADE,   [BUFFER_TABLES] = REMADE,
    [BUFFER_PATHS] = REMADE,     [BUFFER_KIT] = REMADE,     [BUFFER_CUES] = REMADE,
};

// Each member of struct pipeline that lasts from one step to the next, and bears on the result.
static void pass_members(struct pipeline *pipeline, struct cache *cache)
{
    CACHE_MEMBER(cache, pipeline->backend.count);
    CACHE_MEMBER(cache, pipeline->step);
    CACHE_MEMBER(cache, pipeline->constants);
    CACHE_MEMBER(cache, pipeline->control);
    cache_rig(cache, pipeline->model, &pipeline->pieces);
}

static silt_status pass_buffer(struct pipeline *pipeline, enum buffer_name name,
                               struct cache *cache, silt_error *error)
{
    struct buffer *buffer = &pipeline->buffers[name];
    size_t size = buffer->size;
    CACHE_MEMBER(cache, size);
    if (cache->failed || size == 0)
        return SILT_OK;
    if (cache->way == CACHE_RESTORE)
        TRY(buffer_create(pipeline->device, buffer, size, "the checkpoint's state", error));
    if (TREATMENT[name] == SCRATCH)
        return SILT_OK;
    void *bytes = NULL;
    if (cache->way != CACHE_MEASURE)
        TRY((cache->way == CACHE_SAVE ? buffer_map : buffer_map_zeroed)(pipeline->device, buffer,
                                                                        &bytes, error));
    cache_bytes(cache, "buffer", bytes, size);
    return bytes ? buffer_unmap(pipeline->device, buffer, bytes, error) : SILT_OK;
}

// What only tells how the steps were queued, so that equal states give equal files.
static void forget_queueing(struct control *control)
{
    control->first_moment = control->step;
    control->evaluating = control->closing = control->opening = control->bonding =
        control->locating = 0;
    control->watch.queued = control->births.granted = 0;
}

silt_status cache_pipeline(struct backend *backend, struct cache *cache, silt_error *error)
{
    struct pipeline *pipeline = (struct pipeline *)backend;
    TRY(view_close(pipeline, error));
    forget_queueing(&pipeline->control);
    cache_expect_text(cache, pipeline->info.name);
    cache_expect_text(cache, pipeline->info.driver);
    cache_expect(cache, "kernels", &pipeline->build_sum, sizeof pipeline->build_sum);
    cache_expect(cache, "units", &pipeline->units, sizeof pipeline->units);
    cache_expect_model(cache, pipeline->model);

    pass_members(pipeline, cache);
    for (int name = 0; name < BUFFER_COUNT; name++)
        if (TREATMENT[name] != REMADE)
            TRY(pass_buffer(pipeline, name, cache, error));
    if (!cache_restores(cache))
        return SILT_OK;
    pipeline->steps_per_rebuild = FIRST_STEPS_PER_REBUILD;
    TRY(kernels_bind(pipeline, error));
    return buffer_write(pipeline->device, &pipeline->buffers[BUFFER_CONTROL], &pipeline->control,
                        error);
}
