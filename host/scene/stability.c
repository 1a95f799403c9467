// Finds the hardest impact that a scene allows, and from it the default contacts and a safe time
// step. docs/model.md states the rules.
#include "base/memory.h"
#include "geometry/near_pairs.h"
#include "scene/stages.h"

// Radians of the stiffest oscillation per step. A packing's fastest mode is about twice a single
// pair's, and Verlet fails at 2.
static const double PAIR_PHASE = 0.5;
static const double CONTACT_PHASE = 0.3;
static const double DEFAULT_DAMPING_RATIO = 0.5;
static const double DEEP_OVERLAP = 0.8; // in σ, where the energy is 40 well depths

// Maxima over all the particles.
struct extremes {
    double squared_speed;
    double energy_per_mass;  // of an impact between two like grains
    double energy_per_area;  // over R²: what a heavy grain brings to the light ones under it
    double epsilon_per_area; // ε / R², which sets the stiffness of a pair
    double damping;
    double compression; // (σ/r)^6 at birth
};

// Visits row `i` of each batch's `particles`.
#define FOR_PARTICLES(plan)                                                                        \
    for (const struct batch *batch = (plan)->batches;                                              \
         batch < (plan)->batches + (plan)->batch_count; batch++)                                   \
        for (const struct particles *particles = &batch->particles; particles; particles = NULL)   \
            for (size_t i = 0; i < particles->count; i++)

// How far a particle can fall, or NaN if no plane will stop it.
static double fall_of(const struct model *model, const double position[3])
{
    double fall = NAN;
    for (const struct plane *plane = model->planes; plane < model->planes + model->plane_count;
         plane++)
        if (vector_dot(plane->normal, model->gravity) < 0)
            fall = (given(fall) ? fall : 0) + fmax(plane_height(plane, position), 0);
    return fall;
}

// The greatest distance of a particle's velocity, or of the wind that it feels, from another.
static double launch_speed(const struct particles *particles, size_t i, const double other[3])
{
    const struct space open = {0};
    const double speed = space_distance(&open, particles_row(particles, FIELD_VELOCITY, i), other);
    if (*particles_get(particles, FIELD_AIRRESIST, i) == 0)
        return speed;
    return fmax(speed, space_distance(&open, particles_get(particles, FIELD_TARGETV, i), other));
}

static struct extremes find_extremes(const struct plan *plan)
{
    const struct model *model = &plan->model;
    const double gravity = vector_length(model->gravity);
    double last_birth = 0;
    double mean[3] = {0, 0, 0};
    FOR_PARTICLES (plan) {
        last_birth = fmax(last_birth, batch->at);
        for (int axis = 0; axis < 3; axis++)
            mean[axis] += particles_row(particles, FIELD_VELOCITY, i)[axis] / model->census.count;
    }

    struct extremes most = {0};
    FOR_PARTICLES (plan) {
        // With no floor all fall together, and differ only by when they set off.
        const double fall = fall_of(model, particles_row(particles, FIELD_POSITION, i));
        const double gained = given(fall) ? 2 * gravity * fall : pow(gravity * last_birth, 2);
        const double speed = launch_speed(particles, i, (const double[3]){0, 0, 0});
        most.squared_speed = fmax(most.squared_speed, speed * speed + gained);

        const double epsilon = *particles_get(particles, FIELD_EPSILON, i);
        if (epsilon == 0)
            continue;
        // It may meet its like coming the other way, or grains that a plane or the air has stopped.
        const bool braked = model->plane_count > 0 || model_uses(model, FIELD_VISCOSITY);
        const double closing = fmax(2 * launch_speed(particles, i, mean), braked ? speed : 0);
        const double energy = (closing * closing + gained) / 4; // per mass, in the pair's frame
        const double area = pow(*particles_row(particles, FIELD_RADIUS, i), 2);
        most.energy_per_mass = fmax(most.energy_per_mass, energy);
        most.energy_per_area =
            fmax(most.energy_per_area, *particles_row(particles, FIELD_MASS, i) * energy / area);
        most.epsilon_per_area = fmax(most.epsilon_per_area, epsilon / area);
        most.damping = fmax(most.damping, *particles_get(particles, FIELD_DAMPING, i));
    }
    return most;
}

struct closest {
    double ratio; // r / σ
    size_t first;
    size_t second;
};

