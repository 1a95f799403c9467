// The host's side of the watch for instability. The kernels that look for jumps are built only
// when a grain first moves far enough for one. Until they are queued, the device waits.
#include "pipeline/internal.h"

extern const char source_jumps[];

static const struct {
    const char *name;
    enum kernel_name shaped_like;
} KERNELS[WATCH_KERNELS] = {
    {"find_near_jumps", KERNEL_LIST_NEIGHBORS},
    {"find_far_jumps", KERNEL_COUNT_BUCKETS},
    {"name_jump", KERNEL_COUNT_BUCKETS},
};

static silt_status build(struct pipeline *pipeline, silt_error *error)
{
    TRY(program_build(pipeline->device, &pipeline->watch_program, source_jumps,
                      kernels_options(pipeline), !pipeline->cpu_family, error));
    for (int k = 0; k < WATCH_KERNELS; k++)
        TRY(kernel_create(&pipeline->watch_kernels[k], &pipeline->watch_program, KERNELS[k].name,
                          error));
    return SILT_OK;
}

silt_status watch_queue(struct pipeline *pipeline, silt_error *error)
{
    for (int k = 0; k < WATCH_KERNELS && pipeline->control.watch.queued; k++) {
        struct kernel *kernel = &pipeline->watch_kernels[k];
        pipeline->launches++;
        TRY(kernel_bind(kernel, pipeline->buffers, BUFFER_COUNT, error));
        TRY(kernel_launch(pipeline->device, kernel, kernels_items(pipeline, KERNELS[k].shaped_like),
                          error));
    }
    return SILT_OK;
}

silt_status watch_review(struct pipeline *pipeline, silt_error *error)
{
    struct control *control = &pipeline->control;
    if (control->lost != ABSENT) {
        pipeline->backend.failed_step = pipeline->step;
        if (control->watch.jumper)
            return backend_jumped(error, pipeline->step, control->lost, ~control->watch.jumped);
        if (control->watch.kicked == ~control->lost)
            return backend_kicked(error, pipeline->step, control->lost);
        return backend_unstable(error, pipeline->step, control->lost);
    }
    if (!control->watch.hasty || control->watch.queued)
        return SILT_OK;
    if (!pipeline->watch_program.handle)
        TRY(build(pipeline, error));
    control->watch.queued = 1;
    return buffer_write(pipeline->device, &pipeline->buffers[BUFFER_CONTROL], control, error);
}

void watch_release(struct pipeline *pipeline)
{
    for (int k = 0; k < WATCH_KERNELS; k++)
        kernel_release(&pipeline->watch_kernels[k]);
    program_release(&pipeline->watch_program);
}
