// What acts on the motion itself: speed limits, rods, pins, the carrying of orbits, and alignment.
#include <string.h>

#include "geometry/rigid.h"
#include "reference/internal.h"

void turn_orientation(double orient[4], const double axis[3], double angle)
{
    double turn[4];
    turn_about((const double[3]){angle * axis[0], angle * axis[1], angle * axis[2]}, turn);
    turn_compose(turn, orient, orient);
    const double length = hypot(vector_length(orient), orient[3]);
    for (int k = 0; k < 4; k++)
        orient[k] /= length;
}

static void add_carried(const struct particles *state, size_t i, double sign)
{
    for (int axis = 0; axis < 3 && state->values[FIELD_CARRIED]; axis++)
        particles_row(state, FIELD_VELOCITY, i)[axis] +=
            sign * particles_row(state, FIELD_CARRIED, i)[axis];
}

// Holds the length of `v` between the speed limits times `scale`.
static void limit_speed(const struct particles *state, size_t i, double scale, double v[3])
{
    const double length = vector_length(v);
    const double most = *particles_get(state, FIELD_SPEEDMAX, i);
    const double wanted = fmin(fmax(length, *particles_get(state, FIELD_SPEEDMIN, i) * scale),
                               most < 0 ? INFINITY : most * scale);
    for (int axis = 0; axis < 3 && length > 0 && wanted != length; axis++)
        v[axis] *= wanted / length;
}

// A particle's rod or pin, now.
struct hold {
    const struct link_law *law; // NULL for none
    struct dial_now point;
    struct dial_now length;
    double damping;
    double arm[3];
    double along[3];
};

static struct hold hold_of(const struct reference *reference, size_t i)
{
    const struct toolkit *toolkit = &reference->model->toolkit;
    const double dt = reference->model->dt;
    if (!reference->guides || !reference->guides[i].hold ||
        *particles_get(&reference->state, FIELD_STOPPED, i) != 0)
        return (struct hold){NULL};
    const struct link *link = &toolkit->links[reference->guides[i].hold - 1];
    const struct link_law *law = &toolkit->laws[link->law];
    const struct amount *amounts = law->amounts;
    struct hold hold = {
        law, dial_at(toolkit, law->point_dial, reference->step, dt),
        dial_at(toolkit, amounts[AMOUNT_LENGTH].dial, reference->step, dt),
        amounts[AMOUNT_DAMPING].base +
            dial_at(toolkit, amounts[AMOUNT_DAMPING].dial, reference->step, dt).value[0]};
    hold.length.value[0] += link->length + amounts[AMOUNT_LENGTH].base;
    links_arm(reference, law, i, hold.arm);
    memcpy(hold.along, hold.arm, sizeof hold.along);
    if (law->kind == LINK_ROD)
        vector_normalize(hold.along);
    return hold;
}

// Makes the velocity that of a pin, or one that a rod allows, with half a step of its damping.
static void hold_velocity(const struct reference *reference, size_t i, double h)
{
    const struct hold hold = hold_of(reference, i);
    double *velocity = particles_row(&reference->state, FIELD_VELOCITY, i);
    if (!hold.law)
        return;
    double relative[3];
    vector_subtract(velocity, hold.point.rate, relative);
    const double outward = vector_dot(relative, hold.along);
    for (int axis = 0; axis < 3; axis++) {
        velocity[axis] = hold.point.rate[axis];
        if (hold.law->kind == LINK_ROD)
            velocity[axis] +=
                hold.length.rate[0] * hold.along[axis] +
                exp(-hold.damping * h / 2) * (relative[axis] - outward * hold.along[axis]);
    }
}

// RATTLE: the rod pulls along itself, by as much as brings the move back to its length.
static void hold_move(const struct reference *reference, size_t i, double h, double move[3])
{
    const struct hold hold = hold_of(reference, i);
    double *velocity = particles_row(&reference->state, FIELD_VELOCITY, i);
    if (!hold.law)
        return;
    double loose[3];
    for (int axis = 0; axis < 3; axis++)
        loose[axis] = hold.arm[axis] + move[axis] - hold.point.change[axis];
    const double length = hold.length.value[0] + hold.length.change[0];
    const double outward = vector_dot(loose, hold.along);
    const double pull =
        sqrt(fmax(outward * outward - vector_dot(loose, loose) + length * length, 0)) - outward;
    const bool rod = hold.law->kind == LINK_ROD;
    for (int axis = 0; axis < 3; axis++) {
        move[axis] = rod ? move[axis] + pull * hold.along[axis] : hold.point.change[axis];
        velocity[axis] = rod ? velocity[axis] + pull * hold.along[axis] / h : move[axis] / h;
    }
}

// The least rotation that points the chosen local axis along the velocity.
static void align(const struct particles *state, size_t i, const double aim[3])
{
    double *orient = particles_row(state, FIELD_ORIENT, i);
    const double *velocity = particles_row(state, FIELD_VELOCITY, i);
    double from[3];
    double about[3];
    turn_vector(orient, aim, from);
    vector_cross(from, velocity, about);
    double angle = atan2(vector_length(about), vector_dot(from, velocity));
    if (angle > M_PI - 1e-3 &&
        vector_length(velocity) > 0) { // half a turn, about some axis across itself
        double side[3] = {0, fabs(aim[1]) < 0.9, fabs(aim[1]) >= 0.9};
        double turned[3];
        turn_vector(orient, side, turned);
        vector_cross(from, turned, about);
        angle = M_PI;
    }
    if (vector_length(about) == 0)
        return;
    vector_normalize(about);
    turn_orientation(orient, about, angle);
}

void guide_closing(const struct reference *reference, size_t i, double h)
{
    const struct particles *state = &reference->state;
    add_carried(state, i, -1);
    if (h > 0)
        limit_speed(state, i, 1, particles_row(state, FIELD_VELOCITY, i));
    add_carried(state, i, 1);
    hold_velocity(reference, i, h);
    if (reference->guides && vector_length(reference->guides[i].aim) > 0)
        align(state, i, reference->guides[i].aim);
}

void guide_before_opening(const struct reference *reference, size_t i, double h)
{
    hold_velocity(reference, i, h);
    add_carried(&reference->state, i, -1);
}

void guide_after_opening(const struct reference *reference, size_t i, double h, double move[3])
{
    const struct particles *state = &reference->state;
    limit_speed(state, i, h, move);
    if (reference->model->integrator == INTEGRATOR_EULER)
        limit_speed(state, i, 1, particles_row(state, FIELD_VELOCITY, i));
    for (int axis = 0; axis < 3 && reference->guides; axis++)
        move[axis] += reference->guides[i].shift[axis];
    add_carried(state, i, 1);
    hold_move(reference, i, h, move);
}
