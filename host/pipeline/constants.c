// Restates the model in device units, for the kernels.
#include <float.h>

#include "pipeline/internal.h"

// A tile is at least this many of the longest pair ranges. More would coarsen the quantum; fewer
// would shrink the space that FARTHEST_TILE spans.
static const double RANGES_PER_TILE = 16;

static double power_of_two_below(double value)
{
    return value > 0 ? ldexp(1, ilogb(value)) : 1;
}

double units_scale(const struct units *units, struct dimension dimension)
{
    return ldexp(1, dimension.length * ilogb(units->length) + dimension.mass * ilogb(units->mass) +
                        dimension.time * ilogb(units->time));
}

void units_split(const struct units *units, const struct space *space, int axis, double x,
                 uint32_t *offset, int32_t *tile)
{
    const double tiles = (x - space->origin[axis]) / units->tile[axis];
    const uint64_t quanta = (uint64_t)llrint(ldexp(tiles, 32));
    *offset = (uint32_t)quanta;
    *tile = (int32_t)(quanta >> 32);
}

static void choose_units(struct pipeline *pipeline)
{
    const struct model *model = pipeline->model;
    const struct census *census = &model->census;
    struct units *units = &pipeline->units;
    units->length = power_of_two_below(2 * census->typical_radius);
    units->mass = power_of_two_below(census->typical_mass);
    units->time = power_of_two_below(model->dt);

    const double range = 2 * census->paired_radius.high * model->list_range;
    // A scene that starts out wide has room to grow wider.
    const double least_tile =
        fmax(RANGES_PER_TILE * fmax(range, units->length), census->farthest * 8 / FARTHEST_TILE);
    for (int axis = 0; axis < 3; axis++) {
        const double period = model->space.period[axis];
        const int bits = period > least_tile ? ilogb(period / least_tile) : 0;
        units->tile[axis] = period > 0 ? ldexp(period, -bits) : 2 * power_of_two_below(least_tile);
        pipeline->constants.period_bits[axis] = period > 0 ? bits : -1;
        pipeline->constants.quantum[axis] = (float)ldexp(units->tile[axis] / units->length, -32);
        pipeline->constants.tiles_per_length[axis] = (float)(units->length / units->tile[axis]);
    }
}

uint32_t constants_kick_planes(const struct model *model)
{
    if (!model_has_contacts(model) || model->integrator != INTEGRATOR_VERLET ||
        !model_has_drag(model))
        return 0;
    return model_shapes_drag(model) ? 3 : 1;
}

uint32_t constants_lay_out(const struct model *model, struct constants *constants)
{
    uint32_t planes = constants_kick_planes(model);
    constants->kick_plane = 0;
    constants->entries_plane = model->needs.bonds ? planes++ : ABSENT;
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (field == FIELD_FORCE)
            constants->sorted_planes = planes;
        constants->first_plane[field] = model_stores(model, field) ? planes : ABSENT;
        if (model_stores(model, field))
            planes += (uint32_t)model->width[field] +
                      (field == FIELD_POSITION ? TILE_PLANES : field == FIELD_AGE);
    }
    return kit_lay_out(model, &constants->kit, planes);
}

static void set_pair_law(struct pipeline *pipeline)
{
    const struct model *model = pipeline->model;
    const struct pair_law *law = &model->pair;
    struct constants *constants = &pipeline->constants;
    constants->sigma_scale = (float)law->sigma_scale;
    constants->cutoff = (float)law->cutoff;
    constants->list_range = (float)model->list_range;
    constants->shared_sigma =
        (float)(2 * law->sigma_scale * model->census.paired_radius.high / pipeline->units.length);
    constants->shared_epsilon =
        (float)(model->census.paired_epsilon.high /
                units_scale(&pipeline->units, FIELDS[FIELD_EPSILON].dimension));
    if (law->shifted) {
        constants->force_shift = (float)(12 * pow(law->cutoff, -13) - 6 * pow(law->cutoff, -7));
        constants->energy_shift = (float)(pow(law->cutoff, -12) - pow(law->cutoff, -6));
    }
    constants->damping_ramp = (float)(1 / fmax(law->cutoff - 1 / law->sigma_scale, 1e-20));
}

static void set_materials(const struct model *model, struct constants *constants)
{
    constants->material_count = (uint32_t)model->material_count;
    constants->seed = (uint32_t)model->seed;
    constants->coated = model->needs.bonds || model->needs.soaking;
    constants->swelling = model->needs.swelling;
    constants->between_cells = (float)model->fracture.strength;
    constants->dust_cohesion = (float)model->erosion.dust_cohesion;
    for (int m = 0; m < model->material_count; m++) {
        constants->mismatched |= model->substances[m].bonds.mismatch > 0;
        constants->bonds_by_ratio |= model->substances[m].bonds.damping_ratio > 0;
    }
}

silt_status constants_prepare(struct pipeline *pipeline, silt_error *error)
{
    const struct model *model = pipeline->model;
    const struct units *units = &pipeline->units;
    struct constants *constants = &pipeline->constants;
    choose_units(pipeline);
    set_pair_law(pipeline);
    constants->step = (float)(model->dt / units->time);
    for (int axis = 0; axis < 3; axis++)
        constants->gravity[axis] =
            (float)(model->gravity[axis] / units_scale(units, (struct dimension){1, 0, -2}));
    // airresist has no one unit: it is a rate in the linear term, and per length in the quadratic.
    const double mass = model->drag_ignores_mass ? 1 : units->mass;
    constants->linear_drag = (float)(units->time / mass);
    constants->quadratic_drag = (float)(units->length / mass);
    constants->runaway_squared =
        (float)fmin(pow(model->runaway_kick * units->time / units->length, 2), FLT_MAX);
    constants->drag_ignores_mass = model->drag_ignores_mass;
    set_materials(model, constants);
    constants_lay_out(model, constants);
    TRY(buffer_create(pipeline->device, &pipeline->buffers[BUFFER_CONSTANTS], sizeof *constants,
                      "the constants", error));
    TRY(buffer_create(pipeline->device, &pipeline->buffers[BUFFER_CONTROL], sizeof(struct control),
                      "the control block", error));
    TRY(tables_upload(pipeline, error));
    TRY(kit_upload(pipeline, error));
    TRY(cues_prepare(pipeline, error));
    return moments_prepare(pipeline, error);
}
