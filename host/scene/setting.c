// Compiles the stage that the particles play on: gravity, space and the pair law.
#include <string.h>

#include "scene/stages.h"

static silt_status fit_domain(struct description *scene, silt_error *error)
{
    struct domain_block *domain = &scene->domain;
    const struct emitter *emitters = scene->emitters.items;
    for (size_t i = 0; i < scene->emitters.count; i++) {
        if (emitters[i].type != EMITTER_LATTICE)
            continue;
        double spacing = 0;
        TRY(lattice_spacing(&emitters[i], &spacing, error));
        for (int axis = 0; axis < 3; axis++) {
            domain->min[axis] = emitters[i].origin[axis];
            domain->max[axis] = emitters[i].origin[axis] + emitters[i].cells[axis] * spacing;
        }
        domain->fit = -1;
        return SILT_OK;
    }
    return REJECT(document_key(domain->node, "fit"), error, "there is no lattice emitter to fit");
}

static silt_status compile_domain(struct description *scene, struct model *model, silt_error *error)
{
    struct domain_block *domain = &scene->domain;
    if (domain->fit >= 0)
        TRY(fit_domain(scene, error));
    if (!given(domain->min[0]) || !given(domain->max[0]))
        return REJECT(domain->node, error, "give 'min' and 'max', or 'fit: lattice'");
    for (int axis = 0; axis < 3; axis++) {
        model->box_min[axis] = domain->min[axis];
        model->box[axis] = domain->max[axis] - domain->min[axis];
        if (!(model->box[axis] > 0) || !isfinite(model->box[axis]))
            return REJECT(document_key(domain->node, "max"), error,
                          "'max' must be above 'min' along %c", 'x' + axis);
        if (domain->periodic.bits >> axis & 1) {
            model->space.origin[axis] = domain->min[axis];
            model->space.period[axis] = model->box[axis];
        }
    }
    return SILT_OK;
}

silt_status setting_compile(struct description *scene, struct model *model, silt_error *error)
{
    model->seed = (uint64_t)scene->seed;
    model->integrator = scene->integrator;
    memcpy(model->gravity, scene->gravity, sizeof model->gravity);
    model->pair = (struct pair_law){scene->pair.sigma_scale, scene->pair.cutoff,
                                    scene->pair.truncation == TRUNCATION_SHIFTED_FORCE};
    model->explicit_drag = !scene->drag.implicit;
    model->drag_ignores_mass = scene->drag.ignore_mass;
    model->material_count = (int)scene->materials.count;
    return scene->domain.node ? compile_domain(scene, model, error) : SILT_OK;
}
