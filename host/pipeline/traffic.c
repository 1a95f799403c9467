// How many bytes a step must move, and how fast the device can move any.
#include "base/memory.h"
#include "pipeline/internal.h"

enum {
    COPIED_BYTES = 1 << 27, // well past a processor's caches
    COPY_ROUNDS = 5
};

// How often a step passes over a field: once if it reads it, and twice if it writes it too.
static int passes_over(const struct model *model, enum field field)
{
    switch (field) {
    case FIELD_POSITION: // the offsets; tiles seldom change
    case FIELD_VELOCITY:
    case FIELD_SHEAR:
        return 2;
    case FIELD_FORCE:
        return model_has_contacts(model) ? 2 : 0;
    case FIELD_MASS:
    case FIELD_DAMPING:
    case FIELD_GRIP:
    case FIELD_PIECE:
    case FIELD_PIECE_GRAIN:
        return 1;
    case FIELD_RADIUS:
        return model->needs.drying ? 2 : model_has_contacts(model);
    case FIELD_SPECIES:
        return model->needs.drying || model->obstacle_count > 0;
    case FIELD_WATER:
        return model->needs.drying ? 2 : 0;
    case FIELD_GRAIN_RADIUS:
    case FIELD_EXPOSED:
    case FIELD_PHASE:
        return model->needs.drying;
    case FIELD_EPSILON:
        return model->census.paired_epsilon.low < model->census.paired_epsilon.high;
    case FIELD_ID:
        return model_is_transient(model) || model->needs.drying;
    case FIELD_ORIENT:
        return model_shapes_drag(model);
    case FIELD_AIRRESIST:
    case FIELD_TARGETV:
    case FIELD_DRAG:
    case FIELD_DRAGEXP:
    case FIELD_DRAGSHAPE:
    case FIELD_VISCOSITY:
        return model_has_drag(model);
    default:
        return field >= FIELD_AGE && field <= FIELD_NODE;
    }
}

// The mean of a plane of counts, over the paired slots.
static silt_status mean_count(struct pipeline *pipeline, enum buffer_name name, uint32_t plane,
                              double *mean, silt_error *error)
{
    const size_t slots = pipeline->constants.paired_count;
    uint32_t *counts = allocate(slots, sizeof *counts);
    if (!counts)
        return FAIL_MEMORY(error);
    const silt_status status =
        buffer_read(pipeline->device, &pipeline->buffers[name],
                    4 * (size_t)plane * pipeline->constants.stride, 4 * slots, counts, error);
    *mean = 0;
    for (size_t i = 0; i < slots; i++)
        *mean += counts[i] / (double)slots;
    free(counts);
    return status;
}

// The words that a paired slot adds.
static silt_status count_paired(struct pipeline *pipeline, double *words, silt_error *error)
{
    const struct constants *constants = &pipeline->constants;
    double neighbors = 0;
    double bonds = 0;
    TRY(mean_count(pipeline, BUFFER_WORK, WORK_NEIGHBOR_COUNT, &neighbors, error));
    if (constants->bond_room)
        TRY(mean_count(pipeline, BUFFER_STATE, constants->entries_plane, &bonds, error));
    const int records =
        4 * (1 + model_uses(pipeline->model, FIELD_DAMPING) + (constants->coated != 0));
    const double lists = neighbors + 2 * bonds;
    const double step = 2 * records + 3 + lists; // with the anchor
    // The state and the bonds go out and come back.
    const double rebuild = 4 * (constants->sorted_planes + 2 * bonds) + records + 3 + neighbors;
    *words = step + rebuild / pipeline->steps_per_rebuild;
    return SILT_OK;
}

silt_status traffic_count(struct pipeline *pipeline, silt_error *error)
{
    const struct model *model = pipeline->model;
    const struct constants *constants = &pipeline->constants;
    double words = 2 * constants_kick_planes(model);
    for (int field = 0; field < FIELD_COUNT; field++)
        words += model_stores(model, field) ? model->width[field] * passes_over(model, field) : 0;
    double paired = 0;
    if (constants->paired_count)
        TRY(count_paired(pipeline, &paired, error));
    const double pieces = model->needs.pieces ? (double)pipeline->buffers[BUFFER_PIECES].size : 0;
    pipeline->traffic =
        (4 * (words * constants->count + paired * constants->paired_count) + pieces) /
        fmax((double)pipeline->backend.count, 1);
    return SILT_OK;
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
