// The tables of force fields, links and streams. It compiles as C and as OpenCL C.
//
//   kit     constant: noise waves, attractors' sources, links, and each stream's pool of rows
//   cues    a row for each coming step: all that is keyframed, and every field as it then is
//   nodes   a record for each particle that a link or an attractor names
//   births  the coming births, and the vacant slots that they take
#pragma once

#include "common/layout.h"

// A point in fixed point, like a position.
struct fixed_point {
    uint32_t offset[3];
    int32_t tile[3];
};

// A keyframed number or vector at one step. A row's first is all zeros.
struct device_dial {
    float value[3];
    float rate[3];
    float change[3]; // over the coming step
};

// A row of the cues: this, the dials, and then the fields.
struct cue {
    uint32_t born; // the ids given out before this step
    float time;    // in the scene's units
};

enum source_kind {
    SOURCE_POINTS,       // points in the kit, or with none the field's own position
    SOURCE_NODES,        // each of unit mass
    SOURCE_MASSIVE_NODES // each of its own
};

// A force field at one step. A force is an acceleration if it ignores mass.
struct device_field {
    struct fixed_point position;
    uint32_t kind;
    uint32_t active;
    uint32_t groups; // 0 for all
    uint32_t region; // among the colliders, or ABSENT
    uint32_t outside;
    uint32_t shape;
    uint32_t ignore_mass;
    uint32_t first; // its waves or sources, in the kit
    uint32_t count;
    uint32_t source_kind;
    uint32_t turn; // its component of FIELD_SPEED_GAINED
    float vector[3];
    float strength; // airresist, G M, or the force back into a container
    float least;
    float most;
    float softening;
    float stiffness;
    float damping;
    float speed;
    float max_speed;
    float amplitude; // of noise
    float per_size;
    float clock;
};

// One term of a noise: push sin 2π(number·x / size + phase + beat clock).
struct device_wave {
    float number[3];
    float push[3];
    float phase;
    float beat;
};

struct device_law {
    struct fixed_point point;
    uint32_t point_dial;
    uint32_t kind;
    float amounts[AMOUNT_COUNT];
    uint32_t dials[AMOUNT_COUNT];
};

// One end of a link.
struct tie {
    uint32_t other; // a node, or ABSENT for the law's point
    uint32_t law;
    float length;
};

// The words of a node's record.
enum node_word {
    NODE_SLOT,   // where it last was
    NODE_HOLD,   // LINK_ROD, LINK_PIN or 0; the rest is for those
    NODE_LENGTH, // after the coming step
    NODE_GROWTH, // the rate of that, now
    NODE_DAMPING,
    NODE_ARM,                     // three: from the pivot
    NODE_VELOCITY = NODE_ARM + 3, // three: of the pivot or pin
    NODE_SHIFT = NODE_VELOCITY + 3,
    NODE_WORDS = NODE_SHIFT + 3
};

enum {
    SLOTS_A_WORD = 32,
    PLANNED_STEPS = 128 // whose births the host describes at once
};

// The births of one stream within one step. They take vacant slots by rank, in order of slot.
struct birth_run {
    uint64_t pool;            // in the kit: each row has a word for each sorted plane
    struct fixed_point place; // added to the positions in the pool
    uint32_t pool_rows;
    uint32_t first_row;
    uint32_t first_rank;
    uint32_t count;
    uint32_t first_id;
    uint32_t first_draw; // seeds the spread
    uint32_t step;
    float delay; // of the first, from the start of the step
    float spacing;
    float spread;
    float rest[3]; // `place`, as a number
    float source_velocity[3];
    float inherited;
    uint32_t padding;
};

// Some steps whose births take their slots at once.
struct birth_window {
    uint32_t steps;
    uint32_t first_run;
    uint32_t run_count;
    uint32_t before[MOST_LEVELS + 2]; // the births in the levels before each, and in all
};

// The births buffer: this, the runs, a mask of the vacant ones for each SLOTS_A_WORD slots, a zero,
// and for each mask the vacant slots up to its end.
struct admission {
    struct birth_window windows[PLANNED_STEPS]; // by the low bits of their first steps
    uint32_t run_count;
    uint32_t window;                 // the last that was granted
    uint32_t ranks[MOST_LEVELS + 2]; // the vacant slots before each level, as they then were
};

// The unpaired slots count as the level MOST_LEVELS.
#define FIRST_SLOT_OF(constants, level)                                                            \
    ((level) < (constants)->level_count ? (constants)->levels[level].first_slot                    \
     : (level) <= MOST_LEVELS           ? (constants)->paired_count                                \
                                        : (constants)->count)
