// Contact with planes: F_n = max(0, k δ - c v_n), and a tangential spring and dashpot that slip at
// friction times F_n.
#include "reference/internal.h"

static void limit(double v[2], double longest)
{
    const double length = sqrt(v[0] * v[0] + v[1] * v[1]);
    for (int k = 0; k < 2 && length > longest; k++)
        v[k] *= longest / length;
}

static void touch(const struct particles *state, size_t i, const struct plane *plane,
                  double elapsed, double shear[2])
{
    const double radius = *particles_row(state, FIELD_RADIUS, i);
    const double depth = radius - plane_height(plane, particles_row(state, FIELD_POSITION, i));
    // The dashpot starts with a jump, so a grain placed just touching must not be left to rounding.
    if (depth <= 1e-6 * radius) {
        shear[0] = shear[1] = 0;
        return;
    }
    const struct contact *contact = &plane->contacts[(int)*particles_row(state, FIELD_SPECIES, i)];
    const double *velocity = particles_row(state, FIELD_VELOCITY, i);
    const double stiffness = contact_stiffness(contact, radius);
    const double damping =
        contact_damping(contact, stiffness, *particles_row(state, FIELD_MASS, i));
    const double normal =
        fmax(0, stiffness * depth - damping * vector_dot(velocity, plane->normal));

    double sliding[2];
    double friction[2];
    for (int k = 0; k < 2; k++) {
        sliding[k] = vector_dot(velocity, plane->tangents[k]);
        shear[k] += sliding[k] * elapsed;
    }
    limit(shear, contact->friction * normal / stiffness);
    for (int k = 0; k < 2; k++)
        friction[k] = -stiffness * shear[k] - damping * sliding[k];
    limit(friction, contact->friction * normal);

    double *force = particles_row(state, FIELD_FORCE, i);
    for (int axis = 0; axis < 3; axis++)
        force[axis] += normal * plane->normal[axis] + friction[0] * plane->tangents[0][axis] +
                       friction[1] * plane->tangents[1][axis];
}

void contact_add_forces(struct reference *reference, double elapsed)
{
    const struct particles *state = &reference->state;
    for (size_t p = 0; p < (size_t)reference->model->plane_count; p++)
        for (size_t i = 0; i < state->count; i++)
            touch(state, i, &reference->model->planes[p], elapsed,
                  particles_row(state, FIELD_SHEAR, i) + 2 * p);
}
