// The tables of rigid pieces and constraints, in device units. It compiles as C and as OpenCL C.
// model/bodies.h says what carriers and bodies are.
//
// A position is a coordinate's tile and offset as one number. A symmetric tensor is xx, yy, zz, yz,
// zx, xy.
#pragma once

#include "common/layout.h"
#include "common/piece_kinds.h"

#ifdef __OPENCL_C_VERSION__
#define int64_t long
#endif

enum {
    TABLE_UNIT = 16, // the bytes in which the start of a table is counted
    SHARD_TRIANGLES = 16,
    MOST_HELD_STEPS = 1 << 30,

    // An exact sum is this many words for what is added, and as many for what is taken away.
    SUM_WORDS = 6,
    SUM_POINT = 96, // the bits of each that are below 1
    LOAD_SUMS = 9,  // force, torque, hit, drag, and the mass that presses on its body's faces
    BODY_SUMS = 16  // mass, moment, momentum, angular momentum and inertia
};

struct device_grain {
    float place[3];
    float radius;
    float mass;
    uint32_t patch;     // where it is, after the tables and counted as they are; 0 if it is round
    uint32_t inner;     // as its patch is
    uint32_t colliders; // a bit for each that it touches
    uint32_t partner_count;
    uint32_t kept;                    // how many springs it had at the last evaluation
    uint32_t fresh;                   // and has after this one
    uint32_t partners[MOST_PARTNERS]; // the slots of the grains that it has found contacts with
};

// Each grain has SPRINGS_A_GRAIN that are kept, and then as many that are fresh.
struct device_spring {
    int32_t partner;
    float stretch[3];
};

// What is constant about a carrier.
struct device_piece {
    float mass;
    float spread[6];
    float grain_count;
    float stiffness;
    float modulus;
    float damping;
    float damping_ratio;
    float friction;
    uint32_t species;
    uint32_t kin;
    uint32_t path; // or ABSENT
    uint32_t activates;
    uint32_t active_step; // its low bits
    float base[3];
    float lever[3];
    float turn[4];
    uint32_t first_end;
    uint32_t end_count;
    float hard_parts;
};

enum regrouping {
    REWEIGHING = 1,
    REGLUING
};

struct carrier {
    int64_t position[3];
    float axes[3][3]; // in the world, each times its scale
    float scale[3];
    float velocity[3];
    float spin[3];
    uint32_t growing;
    float growth[3]; // the rate of the scale, as a share of it
    float orient[4];
    float mass;
    float inverse_inertia[6]; // along its own axes
    uint32_t active;
    uint32_t body;
    uint32_t alone;
    uint32_t held;    // its body is another carrier's, which is not free
    uint32_t loaded;  // its sums are not all zero
    uint32_t present; // a tied particle has been found in this evaluation
    float place[3];   // along its body's axes
    float turn[4];
    int32_t laps[3]; // these four are as in model/bodies.h
    float swell[3];
    float core[3];
    uint32_t endless;

    float hit;
    float impact;
    float landed;
    float shares[MOST_ROUNDS];
    float arrived[MOST_ROUNDS];

    uint32_t rescaled;   // since its body was weighed
    uint32_t regrouping; // 0, or one of enum regrouping
    uint32_t parent;
    uint32_t holder;
    uint32_t members;
    uint32_t stage; // of the walks through its body, which queue pieces by `links`
    uint32_t links[2];
};

struct device_body {
    int64_t position[3];
    float orient[4];
    float velocity[3];
    float angular_momentum[3];
    float spin[3];
    float inverse_mass; // 0 unless it is free
    float inverse_inertia[6];
    float acceleration[3];
    float torque[3];
    uint32_t touches;
    uint32_t changed; // its glue has, so its pieces must regroup
    uint32_t resized; // or only be weighed again
    uint32_t padding;
};

struct device_constraint_law {
    uint32_t kind;
    uint32_t holding;
    uint32_t condof;
    float condir[3];
    float rest;
    float stiffness;
    float damping;
    float angular_stiffness;
    float angular_damping;
    float limits[READING_COUNT];
    float fading; // the share of `impact` that is lost in a step
    float propagation;
    uint32_t rounds;
    int32_t next;
};

struct device_constraint {
    int64_t world[3]; // where an anchor in the world is
    uint32_t carriers[2];
    float offsets[2][3];
    float starts[2][4];
    float gap[3];
    int32_t law;
    uint32_t broken;
    float readings[READING_COUNT];
    float force[3];      // on the first anchor
    float torques[2][3]; // on each carrier, about its centre
    int32_t laps[3];
    uint32_t joins_kin;
    uint32_t held_for; // in steps
    float pace;
    float heed; // the share of each step in its means
    float borne[2];
};

// A piece's shape, for loose particles to be kept out of. It is scaled to about 1, and skewed so
// that no ray along z is likely to meet an edge.
struct device_hull {
    float from_own[3][3]; // by rows, from the piece's own axes as it starts
    float to_own[3][3];
    float sieve; // see piece_sieve
    uint32_t first_ball;
    uint32_t ball_count; // of its grains, if they are its shape
    float reach;         // from its centre, as it starts
    float low[3];
    float high[3];
    uint32_t first_shard;
    uint32_t shard_count;
};

// A run of a shape's triangles, and their bounds.
struct device_shard {
    float low[3];
    float high[3];
    uint32_t count;
    float corners[SHARD_TRIANGLES][3][3];
};

// A path at one step.
struct device_path {
    int64_t position[3];
    float orient[4];
    float scale[3];
    float velocity[3];
    float spin[3];
    float growth[3];
};
