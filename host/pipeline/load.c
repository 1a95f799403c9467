// Moves particles from the host's rows of doubles to the device's planes.
#include "base/memory.h"
#include "pipeline/internal.h"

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
            word->whole = (int32_t)value;
        else if (field == FIELD_EPSILON)
            word->real = (float)sqrt(value * scale);
        else
            word->real = (float)(value * scale);
    }
}

static silt_status load(struct pipeline *pipeline, struct particles *particles, uint32_t *slots,
                        silt_error *error)
{
    struct constants *constants = &pipeline->constants;
    struct buffer *buffer = &pipeline->buffers[BUFFER_STATE];
    pipeline->backend.count = constants->count = (uint32_t)particles->count;
    // Room to read a whole bundle past the end. An odd number of 128-byte lines keeps the planes
    // from competing for the same sets of a cache.
    constants->stride = (uint32_t)round_up(particles->count, 64) + 32;
    const size_t planes = constants_lay_out(pipeline->model, constants);
    TRY(buffer_create(pipeline->device, buffer, 4 * planes * constants->stride, "the particles",
                      error));
    TRY(neighbors_prepare(pipeline, particles, slots, error));
    void *state = NULL;
    TRY(buffer_map_zeroed(pipeline->device, buffer, &state, error));
    bonds_count(pipeline, particles, slots, state);
    for (int field = 0; field < FIELD_COUNT; field++) {
        for (int component = 0; component < particles->width[field]; component++)
            write_component(pipeline, particles, field, component, slots, state);
        particles_drop_field(particles, field);
    }
    TRY(buffer_unmap(pipeline->device, buffer, state, error));
    memory_trim();
    TRY(bonds_upload(pipeline, particles, slots, error));
    particles_free(particles);
    return neighbors_allocate(pipeline, false, error);
}

silt_status load_state(struct backend *backend, struct particles *particles, int64_t step,
                       silt_error *error)
{
    struct pipeline *pipeline = (struct pipeline *)backend;
    TRY(view_close(pipeline, error));
    for (int name = BUFFER_STATE; name <= BUFFER_BUCKETS; name++)
        buffer_release(&pipeline->buffers[name]);
    memory_trim();
    uint32_t *slots = allocate(particles->count, sizeof *slots);
    const silt_status status = slots ? load(pipeline, particles, slots, error) : FAIL_MEMORY(error);
    free(slots);
    memory_trim();
    return status == SILT_OK ? motion_begin(pipeline, step, error) : status;
}
