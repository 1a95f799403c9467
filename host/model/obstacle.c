// Places a collider at a time, and finds its surface from a point.
#include "model/obstacle.h"

#include "base/vector.h"

static void turn(const double degrees[3], double v[3])
{
    for (int axis = 0; axis < 3; axis++) {
        // In half turns, so that right angles leave exact zeros.
        const double turns = remainder(degrees[axis], 360) / 180;
        const double sine = sin(M_PI * (fabs(turns) > 0.5 ? copysign(1, turns) - turns : turns));
        const double cosine = sin(M_PI * (0.5 - fabs(turns)));
        const double first = v[(axis + 1) % 3];
        const double second = v[(axis + 2) % 3];
        v[(axis + 1) % 3] = cosine * first - sine * second;
        v[(axis + 2) % 3] = sine * first + cosine * second;
    }
}

static struct pose place(const struct obstacle *obstacle, double time)
{
    struct pose pose = obstacle->rest;
    double degrees[3];
    double shift[3];
    double arm[3];
    track_at(&obstacle->rotate, time, degrees);
    track_at(&obstacle->translate, time, shift);
    for (int axis = 0; axis < 3; axis++) {
        arm[axis] = pose.origin[axis] - obstacle->pivot[axis];
        turn(degrees, pose.axes[axis]);
    }
    turn(degrees, arm);
    for (int axis = 0; axis < 3; axis++)
        pose.origin[axis] = obstacle->pivot[axis] + arm[axis] + shift[axis];
    return pose;
}

struct pose obstacle_pose(const struct obstacle *obstacle, double time, double dt)
{
    struct pose pose = place(obstacle, time);
    if (dt == 0 || !obstacle_moves(obstacle))
        return pose;
    const struct pose before = place(obstacle, time - dt);
    for (int k = 0; k < 3; k++) {
        double swept[3];
        vector_cross(before.axes[k], pose.axes[k], swept);
        for (int axis = 0; axis < 3; axis++)
            pose.spin[axis] += swept[axis] / (2 * dt);
        pose.velocity[k] = (pose.origin[k] - before.origin[k]) / dt;
    }
    return pose;
}

struct nearest obstacle_nearest(const struct obstacle *obstacle, const struct pose *pose,
                                const struct space *space, const double point[3])
{
    struct nearest nearest;
    for (int axis = 0; axis < 3; axis++) {
        const double way = point[axis] - pose->origin[axis];
        nearest.way[axis] = space->period[axis] > 0 ? remainder(way, space->period[axis]) : way;
    }
    double local[3];
    double normal[3];
    for (int axis = 0; axis < 3; axis++)
        local[axis] = vector_dot(nearest.way, pose->axes[axis]);
    nearest.distance = solid_distance(&obstacle->solid, local, normal);
    for (int axis = 0; axis < 3; axis++)
        nearest.normal[axis] = normal[0] * pose->axes[0][axis] + normal[1] * pose->axes[1][axis] +
                               normal[2] * pose->axes[2][axis];
    return nearest;
}

void pose_to_world(const struct pose *pose, const double local[3], double point[3])
{
    for (int axis = 0; axis < 3; axis++)
        point[axis] = pose->origin[axis] + local[0] * pose->axes[0][axis] +
                      local[1] * pose->axes[1][axis] + local[2] * pose->axes[2][axis];
}
