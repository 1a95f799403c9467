// Moves pieces along their keyframes, and their grains with them.
#include "model/piecework.h"

void path_scale_at(const struct path *path, double time, double scale[3])
{
    double uniform[3] = {1};
    scale[0] = scale[1] = scale[2] = 1;
    if (path->scale.count)
        track_at(&path->scale, time, uniform);
    if (path->stretch.count)
        track_at(&path->stretch, time, scale);
    for (int axis = 0; axis < 3; axis++)
        scale[axis] *= uniform[0];
}

static struct path_pose place(const struct rig *rig, int index, double time)
{
    struct path_pose pose = {.orient = {0, 0, 0, 1}};
    double first[3];
    path_scale_at(&rig->paths[index], 0, first);
    path_scale_at(&rig->paths[index], time, pose.scale);
    for (int axis = 0; axis < 3; axis++)
        pose.scale[axis] /= first[axis];
    for (; index >= 0; index = rig->paths[index].parent) {
        double value[3];
        double turn[4];
        track_at(&rig->paths[index].rotate, time, value);
        turn_by_degrees(value, turn);
        turn_compose(turn, pose.orient, pose.orient);
        turn_vector(turn, pose.position, pose.position);
        track_at(&rig->paths[index].position, time, value);
        for (int axis = 0; axis < 3; axis++)
            pose.position[axis] += value[axis];
    }
    return pose;
}

struct path_pose path_pose_at(const struct rig *rig, int path, double time, double dt)
{
    struct path_pose pose = place(rig, path, time);
    if (dt == 0)
        return pose;
    const struct path_pose before = time > 0 ? place(rig, path, time - dt) : pose;
    const struct path_pose after = time > 0 ? pose : place(rig, path, dt);
    double turn[4];
    turn_between(before.orient, after.orient, turn);
    turn_to_vector(turn, pose.spin);
    for (int axis = 0; axis < 3; axis++) {
        pose.velocity[axis] = (after.position[axis] - before.position[axis]) / dt;
        pose.growth[axis] = (after.scale[axis] - before.scale[axis]) / dt;
        pose.spin[axis] /= dt;
    }
    return pose;
}

bool rig_has_keyframes(const struct rig *rig)
{
    for (const struct path *path = rig->paths; path < rig->paths + rig->path_count; path++)
        if (path->position.count > 1 || path->rotate.count > 1 || path->scale.count > 1 ||
            path->stretch.count > 1)
            return true;
    return false;
}

void piece_follow(const struct piece *piece, const struct path_pose *pose,
                  struct piece_state *state)
{
    static const struct piece joint = {.turn = {0, 0, 0, 1}};
    piece = piece ? piece : &joint;
    double arm[3];
    double swelling[3];
    double base[3];
    for (int axis = 0; axis < 3; axis++) {
        arm[axis] = pose->scale[axis] * piece->lever[axis];
        swelling[axis] = pose->growth[axis] * piece->lever[axis];
    }
    turn_compose(pose->orient, piece->turn, state->orient);
    turn_vector(state->orient, arm, arm);
    turn_vector(state->orient, swelling, swelling);
    turn_vector(pose->orient, piece->base, base);
    for (int axis = 0; axis < 3; axis++)
        arm[axis] += base[axis];
    vector_cross(pose->spin, arm, state->velocity);
    for (int axis = 0; axis < 3; axis++) {
        state->position[axis] = pose->position[axis] + arm[axis];
        state->velocity[axis] += pose->velocity[axis] + swelling[axis];
        state->spin[axis] = pose->spin[axis];
        state->growth[axis] = pose->growth[axis] / pose->scale[axis];
    }
    piece_rescale(piece, pose->scale, state);
}

void piece_rescale(const struct piece *piece, const double scale[3], struct piece_state *state)
{
    memcpy(state->scale, scale, sizeof state->scale);
    state->mass = piece->mass * scale[0] * scale[1] * scale[2];
}

struct matrix piece_inertia(const struct piece *piece, const struct piece_state *state)
{
    return inertia_of_spread(
        matrix_carry(matrix_diagonal(state->scale), piece->spread, state->mass / piece->mass));
}

double piece_yielding(const struct piece *piece, const struct piece_state *state, const double *arm)
{
    const struct matrix inverse = matrix_invert(piece_inertia(piece, state));
    if (!arm)
        return matrix_trace(&inverse);
    double turning[3];
    matrix_apply(&inverse, arm, turning);
    return 1 / state->mass + matrix_trace(&inverse) * vector_dot(arm, arm) -
           vector_dot(arm, turning);
}

void piece_arm(const struct piece_state *state, const double offset[3], double arm[3])
{
    for (int axis = 0; axis < 3; axis++)
        arm[axis] = state->scale[axis] * offset[axis];
    turn_vector(state->orient, arm, arm);
}

void piece_velocity_at(const struct piece_state *state, const double arm[3], double velocity[3])
{
    double swelling[3] = {0, 0, 0};
    if (vector_dot(state->growth, state->growth) > 0) {
        turn_vector_back(state->orient, arm, swelling);
        for (int axis = 0; axis < 3; axis++)
            swelling[axis] *= state->growth[axis];
        turn_vector(state->orient, swelling, swelling);
    }
    vector_cross(state->spin, arm, velocity);
    for (int axis = 0; axis < 3; axis++)
        velocity[axis] += state->velocity[axis] + swelling[axis];
}

void pieces_place_grains(const struct assembly *assembly, const struct particles *particles)
{
    for (size_t i = 0; i < particles->count; i++) {
        if (!grain_is_of_piece(particles, i))
            continue;
        const struct piece_state *state =
            &assembly->pieces[(size_t)*particles_row(particles, FIELD_PIECE, i)];
        const struct piece_grain *grain =
            &assembly->rig.grains[(size_t)*particles_row(particles, FIELD_PIECE_GRAIN, i)];
        const double *scale = state->scale;
        double arm[3];
        piece_arm(state, grain->place, arm);
        piece_velocity_at(state, arm, particles_row(particles, FIELD_VELOCITY, i));
        for (int axis = 0; axis < 3; axis++)
            particles_row(particles, FIELD_POSITION, i)[axis] = state->position[axis] + arm[axis];
        const double radius = grain->radius * fmin(scale[0], fmin(scale[1], scale[2]));
        *particles_row(particles, FIELD_RADIUS, i) = radius;
        if (particles->values[FIELD_GRAIN_RADIUS])
            *particles_row(particles, FIELD_GRAIN_RADIUS, i) = radius;
        *particles_row(particles, FIELD_MASS, i) = grain->mass * scale[0] * scale[1] * scale[2];
    }
}

void pieces_add_totals(const struct assembly *assembly, double *energy, double momentum[3])
{
    for (size_t p = 0; p < assembly->rig.piece_count; p++) {
        const struct piece_state *state = &assembly->pieces[p];
        const struct matrix inertia = piece_inertia(&assembly->rig.pieces[p], state);
        double spin[3];
        double angular[3];
        turn_vector_back(state->orient, state->spin, spin);
        matrix_apply(&inertia, spin, angular);
        *energy += (state->mass * vector_dot(state->velocity, state->velocity) +
                    vector_dot(spin, angular)) /
                   2;
        for (int axis = 0; axis < 3; axis++)
            momentum[axis] += state->mass * state->velocity[axis];
    }
}
