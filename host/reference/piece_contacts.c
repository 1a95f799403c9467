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
    double way[3];    // to it from the collider's origin, or how far the other slid in its patch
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

static const struct patch *patch_at(const struct reference *reference, size_t row)
{
    return rig_patch(&reference->state.assembly.rig, piece_of(reference, row),
                     (size_t)number_of(reference, row));
}

// Whether it is for the first to find their contact. Of two round grains the smaller does, since it
// has room for fewer partners round it.
static bool feels(const struct reference *reference, size_t i, size_t j)
{
    const struct patch *patch = patch_at(reference, i);
    if (patch || patch_at(reference, j))
        return patch_at(reference, j) && !(patch && patch->inner);
    const struct piece_grain *grains = reference->state.assembly.rig.grains;
    const float own = (float)grains[(size_t)number_of(reference, i)].radius;
    const float other = (float)grains[(size_t)number_of(reference, j)].radius;
    return own != other ? own < other : number_of(reference, i) < number_of(reference, j);
}

static void touch_pair(const struct reference *reference, size_t i, size_t j, struct list *found)
{
    struct touch touch = {i, j, -1};
    space_separation(&reference->model->space, reference->grains[i].position,
                     reference->grains[j].position, touch.normal);
    const double touching = reference->grains[i].radius + reference->grains[j].radius;
    if (vector_length(touch.normal) >=
            touching * fmin(reference->model->list_range, MOST_PATCH_RANGE) ||
        !feels(reference, i, j))
        return;
    const struct patch *patch = patch_at(reference, j);
    if (patch &&
        !patch_slide_toward(patch, &reference->pieces->bodies.carriers[piece_of(reference, j)],
                            reference->grains[j].radius, touch.normal, touch.way))
        return;
    vector_subtract(touch.normal, touch.way, touch.normal);
    const double distance = vector_length(touch.normal);
    touch.depth = touching - distance;
    if (!(touch.depth > LEAST_DEPTH * touching) || distance == 0)
        return;
    vector_normalize(touch.normal);
    list_add(found, &touch, sizeof touch);
}

// By grain, and then the deepest first.
static int compare_touches(const void *first, const void *second)
{
    const struct touch *a = first;
    const struct touch *b = second;
    if (a->row != b->row)
        return COMPARE(a->row, b->row);
    return a->depth != b->depth ? COMPARE(b->depth, a->depth) : COMPARE(a->other, b->other);
}

// Of the patches of one piece that face one way, only the deepest counts.
static void keep_deepest(struct reference *reference, const struct touch *found, size_t count)
{
    const struct touch *kept[MOST_PARTNERS];
    size_t kept_count = 0;
    for (const struct touch *touch = found; touch < found + count; touch++) {
        kept_count = kept_count && kept[0]->row == touch->row ? kept_count : 0;
        bool counts = kept_count < MOST_PARTNERS;
        for (size_t k = 0; k < kept_count && patch_at(reference, touch->other); k++)
            counts &= !patch_at(reference, kept[k]->other) ||
                      piece_of(reference, kept[k]->other) != piece_of(reference, touch->other) ||
                      vector_dot(kept[k]->normal, touch->normal) <= SAME_FACING;
        if (counts)
            add_touch(reference, kept[kept_count++] = touch);
    }
}

static bool touch_pieces(struct reference *reference)
{
    const struct particles *state = &reference->state;
    struct list found = {0};
    for (size_t i = 0; i < state->count; i++) {
        for (size_t k = reference->pairs.first[i];
             k < reference->pairs.first[i + 1] && grain_is_of_piece(state, i); k++) {
            const size_t j = reference->pairs.other[k];
            if (grain_is_of_piece(state, j) && body_of(reference, i) != body_of(reference, j) &&
                (is_active(reference, i) || is_active(reference, j))) {
                touch_pair(reference, i, j, &found);
                touch_pair(reference, j, i, &found);
            }
        }
    }
    list_sort(&found, sizeof(struct touch), compare_touches);
    if (found.count)
        keep_deepest(reference, found.items, found.count);
    free(found.items);
    return !found.failed;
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

// From a piece's centre to a point that is `along` the normal from where one of its grains has
// slid.
static void arm_to(const struct reference *reference, size_t row, const double slid[3],
                   const double normal[3], double along, double arm[3], double velocity[3])
{
    const struct piece_state *piece = &reference->pieces->bodies.carriers[piece_of(reference, row)];
    for (int axis = 0; axis < 3; axis++)
        arm[axis] = particles_row(&reference->state, FIELD_POSITION, row)[axis] -
                    piece->position[axis] + slid[axis] + along * normal[axis];
    piece_velocity_at(piece, arm, velocity);
}

static struct friction_spring recall(const struct reference *reference, const struct touch *touch)
{
    struct friction_spring slack = {number_of(reference, touch->row), -1 - touch->collider};
    if (touch->collider < 0)
        slack.partner = patch_at(reference, touch->other)
                            ? FACES_OF_PIECE((double)piece_of(reference, touch->other))
                            : number_of(reference, touch->other);
    const struct kept_springs *kept = &reference->pieces->old_springs[(size_t)slack.grain];
    double least = INFINITY; // in a hollow, one piece has several: this one's lies flattest
    for (const struct friction_spring *spring = kept->springs; spring < kept->springs + kept->count;
         spring++) {
        const double lifted = fabs(vector_dot(spring->stretch, touch->normal));
        if (spring->partner == slack.partner && lifted < least) {
            slack = *spring;
            least = lifted;
        }
    }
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
    arm_to(reference, touch->row, (const double[3]){0, 0, 0}, normal, -inward, arms[0], slide);
    if (paired) {
        arm_to(reference, touch->other, touch->way, normal,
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
    vector_limit(spring.stretch, law.friction * push / law.stiffness);
    for (int axis = 0; axis < 3; axis++)
        force[axis] = -law.stiffness * spring.stretch[axis] - law.damping * slide[axis];
    vector_limit(force, law.friction * push);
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
    if (!touch_pieces(reference))
        return FAIL_MEMORY(error);
    for (size_t k = 0; k < pieces->touches.count; k++)
        press(reference, (const struct touch *)pieces->touches.items + k, poses, elapsed);
    return pieces->touches.failed ? FAIL_MEMORY(error) : SILT_OK;
}
