// How many bytes a step must move, and how fast the device can move any.
#include "base/memory.h"
#include "pipeline/internal.h"

enum {
    COPIED_BYTES = 1 << 27, // well past a processor's caches
    COPY_ROUNDS = 5
};

double traffic_per_particle(const struct model *model)
{
    if (model_has_contacts(model) || model_is_guided(model) || model->needs.drying)
        return 0;
    static const enum field read[] = {FIELD_MASS,    FIELD_AIRRESIST, FIELD_TARGETV,  FIELD_DRAG,
                                      FIELD_DRAGEXP, FIELD_DRAGSHAPE, FIELD_VISCOSITY};
    int words = 2 * (3 + 3); // the offsets and the velocity, in and out; tiles seldom change
    for (size_t k = 0; k < LENGTH(read) && model_has_drag(model); k++)
        words += model->width[read[k]];
    return 4 * (words + (model_shapes_drag(model) ? model->width[FIELD_ORIENT] : 0));
}

static silt_status time_copies(struct pipeline *pipeline, struct buffer buffers[BUFFER_COUNT],
                               struct kernel *kernel, silt_error *error)
{
    const size_t size = (size_t)fmin(COPIED_BYTES, (double)pipeline->info.memory / 16) /
                        (16 * CPU_SPAN) * (16 * CPU_SPAN);
    for (int name = BUFFER_STATE; name <= BUFFER_WORK; name++) {
        void *bytes = NULL;
        TRY(buffer_create(pipeline->device, &buffers[name], size, "the test of bandwidth", error));
        TRY(buffer_map_zeroed(pipeline->device, &buffers[name], &bytes, error));
        TRY(buffer_unmap(pipeline->device, &buffers[name], bytes, error));
    }
    TRY(kernel_create(kernel, &pipeline->programs[PROGRAM_CONTROL], "copy_words", error));
    TRY(kernel_bind(kernel, buffers, BUFFER_COUNT, error));
    for (int round = 0; round < COPY_ROUNDS; round++) {
        kernel->seconds = 0;
        TRY(kernel_launch(pipeline->device, kernel,
                          size / 16 / (pipeline->cpu_family ? CPU_SPAN : 1), error));
        TRY(buffer_read(pipeline->device, &buffers[BUFFER_WORK], 0, 4, &(uint32_t){0}, error));
        if (kernel->seconds > 0)
            pipeline->copy_rate = fmax(pipeline->copy_rate, 2 * (double)size / kernel->seconds);
    }
    return SILT_OK;
}

silt_status traffic_measure_copy(struct pipeline *pipeline, silt_error *error)
{
    struct buffer buffers[BUFFER_COUNT] = {0};
    struct kernel kernel = {0};
    const silt_status status = time_copies(pipeline, buffers, &kernel, error);
    kernel_release(&kernel);
    buffer_release(&buffers[BUFFER_STATE]);
    buffer_release(&buffers[BUFFER_WORK]);
    return status;
}
