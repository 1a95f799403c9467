// The model's force fields, links and streams. docs/toolkit.md gives their laws.
#pragma once

#include "model/obstacle.h"
#include "model/particles.h"

enum {
    MOST_FORCES = 32, // a word marks those that reach a particle
    MOST_GROUPS = 31,
    WAVES_AN_OCTAVE = 16,
    MOST_LINKS = 200000000,
    NOISE_CYCLE = 16 // every wave comes round again after this many renewals
};

// Ids are 32-bit on a device, and signed in places.
#define MOST_BIRTHS 2000000000

// A keyframed value that links or a scene's code read.
struct dial {
    struct track track;
    struct dimension dimension;
};

// A number that is either constant or keyframed.
struct amount {
    double base;
    uint32_t dial; // added to it; the first is always zero
};

enum knob {
    KNOB_POSITION,
    KNOB_VECTOR,   // a force, a wind's velocity, or an axis
    KNOB_STRENGTH, // airresist, gravitation, or a container's force
    KNOB_MASS,
    KNOB_MIN_FORCE,
    KNOB_MAX_FORCE,
    KNOB_SOFTENING,
    KNOB_STIFFNESS,
    KNOB_DAMPING,
    KNOB_SPEED,
    KNOB_MAX_SPEED,
    KNOB_AMPLITUDE,
    KNOB_SIZE,
    KNOB_FREQUENCY,
    KNOB_COUNT
};

// One term of a noise: push sin 2π(number·x / size + phase + beat clock). The push is across the
// number, so the term is the curl of another, and has no divergence.
struct wave {
    double number[3];
    double push[3];
    double phase;
    double beat;
};

struct parameter {
    const char *name;
    uint32_t dial;
    int width;
};

struct code {
    const char *text;
    const char *file;
    unsigned line; // of its first
    const struct parameter *parameters;
    size_t parameter_count;
};

struct force {
    enum force_kind kind;
    double start;
    double end;
    uint32_t groups; // 0 for all
    int region;      // among the regions, or -1
    bool outside;
    int shape;
    bool ignore_mass;
    int turn; // its component of FIELD_SPEED_GAINED
    struct track knobs[KNOB_COUNT];
    // At most one of these has `count` items.
    const struct wave *waves;
    const double *points;
    const uint32_t *sources; // nodes
    size_t count;
    bool own_masses; // of the sources
    struct code code;
};

// A force at one step.
struct force_now {
    bool active;
    double position[3];
    double vector[3];           // of unit length, if it is an axis
    double numbers[KNOB_COUNT]; // infinite for a limit that is not given
    double clock;
};

struct force_now force_at(const struct force *force, int64_t step, double dt);

struct link_law {
    enum link_kind kind;
    struct amount amounts[AMOUNT_COUNT];
    double point[3];
    uint32_t point_dial; // added to the point
    bool measured;       // its links have lengths of their own
};

static inline struct dimension amount_dimension(enum link_kind kind, enum link_amount amount)
{
    const struct dimension dimensions[AMOUNT_COUNT] = {
        [AMOUNT_STIFFNESS] = {-(kind == LINK_QUADRATIC), 1, -2},
        [AMOUNT_DAMPING] = {0, kind != LINK_ROD, -1},
        [AMOUNT_MAX_FORCE] = {1, 1, -2},
        [AMOUNT_LENGTH] = {1, 0, 0}};
    return dimensions[amount];
}

#define NO_NODE UINT32_MAX

struct link {
    uint32_t nodes[2]; // the second is NO_NODE for the law's point
    uint32_t law;
    double length;
};

// An emitter that goes on. Birth k is a copy of row k of the pool, counting round and round.
struct stream {
    struct particles pool;
    struct track rate;
    struct track translate;
    double start;
    double end;
    double spread;
    double inherited;
    uint32_t seed;
    size_t largest; // the row with the largest grain
};

// Those of one stream within one step.
struct births {
    int64_t first;
    int64_t count;
    double delay; // of the first, from the start of the step
    double spacing;
    double place[3]; // of the source, at the first
    double velocity[3];
};

// How many come before a time.
double stream_born(const struct stream *stream, double time);
// About the most of its particles that are there at once before a time, if none is killed.
double stream_most_alive(const struct stream *stream, double duration);
struct births stream_births(const struct stream *stream, int64_t step, double dt);

struct toolkit {
    const struct force *forces;
    size_t force_count;
    const struct obstacle *regions;
    int region_count;
    const struct dial *dials;
    size_t dial_count;
    const struct link_law *laws;
    size_t law_count;
    const struct link *links;
    size_t link_count;
    size_t node_count;
    const struct stream *streams;
    size_t stream_count;
    const char *groups[MOST_GROUPS + 1]; // ends with NULL
    int turn_count;
    bool framed; // some particle takes its drag's shape from its connections
};

#define FORCES(kind) (1U << FORCE_##kind)
#define PUSHING_FORCES                                                                             \
    (FORCES(UNIFORM) | FORCES(ATTRACTOR) | FORCES(CURL_NOISE) | FORCES(CONTAINER) | FORCES(CUSTOM))

static inline bool toolkit_has(const struct toolkit *toolkit, unsigned kinds)
{
    for (size_t k = 0; k < toolkit->force_count; k++)
        if (kinds >> toolkit->forces[k].kind & 1)
            return true;
    return false;
}

// NULL if there is no custom force.
static inline const struct code *toolkit_first_code(const struct toolkit *toolkit)
{
    for (size_t k = 0; k < toolkit->force_count; k++)
        if (toolkit->forces[k].code.text)
            return &toolkit->forces[k].code;
    return NULL;
}

static inline bool toolkit_pushes(const struct toolkit *toolkit)
{
    return toolkit->link_count > 0 || toolkit_has(toolkit, PUSHING_FORCES);
}

// Of all the streams, before a step.
int64_t toolkit_born(const struct toolkit *toolkit, int64_t step, double dt);

struct dial_now {
    double value[3];
    double rate[3];
    double change[3]; // over the coming step
};

struct dial_now dial_at(const struct toolkit *toolkit, uint32_t dial, int64_t step, double dt);

void link_point(const struct toolkit *toolkit, const struct link_law *law, int64_t step, double dt,
                double point[3]);

// Whether a scene's code has this name as a word.
bool code_mentions(const struct code *code, const char *name);

// Whether a scene's code can read a field.
static inline bool field_is_readable(enum field field)
{
    return field < FIELD_FORCE && FIELDS[field].traits & TRAIT_OUTPUT;
}
