// Contact of pieces with each other and with colliders: F_n = max(0, k δ - c v_n), and a tangential
// spring and dashpot that slip at friction times F_n. A body's contacts share its mass between
// them to find c, so that it bounces alike on one grain and on many.
#include "reference/pieces.h"

struct touch {
    size_t row;   // of the grain that keeps the spring
    size_t other; // a row, if `collider` is -1
    int collider;
    double depth;
    double normal[3]; // toward the grain
    double way[3];    // to it, from the collider's origin
};

static size_t piece_of(const struct reference *reference, size_t row)
{
    return (size_t)*particles_row(&reference->state, FIELD_PIECE, row);
}

static double number_of(const struct reference *reference, size_t row)
{
    return *particles_row(&reference->state, FIELD_PIECE_GRAIN, row);
}

static size_t body_of(const struct reference *reference, size_t row)
{
    return reference->pieces->bodies.members[piece_of(reference, row)].body;
}

static bool is_active(const struct reference *reference, size_t row)
{
    return reference->pieces->bodies.carriers[piece_of(reference, row)].active;
}

static void add_touch(struct reference *reference, const struct touch *touch)
{
    list_add(&reference->pieces->touches, touch, sizeof *touch);
    reference->pieces->body_loads[body_of(reference, touch->row)].touches++;
    if (touch->collider < 0)
        reference->pieces->body_loads[body_of(reference, touch->other)].touches++;
}

static void touch_collider(struct reference *reference, int index, const struct pose *pose)
{
    const struct model *model = reference->model;
    const struct particles *state = &reference->state;
    for (size_t i = 0; i < state->count; i++) {
        if (!grain_is_of_piece(state, i) || !is_active(reference, i))
            continue;
        const double radius = *particles_row(state, FIELD_RADIUS, i);
        const struct nearest nearest = obstacle_nearest(
            &model->obstacles[index], pose, &model->space, particles_row(state, FIELD_POSITION, i));
        struct touch touch = {i, 0, index, radius - nearest.distance};
        memcpy(touch.normal, nearest.normal, sizeof touch.normal);
        memcpy(touch.way, nearest.way, sizeof touch.way);
        if (touch.depth > LEAST_DEPTH * radius)
            add_touch(reference, &touch);
    }
}

// The smaller grain keeps the spring, since it has room for fewer partners round it.
static void touch_pair(struct reference *reference, size_t i, size_t j)
{
    const struct piece_grain *grains = reference->state.assembly.rig.grains;
    const float own = (float)grains[(size_t)number_of(reference, i)].radius;
    const float other = (float)grains[(size_t)number_of(reference, j)].radius;
    const bool keeps =
        own != other ? own < other : number_of(reference, i) < number_of(reference, j);
    struct touch touch = {keeps ? i : j, keeps ? j : i, -1};
    space_separation(&reference->model->space, reference->grains[touch.row].position,
                     reference->grains[touch.other].position, touch.normal);
    const double touching = reference->grains[i].radius + reference->grains[j].radius;
    const double distance = vector_length(touch.normal);
    touch.depth = touching - distance;
    if (!(touch.depth > LEAST_DEPTH * touching) || distance == 0)
        return;
    vector_normalize(touch.normal);
    add_touch(reference, &touch);
}

static void touch_pieces(struct reference *reference)
{
    const struct particles *state = &reference->state;
    for (size_t i = 0; i < state->count; i++) {
        for (size_t k = reference->pairs.first[i];
             k < reference->pairs.first[i + 1] && grain_is_of_piece(state, i); k++) {
            const size_t j = reference->pairs.other[k];
            if (grain_is_of_piece(state, j) && body_of(reference, i) != body_of(reference, j) &&
                (is_active(reference, i) || is_active(reference, j)))
                touch_pair(reference, i, j);
        }
    }
}

static void limit(double v[3], double longest)
{
    const double length = vector_length(v);
    for (int k = 0; k < 3 && length > longest; k++)
        v[k] *= longest / length;
}

// The contacts of a grain's body, over its mass.
static double crowding(const struct reference *reference, size_t row)
{
    const size_t body = body_of(reference, row);
    return reference->pieces->body_loads[body].touches *
           reference->pieces->bodies.bodies[body].inverse_mass;
}

// No more than the step could bear if all the piece's grains touched.
static double stiffness_of(const struct reference *reference, const struct contact *law, size_t row)
{
    const size_t p = piece_of(reference, row);
    const double rate = MOST_TOUCHING_PHASE / reference->model->dt;
    const double bearable = rate * rate * reference->pieces->bodies.carriers[p].mass /
                            (double)reference->state.assembly.rig.pieces[p].grain_count;
    return fmin(contact_stiffness(law, reference->grains[row].radius),
                is_active(reference, row) ? bearable : INFINITY);
}

