// A scene's keys as C values. The schema table says how they are filled.
//
// A number that was not given, and has no default, is NaN; a choice is -1. Each struct starts with
// its place in the document, which is NULL for a block that was left out.
#pragma once

#include <math.h>

#include "base/tree.h"
#include "model/fields.h"
#include "model/substance.h"
#include "model/track.h"

static inline bool given(double number)
{
    return !isnan(number);
}

static inline double given_or(double number, double fallback)
{
    return given(number) ? number : fallback;
}

struct items {
    void *items;
    size_t count;
};

struct name_set {
    bool present;
    uint64_t bits;
};

// For a scalar field, the low and high ends of its range.
struct attributes {
    double values[FIELD_COUNT][FIELD_WIDEST];
};

struct time_block {
    const tree *node;
    double dt;
    double duration;
    double steps;
    double fps;
    double frame_every;
    struct track speed;
};

enum boundary {
    BOUNDARY_OPEN,
    BOUNDARY_WALL,
    BOUNDARY_KILL
};

struct domain_block {
    const tree *node;
    double min[3];
    double max[3];
    int fit;
    struct name_set periodic;
    int boundary;
};

enum truncation {
    TRUNCATION_SHIFTED_FORCE,
    TRUNCATION_PLAIN
};

struct pair_block {
    const tree *node;
    double cutoff;
    double sigma_scale;
    int truncation;
};

struct drag_block {
    const tree *node;
    int implicit;
    int ignore_mass;
};

struct water_block {
    const tree *node;
    double max;
    double drying_rate;
    double drying_time;
    double drying_starts;
    double drying_scatter;
    double exposure;
    double exchange;
};

struct bonds_block {
    const tree *node;
    struct bond_law law;
};

enum {
    WET,
    DRY
};

// Both materials and colliders have these.
struct surface {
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

static inline bool surface_is_sticky(const struct surface *surface)
{
    return surface->adhesion > 0 || surface->adhesion_stress > 0;
}

struct material {
    const tree *node;
    int preset;
    double length_scale;
    double density;
    double epsilon[2];
    double cohesion[2];
    double viscosity;
    double viscous_rate;
    double viscosity_cap;
    int mass_follows_water;
    double restitution;
    struct surface surface;
    struct water_block water;
    struct bonds_block bonds;
};

enum emitter_type {
    EMITTER_POINTS,
    EMITTER_LATTICE,
    EMITTER_BOX,
    EMITTER_SPHERE,
    EMITTER_CYLINDER,
    EMITTER_FILE,
    EMITTER_MESH,
    EMITTER_CLUMP,
    EMITTER_CHAIN,
    EMITTER_SHEET,
    EMITTER_PENDULUMS
};

enum up {
    UP_Z,
    UP_Y
};

// A file of points or of triangles.
struct file_keys {
    char *path; // absolute
    double scale;
    int up;
};

// Turns a vector from a file's axes to the scene's, and scales it.
static inline void file_to_scene(const struct file_keys *file, double scale, double v[3])
{
    const double y = v[1];
    v[0] *= scale;
    v[1] = scale * (file->up == UP_Y ? -v[2] : y);
    v[2] = scale * (file->up == UP_Y ? y : v[2]);
}

// Each pair is a range, from which every drop draws.
struct clump_keys {
    double drops;
    double interval;
    double spread;
    double drop_height[2];
    double diameter[2];
    double count[2];
    double noise[2];
    double mixing[2];
};

enum cell {
    CELL_SC,
    CELL_BCC,
    CELL_FCC
};

struct stream_keys {
    struct track rate;
    double duration;
    struct track translate;
    double inherit_velocity;
    double velocity_spread;
};

struct spring_keys {
    const tree *node;
    int law;
    struct track amounts[AMOUNT_COUNT];
};

enum pinned {
    PINNED_FIRST,
    PINNED_LAST,
    PINNED_LEFT,
    PINNED_RIGHT,
    PINNED_CORNERS
};

// Of chains, sheets and pendulums.
struct linkage_keys {
    double from[3];
    double to[3];
    double across[3];
    double rows;
    int diagonals;
    struct spring_keys spring;
    struct name_set pin;
    double length;
    double last_length;
    double angle;
    struct track damping;
};

struct point {
    const tree *node;
    const tree *group;
    struct attributes attributes;
};

struct emitter {
    const tree *node;
    int type;
    const char *material;
    int species; // the material's number
    double at;
    double temperature;
    struct attributes attributes;
    struct items points;
    int cell;
    double cells[3];
    double number_density;
    double spacing;
    double origin[3];
    double min[3];
    double max[3];
    double center[3];
    double diameter;
    double height;
    double axis[3];
    double count;
    struct file_keys file;
    double frame;
    struct clump_keys clump;
    const tree *group;
    struct stream_keys stream;
    struct linkage_keys linkage;
    size_t first_row; // of its particles in their batch, once it has emitted
    size_t row_count;
};

enum collider_type {
    COLLIDER_PLANE,
    COLLIDER_BOX,
    COLLIDER_SPHERE,
    COLLIDER_CAPSULE,
    COLLIDER_MESH
};

struct collider {
    const tree *node;
    int type;
    double point[3];
    double normal[3];
    double min[3];
    double max[3];
    int tray;
    double thickness;
    double center[3];
    double from[3];
    double to[3];
    double diameter;
    struct file_keys file;
    double resolution;
    double pivot[3];
    struct track rotate;
    struct track translate;
    struct surface surface;
    int outside; // for a region
};

struct rain {
    const tree *node;
    double at;
    double duration;
    double rate;
};

struct erosion_block {
    const tree *node;
    double at;
    double interval;
    double rounds;
    double least_bonds;
    int remove;
    double dust_cohesion;
};

struct fracture_block {
    const tree *node;
    double at;
    double cells;
    struct items sites;
    double bond_factor;
};

enum precision {
    PRECISION_SINGLE,
    PRECISION_DOUBLE
};

struct output_block {
    const tree *node;
    struct name_set fields; // by field number
    struct name_set bonds;
    int precision;
    double observables_every;
};

struct description {
    const tree *node;
    double version;
    double seed;
    double packing;
    struct time_block time;
    int integrator;
    int relax_overlaps;
    double gravity[3];
    struct domain_block domain;
    struct pair_block pair;
    struct drag_block drag;
    struct items materials;
    struct items emitters;
    struct items colliders;
    struct items forces;
    struct items links;
    struct items pieces;
    struct items joints;
    struct items constraints;
    struct items rain;
    struct erosion_block erosion;
    struct fracture_block fracture;
    struct output_block output;
};

static inline const char *material_name(const struct material *material)
{
    return material->node ? material->node->name : "default";
}
