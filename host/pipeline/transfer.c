// Moves fields between the host's rows of doubles and the device's planes.
#include "base/memory.h"
#include "pipeline/internal.h"

union word {
    float real;
    uint32_t bits;
    int32_t whole;
};

// In words.
static size_t plane_start(const struct constants *constants, enum field field, int component)
{
    return ((size_t)constants->first_plane[field] + (size_t)component) * constants->stride;
}

static void write_component(const struct pipeline *pipeline, const struct particles *particles,
                            enum field field, int component, const uint32_t *slots,
                            union word *state)
{
    const double scale = 1 / units_scale(&pipeline->units, FIELDS[field].dimension);
    const size_t tiles = (size_t)TILE_PLANES * pipeline->constants.stride;
    union word *plane = state + plane_start(&pipeline->constants, field, component);
    for (size_t i = 0; i < particles->count; i++) {
        const double value = particles_row(particles, field, i)[component];
        union word *word = plane + slots[i];
        if (field == FIELD_POSITION)
            units_split(&pipeline->units, &pipeline->model->space, component, value, &word->bits,
                        &word[tiles].whole);
        else if (FIELDS[field].traits & TRAIT_INTEGER)
            word->bits = (uint32_t)value;
        else
            word->real = (float)(value * scale);
    }
}

static silt_status load(struct pipeline *pipeline, const struct particles *particles,
                        uint32_t *slots, silt_error *error)
{
    struct constants *constants = &pipeline->constants;
    struct buffer *buffer = &pipeline->buffers[BUFFER_STATE];
    constants->count = (uint32_t)particles->count;
    // Room to read a whole bundle past the end. An odd number of 128-byte lines keeps the planes
    // from competing for the same sets of a cache.
    constants->stride = (uint32_t)round_up(particles->count, 64) + 32;
    const size_t planes = constants_lay_out(pipeline->model, constants);
    TRY(buffer_create(pipeline->device, buffer, 4 * planes * constants->stride, "the particles",
                      error));
    TRY(neighbors_prepare(pipeline, particles, slots, error));
    void *state = NULL;
    TRY(buffer_map_zeroed(pipeline->device, buffer, &state, error));
    for (int field = 0; field < FIELD_COUNT; field++)
        for (int component = 0; component < pipeline->model->width[field]; component++)
            write_component(pipeline, particles, field, component, slots, state);
    return buffer_unmap(pipeline->device, buffer, state, error);
}

silt_status transfer_load(struct backend *backend, const struct particles *particles, int64_t step,
                          silt_error *error)
{
    struct pipeline *pipeline = (struct pipeline *)backend;
    uint32_t *slots = allocate(particles->count, sizeof *slots);
    const silt_status status = slots ? load(pipeline, particles, slots, error) : FAIL_MEMORY(error);
    free(slots);
    return status == SILT_OK ? motion_begin(pipeline, step, error) : status;
}

static silt_status read_plane(struct pipeline *pipeline, enum field field, int component,
                              union word *words, silt_error *error)
{
    return buffer_read(pipeline->device, &pipeline->buffers[BUFFER_STATE],
                       4 * plane_start(&pipeline->constants, field, component),
                       4 * (size_t)pipeline->constants.count, words, error);
}

// `staging` has room for three planes.
static silt_status read_field(struct pipeline *pipeline, enum field field, double *values,
                              union word *staging, silt_error *error)
{
    const size_t count = pipeline->constants.count;
    union word *ids = staging;
    union word *words = staging + count;
    union word *tiles = staging + 2 * count;
    TRY(read_plane(pipeline, FIELD_ID, 0, ids, error));
    const double scale = units_scale(&pipeline->units, FIELDS[field].dimension);
    const int width = pipeline->model->width[field];
    for (int component = 0; component < width; component++) {
        TRY(read_plane(pipeline, field, component, words, error));
        if (field == FIELD_POSITION)
            TRY(read_plane(pipeline, field, TILE_PLANES + component, tiles, error));
        for (size_t slot = 0; slot < count; slot++) {
            // Particles do not die, so an id is also a row.
            double *value = &values[ids[slot].bits * (size_t)width + (size_t)component];
            if (field == FIELD_POSITION)
                *value = pipeline->model->space.origin[component] +
                         (tiles[slot].whole + words[slot].bits * 0x1p-32) *
                             pipeline->units.tile[component];
            else
                *value = FIELDS[field].traits & TRAIT_INTEGER ? words[slot].bits
                                                              : words[slot].real * scale;
        }
    }
    return SILT_OK;
}

silt_status transfer_read(struct backend *backend, enum field field, double *values,
                          silt_error *error)
{
    struct pipeline *pipeline = (struct pipeline *)backend;
    union word *staging = allocate(pipeline->constants.count, 3 * sizeof *staging);
    const silt_status status =
        staging ? read_field(pipeline, field, values, staging, error) : FAIL_MEMORY(error);
    free(staging);
    return status;
}