// With its stiffness and damping worked out. Between two pieces the softer, the less bouncy and the
// more slippery win.
static struct contact law_of(const struct reference *reference, const struct touch *touch)
{
    const struct model *model = reference->model;
    const struct piece *pieces = reference->state.assembly.rig.pieces;
    const int species = pieces[piece_of(reference, touch->row)].species;
    struct contact law = touch->collider < 0 ? model->pieces.contacts[species]
                                             : model->obstacles[touch->collider].contacts[species];
    law.stiffness = stiffness_of(reference, &law, touch->row);
    double shared = crowding(reference, touch->row);
    if (touch->collider < 0) {
        const struct contact *other =
            &model->pieces.contacts[pieces[piece_of(reference, touch->other)].species];
        law.stiffness = fmin(law.stiffness, stiffness_of(reference, other, touch->other));
        law.damping = fmax(law.damping, other->damping);
        law.damping_ratio = fmax(law.damping_ratio, other->damping_ratio);
        law.friction = fmin(law.friction, other->friction);
        shared += crowding(reference, touch->other);
    }
    law.damping = contact_damping(&law, law.stiffness, shared > 0 ? 1 / shared : 0);
    return law;
}

// From a piece's centre to a point that is `along` the normal from one of its grains.
static void arm_to(const struct reference *reference, size_t row, const double normal[3],
                   double along, double arm[3], double velocity[3])
{
    const struct piece_state *piece = &reference->pieces->bodies.carriers[piece_of(reference, row)];
    for (int axis = 0; axis < 3; axis++)
        arm[axis] = particles_row(&reference->state, FIELD_POSITION, row)[axis] -
                    piece->position[axis] + along * normal[axis];
    piece_velocity_at(piece, arm, velocity);
}

static struct friction_spring recall(const struct reference *reference, const struct touch *touch)
{
    const struct friction_spring slack = {number_of(reference, touch->row),
                                          touch->collider < 0 ? number_of(reference, touch->other)
                                                              : -1 - touch->collider};
    const struct kept_springs *kept = &reference->pieces->old_springs[(size_t)slack.grain];
    for (int k = 0; k < kept->count; k++)
        if (kept->springs[k].partner == slack.partner)
            return kept->springs[k];
    return slack;
}

static void press(struct reference *reference, const struct touch *touch, const struct pose *poses,
                  double elapsed)
{
    struct reference_pieces *pieces = reference->pieces;
    const double *normal = touch->normal;
    const bool paired = touch->collider < 0;
    const double inward = reference->grains[touch->row].radius - touch->depth / (paired ? 2 : 1);
    double arms[2][3];
    double slide[3];
    double passing[3];
    arm_to(reference, touch->row, normal, -inward, arms[0], slide);
    if (paired) {
        arm_to(reference, touch->other, normal,
               reference->grains[touch->other].radius - touch->depth / 2, arms[1], passing);
    } else {
        for (int axis = 0; axis < 3; axis++)
            arms[1][axis] = touch->way[axis] - inward * normal[axis];
        vector_cross(poses[touch->collider].spin, arms[1], passing);
        for (int axis = 0; axis < 3; axis++)
            passing[axis] += poses[touch->collider].velocity[axis];
    }
    vector_subtract(slide, passing, slide);

    const struct contact law = law_of(reference, touch);
    const double parting = vector_dot(slide, normal);
    const double push = fmax(law.stiffness * touch->depth - law.damping * parting, 0);
    struct friction_spring spring = recall(reference, touch);
    const double lifted = vector_dot(spring.stretch, normal);
    double force[3];
    for (int axis = 0; axis < 3; axis++) {
        slide[axis] -= parting * normal[axis];
        spring.stretch[axis] += slide[axis] * elapsed - lifted * normal[axis];
    }
    limit(spring.stretch, law.friction * push / law.stiffness);
    for (int axis = 0; axis < 3; axis++)
        force[axis] = -law.stiffness * spring.stretch[axis] - law.damping * slide[axis];
    limit(force, law.friction * push);
    for (int axis = 0; axis < 3; axis++)
        force[axis] += push * normal[axis];

    for (int end = 0; end <= paired; end++) {
        struct load *load = &pieces->loads[piece_of(reference, end ? touch->other : touch->row)];
        load_add(load, arms[end], force, end ? -1 : 1);
        load->hit += fabs(parting) >= reference->model->pieces.resting_speed ? push : 0;
    }
    struct kept_springs *kept = &pieces->springs[(size_t)spring.grain];
    if (kept->count < SPRINGS_A_GRAIN)
        kept->springs[kept->count++] = spring;
}

silt_status piece_contacts_add(struct reference *reference, double elapsed, silt_error *error)
{
    struct reference_pieces *pieces = reference->pieces;
    struct kept_springs *spare = pieces->old_springs;
    pieces->old_springs = pieces->springs;
    pieces->springs = spare;
    for (size_t grain = 0; grain < reference->state.assembly.rig.grain_count; grain++)
        if (pieces->springs[grain].count)
            memset(&pieces->springs[grain], 0, sizeof *pieces->springs);

    struct pose poses[MOST_OBSTACLES];
    pieces->touches.count = 0;
    for (int index = 0; index < reference->model->obstacle_count; index++) {
        poses[index] = model_pose(reference->model, index, reference->step);
        touch_collider(reference, index, &poses[index]);
    }
    touch_pieces(reference);
    for (size_t k = 0; k < pieces->touches.count; k++)
        press(reference, (const struct touch *)pieces->touches.items + k, poses, elapsed);
    return pieces->touches.failed ? FAIL_MEMORY(error) : SILT_OK;
}
