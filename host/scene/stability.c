// Finds the longest time step that is safe. docs/model.md states the rules.
#include "scene/impacts.h"
#include "scene/stages.h"

// Radians of the stiffest oscillation per step. A packing's fastest mode is about twice a single
// pair's, and Verlet fails at 2.
static const double PAIR_PHASE = 0.5;
static const double CONTACT_PHASE = 0.3;

static size_t count_buried(const struct model *model, const struct particles *particles)
{
    size_t buried = 0;
    for (size_t i = 0; i < particles->count; i++) {
        bool under = false;
        for (int p = 0; p < model->plane_count; p++)
            under |= plane_height(&model->planes[p], particles_row(particles, FIELD_POSITION, i)) <
                     0.5 * *particles_row(particles, FIELD_RADIUS, i);
        buried += under;
    }
    return buried;
}

static silt_status check_overlaps(const struct description *scene, const struct plan *plan,
                                  const struct batch *batch, struct extremes *most,
                                  silt_error *error)
{
    const tree *emitters = document_key(scene->node, "emitters");
    const tree *node = batch->at > 0 ? emitters->children[batch->emitter] : emitters;
    const size_t buried = count_buried(&plan->model, &batch->particles);
    if (buried)
        document_warn(
            plan->warnings, node,
            "%zu particles start over half a radius deep in a plane, and will be thrown out",
            buried);
    struct closest closest;
    TRY(overlap_find(&plan->model, &batch->particles, 0, &closest, error));
    silt_error description;
    const enum overlap overlap = overlap_describe(&closest, &description);
    if (overlap == OVERLAP_TOTAL)
        return REJECT(node, error, "%s", description.message);
    if (overlap == OVERLAP_DEEP)
        document_warn(plan->warnings, node, "%s", description.message);
    most->compression = fmax(most->compression, pow(closest.ratio, -6));
    return SILT_OK;
}

// Each of these gives the steps per unit time that a particle needs.
static double pair_rate(const struct model *model, const struct extremes *most,
                        const struct particles *particles, size_t i)
{
    const double own_epsilon = *particles_get(particles, FIELD_EPSILON, i);
    if (own_epsilon == 0)
        return 0;
    const double radius = *particles_row(particles, FIELD_RADIUS, i);
    const double mass = *particles_row(particles, FIELD_MASS, i);
    const double epsilon = sqrt(own_epsilon * most->epsilon_per_area) * radius;
    const double energy =
        fmax(mass * most->energy_per_mass, most->energy_per_area * radius * radius);
    // x = (σ/r)^6 where the impact comes to rest: ε (x² - x) is its energy and that at birth.
    const double x = 0.5 + sqrt(pow(fmax(most->compression, 1) - 0.5, 2) + energy / epsilon);
    const double sigma = 2 * model->pair.sigma_scale * radius;
    const double stiffness = epsilon * (156 * x * x - 42 * x) * cbrt(x) / (sigma * sigma);
    const double damping = sqrt(*particles_get(particles, FIELD_DAMPING, i) * most->damping);
    return sqrt(2 * stiffness / mass) / PAIR_PHASE + 6 * damping / mass;
}

static double contact_rate(const struct model *model, const struct particles *particles, size_t i)
{
    const double mass = *particles_row(particles, FIELD_MASS, i);
    double rate = 0;
    for (int p = 0; p < model->plane_count; p++) {
        const struct contact *contact =
            &model->planes[p].contacts[(int)*particles_row(particles, FIELD_SPECIES, i)];
        const double stiffness =
            contact_stiffness(contact, *particles_row(particles, FIELD_RADIUS, i));
        rate = fmax(rate, sqrt(stiffness / mass) / CONTACT_PHASE +
                              contact_damping(contact, stiffness, mass) / mass);
    }
    return rate;
}

static double explicit_drag_rate(const struct model *model, const struct extremes *most,
                                 const struct particles *particles, size_t i)
{
    const struct drag_rates drag = impacts_drag(model, particles, i);
    return 4 * (drag.linear + 2 * drag.quadratic * sqrt(most->squared_speed) +
                sqrt(drag.quadratic * vector_length(model->gravity)));
}

silt_status stability_compile(struct description *scene, struct plan *plan, double *safe_step,
                              silt_error *error)
{
    const struct model *model = &plan->model;
    struct extremes most = impacts_find(plan);
    for (size_t i = 0; i < plan->batch_count; i++)
        if (!plan->batches[i].clear)
            TRY(check_overlaps(scene, plan, &plan->batches[i], &most, error));
    if (model->plane_count)
        contacts_compile(scene, plan, &most);

    double rate = 0;
    FOR_PARTICLES (plan) {
        rate = fmax(rate,
                    fmax(pair_rate(model, &most, particles, i), contact_rate(model, particles, i)));
        if (model->explicit_drag)
            rate = fmax(rate, explicit_drag_rate(model, &most, particles, i));
    }
    *safe_step = rate > 0 ? 1 / rate : INFINITY;
    return SILT_OK;
}
