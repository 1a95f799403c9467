// Compiles the stage that the particles play on: gravity, space, the pair law and the planes.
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

static silt_status add_plane(struct model *model, const tree *node, const double point[3],
                             const double normal[3], silt_error *error)
{
    if (model->plane_count == MOST_PLANES)
        return REJECT(node, error, "a scene may have at most %d planes, with the walls",
                      MOST_PLANES);
    if (!isnormal(vector_length(normal)))
        return REJECT(document_key(node, "normal"), error, "a normal needs a direction");
    struct plane *plane = &model->planes[model->plane_count++];
    memcpy(plane->point, point, sizeof plane->point);
    memcpy(plane->normal, normal, sizeof plane->normal);
    vector_normalize(plane->normal);
    vector_frame(plane->normal, plane->tangents[0], plane->tangents[1]);
    for (int axis = 0; axis < 3; axis++)
        if (normal[axis] != 0 && model->space.period[axis] > 0)
            return REJECT(document_key(node, "normal"), error,
                          "space is periodic along %c, so a plane's normal must be 0 along it",
                          'x' + axis);
    return SILT_OK;
}

static silt_status add_walls(const struct domain_block *domain, struct model *model,
                             silt_error *error)
{
    for (int axis = 0; axis < 3; axis++) {
        if (model->space.period[axis] > 0)
            continue;
        double normal[3] = {0, 0, 0};
        normal[axis] = 1;
        TRY(add_plane(model, domain->node, domain->min, normal, error));
        normal[axis] = -1;
        TRY(add_plane(model, domain->node, domain->max, normal, error));
    }
    return SILT_OK;
}

silt_status setting_compile(struct description *scene, struct model *model, silt_error *error)
{
    model->integrator = scene->integrator;
    memcpy(model->gravity, scene->gravity, sizeof model->gravity);
    model->pair = (struct pair_law){scene->pair.sigma_scale, scene->pair.cutoff,
                                    scene->pair.truncation == TRUNCATION_SHIFTED_FORCE};
    model->explicit_drag = !scene->drag.implicit;
    model->drag_ignores_mass = scene->drag.ignore_mass;
    model->material_count = (int)scene->materials.count;
    const struct material *materials = scene->materials.items;
    for (int m = 0; m < model->material_count; m++)
        model->water_max[m] = materials[m].water.node ? materials[m].water.max : 1;
    if (scene->domain.node)
        TRY(compile_domain(scene, model, error));

    // The colliders' planes come first, in their order.
    const struct collider *colliders = scene->colliders.items;
    for (size_t i = 0; i < scene->colliders.count; i++)
        TRY(add_plane(model, colliders[i].node, colliders[i].point, colliders[i].normal, error));
    if (scene->domain.node && scene->domain.boundary == BOUNDARY_WALL)
        TRY(add_walls(&scene->domain, model, error));
    return SILT_OK;
}
