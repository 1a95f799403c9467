// Writes the constants of the materials and contacts, and the meshes' distances, in device units.
#include "pipeline/internal.h"

_Static_assert((int)MOST_SPECIES == (int)MOST_MATERIALS, "a table's row holds every material");

#define PER(length, mass, time) (1 / units_scale(units, (struct dimension){length, mass, time}))

static void write_substance(const struct pipeline *pipeline, const struct substance *substance,
                            float *column)
{
    const struct units *units = &pipeline->units;
    const struct bond_law *bonds = &substance->bonds;
    const double strength = substance->is_stress ? PER(-1, 1, -2) : PER(2, 1, -2);
    const double values[SUBSTANCE_CONSTANTS] = {
        [SUBSTANCE_WATER_MAX] = substance->water_max,
        [SUBSTANCE_PER_SPAN] = substance->water_max > 1 ? 1 / (substance->water_max - 1) : 0,
        [SUBSTANCE_STRENGTH_WET] = substance->strength_wet * strength,
        [SUBSTANCE_STRENGTH_DRY] = substance->strength_dry * strength,
        [SUBSTANCE_IS_STRESS] = substance->is_stress,
        [SUBSTANCE_DAMPING] = substance->damping * PER(0, 1, -1),
        [SUBSTANCE_DAMPING_FACTOR] =
            substance->damping_ratio * sqrt(2 * pair_stiffness(&pipeline->model->pair, 1, 1)),
        [SUBSTANCE_VISCOSITY_CAP] = substance->viscosity_cap,
        [SUBSTANCE_MASS_FOLLOWS] = substance->mass_follows_water,
        [SUBSTANCE_DRYING_SCATTER] = substance->drying_scatter,
        [SUBSTANCE_EXPOSURE] = substance->exposure,
        [SUBSTANCE_EXCHANGE] = substance->exchange * units->time,
        [SUBSTANCE_SET_BELOW] = bonds->set_below,
        [SUBSTANCE_REACH] = bonds->reach,
        [SUBSTANCE_BOND_STIFFNESS] = bonds->stiffness * PER(0, 1, -2),
        [SUBSTANCE_BOND_MODULUS] = bonds->modulus * PER(-1, 1, -2),
        [SUBSTANCE_BOND_DAMPING] = bonds->damping * PER(0, 1, -1),
        [SUBSTANCE_BOND_DAMPING_RATIO] = bonds->damping_ratio,
        [SUBSTANCE_BREAK_STRAIN] = bonds->break_strain,
        [SUBSTANCE_SCATTER] = bonds->scatter,
        [SUBSTANCE_BOND_STRENGTH] = bonds->strength,
        [SUBSTANCE_MISMATCH] = bonds->mismatch,
        [SUBSTANCE_THRESHOLD] = bonds->threshold,
        [SUBSTANCE_HARDENING] = bonds->hardening,
        [SUBSTANCE_LEAST_HOLD] = model_least_hold(pipeline->model, substance),
    };
    for (size_t k = 0; k < SUBSTANCE_CONSTANTS; k++)
        column[k * MOST_SPECIES] = (float)values[k];
}

static void write_contact(const struct pipeline *pipeline, const struct contact *contact,
                          float *column)
{
    const struct units *units = &pipeline->units;
    const double values[CONTACT_CONSTANTS] = {
        [CONTACT_STIFFNESS] = contact->stiffness * PER(0, 1, -2),
        [CONTACT_MODULUS] = contact->modulus * PER(-1, 1, -2),
        [CONTACT_DAMPING] = contact->damping * PER(0, 1, -1),
        [CONTACT_DAMPING_RATIO] = contact->damping_ratio,
        [CONTACT_FRICTION] = contact->friction,
        [CONTACT_ADHESION] = contact->adhesion * PER(1, 1, -2),
        [CONTACT_ADHESION_STRESS] = contact->adhesion_stress * PER(-1, 1, -2),
        [CONTACT_GRIP_STIFFNESS] = contact->grip_stiffness * PER(0, 1, -2),
        [CONTACT_GRIP_MODULUS] = contact->grip_modulus * PER(-1, 1, -2),
    };
    for (size_t k = 0; k < CONTACT_CONSTANTS; k++)
        column[k * (size_t)pipeline->model->material_count] = (float)values[k];
}

static size_t contact_table(const struct model *model, int obstacle)
{
    return CONTACT_TABLE + (size_t)obstacle * CONTACT_CONSTANTS * (size_t)model->material_count;
}

size_t tables_first_sample(const struct model *model, int obstacle)
{
    size_t first = contact_table(model, model->obstacle_count);
    for (int k = 0; k < obstacle; k++)
        first += solid_sample_count(&model_solid(model, k)->solid);
    return first;
}

silt_status tables_upload(struct pipeline *pipeline, silt_error *error)
{
    const struct model *model = pipeline->model;
    struct buffer *buffer = &pipeline->buffers[BUFFER_TABLES];
    TRY(buffer_create(pipeline->device, buffer,
                      4 * (tables_first_sample(model, model_solid_count(model)) + TABLE_PADDING),
                      "the materials and meshes", error));
    float *tables = NULL;
    TRY(buffer_map_zeroed(pipeline->device, buffer, (void **)&tables, error));
    for (int m = 0; m < model->material_count; m++)
        write_substance(pipeline, &model->substances[m], tables + m);
    for (int k = 0; k < model_solid_count(model); k++) {
        const struct obstacle *obstacle = model_solid(model, k);
        for (int m = 0; m < model->material_count && k < model->obstacle_count; m++)
            write_contact(pipeline, &obstacle->contacts[m], tables + contact_table(model, k) + m);
        float *samples = tables + tables_first_sample(model, k);
        for (size_t i = 0; i < solid_sample_count(&obstacle->solid); i++)
            samples[i] = (float)(obstacle->solid.distances[i] / pipeline->units.length);
    }
    return buffer_unmap(pipeline->device, buffer, tables, error);
}
