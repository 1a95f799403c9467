// Bounds the speeds at which particles can meet planes and each other.
#include "scene/impacts.h"

enum {
    SUPPORT_SWEEPS = 2000
};

// Gravity, split into what each plane can hold up and what is left to carry all along together.
struct support {
    double held[MOST_PLANES];
    double free[3];
};

// Least squares with no plane pulling, by coordinate descent.
static struct support find_support(const struct model *model)
{
    struct support support = {.free = {model->gravity[0], model->gravity[1], model->gravity[2]}};
    for (int sweep = 0; sweep < SUPPORT_SWEEPS; sweep++) {
        for (int p = 0; p < model->plane_count; p++) {
            const double *normal = model->planes[p].normal;
            const double change = fmax(-vector_dot(support.free, normal), -support.held[p]);
            support.held[p] += change;
            for (int axis = 0; axis < 3; axis++)
                support.free[axis] += change * normal[axis];
        }
    }
    return support;
}

// The energy per mass of a fall onto one plane, or of a slide to where the planes meet.
static double fall_energy(const struct model *model, const struct support *support,
                          const double position[3])
{
    double slide = 0;
    double drop = 0;
    for (int p = 0; p < model->plane_count; p++) {
        const double height = fmax(plane_height(&model->planes[p], position), 0);
        slide += support->held[p] * height;
        drop = fmax(drop, -vector_dot(model->gravity, model->planes[p].normal) * height);
    }
    return fmax(slide, drop);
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

struct extremes impacts_find(const struct plan *plan)
{
    const struct model *model = &plan->model;
    const struct support support = find_support(model);
    const bool dragged = model_uses(model, FIELD_AIRRESIST) || model_uses(model, FIELD_VISCOSITY);
    double last_birth = 0;
    double deepest = -INFINITY; // along the free part of gravity, times its size
    double mean[3] = {0, 0, 0};
    FOR_PARTICLES (plan) {
        last_birth = fmax(last_birth, batch->at);
        deepest =
            fmax(deepest, vector_dot(support.free, particles_row(particles, FIELD_POSITION, i)));
        for (int axis = 0; axis < 3; axis++)
            mean[axis] += particles_row(particles, FIELD_VELOCITY, i)[axis] / model->census.count;
    }

    struct extremes most = {0};
    FOR_PARTICLES (plan) {
        // Where nothing stops them, particles differ by when they set off, and by who is held back.
        const double *position = particles_row(particles, FIELD_POSITION, i);
        const double gained = 2 * fall_energy(model, &support, position) +
                              vector_dot(support.free, support.free) * last_birth * last_birth +
                              (dragged ? 2 * (deepest - vector_dot(support.free, position)) : 0);
        const double speed = launch_speed(particles, i, (const double[3]){0, 0, 0});
        most.squared_speed = fmax(most.squared_speed, speed * speed + gained);

        const double epsilon = *particles_get(particles, FIELD_EPSILON, i);
        if (epsilon == 0)
            continue;
        // It may meet its like coming the other way, or grains that a plane or the air has stopped.
        const bool braked = model->plane_count > 0 || dragged;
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

struct drag_rates impacts_drag(const struct model *model, const struct particles *particles,
                               size_t i)
{
    const double *shape = particles_get(particles, FIELD_DRAGSHAPE, i);
    const double k = *particles_get(particles, FIELD_AIRRESIST, i) *
                     *particles_get(particles, FIELD_DRAG, i) *
                     fmax(fabs(shape[0]), fmax(fabs(shape[1]), fabs(shape[2]))) /
                     (model->drag_ignores_mass ? 1 : *particles_row(particles, FIELD_MASS, i));
    const double quadratic = (*particles_get(particles, FIELD_DRAGEXP, i) - 1) * k;
    return (struct drag_rates){k - quadratic, quadratic};
}
