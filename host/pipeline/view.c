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
    if (!pipeline->view.present)
        return id;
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
    if (!view->present || !view->ranks)
        return FAIL_MEMORY(error);
    for (size_t slot = 0; slot < pipeline->constants.count; slot++)
        if (id_of(pipeline, slot) < born)
            view->present[id_of(pipeline, slot) / 64] |= UINT64_C(1) << id_of(pipeline, slot) % 64;
    for (size_t k = 1; k < words; k++)
        view->ranks[k] = view->ranks[k - 1] + (uint32_t)__builtin_popcountll(view->present[k - 1]);
    return SILT_OK;
}

static silt_status find_slots(struct pipeline *pipeline, silt_error *error)
{
    struct view *view = &pipeline->view;
    const size_t born = pipeline->control.born;
    if (born != pipeline->backend.count)
        TRY(rank_ids(pipeline, error));
    view->slots =
        memory_in_large_pages(((size_t)pipeline->constants.count + 1) * sizeof *view->slots);
    if (!view->slots)
        return FAIL_MEMORY(error);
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
    const silt_status status = find_slots(pipeline, error);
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

// One component of some rows.
struct column {
    const union word *plane;
    const uint32_t *slots;
    size_t count;
    double *values;
    size_t width;
};

static void read_coordinates(const struct pipeline *pipeline, int axis, struct column column)
{
    const union word *tiles = column.plane + (size_t)TILE_PLANES * pipeline->constants.stride;
    const double origin = pipeline->model->space.origin[axis];
    const double tile = pipeline->units.tile[axis];
    for (size_t i = 0; i < column.count; i++) {
        const uint32_t slot = column.slots[i];
        column.values[i * column.width] =
            origin + (tiles[slot].whole + column.plane[slot].bits * 0x1p-32) * tile;
    }
}

static void read_numbers(const struct pipeline *pipeline, enum field field, struct column column)
{
    const double scale = units_scale(&pipeline->units, FIELDS[field].dimension);
    const union word *plane = column.plane;
    const uint32_t *slots = column.slots;
    if (FIELDS[field].traits & TRAIT_INTEGER)
        for (size_t i = 0; i < column.count; i++)
            column.values[i * column.width] = plane[slots[i]].whole;
    else
        for (size_t i = 0; i < column.count; i++)
            column.values[i * column.width] = plane[slots[i]].real * scale;
    for (size_t i = 0; i < column.count && field == FIELD_EPSILON; i++) // its plane holds the root
        column.values[i] *= plane[slots[i]].real;
    const union word *birth_steps = plane + pipeline->constants.stride;
    for (size_t i = 0; i < column.count && field == FIELD_AGE; i++)
        column.values[i] +=
            (int32_t)((uint32_t)pipeline->step - birth_steps[slots[i]].bits) * pipeline->model->dt;
}

silt_status view_read(struct backend *backend, enum field field, size_t first, size_t count,
                      double *values, silt_error *error)
{
    struct pipeline *pipeline = (struct pipeline *)backend;
    TRY(view_open(pipeline, error));
    const int width = pipeline->model->width[field];
    for (int component = 0; component < width; component++) {
        const struct column column = {
            pipeline->view.state + plane_start(&pipeline->constants, field, component),
            pipeline->view.slots + first, count, values + component, (size_t)width};
        if (field == FIELD_POSITION)
            read_coordinates(pipeline, component, column);
        else
            read_numbers(pipeline, field, column);
    }
    return SILT_OK;
}
