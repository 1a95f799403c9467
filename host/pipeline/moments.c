// Tabulates what the kernels need to know of each coming step: the colliders' poses, and the
// weather.
#include "pipeline/internal.h"

static struct device_collider convert(const struct pipeline *pipeline, int index, int64_t step)
{
    const struct model *model = pipeline->model;
    const struct units *units = &pipeline->units;
    const struct solid *solid = &model_solid(model, index)->solid;
    const struct pose pose = model_pose(model, index, step);
    struct device_collider collider = {
        .kind = solid->kind,
        .first_shear = (uint32_t)model_solid(model, index)->first_shear,
        .rounding = (float)(solid->rounding / units->length),
        .cell = (float)(solid->cell / units->length),
        .first_sample = (uint32_t)tables_first_sample(model, index),
    };
    for (int axis = 0; axis < 3; axis++) {
        units_split(units, &model->space, axis, space_wrap(&model->space, axis, pose.origin[axis]),
                    &collider.offset[axis], &collider.tile[axis]);
        for (int k = 0; k < 3; k++)
            collider.axes[k][axis] = (float)pose.axes[k][axis];
        collider.velocity[axis] = (float)(pose.velocity[axis] * units->time / units->length);
        collider.spin[axis] = (float)(pose.spin[axis] * units->time);
        const double tile = units->tile[axis] / units->length;
        const double coarse = round(pose.axes[2][axis] * 512) / 512;
        collider.coarse_rise[axis] = (float)(coarse * tile);
        collider.fine_rise[axis] = (float)((pose.axes[2][axis] - coarse) * tile);
        collider.center[axis] = (float)(solid->center[axis] / units->length);
        collider.mirror[axis] = (float)(solid->mirror[axis] / units->length);
        collider.half_size[axis] = (float)(solid->half_size[axis] / units->length);
        collider.samples[axis] = (uint32_t)solid->samples[axis];
    }
    return collider;
}

static silt_status upload_poses(struct pipeline *pipeline, int64_t steps, silt_error *error)
{
    const struct buffer *buffer = &pipeline->buffers[BUFFER_COLLIDERS];
    struct device_collider *colliders = NULL;
    TRY(buffer_map_zeroed(pipeline->device, buffer, (void **)&colliders, error));
    struct device_collider *next = colliders;
    for (int64_t moment = 0; moment <= steps; moment++)
        for (int k = 0; k < model_solid_count(pipeline->model); k++)
            *next++ = convert(pipeline, k, pipeline->step + moment);
    return buffer_unmap(pipeline->device, buffer, colliders, error);
}

static silt_status upload_weather(struct pipeline *pipeline, int64_t steps, silt_error *error)
{
    const struct buffer *buffer = &pipeline->buffers[BUFFER_RATES];
    float *rates = NULL;
    TRY(buffer_map_zeroed(pipeline->device, buffer, (void **)&rates, error));
    float *next = rates;
    for (int64_t moment = 0; moment < steps; moment++)
        for (int m = 0; m < pipeline->model->material_count; m++)
            *next++ = (float)model_weather(pipeline->model, m, pipeline->step + moment);
    return buffer_unmap(pipeline->device, buffer, rates, error);
}

silt_status moments_prepare(struct pipeline *pipeline, silt_error *error)
{
    const struct model *model = pipeline->model;
    struct constants *constants = &pipeline->constants;
    constants->collider_count = (uint32_t)model->obstacle_count;
    constants->colliders_per_moment =
        model_has_moving_obstacles(model) ? (uint32_t)model_solid_count(model) : 0;
    const size_t poses = (size_t)model_solid_count(model) +
                         (size_t)TABULATED_STEPS * constants->colliders_per_moment;
    TRY(buffer_create(pipeline->device, &pipeline->buffers[BUFFER_COLLIDERS],
                      poses * sizeof(struct device_collider), "the colliders", error));
    TRY(buffer_create(pipeline->device, &pipeline->buffers[BUFFER_RATES],
                      sizeof(float) * (TABULATED_STEPS * constants->material_count + TABLE_PADDING),
                      "the drying rates", error));
    TRY(pieces_prepare(pipeline, TABULATED_STEPS, error));
    return upload_poses(pipeline, 0, error);
}

silt_status moments_upload(struct pipeline *pipeline, int64_t *steps, silt_error *error)
{
    const bool moving = pipeline->constants.colliders_per_moment > 0;
    const bool drying = pipeline->model->needs.drying;
    const bool cued = pipeline->constants.kit.cue_words > 0;
    const bool keyed = pipeline->constants.pieces.paths_per_moment > 0;
    if ((moving || drying || cued || keyed) && *steps > TABULATED_STEPS)
        *steps = TABULATED_STEPS;
    pipeline->control.first_moment = pipeline->control.step;
    if (moving)
        TRY(upload_poses(pipeline, *steps, error));
    if (keyed)
        TRY(pieces_upload_paths(pipeline, *steps, error));
    if (cued)
        TRY(cues_upload(pipeline, *steps, error));
    return drying ? upload_weather(pipeline, *steps, error) : SILT_OK;
}
