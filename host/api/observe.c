// Reads fields, observables and statistics out of a simulation.
#include <string.h>

#include "api/simulation.h"
#include "model/state.h"

static silt_status refuse_field(const char *name, silt_error *error)
{
    const char *names[FIELD_COUNT + 1];
    field_names(TRAIT_OUTPUT, names);
    struct text hint = {0};
    text_add_suggestion(&hint, name, names);
    error_set(error, "unknown field '%s'; %s", name, text_string(&hint));
    text_free(&hint);
    return SILT_BAD_INPUT;
}

static silt_status refuse_room(const char *name, size_t size, size_t capacity, silt_error *error)
{
    return FAIL(error, SILT_BAD_INPUT, "'%s' has %zu values, and there is room for %zu", name, size,
                capacity);
}

struct bond_reading {
    int32_t *ids;
    double *values;
    size_t capacity;
    size_t size;
};

static silt_status read_bond(const struct bond *bond, void *context, silt_error *error)
{
    (void)error;
    struct bond_reading *reading = context;
    for (int end = 0; end < 2; end++, reading->size++)
        if (reading->size < reading->capacity)
            reading->values[reading->size] = reading->ids[bond->rows[end]];
    return SILT_OK;
}

static silt_status read_bonds(struct backend *backend, struct bond_reading reading,
                              silt_error *error)
{
    silt_status status = state_read_ids(backend, &reading.ids, error);
    if (status == SILT_OK)
        status = backend->operations->visit_bonds(backend, read_bond, &reading, error);
    free(reading.ids);
    TRY(status);
    return reading.size > reading.capacity
               ? refuse_room("bonds", reading.size, reading.capacity, error)
               : SILT_OK;
}

static silt_status read_fragments(struct backend *backend, double *values, silt_error *error)
{
    int32_t *labels = NULL;
    const silt_status status = state_label_fragments(backend, &labels, NULL, NULL, error);
    for (size_t i = 0; i < backend->count && status == SILT_OK; i++)
        values[i] = labels[i];
    free(labels);
    return status;
}

silt_status silt_simulation_read(silt_simulation *simulation, const char *field, double *values,
                                 size_t capacity, silt_error *error)
{
    TRY(simulation_check(simulation, error));
    struct backend *backend = simulation->backend;
    if (pieces_have_name(field))
        return pieces_read_named(simulation, field, values, capacity, error);
    if (strcmp(field, "bonds") == 0)
        return read_bonds(backend, (struct bond_reading){NULL, values, capacity}, error);
    const struct model *model = &simulation->plan.model;
    const bool images = strcmp(field, "image") == 0;
    const int found = images ? FIELD_POSITION : field_find(field, TRAIT_OUTPUT);
    if (found < 0)
        return refuse_field(field, error);
    if (!model_uses(model, found))
        return FAIL(error, SILT_BAD_INPUT,
                    "the scene does not use '%s'; add it to output.fields to read it", field);
    const size_t size = backend->count * (size_t)model->width[found];
    if (capacity < size)
        return refuse_room(field, size, capacity, error);
    if (found == FIELD_FRAGMENT)
        return read_fragments(backend, values, error);
    if (size)
        TRY(backend->operations->read(backend, found, 0, backend->count, values, error));
    for (size_t k = 0; k < size && found == FIELD_POSITION; k++) {
        double image = 0;
        const double wrapped =
            space_wrap_for_output(&model->space, (int)(k % 3), values[k], false, &image);
        values[k] = images ? image : wrapped;
    }
    return SILT_OK;
}

silt_status simulation_observe(silt_simulation *simulation, struct observation *observation,
                               silt_error *error)
{
    TRY(simulation_check(simulation, error));
    const double count = (double)simulation->backend->count;
    const size_t *removed = simulation->tally.removed;
    const int64_t born =
        backend_born(simulation->backend, &simulation->plan.model, simulation->step);
    *observation = (struct observation){
        .step = simulation->step,
        .time = (double)simulation->step * simulation->plan.model.dt,
        .particle_count = count,
        .born_count = (double)born,
        .removed_count = (double)(simulation->eroded + removed[REMOVAL_AGE] +
                                  removed[REMOVAL_REGION] + removed[REMOVAL_BLOCKED]),
        .removed_by_age = (double)removed[REMOVAL_AGE],
        .removed_by_region = (double)removed[REMOVAL_REGION],
        .removed_by_blocking = (double)removed[REMOVAL_BLOCKED],
        .removed_by_erosion = (double)simulation->eroded};
    TRY(simulation->backend->operations->total(simulation->backend, &observation->totals, error));
    observation->mean_water = count > 0 ? observation->totals.water / count : 1;
    observation->temperature =
        count > 1 ? 2 * observation->totals.kinetic_energy / (3 * count - 3) : 0;
    return SILT_OK;
}

silt_status silt_simulation_observe(silt_simulation *simulation, silt_report **report,
                                    silt_error *error)
{
    struct observation observation = {0};
    const silt_status status = simulation_observe(simulation, &observation, error);
    tree *root = tree_create(SILT_MAP);
    tree_add_number(root, "step", (double)observation.step);
    tree_add_number(root, "time", observation.time);
    for (const struct observable *item = OBSERVABLES; item->name; item++) {
        const double *value = observable_value(item, &observation);
        if (item->width > 1)
            tree_add_numbers(root, item->name, value, (size_t)item->width);
        else
            tree_add_number(root, item->name, *value);
    }
    return tree_finish(root, status, report, error);
}

silt_status silt_simulation_describe(const silt_simulation *simulation, silt_report **report,
                                     silt_error *error)
{
    tree *root = tree_create(SILT_MAP);
    tree_add_text(root, "device", simulation->backend->device_name);
    tree_add_text(root, "kernels", simulation->backend->kernels);
    tree_add_number(root, "particles", (double)simulation->backend->count);
    tree_add_number(root, "dt", simulation->plan.model.dt);
    tree_add_number(root, "step", (double)simulation->step);
    tree_add_number(root, "steps", (double)simulation->plan.model.schedule.steps);
    simulation->backend->operations->describe(simulation->backend, root);
    return tree_finish(root, pieces_describe(simulation, root, error), report, error);
}
