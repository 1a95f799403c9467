// Compiles the materials, and the rain, erosion and fracture that act on them.
#include "base/memory.h"
#include "model/grain.h"
#include "scene/stages.h"

static silt_status compile_bonds(const struct material *material, struct bond_law *law,
                                 silt_error *error)
{
    *law = material->bonds.law;
    if (law->reach > 0 && law->set_below > 1 && !given(law->stiffness) && !given(law->modulus))
        return REJECT(material->bonds.node, error, "give the bonds' 'stiffness' or 'modulus'");
    if (law->threshold > law->strength * fmax(law->hardening, 1))
        return REJECT(document_key(material->bonds.node, "threshold"), error,
                      "no bond could last: the strongest would have a strength of %g",
                      law->strength * fmax(law->hardening, 1));
    double *const twins[] = {&law->stiffness, &law->modulus, &law->damping, &law->damping_ratio};
    for (size_t k = 0; k < LENGTH(twins); k++)
        *twins[k] = given_or(*twins[k], 0);
    return SILT_OK;
}

static silt_status compile_substance(const struct material *material, struct substance *substance,
                                     silt_error *error)
{
    const struct water_block *water = &material->water;
    const bool stress = given(material->cohesion[DRY]) || given(material->cohesion[WET]);
    const double *strength = stress ? material->cohesion : material->epsilon;
    const tree *node = document_key(material->node, stress ? "cohesion" : "epsilon");
    if (given(strength[WET]) != given(strength[DRY]))
        return REJECT(node, error, "expected both 'wet' and 'dry'");
    if ((strength[WET] == 0) != (strength[DRY] == 0))
        return REJECT(node, error,
                      "this also keeps the grains apart, so it cannot be 0 at one end only; give a "
                      "small value");
    *substance = (struct substance){
        .water_max = water->node ? water->max : 1,
        .strength_wet = given_or(strength[WET], 0),
        .strength_dry = given_or(strength[DRY], 0),
        .is_stress = stress,
        .damping = given_or(material->surface.damping, 0),
        .damping_ratio = given_or(material->surface.damping_ratio, 0),
        .viscosity = given_or(material->viscosity, 0),
        .viscous_rate = given_or(material->viscous_rate, 0),
        .viscosity_cap = material->viscosity_cap,
        .mass_follows_water = material->mass_follows_water,
        .drying_rate =
            given_or(water->drying_rate, given_or(log(water->max) / water->drying_time, 0)),
        .drying_starts = water->drying_starts,
        .drying_scatter = water->drying_scatter,
        .exposure = water->exposure,
        .exchange = water->exchange,
    };
    return material->bonds.node ? compile_bonds(material, &substance->bonds, error) : SILT_OK;
}

// Only the materials that have grains count.
static void find_needs(const struct description *scene, struct plan *plan)
{
    struct model *model = &plan->model;
    struct needs *needs = &model->needs;
    model->list_range = model->pair.cutoff * model->pair.sigma_scale;
    for (int m = 0; m < model->material_count; m++) {
        struct substance *substance = &model->substances[m];
        if (plan->largest_volumes[m] == 0) {
            *substance = (struct substance){.water_max = substance->water_max, .viscosity_cap = 1};
            continue;
        }
        needs->soaking |=
            substance_is_listed(substance) && scene->output.fields.bits >> FIELD_EXPOSED & 1;
        needs->swelling |=
            substance->exchange > 0 || (scene->rain.count && substance->water_max > 1);
        needs->soaking |=
            substance_soaks(substance) || (scene->erosion.node && substance_bonds(substance));
        needs->bonds |= substance_bonds(substance);
        needs->drying |= needs->swelling || needs->soaking || substance->drying_rate > 0 ||
                         substance->bonds.set_below > 1;
        if (substance_bonds(substance))
            model->list_range = fmax(model->list_range, substance->bonds.reach);
    }
    if (needs->soaking)
        model->list_range = fmax(model->list_range, SOAK_RANGE);
}

static silt_status compile_rain(struct description *scene, struct plan *plan, silt_error *error)
{
    struct model *model = &plan->model;
    struct shower *showers = shelf_keep(plan->shelf, allocate(scene->rain.count, sizeof *showers));
    if (!showers)
        return FAIL_MEMORY(error);
    double most_water = 1;
    for (int m = 0; m < model->material_count; m++)
        if (plan->largest_volumes[m] > 0)
            most_water = fmax(most_water, model->substances[m].water_max);
    for (size_t k = 0; k < scene->rain.count; k++) {
        struct rain *rain = (struct rain *)scene->rain.items + k;
        if (most_water == 1)
            return REJECT(rain->node, error,
                          "no grains hold water; give their material a `water` block or a preset");
        rain->rate = given_or(rain->rate, 4 * log(most_water) / rain->duration);
        showers[k] = (struct shower){rain->at, rain->at + rain->duration, rain->rate};
    }
    model->showers = showers;
    model->shower_count = scene->rain.count;
    return SILT_OK;
}

static silt_status compile_fracture(const struct fracture_block *block, struct plan *plan,
                                    silt_error *error)
{
    struct fracture *fracture = &plan->model.fracture;
    if (!given(block->cells) && block->sites.count == 0)
        return REJECT(block->node, error, "give 'cells' or 'sites'");
    double first_birth = INFINITY;
    FOR_PARTICLES (plan)
        if (substance_bonds(grain_substance(&plan->model, particles, i)))
            first_birth = fmin(first_birth, batch->at);
    if (block->at < first_birth)
        return REJECT(
            document_key(block->node, "at"), error,
            "there is nothing to break yet: the first grains that can bond are born at %g",
            first_birth);
    fracture->cells = (size_t)given_or(block->cells, (double)block->sites.count);
    fracture->strength = block->bond_factor;
    if (block->sites.count == 0)
        return SILT_OK;
    fracture->sites =
        shelf_copy(plan->shelf, block->sites.items, 3 * fracture->cells * sizeof(double));
    return fracture->sites ? SILT_OK : FAIL_MEMORY(error);
}

silt_status materials_compile(struct description *scene, struct plan *plan, silt_error *error)
{
    struct model *model = &plan->model;
    for (int m = 0; m < model->material_count; m++)
        TRY(compile_substance((const struct material *)scene->materials.items + m,
                              &model->substances[m], error));
    find_needs(scene, plan);
    TRY(compile_rain(scene, plan, error));
    const tree *breaker = scene->erosion.node ? scene->erosion.node : scene->fracture.node;
    if (breaker && !model->needs.bonds)
        return REJECT(breaker, error,
                      "no grains can bond, so there is nothing to break; give their material a "
                      "`bonds` block or a preset");
    if (scene->erosion.node && !given(scene->erosion.interval) && scene->erosion.rounds != 1)
        return REJECT(scene->erosion.node, error, "give 'interval', or `rounds: 1`");
    model->erosion = (struct erosion){.threshold = scene->erosion.least_bonds,
                                      .dust_cohesion = scene->erosion.dust_cohesion,
                                      .remove = scene->erosion.remove};
    return scene->fracture.node ? compile_fracture(&scene->fracture, plan, error) : SILT_OK;
}
