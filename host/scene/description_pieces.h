// The keys of rigid pieces, joints and constraints, as C values. See scene/description.h.
#pragma once

#include "common/piece_kinds.h"
#include "scene/description.h"

enum piece_type {
    PIECE_BOX,
    PIECE_SPHERE,
    PIECE_CYLINDER,
    PIECE_CAPSULE,
    PIECE_MESH,
    PIECE_FRAGMENTS
};

struct copy_keys {
    const tree *node;
    const char *name;
    double position[3];
    double rotate[3];
    double scale;
    double stretch[3];
    struct items matrix;
    double velocity[3];
    double spin[3];
};

struct piece_keys {
    const tree *node;
    int type;
    const char *name;
    const char *material;
    int species; // the material's number
    double size[3];
    double diameter;
    double height;
    char *path;
    int up;
    double frame;
    double at;
    double least_grains;
    double cells;
    struct items sites;
    double mass;
    double grain_radius;
    struct track position;
    struct track rotate;
    struct track scale;
    struct track stretch;
    struct items matrix;
    double velocity[3];
    double spin[3];
    double airresist;
    double drag;
    double dragexp;
    int porous;
    int active;
    double active_at;
    struct items copies;
    char *copy_to;
    double grid[3];
    double spacing[3];
    double random_scale[2];
    int random_rotate;
};

struct joint_keys {
    const tree *node;
    const char *name;
    const char *parent;
    struct track position;
    struct track rotate;
};

struct anchor_keys {
    const tree *node;
    const char *piece;
    const char *joint;
    double particle;
    double position[3];
    double offset[3];
    double vertex;
    double point;
};

struct connect_keys {
    const tree *node;
    const tree *pieces;
    int mode;
    double search_radius;
    double max_search_points;
    double max_connections;
    int uniform_radius;
};

// What one constraint can override.
struct law_keys {
    int holds;
    double condof;
    double condir[3];
    double rest;
    double stiffness;
    double damping;
    double angular_stiffness;
    double angular_damping;
    double break_force;
    double break_distance;
    double break_torque;
    double break_angle;
    double strength;
    double half_life;
    double propagation;
    double propagation_rounds;
    const char *next;
};

struct pairing_keys {
    const tree *node;
    struct anchor_keys from;
    struct anchor_keys to;
    struct law_keys law;
};

struct constraint_keys {
    const tree *node;
    int type;
    const char *name;
    struct anchor_keys from;
    struct anchor_keys to;
    struct items each;
    struct connect_keys connect;
    struct law_keys law;
};
