// Reads the device's planes as rows in id order, where they lie.
#include "base/memory.h"
#include "pipeline/internal.h"

static uint32_t id_of(const struct pipeline *pipeline, size_t slot)
{
    return pipeline->view.state[plane_start(&pipeline->constants, FIELD_ID, 0) + slot].bits;
}

uint32_t view_row(const struct pipeline *pipeline, size_t slot)
{
    const uint32_t id = id_of(pipeline, slot);
    const uint64_t before = pipeline->view.present[id / 64] & ((UINT64_C(1) << id % 64) - 1);
    return pipeline->view.ranks[id / 64] + (uint32_t)__builtin_popcountll(before);
}

static silt_status rank_ids(struct pipeline *pipeline, silt_error *error)
{
    struct view *view = &pipeline->view;
    const size_t born = pipeline->control.born;
    const size_t words = born / 64 + 1;
    view->present = allocate(words, sizeof *view->present);
    view->ranks = allocate(words, sizeof *view->ranks);
    view->slots = allocate(pipeline->constants.count, sizeof *view->slots);
    if (!view->present || !view->ranks || !view->slots)
        return FAIL_MEMORY(error);
    for (size_t slot = 0; slot < pipeline->constants.count; slot++)
        if (id_of(pipeline, slot) < born)
            view->present[id_of(pipeline, slot) / 64] |= UINT64_C(1) << id_of(pipeline, slot) % 64;
    for (size_t k = 1; k < words; k++)
        view->ranks[k] = view->ranks[k - 1] + (uint32_t)__builtin_popcountll(view->present[k - 1]);
    for (uint32_t slot = 0; slot < pipeline->constants.count; slot++)
        if (id_of(pipeline, slot) < born)
            view->slots[view_row(pipeline, slot)] = slot;
    return SILT_OK;
}

silt_status view_open(struct pipeline *pipeline, silt_error *error)
{
    if (pipeline->view.state)
        return SILT_OK;
    TRY(kernels_launch(pipeline, KERNEL_PAIR_STRESSES, KERNEL_BOND_STRESSES, error));
    TRY(buffer_map(pipeline->device, &pipeline->buffers[BUFFER_STATE],
                   (void **)&pipeline->view.state, error));
    const silt_status status = rank_ids(pipeline, error);
    if (status != SILT_OK)
        view_close(pipeline, NULL);
    return status;
}

silt_status view_close(struct pipeline *pipeline, silt_error *error)
{
    const struct view view = pipeline->view;
    pipeline->view = (struct view){0};
    free(view.present);
    free(view.ranks);
    free(view.slots);
    return view.state
               ? buffer_unmap(pipeline->device, &pipeline->buffers[BUFFER_STATE], view.state, error)
               : SILT_OK;
}

silt_status view_read(struct backend *backend, enum field field, size_t first, size_t count,
                      double *values, silt_error *error)
{
    struct pipeline *pipeline = (struct pipeline *)backend;
    TRY(view_open(pipeline, error));
    const double scale = units_scale(&pipeline->units, FIELDS[field].dimension);
    const size_t tiles = (size_t)TILE_PLANES * pipeline->constants.stride;
    const int width = pipeline->model->width[field];
    for (int component = 0; component < width; component++) {
        const union word *plane =
            pipeline->view.state + plane_start(&pipeline->constants, field, component);
        for (size_t i = 0; i < count; i++) {
            const union word *word = plane + pipeline->view.slots[first + i];
            double *value = &values[i * (size_t)width + (size_t)component];
            if (field == FIELD_POSITION)
                *value =
                    pipeline->model->space.origin[component] +
                    (word[tiles].whole + word->bits * 0x1p-32) * pipeline->units.tile[component];
            else if (field == FIELD_AGE)
                *value = word->real * scale + (int32_t)((uint32_t)pipeline->step -
                                                        word[pipeline->constants.stride].bits) *
                                                  pipeline->model->dt;
            else if (FIELDS[field].traits & TRAIT_INTEGER)
                *value = word->whole;
            else
                *value = word->real * scale * (field == FIELD_EPSILON ? word->real : 1);
        }
    }
    return SILT_OK;
}
