// Tabulates the dials, the force fields and the count of births for each coming step, in device
// units.
#include <float.h>

#include "pipeline/internal.h"

#define PER(length, mass, time)                                                                    \
    (1 / units_scale(&pipeline->units, (struct dimension){length, mass, time}))

static float within_range(double value)
{
    return (float)fmax(fmin(value, FLT_MAX / 4), -FLT_MAX / 4);
}

static struct device_field convert_field(const struct pipeline *pipeline, size_t index,
                                         int64_t step)
{
    const struct model *model = pipeline->model;
    const struct force *force = &model->toolkit.forces[index];
    const struct force_now now = force_at(force, step, model->dt);
    const double *numbers = now.numbers;
    // The law's own m is in device units, and where mass is ignored it has none.
    const int m = !force->ignore_mass;
    const double push = PER(1, m, -2);
    const double product =
        numbers[KNOB_STRENGTH] * (force->own_masses ? pipeline->units.mass : numbers[KNOB_MASS]);
    const bool turns = force->kind == FORCE_ORBIT || force->kind == FORCE_SPIN;
    const double strengths[] = {
        [FORCE_WIND] = numbers[KNOB_STRENGTH] * PER(0, m - 1, 0),
        [FORCE_ATTRACTOR] = product * PER(3, 0, -2),
        [FORCE_CONTAINER] = numbers[KNOB_STRENGTH] * push,
        [FORCE_ORBIT] = product * PER(2, -m, -2),
        [FORCE_SPIN] = product * PER(0, -m, -2),
        [FORCE_CUSTOM] = push,
    };
    const double vector = force->kind == FORCE_WIND
                              ? PER(1, 0, -1)
                              : (turns || force->kind == FORCE_ALIGN ? 1 : push);
    struct device_field field = {
        .position = kit_point(pipeline, &model->space, now.position),
        .kind = force->kind,
        .active = now.active,
        .groups = force->groups,
        .region = force->region < 0 ? ABSENT : (uint32_t)(model->obstacle_count + force->region),
        .outside = force->outside,
        .shape = (uint32_t)(model->obstacle_count + force->shape),
        .ignore_mass = force->ignore_mass,
        .first = (uint32_t)kit_first_word(model, index),
        .count = (uint32_t)force->count,
        .source_kind = force->sources ? SOURCE_NODES + force->own_masses : SOURCE_POINTS,
        .turn = (uint32_t)force->turn,
        .strength = within_range(strengths[force->kind]),
        .least = within_range(numbers[KNOB_MIN_FORCE] * push),
        .most = within_range(numbers[KNOB_MAX_FORCE] * (turns ? PER(0, 0, -2) : push)),
        .softening = (float)(numbers[KNOB_SOFTENING] * PER(1, 0, 0)),
        .stiffness = (float)(numbers[KNOB_STIFFNESS] * PER(0, m, -2)),
        .damping = (float)(numbers[KNOB_DAMPING] * PER(0, m, -1)),
        .speed = (float)(numbers[KNOB_SPEED] * PER(0, 0, -1)),
        .max_speed = within_range(numbers[KNOB_MAX_SPEED] * PER(0, 0, -1)),
        .amplitude = (float)(numbers[KNOB_AMPLITUDE] * vector),
        .per_size = force->waves ? (float)(pipeline->units.length / numbers[KNOB_SIZE]) : 0,
        .clock = (float)now.clock,
    };
    for (int axis = 0; axis < 3; axis++)
        field.vector[axis] = (float)(now.vector[axis] * vector);
    return field;
}

static void write_cue(const struct pipeline *pipeline, int64_t step, union word *row)
{
    const struct model *model = pipeline->model;
    struct cue *cue = (struct cue *)row;
    *cue = (struct cue){(uint32_t)backend_born(&pipeline->backend, model, step),
                        (float)((double)step * model->dt)};
    struct device_dial *dials = (struct device_dial *)(cue + 1);
    for (uint32_t k = 1; k < model->toolkit.dial_count; k++) {
        const struct dial_now now = dial_at(&model->toolkit, k, step, model->dt);
        const double scale = 1 / units_scale(&pipeline->units, model->toolkit.dials[k].dimension);
        for (int axis = 0; axis < 3; axis++) {
            dials[k].value[axis] = (float)(now.value[axis] * scale);
            dials[k].rate[axis] = (float)(now.rate[axis] * scale * pipeline->units.time);
            dials[k].change[axis] = (float)(now.change[axis] * scale);
        }
    }
    for (size_t k = 0; k < model->toolkit.force_count; k++)
        ((struct device_field *)(row + pipeline->constants.kit.first_field))[k] =
            convert_field(pipeline, k, step);
}

silt_status cues_prepare(struct pipeline *pipeline, silt_error *error)
{
    const struct model *model = pipeline->model;
    struct kit_layout *layout = &pipeline->constants.kit;
    layout->field_count = (uint32_t)model->toolkit.force_count;
    layout->first_field =
        (uint32_t)((sizeof(struct cue) + model->toolkit.dial_count * sizeof(struct device_dial)) /
                   4);
    if (model_has_guides(model) || model_is_transient(model))
        layout->cue_words =
            layout->first_field + layout->field_count * (uint32_t)(sizeof(struct device_field) / 4);
    return buffer_create(pipeline->device, &pipeline->buffers[BUFFER_CUES],
                         sizeof(union word) * (TABULATED_STEPS + 1) * layout->cue_words,
                         "the keyframes", error);
}

silt_status cues_upload(struct pipeline *pipeline, int64_t steps, silt_error *error)
{
    const struct buffer *buffer = &pipeline->buffers[BUFFER_CUES];
    union word *rows = NULL;
    TRY(buffer_map_zeroed(pipeline->device, buffer, (void **)&rows, error));
    for (int64_t moment = 0; moment <= steps; moment++)
        write_cue(pipeline, pipeline->step + moment,
                  rows + (size_t)moment * pipeline->constants.kit.cue_words);
    return buffer_unmap(pipeline->device, buffer, rows, error);
}
