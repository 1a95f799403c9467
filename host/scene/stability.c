// Finds the longest time step that is safe. docs/model.md states the rules.
#include "pieces/pieces.h"
#include "scene/impacts.h"
#include "scene/stages.h"

// Radians of an oscillation per step. These keep a bounce's energy, where little damps it.
static const double PAIR_PHASE = 0.5;
static const double CONTACT_PHASE = 0.3;
static const double LIGHT_DAMPING = 0.1; // of critical
// The rate at which a packing's fastest mode would grow without bound, times this.
static const double STABILITY_MARGIN = 1.25;

// The fewest steps in the time 1 / exchange. With fewer, a grain could give away more than it has.
static const double EXCHANGE_STEPS = 16 * SOAK_STEPS;

static silt_status check_exchange(const struct description *scene, const struct model *model,
                                  silt_error *error)
{
    for (int m = 0; m < model->material_count; m++) {
        const double exchange = model->substances[m].exchange;
        if (EXCHANGE_STEPS * exchange * scene->time.dt > 1 + 1e-9)
            return REJECT(document_key(scene->time.node, "dt"), error,
                          "this step is too long for the water.exchange of '%s', %g; use `dt: "
                          "auto`, or at most %g",
                          material_name((const struct material *)scene->materials.items + m),
                          exchange, 1 / (EXCHANGE_STEPS * exchange));
    }
    return SILT_OK;
}

static silt_status check_overlaps(const struct description *scene, const struct plan *plan,
                                  struct batch *batch, struct extremes *most, silt_error *error)
{
    const tree *emitters = document_key(scene->node, "emitters");
    const tree *node = batch->at > 0 ? emitters->children[batch->emitter] : emitters;
    const size_t buried =
        overlap_with_colliders(&plan->model, batch->at, &batch->particles, 0.5, NULL);
    if (buried)
        document_warn(
            plan->warnings, node,
            "%zu particles start over half a radius deep in a collider, and will be thrown out; %s",
            buried, overlap_remedy(&plan->model));
    struct closest closest;
    TRY(overlap_find(&plan->model, &batch->particles, 0, &closest, error));
    silt_error description;
    const enum overlap overlap = overlap_describe(&plan->model, &closest, &description);
    if (overlap == OVERLAP_TOTAL)
        return REJECT(node, error, "%s", description.message);
    if (overlap == OVERLAP_DEEP)
        document_warn(plan->warnings, node, "%s", description.message);
    batch->crowded = buried || overlap == OVERLAP_DEEP;
    most->compression = fmax(most->compression, pow(closest.ratio, -6));
    return SILT_OK;
}

// A packing's fastest mode, in which a grain moves against all of its neighbours.
struct mode {
    double frequency; // squared
    double damping;
};

// Returns the steps per unit time that a single, lightly damped pair needs.
static double add_pairs(const struct model *model, const struct extremes *most,
                        const struct coating *grain, struct mode *mode)
{
    if (grain->epsilon == 0)
        return 0;
    const double radius = grain->radius;
    const double epsilon = sqrt(grain->epsilon * most->epsilon_per_area) * radius;
    const double energy =
        fmax(grain->mass * most->energy_per_mass, most->energy_per_area * radius * radius);
    // x = (σ/r)^6 where the impact comes to rest: ε (x² - x) is its energy and that at birth.
    const double x = 0.5 + sqrt(pow(fmax(most->compression, 1) - 0.5, 2) + energy / epsilon);
    const double sigma = 2 * model->pair.sigma_scale * radius;
    const double stiffness = epsilon * (156 * x * x - 42 * x) * cbrt(x) / (sigma * sigma);
    // An impact squeezes a grain along one axis, and a crowded birth along all.
    mode->frequency += (most->compression > 1 ? 8 : 4) * stiffness / grain->mass;
    mode->damping += 8 * sqrt(grain->damping * most->damping) / grain->mass;
    const double critical =
        sqrt(2 * grain->mass * pair_stiffness(&model->pair, grain->epsilon, radius));
    return grain->damping < LIGHT_DAMPING * critical
               ? sqrt(2 * stiffness / grain->mass) / PAIR_PHASE
               : 0;
}

static void add_bonds(const struct model *model, const struct extremes *most,
                      const struct bond_law *law, const struct coating *grain, struct mode *mode)
{
    const double bonds = fmax(6 * law->reach * law->reach * law->reach, 12);
    const double stiffness =
        most->bond_stiffness +
        most->bond_modulus * (grain->radius + model->census.paired_radius.high);
    const double damping =
        law->damping + 2 * law->damping_ratio * sqrt(stiffness * grain->mass / 2);
    mode->frequency += 2 * bonds / 3 * stiffness / grain->mass;
    mode->damping += 2 * bonds / 3 * damping / grain->mass;
}

// Each of these gives the steps per unit time that a particle needs.
static double contact_rate(const struct model *model, int species, const struct coating *grain)
{
    double rate = 0;
    for (int k = 0; k < model->obstacle_count; k++) {
        const struct contact *contact = &model->obstacles[k].contacts[species];
        const double stiffness = contact_stiffness(contact, grain->radius);
        const double grip =
            model_uses(model, FIELD_GRIP) ? contact_grip_stiffness(contact, grain->radius) : 0;
        rate = fmax(rate, sqrt(fmax(stiffness, grip) / grain->mass) / CONTACT_PHASE +
                              contact_damping(contact, stiffness, grain->mass) / grain->mass);
    }
    return rate;
}

static double grain_rate(const struct model *model, const struct extremes *most,
                         const struct particles *particles, size_t i)
{
    const struct substance *substance = grain_substance(model, particles, i);
    double fastest = EXCHANGE_STEPS * substance->exchange;
    struct coating states[3];
    for (int k = grain_extremes(model, particles, i, states) - 1; k >= 0; k--) {
        struct mode mode = {0, 0};
        fastest = fmax(fastest, add_pairs(model, most, &states[k], &mode));
        if (substance_bonds(substance))
            add_bonds(model, most, &substance->bonds, &states[k], &mode);
        // Verlet is stable while (ω h)² + 2 Γ h < 4.
        const double limit =
            (mode.damping + sqrt(mode.damping * mode.damping + 4 * mode.frequency)) / 4;
        fastest = fmax(fastest, STABILITY_MARGIN * limit);
        if (!grain_is_of_piece(particles, i))
            fastest = fmax(fastest,
                           contact_rate(model, (int)(substance - model->substances), &states[k]));
    }
    return fastest;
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
    double driven_rate = 0;
    TRY(drive_compile(scene, plan, &driven_rate, error));
    struct extremes most = impacts_find(plan);
    for (size_t i = 0; i < plan->batch_count; i++)
        if (!plan->batches[i].clear)
            TRY(check_overlaps(scene, plan, &plan->batches[i], &most, error));
    TRY(check_exchange(scene, model, error));
    pieces_stiffen(scene, plan, &most);
    if (model->obstacle_count)
        contacts_compile(scene, plan, &most);

    double rate = pieces_rate(scene, plan, &most);
    FOR_PARTICLES (plan) {
        rate = fmax(rate, grain_rate(model, &most, particles, i));
        if (model->explicit_drag)
            rate = fmax(rate, explicit_drag_rate(model, &most, particles, i));
    }
    rate = hypot(rate, driven_rate); // springs and contacts can act on one particle
    *safe_step = rate > 0 ? 1 / rate : INFINITY;
    plan->top_speed = sqrt(most.squared_speed);
    return SILT_OK;
}
