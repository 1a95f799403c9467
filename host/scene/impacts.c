// Bounds the speeds at which particles can meet colliders and each other.
#include "scene/impacts.h"

enum {
    SUPPORT_SWEEPS = 2000
};

// What the colliders do to a fall. Gravity is split into what each plane can hold up, and what is
// left to carry all along together. Any other collider is taken to catch that.
struct support {
    int plane_count;
    struct pose planes[MOST_OBSTACLES];
    double held[MOST_OBSTACLES];
    double free[3];
    double bottom; // the greatest g·x in any other collider
    double travel; // the farthest that any moves
    double speed;
};

// How far from its pivot a collider can touch a grain.
static double arm_of(const struct plan *plan, const struct obstacle *obstacle)
{
    double arm = 0;
    if (obstacle_is_plane(obstacle)) {
        FOR_PARTICLES (plan)
            arm = fmax(
                arm, vector_distance(particles_row(particles, FIELD_POSITION, i), obstacle->pivot));
        return arm;
    }
    const struct solid *solid = &obstacle->solid;
    return vector_distance(obstacle->rest.origin, obstacle->pivot) + vector_length(solid->center) +
           vector_length(solid->half_size) + vector_length(solid->mirror) + solid->rounding;
}

static void add_obstacle(const struct plan *plan, const struct obstacle *obstacle,
                         struct support *support)
{
    const double *gravity = plan->model.gravity;
    const struct pose pose = obstacle_pose(obstacle, 0, 0);
    const double arm = obstacle->rotate.count > 1 ? arm_of(plan, obstacle) : 0;
    support->speed =
        fmax(support->speed, track_top_speed(&obstacle->translate) +
                                 arm * track_top_speed(&obstacle->rotate) * M_PI / 180);
    support->travel =
        fmax(support->travel, track_travel(&obstacle->translate) +
                                  arm * fmin(track_travel(&obstacle->rotate) * M_PI / 180, 1));
    if (obstacle_is_plane(obstacle)) {
        support->planes[support->plane_count++] = pose;
    } else if (vector_length(gravity) > 0) {
        double down[3];
        for (int axis = 0; axis < 3; axis++)
            down[axis] = vector_dot(gravity, pose.axes[axis]) / vector_length(gravity);
        support->bottom = fmax(support->bottom,
                               vector_dot(gravity, pose.origin) +
                                   vector_length(gravity) * solid_extent(&obstacle->solid, down));
    }
}

// Least squares with no plane pulling, by coordinate descent.
static struct support find_support(const struct plan *plan)
{
    const struct model *model = &plan->model;
    struct support support = {.free = {model->gravity[0], model->gravity[1], model->gravity[2]},
                              .bottom = -INFINITY};
    for (int k = 0; k < model->obstacle_count; k++)
        add_obstacle(plan, &model->obstacles[k], &support);
    for (int sweep = 0; sweep < SUPPORT_SWEEPS; sweep++) {
        for (int p = 0; p < support.plane_count; p++) {
            const double *normal = support.planes[p].axes[2];
            const double change = fmax(-vector_dot(support.free, normal), -support.held[p]);
            support.held[p] += change;
            for (int axis = 0; axis < 3; axis++)
                support.free[axis] += change * normal[axis];
        }
    }
    if (support.plane_count < model->obstacle_count)
        support.free[0] = support.free[1] = support.free[2] = 0;
    return support;
}

// The energy per mass of a fall onto one collider, or of a slide to where the planes meet.
static double fall_energy(const struct model *model, const struct support *support,
                          const struct batch *batch, size_t i)
{
    const double *position = particles_row(&batch->particles, FIELD_POSITION, i);
    double slide = 0;
    double drop = support->bottom - vector_dot(model->gravity, position);
    for (int p = 0; p < support->plane_count; p++) {
        const struct pose *plane = &support->planes[p];
        const double offset[3] = {position[0] - plane->origin[0], position[1] - plane->origin[1],
                                  position[2] - plane->origin[2]};
        const double height = fmax(vector_dot(offset, plane->axes[2]), 0);
        slide += support->held[p] * height;
        drop = fmax(drop, -vector_dot(model->gravity, plane->axes[2]) * height);
    }
    return fmax(slide, drop) + vector_length(model->gravity) * batch->likely_lift;
}