// The closest pair of a batch, if any is within σ.
static silt_status find_closest(const struct model *model, const struct particles *particles,
                                struct closest *closest, silt_error *error)
{
    double *reach = allocate(particles->count, sizeof *reach);
    if (!reach)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < particles->count; i++)
        if (*particles_row(particles, FIELD_EPSILON, i) > 0)
            reach[i] = model->pair.sigma_scale * *particles_row(particles, FIELD_RADIUS, i);
    struct near_pairs pairs = {0};
    const double *position = particles->values[FIELD_POSITION];
    const silt_status status =
        near_pairs_find(&pairs, &model->space, particles->count, position, reach, error);
    for (size_t i = 0; i < particles->count && status == SILT_OK; i++) {
        for (size_t k = pairs.first[i]; k < pairs.first[i + 1]; k++) {
            const size_t j = pairs.other[k];
            const double ratio = space_distance(&model->space, position + 3 * i, position + 3 * j) /
                                 (reach[i] + reach[j]);
            if (ratio < closest->ratio)
                *closest = (struct closest){ratio, i, j};
        }
    }
    near_pairs_free(&pairs);
    free(reach);
    return status;
}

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
    struct closest closest = {.ratio = 1};
    if (model_uses(&plan->model, FIELD_EPSILON))
        TRY(find_closest(&plan->model, &batch->particles, &closest, error));
    if (closest.ratio < 1e-3)
        return REJECT(
            node, error,
            "particles %zu and %zu are in the same place, where the pair force is infinite",
            closest.first, closest.second);
    if (closest.ratio < DEEP_OVERLAP)
        document_warn(plan->warnings, node,
                      "particles %zu and %zu start only %.2f σ apart, and will fly apart violently",
                      closest.first, closest.second, closest.ratio);
    most->compression = fmax(most->compression, pow(closest.ratio, -6));
    return SILT_OK;
}

// Stiff enough to stop the fastest impact within half a radius, to bear a grain within a hundredth
// of one, and to be harder than the grains are to each other; but stable at a given time step.
static void find_default_moduli(const struct description *scene, const struct plan *plan,
                                const struct extremes *most, double moduli[MOST_MATERIALS])
{
    const double gravity = vector_length(plan->model.gravity);
    double stable[MOST_MATERIALS];
    for (int material = 0; material < MOST_MATERIALS; material++) {
        moduli[material] = 0;
        stable[material] = INFINITY;
    }
    FOR_PARTICLES (plan) {
        const int material = (int)*particles_row(particles, FIELD_SPECIES, i);
        const double radius = *particles_row(particles, FIELD_RADIUS, i);
        const double mass = *particles_row(particles, FIELD_MASS, i);
        const double squared_rate =
            fmax(4 * most->squared_speed / (radius * radius), 100 * gravity / radius);
        double stiffness =
            fmax(mass * squared_rate,
                 3 * pair_stiffness(&plan->model.pair, *particles_get(particles, FIELD_EPSILON, i),
                                    radius));
        if (stiffness == 0) // nothing moves, so any will do
            stiffness = mass * pow(frames_per_time(&scene->time), 2);
        moduli[material] = fmax(moduli[material], stiffness / (2 * radius));
        if (given(scene->time.dt))
            stable[material] =
                fmin(stable[material], mass * pow(0.5 / scene->time.dt, 2) / (2 * radius));
    }
    for (int material = 0; material < MOST_MATERIALS; material++)
        moduli[material] = fmin(moduli[material], stable[material]);
}

static double or_zero(double number)
{
    return given(number) ? number : 0;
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
    return (struct contact){or_zero(spring->stiffness), or_zero(spring->modulus),
                            or_zero(dashpot->damping),
                            damping_given ? or_zero(dashpot->damping_ratio) : DEFAULT_DAMPING_RATIO,
                            given(collider->friction) ? collider->friction : material->friction};
}

static void compile_contacts(struct description *scene, struct plan *plan,
                             const struct extremes *most)
{
    const struct surface wall = {NAN, NAN, NAN, NAN, NAN};
    const struct collider *colliders = scene->colliders.items;
    struct material *materials = scene->materials.items;
    double moduli[MOST_MATERIALS];
    find_default_moduli(scene, plan, most, moduli);
    for (int p = 0; p < plan->model.plane_count; p++)
        for (int m = 0; m < plan->model.material_count; m++)
            plan->model.planes[p].contacts[m] =
                combine((size_t)p < scene->colliders.count ? &colliders[p].surface : &wall,
                        &materials[m].surface, moduli[m]);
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
    const double *shape = particles_get(particles, FIELD_DRAGSHAPE, i);
    const double k = *particles_get(particles, FIELD_AIRRESIST, i) *
                     *particles_get(particles, FIELD_DRAG, i) *
                     fmax(fabs(shape[0]), fmax(fabs(shape[1]), fabs(shape[2]))) /
                     (model->drag_ignores_mass ? 1 : *particles_row(particles, FIELD_MASS, i));
    const double quadratic = (*particles_get(particles, FIELD_DRAGEXP, i) - 1) * k;
    return 4 * (k - quadratic + 2 * quadratic * sqrt(most->squared_speed) +
                sqrt(quadratic * vector_length(model->gravity)));
}

silt_status stability_compile(struct description *scene, struct plan *plan, double *safe_step,
                              silt_error *error)
{
    const struct model *model = &plan->model;
    struct extremes most = find_extremes(plan);
    for (size_t i = 0; i < plan->batch_count; i++)
        if (!plan->batches[i].clear)
            TRY(check_overlaps(scene, plan, &plan->batches[i], &most, error));
    if (model->plane_count)
        compile_contacts(scene, plan, &most);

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
