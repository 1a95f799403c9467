// Warns of settings of mud that are valid, but can have no effect.
#include "scene/stages.h"

static void advise_on_bonds(const struct material *material, const struct substance *substance,
                            tree *warnings)
{
    const struct bond_law *law = &substance->bonds;
    if (substance->drying_rate == 0 || !substance_bonds(substance))
        return;
    if (law->set_below > substance->water_max)
        document_warn(warnings, document_key(material->bonds.node, "set_below"),
                      "%g is above water.max, so the grains are always set", law->set_below);
    const double strength =
        law->strength *
        (1 + (law->hardening - 1) * (1 - substance_wetness(substance, law->set_below)));
    if (law->threshold > strength)
        document_warn(warnings, document_key(material->bonds.node, "threshold"),
                      "the strength of the bonds between grains when they set is only %g, so those "
                      "will break at once",
                      strength);
}

static void advise_on_material(const struct description *scene, const struct plan *plan, int m)
{
    const struct material *material = (const struct material *)scene->materials.items + m;
    const struct substance *substance = &plan->model.substances[m];
    advise_on_bonds(material, substance, plan->warnings);
    if (substance->drying_rate > 0 && substance->drying_starts > scene->time.duration)
        document_warn(plan->warnings, document_key(material->water.node, "drying_starts"),
                      "drying starts at %.3g, after the run ends; give a longer time.duration, or "
                      "set water.drying_starts",
                      substance->drying_starts);
    if (surface_is_sticky(&material->surface) && !material->bonds.node)
        document_warn(plan->warnings, material->node,
                      "only set grains grip, so its adhesion needs a `bonds` block; `bonds: "
                      "{reach: 0}` gives grip alone");
}

static void advise_on_time(const tree *node, double at, const struct plan *plan)
{
    if (at > (double)plan->model.schedule.steps * plan->model.dt * (1 + 1e-12))
        document_warn(plan->warnings, document_key(node, "at"), "the run ends before this");
}

void advice_give(const struct description *scene, const struct plan *plan)
{
    for (int m = 0; m < plan->model.material_count; m++)
        advise_on_material(scene, plan, m);
    const struct emitter *emitters = scene->emitters.items;
    for (const struct emitter *emitter = emitters; emitter < emitters + scene->emitters.count;
         emitter++) {
        const bool rows_may_say = emitter->type == EMITTER_POINTS || emitter->type == EMITTER_FILE;
        if (plan->model.substances[emitter->species].drying_rate > 0 && !rows_may_say &&
            scene->rain.count == 0 && !given(emitter->attributes.values[FIELD_WATER][0]))
            document_warn(plan->warnings, emitter->node,
                          "its grains are born dry, so they have nothing to lose; give it `water`");
    }
    const struct collider *colliders = scene->colliders.items;
    for (size_t i = 0; i < scene->colliders.count; i++)
        if (surface_is_sticky(&colliders[i].surface) && !model_uses(&plan->model, FIELD_GRIP))
            document_warn(
                plan->warnings, colliders[i].node,
                "only set grains grip, and no material has a `bonds` block that lets them set");
    for (size_t i = 0; i < scene->rain.count; i++) {
        const struct rain *rain = (const struct rain *)scene->rain.items + i;
        advise_on_time(rain->node, rain->at, plan);
    }
    advise_on_time(scene->erosion.node, scene->erosion.at, plan);
    advise_on_time(scene->fracture.node, scene->fracture.at, plan);
}
