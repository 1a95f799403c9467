// A scene's keys as C values. The schema table says how they are filled.
//
// A number that was not given, and has no default, is NaN; a choice is -1. Each struct starts with
// its place in the document, which is NULL for a block that was left out.
#pragma once

#include <math.h>

#include "base/tree.h"
#include "model/fields.h"

static inline bool given(double number)
{
    return !isnan(number);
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
};

enum boundary {
    BOUNDARY_OPEN,
    BOUNDARY_WALL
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
};

struct material {
    const tree *node;
    double density;
    double epsilon[2];
    double cohesion[2];
    double viscosity;
    struct surface surface;
    struct water_block water;
};

enum emitter_type {
    EMITTER_POINTS,
    EMITTER_LATTICE,
    EMITTER_BOX,
    EMITTER_SPHERE,
    EMITTER_CYLINDER,
    EMITTER_FILE
};

enum cell {
    CELL_SC,
    CELL_BCC,
    CELL_FCC
};

struct point {
    const tree *node;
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
    char *path; // absolute
};

struct collider {
    const tree *node;
    int type;
    double point[3];
    double normal[3];
    struct surface surface;
};

enum precision {
    PRECISION_SINGLE,
    PRECISION_DOUBLE
};

struct output_block {
    const tree *node;
    struct name_set fields; // by field number
    int precision;
    double observables_every;
};

struct description {
    const tree *node;
    double version;
    double seed;
    struct time_block time;
    int integrator;
    double gravity[3];
    struct domain_block domain;
    struct pair_block pair;
    struct drag_block drag;
    struct items materials;
    struct items emitters;
    struct items colliders;
    struct output_block output;
};

static inline const char *material_name(const struct material *material)
{
    return material->node ? material->node->name : "default";
}
