// Settles the constants of each contact between a material and a collider. docs/model.md states the
// rules for the defaults.
#include "scene/impacts.h"
#include "scene/stages.h"

static const double DEFAULT_DAMPING_RATIO = 0.5;

// For one material.
struct moduli {
    double needed; // to keep its grains out of the colliders
    double wanted; // to be harder than the grains are to each other, too
    double stable; // the most that a given time step allows
};

// The acceleration with which the wind presses a particle against a collider.
static double wind_load(const struct model *model, const struct particles *particles, size_t i)
{
    const double *wind = particles_get(particles, FIELD_TARGETV, i);
    double inward = 0;
    for (const struct obstacle *obstacle = model->obstacles;
         obstacle < model->obstacles + model->obstacle_count; obstacle++) {
        const bool facing_one_way = obstacle_is_plane(obstacle) && obstacle->rotate.count == 0;
        inward = fmax(inward, facing_one_way ? -vector_dot(wind, obstacle->rest.axes[2])
                                             : vector_length(wind));
    }
    const struct drag_rates drag = impacts_drag(model, particles, i);
    return (drag.linear + drag.quadratic * vector_length(wind)) * inward;
}

static void find_moduli(const struct description *scene, const struct plan *plan,
                        const struct extremes *most, struct moduli materials[MOST_MATERIALS])
{
    const struct model *model = &plan->model;
    for (int material = 0; material < MOST_MATERIALS; material++)
        materials[material] = (struct moduli){0, 0, INFINITY};
    FOR_PARTICLES (plan) {
        struct moduli *moduli = &materials[(int)*particles_row(particles, FIELD_SPECIES, i)];
        const double radius = *particles_row(particles, FIELD_RADIUS, i);
        const double mass = *particles_row(particles, FIELD_MASS, i);
        const double load = 100 * vector_length(model->gravity) +
                            10 * (wind_load(model, particles, i) + plan->driven_acceleration);
        const double needed = mass * fmax(4 * most->squared_speed / radius, load) / radius;
        const struct bond_law *bonds = &grain_substance(model, particles, i)->bonds;
        double wanted = fmax(needed, bonds->stiffness / 2 + bonds->modulus * radius);
        struct coating states[3];
        for (int k = grain_extremes(model, particles, i, states) - 1; k >= 0; k--)
            wanted =
                fmax(wanted, 3 * pair_stiffness(&model->pair, states[k].epsilon, states[k].radius));
        if (wanted == 0) // nothing moves, so any will do
            wanted = mass * pow(frames_per_time(&scene->time), 2);
        moduli->needed = fmax(moduli->needed, needed / (2 * radius));
        moduli->wanted = fmax(moduli->wanted, wanted / (2 * radius));
        if (given(scene->time.dt))
            moduli->stable =
                fmin(moduli->stable, mass * pow(0.5 / scene->time.dt, 2) / (2 * radius));
    }
}

static struct contact combine(const struct surface *collider, struct surface *material,
                              double modulus)
{
    const struct surface *spring =
        given(collider->stiffness) || given(collider->modulus) ? collider : material;
    if (!given(spring->stiffness) && !given(spring->modulus) && modulus > 0)
        material->modulus = modulus;
    const struct surface *dashpot =
        given(collider->damping) || given(collider->damping_ratio) ? collider : material;
    const bool damping_given = given(dashpot->damping) || given(dashpot->damping_ratio);
    const struct surface *glue =
        given(collider->adhesion) || given(collider->adhesion_stress) ? collider : material;
    const struct surface *grip =
        given(collider->grip_stiffness) || given(collider->grip_modulus) ? collider : material;
    const bool grip_given = given(grip->grip_stiffness) || given(grip->grip_modulus);
    return (struct contact){
        .stiffness = given_or(spring->stiffness, 0),
        .modulus = given_or(spring->modulus, 0),
        .damping = given_or(dashpot->damping, 0),
        .damping_ratio =
            damping_given ? given_or(dashpot->damping_ratio, 0) : DEFAULT_DAMPING_RATIO,
        .friction = given_or(collider->friction, material->friction),
        .adhesion = given_or(glue->adhesion, 0),
        .adhesion_stress = given_or(glue->adhesion_stress, 0),
        .grip_stiffness = given_or(grip_given ? grip->grip_stiffness : spring->stiffness, 0),
        .grip_modulus = given_or(grip_given ? grip->grip_modulus : spring->modulus, 0),
    };
}

void contacts_compile(struct description *scene, struct plan *plan, const struct extremes *most)
{
    const struct surface wall = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    const struct collider *colliders = scene->colliders.items;
    struct material *materials = scene->materials.items;
    struct moduli moduli[MOST_MATERIALS];
    find_moduli(scene, plan, most, moduli);
    for (int m = 0; m < plan->model.material_count; m++) {
        struct surface *surface = &materials[m].surface;
        const bool own = given(surface->modulus);
        for (int k = 0; k < plan->model.obstacle_count; k++) {
            struct obstacle *obstacle = &plan->model.obstacles[k];
            obstacle->contacts[m] = combine(obstacle->collider < scene->colliders.count
                                                ? &colliders[obstacle->collider].surface
                                                : &wall,
                                            surface, fmin(moduli[m].wanted, moduli[m].stable));
        }
        // A quarter of the stiffness lets a grain in up to its centre.
        if (!own && surface->modulus < moduli[m].needed / 4)
            document_warn(plan->warnings, document_key(scene->time.node, "dt"),
                          "this step is too long for colliders to be hard, and grains of '%s' may "
                          "sink into them; "
                          "use `dt: auto`, or at most %.3g",
                          material_name(&materials[m]),
                          scene->time.dt * sqrt(surface->modulus / moduli[m].needed));
    }
}
