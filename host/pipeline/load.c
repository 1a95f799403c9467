// Moves particles from the host's rows of doubles to the device's planes.
#include "base/memory.h"
#include "pipeline/internal.h"

static void write_age(const struct pipeline *pipeline, double age, union word *word, size_t stride)
{
    const double steps = fmin(fmax(round(age / pipeline->model->dt), -0x1p30), 0x1p30);
    word->real = (float)((age - steps * pipeline->model->dt) / pipeline->units.time);
    word[stride].bits = (uint32_t)(pipeline->step - (int64_t)steps);
}

void load_field(const struct pipeline *pipeline, const struct particles *particles,
                enum field field, const uint32_t *slots, union word *state)
{
    const size_t stride = slots ? pipeline->constants.stride : 1;
    const double scale = 1 / units_scale(&pipeline->units, FIELDS[field].dimension);
    for (int component = 0; component < particles->width[field]; component++) {
        union word *plane =
            state + (pipeline->constants.first_plane[field] + (size_t)component) * stride;
        for (size_t i = 0; i < particles->count; i++) {
            const double value = particles_row(particles, field, i)[component];
            union word *word = plane + (slots ? slots[i] : i * pipeline->constants.sorted_planes);
            if (field == FIELD_POSITION)
                units_split(&pipeline->units, &pipeline->model->space, component, value,
                            &word->bits, &word[TILE_PLANES * stride].whole);
            else if (field == FIELD_AGE)
                write_age(pipeline, value, word, stride);
            else if (FIELDS[field].traits & TRAIT_INTEGER)
                word->whole = (int32_t)value;
            else if (field == FIELD_EPSILON)
                word->real = (float)sqrt(value * scale);
            else
                word->real = (float)(value * scale);
        }
    }
}

static silt_status load(struct pipeline *pipeline, struct particles *particles, uint32_t *slots,
                        silt_error *error)
{
    struct constants *constants = &pipeline->constants;
    pipeline->backend.count = constants->count = (uint32_t)particles->count;
    neighbors_assign(pipeline, particles, slots);
    union word *state = NULL;
    TRY(slots_create(pipeline, &state, error));
    bonds_count(pipeline, particles, slots, state);
    for (int field = 0; field < FIELD_COUNT; field++) {
        load_field(pipeline, particles, field, slots, state);
        particles_drop_field(particles, field);
    }
    TRY(buffer_unmap(pipeline->device, &pipeline->buffers[BUFFER_STATE], state, error));
    memory_trim();
    TRY(bonds_upload(pipeline, particles, slots, error));
    TRY(pieces_upload(pipeline, &particles->assembly, pipeline->step, error));
    particles_free(particles);
    TRY(neighbors_prepare(pipeline, error));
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
    pipeline->step = step;
    uint32_t *slots = allocate(particles->count, sizeof *slots);
    const silt_status status = slots ? load(pipeline, particles, slots, error) : FAIL_MEMORY(error);
    free(slots);
    memory_trim();
    return status == SILT_OK ? motion_begin(pipeline, step, error) : status;
}