double impacts_landing_time(const struct plan *plan, int material)
{
    const struct support support = find_support(plan);
    const double gravity = vector_length(plan->model.gravity);
    double time = 0;
    FOR_PARTICLES (plan)
        if (*particles_row(particles, FIELD_SPECIES, i) == material)
            time = fmax(time,
                        batch->at + batch->lasts +
                            (gravity > 0
                                 ? sqrt(2 * fall_energy(&plan->model, &support, batch, i)) / gravity
                                 : 0));
    return time;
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

// `energy` is per mass, in the frame of a pair.
static void add_grain(const struct model *model, const struct particles *particles, size_t i,
                      double energy, struct extremes *most)
{
    const struct substance *substance = grain_substance(model, particles, i);
    if (substance_bonds(substance)) {
        most->bond_stiffness = fmax(most->bond_stiffness, substance->bonds.stiffness);
        most->bond_modulus = fmax(most->bond_modulus, substance->bonds.modulus);
    }
    struct coating states[3];
    for (int k = grain_extremes(model, particles, i, states) - 1; k >= 0; k--) {
        if (states[k].epsilon == 0)
            continue;
        const double area = states[k].radius * states[k].radius;
        most->energy_per_mass = fmax(most->energy_per_mass, energy);
        most->energy_per_area = fmax(most->energy_per_area, states[k].mass * energy / area);
        most->epsilon_per_area = fmax(most->epsilon_per_area, states[k].epsilon / area);
        most->damping = fmax(most->damping, states[k].damping);
    }
}

struct extremes impacts_find(const struct plan *plan)
{
    const struct model *model = &plan->model;
    const struct support support = find_support(plan);
    // Whether some can fall on others that the air, a link or `stopped` holds back.
    const bool dragged =
        model_has_drag(model) || model_uses(model, FIELD_STOPPED) || model->toolkit.link_count > 0;
    double last_birth = 0;
    double deepest = -INFINITY; // along the free part of gravity, times its size
    double mean[3] = {0, 0, 0};
    FOR_PARTICLES (plan) {
        last_birth = fmax(last_birth, batch->at + batch->lasts);
        deepest =
            fmax(deepest, vector_dot(support.free, particles_row(particles, FIELD_POSITION, i)));
        for (int axis = 0; axis < 3; axis++)
            mean[axis] += particles_row(particles, FIELD_VELOCITY, i)[axis] / model->census.count;
    }

    struct extremes most = {0};
    FOR_PARTICLES (plan) {
        // Where nothing stops them, particles differ by when they set off, and by who is held back.
        const double *position = particles_row(particles, FIELD_POSITION, i);
        const double gained = 2 * (fall_energy(model, &support, batch, i) +
                                   vector_length(model->gravity) * support.travel) +
                              vector_dot(support.free, support.free) * last_birth * last_birth +
                              (dragged ? 2 * (deepest - vector_dot(support.free, position)) : 0);
        const double speed = launch_speed(particles, i, (const double[3]){0, 0, 0}) +
                             2 * support.speed + plan->driven_speed;
        most.squared_speed = fmax(most.squared_speed, speed * speed + gained);

        // It may meet its like coming the other way, or grains that a collider or the air has
        // stopped.
        const bool braked = model->obstacle_count > 0 || dragged;
        const double closing = fmax(2 * launch_speed(particles, i, mean),
                                    braked || plan->driven_speed > 0 ? speed : 0);
        add_grain(model, particles, i, (closing * closing + gained) / 4, &most);
    }
    return most;
}

struct drag_rates impacts_drag(const struct model *model, const struct particles *particles,
                               size_t i)
{
    const double *shape = particles_get(particles, FIELD_DRAGSHAPE, i);
    const double mass = *particles_row(particles, FIELD_MASS, i);
    const double share = model->drag_ignores_mass ? 1 : grain_piece_share(particles, i);
    double airresist = *particles_get(particles, FIELD_AIRRESIST, i);
    for (size_t k = 0; k < model->toolkit.force_count; k++) {
        const struct force *force = &model->toolkit.forces[k];
        if (force->kind == FORCE_WIND)
            airresist +=
                track_largest(&force->knobs[KNOB_STRENGTH]) * (force->ignore_mass ? mass : share);
    }
    const double framed = fmax(*particles_get(particles, FIELD_DRAGNORMAL, i),
                               *particles_get(particles, FIELD_DRAGTANGENT, i));
    const double factor = shape[0] < 0 ? fmax(framed, 1) : fmax(shape[0], fmax(shape[1], shape[2]));
    const double k = airresist * *particles_get(particles, FIELD_DRAG, i) * factor /
                     (model->drag_ignores_mass ? 1 : mass);
    const double quadratic = (*particles_get(particles, FIELD_DRAGEXP, i) - 1) * k;
    return (struct drag_rates){k - quadratic, quadratic};
}
