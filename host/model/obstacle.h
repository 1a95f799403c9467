// The model's form of a collider: one surface, which may move. A tray is three of them.
#pragma once

#include "geometry/mesh.h"
#include "geometry/solid.h"
#include "geometry/space.h"
#include "model/track.h"

enum {
    MOST_MATERIALS = 64,
    MOST_OBSTACLES = 32 // a grain marks those that it grips in one word
};

// For one material against one collider. Of each constant and its twin, at most one is not zero.
struct contact {
    double stiffness;
    double modulus;
    double damping;
    double damping_ratio;
    double friction;
    double adhesion;
    double adhesion_stress;
    double grip_stiffness;
    double grip_modulus;
};

// Where a solid's own frame is in the world, and how it moves.
struct pose {
    double origin[3];
    double axes[3][3]; // a plane's normal is the last
    double velocity[3];
    double spin[3];
};

struct obstacle {
    struct solid solid;
    struct pose rest; // before `rotate` and `translate`
    double pivot[3];
    struct track rotate; // degrees about x, then y, then z
    struct track translate;
    struct mesh shown; // in its own frame; empty for a plane, and for all but the first of a tray
    size_t collider;   // its number in the scene, where the walls come last
    int first_shear;
    struct contact contacts[MOST_MATERIALS];
};

static inline bool obstacle_is_plane(const struct obstacle *obstacle)
{
    return obstacle->solid.kind == SOLID_PLANE;
}

static inline bool obstacle_moves(const struct obstacle *obstacle)
{
    return obstacle->rotate.count > 1 || obstacle->translate.count > 1;
}

// Its motion is the mean over the `dt` before, or none if that is 0.
struct pose obstacle_pose(const struct obstacle *obstacle, double time, double dt);

struct nearest {
    double distance; // negative inside
    double normal[3];
    double way[3]; // to the point, from the nearest copy of the pose's origin
};

struct nearest obstacle_nearest(const struct obstacle *obstacle, const struct pose *pose,
                                const struct space *space, const double point[3]);
void pose_to_world(const struct pose *pose, const double local[3], double point[3]);

static inline double contact_stiffness(const struct contact *contact, double radius)
{
    return contact->stiffness + contact->modulus * 2 * radius;
}

static inline double contact_grip_stiffness(const struct contact *contact, double radius)
{
    return contact->grip_stiffness + contact->grip_modulus * 2 * radius;
}

static inline double contact_damping(const struct contact *contact, double stiffness, double mass)
{
    return contact->damping + 2 * contact->damping_ratio * sqrt(stiffness * mass);
}
