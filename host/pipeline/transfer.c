// Moves fields between the host's rows of doubles and the device's planes, one plane at a time.
#include "base/memory.h"
#include "pipeline/internal.h"

union word {
    float real;
    uint32_t bits;
    int32_t whole;
};

// Room for one component: a coordinate takes both planes, and anything else the first.
struct staging {
    uint32_t *order; // the slot of each row when loading, and the row of each slot when reading
    union word *first;
    union word *second;
};

static bool staging_create(struct staging *staging, size_t count)
{
    staging->order = allocate(count, sizeof *staging->order);
    staging->first = allocate(count, sizeof *staging->first);
    staging->second = allocate(count, sizeof *staging->second);
    return staging->order && staging->first && staging->second;
}

static void staging_free(struct staging *staging)
{
    free(staging->order);
    free(staging->first);
    free(staging->second);
}

static size_t plane_offset(const struct pipeline *pipeline, enum field field, int component)
{
    const struct constants *constants = &pipeline->constants;
    return 4 * ((size_t)constants->first_plane[field] + (size_t)component) * constants->stride;
}

static silt_status write_plane(struct pipeline *pipeline, enum field field, int component,
                               const void *words, silt_error *error)
{
    return buffer_write(pipeline->device, &pipeline->buffers[BUFFER_STATE],
                        plane_offset(pipeline, field, component),
                        4 * (size_t)pipeline->constants.count, words, error);
}

static silt_status read_plane(struct pipeline *pipeline, enum field field, int component,
                              void *words, silt_error *error)
{
    return buffer_read(pipeline->device, &pipeline->buffers[BUFFER_STATE],
                       plane_offset(pipeline, field, component),
                       4 * (size_t)pipeline->constants.count, words, error);
}

static silt_status write_component(struct pipeline *pipeline, const struct particles *particles,
                                   enum field field, int component, const struct staging *staging,
                                   silt_error *error)
{
    const double scale = 1 / units_scale(&pipeline->units, FIELDS[field].dimension);
    for (size_t i = 0; i < particles->count; i++) {
        const double value = particles_row(particles, field, i)[component];
        const uint32_t slot = staging->order[i];
        if (field == FIELD_POSITION)
            units_split(&pipeline->units, &pipeline->model->space, component, value,
                        &staging->first[slot].bits, &staging->second[slot].whole);
        else if (FIELDS[field].traits & TRAIT_INTEGER)
            staging->first[slot].bits = (uint32_t)value;
        else
            staging->first[slot].real = (float)(value * scale);
    }
    if (field == FIELD_POSITION)
        TRY(write_plane(pipeline, field, TILE_PLANES + component, staging->second, error));
    return write_plane(pipeline, field, component, staging->first, error);
}

static silt_status load(struct pipeline *pipeline, const struct particles *particles,
                        const struct staging *staging, silt_error *error)
{
    struct constants *constants = &pipeline->constants;
    constants->count = (uint32_t)particles->count;
    // Room to read a whole bundle past the end. An odd number of 128-byte lines keeps the planes
    // from competing for the same sets of a cache.
    constants->stride = (uint32_t)round_up(particles->count, 64) + 32;
    const size_t planes = constants_lay_out(pipeline->model, constants);
    TRY(buffer_create(pipeline->device, &pipeline->buffers[BUFFER_STATE],
                      4 * planes * constants->stride, "the particles", error));
    TRY(neighbors_prepare(pipeline, particles, staging->order, error));
    for (int field = 0; field < FIELD_COUNT; field++)
        for (int component = 0; component < pipeline->model->width[field]; component++)
            TRY(write_component(pipeline, particles, field, component, staging, error));
    return SILT_OK;
}

silt_status transfer_load(struct backend *backend, const struct particles *particles, int64_t step,
                          silt_error *error)
{
    struct pipeline *pipeline = (struct pipeline *)backend;
    struct staging staging;
    const silt_status status = staging_create(&staging, particles->count)
                                   ? load(pipeline, particles, &staging, error)
                                   : FAIL_MEMORY(error);
    staging_free(&staging);
    return status == SILT_OK ? motion_begin(pipeline, step, error) : status;
}

static silt_status read_field(struct pipeline *pipeline, enum field field, double *values,
                              const struct staging *staging, silt_error *error)
{
    // Particles do not die, so an id is also a row.
    TRY(read_plane(pipeline, FIELD_ID, 0, staging->order, error));
    const double scale = units_scale(&pipeline->units, FIELDS[field].dimension);
    const int width = pipeline->model->width[field];
    for (int component = 0; component < width; component++) {
        TRY(read_plane(pipeline, field, component, staging->first, error));
        if (field == FIELD_POSITION)
            TRY(read_plane(pipeline, field, TILE_PLANES + component, staging->second, error));
        for (size_t slot = 0; slot < pipeline->constants.count; slot++) {
            const union word word = staging->first[slot];
            double *value = &values[staging->order[slot] * (size_t)width + (size_t)component];
            if (field == FIELD_POSITION)
                *value = pipeline->model->space.origin[component] +
                         (staging->second[slot].whole + word.bits * 0x1p-32) *
                             pipeline->units.tile[component];
            else
                *value = FIELDS[field].traits & TRAIT_INTEGER ? word.bits : word.real * scale;
        }
    }
    return SILT_OK;
}

silt_status transfer_read(struct backend *backend, enum field field, double *values,
                          silt_error *error)
{
    struct pipeline *pipeline = (struct pipeline *)backend;
    struct staging staging;
    const silt_status status = staging_create(&staging, pipeline->constants.count)
                                   ? read_field(pipeline, field, values, &staging, error)
                                   : FAIL_MEMORY(error);
    staging_free(&staging);
    return status;
}
