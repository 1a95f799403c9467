// Contact with colliders: F_n = max(0, k δ - c v_n), and a tangential spring and dashpot that slip
// at friction times F_n. A set grain grips instead, with a spring that holds up to the adhesion.
#include "reference/internal.h"

// One grain against one collider.
struct touch {
    struct nearest nearest;
    double depth;
    bool touching;
    double stiffness;
    double damping;
    double friction;
    double grip_stiffness;
    double hold; // the adhesion if it grips, and otherwise 0
};

static void update_grip(const struct particles *state, size_t i, int index, double adhesion,
                        struct touch *touch)
{
    double *word = particles_row(state, FIELD_GRIP, i);
    const uint32_t gripped = (uint32_t)(int32_t)*word;
    const bool holds_on = gripped >> index & 1 && -touch->depth * touch->grip_stiffness <= adhesion;
    const bool gripping = grain_is_set(state, i) && adhesion > 0 && (touch->touching || holds_on);
    *word = (int32_t)(gripping ? gripped | 1U << index : gripped & ~(1U << index));
    touch->hold = gripping ? adhesion : 0;
}

static struct touch touch_of(const struct reference *reference, size_t i, int index,
                             const struct pose *pose)
{
    const struct particles *state = &reference->state;
    const struct obstacle *obstacle = &reference->model->obstacles[index];
    const struct contact *contact =
        &obstacle->contacts[(int)*particles_row(state, FIELD_SPECIES, i)];
    const double radius = *particles_row(state, FIELD_RADIUS, i);
    struct touch touch = {obstacle_nearest(obstacle, pose, &reference->model->space,
                                           particles_row(state, FIELD_POSITION, i))};
    touch.depth = radius - touch.nearest.distance;
    // The dashpot starts with a jump, so a grain placed just touching must not be left to rounding.
    touch.touching = touch.depth > 1e-6 * radius;
    touch.stiffness = contact_stiffness(contact, radius);
    touch.damping = contact_damping(contact, touch.stiffness, *particles_row(state, FIELD_MASS, i));
    touch.friction = contact->friction;
    touch.grip_stiffness = contact_grip_stiffness(contact, radius);
    if (state->values[FIELD_GRIP])
        update_grip(state, i, index,
                    contact->adhesion + contact->adhesion_stress * 4 * radius * radius, &touch);
    return touch;
}

static void press(const struct touch *touch, const struct pose *pose, const double velocity[3],
                  double elapsed, double shear[3], double force[3])
{
    const double *normal = touch->nearest.normal;
    double slide[3];
    vector_cross(touch->nearest.way, pose->spin, slide);
    for (int axis = 0; axis < 3; axis++)
        slide[axis] += velocity[axis] - pose->velocity[axis];
    const double parting = vector_dot(slide, normal);
    const double spring =
        (touch->touching ? touch->stiffness : touch->grip_stiffness) * touch->depth;
    const double push = fmax(spring - touch->damping * parting, -touch->hold);
    const double slip = fmax(touch->friction * push, touch->hold);
    const double stiffness = touch->hold > 0 ? touch->grip_stiffness : touch->stiffness;

    const double lifted = vector_dot(shear, normal);
    double friction[3];
    for (int axis = 0; axis < 3; axis++) {
        slide[axis] -= parting * normal[axis];
        shear[axis] += slide[axis] * elapsed - lifted * normal[axis];
    }
    vector_limit(shear, slip / stiffness);
    for (int axis = 0; axis < 3; axis++)
        friction[axis] = stiffness * shear[axis] + touch->damping * slide[axis];
    vector_limit(friction, slip);
    for (int axis = 0; axis < 3; axis++)
        force[axis] += push * normal[axis] - friction[axis];
}

// A plane keeps the stretch along its two tangents, and any other collider along the world's axes.
static void add_contact(const struct reference *reference, size_t i, int index,
                        const struct pose *pose, double elapsed)
{
    const struct particles *state = &reference->state;
    const struct obstacle *obstacle = &reference->model->obstacles[index];
    const bool flat = obstacle_is_plane(obstacle);
    double *stored = particles_row(state, FIELD_SHEAR, i) + obstacle->first_shear;
    double shear[3] = {0, 0, 0};
    const struct touch touch = touch_of(reference, i, index, pose);
    if (touch.touching || touch.hold > 0) {
        for (int axis = 0; axis < 3; axis++)
            shear[axis] = flat ? stored[0] * pose->axes[0][axis] + stored[1] * pose->axes[1][axis]
                               : stored[axis];
        press(&touch, pose, particles_row(state, FIELD_VELOCITY, i), elapsed, shear,
              particles_row(state, FIELD_FORCE, i));
    }
    for (int k = 0; k < (flat ? 2 : 3); k++)
        stored[k] = flat ? vector_dot(shear, pose->axes[k]) : shear[k];
}

void contact_add_forces(struct reference *reference, size_t first, bool stepped)
{
    for (int index = 0; index < reference->model->obstacle_count; index++) {
        const struct pose pose = model_pose(reference->model, index, reference->step);
        for (size_t i = first; i < reference->state.count; i++)
            if (!grain_is_of_piece(&reference->state, i))
                add_contact(reference, i, index, &pose, stepped ? time_moving(reference, i, 0) : 0);
    }
}
