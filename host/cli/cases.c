// The benchmark's cases, and how each grows to another number of particles.
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "cli/cli.h"

extern const char source_lj_liquid[], source_lj_mixed[], source_lj_wide[], source_mud_wet[],
    source_mud_dry[], source_drag[], source_fountain[], source_spray[], source_rubble[];

// A key that is set to the number of blocks times `each`. A list gets one such number for each axis
// that grows.
struct growth {
    const char *key; // NULL after the last
    double each;
    bool list;
};

static const struct growth LATTICE[] = {{"emitters.0.cells", 1, true}, {0}};
static const struct growth LAYER[] = {{"domain.max", 1, true}, {"emitters.0.max", 1, true}, {0}};
static const struct growth MIX[] = {{"domain.max", 21, true},     {"emitters.0.cells", 1, true},
                                    {"emitters.1.max", 21, true}, {"emitters.1.count", 62.5},
                                    {"emitters.2.max", 21, true}, {0}};
static const struct growth STREAM[] = {{"emitters.0.rate", 1}, {0}};
static const struct growth ROCKS[] = {{"pieces.0.grid", 1, true}, {0}};

// A case is made of like blocks, along its first few axes. Its time.steps is its warm-up.
static const struct bench_case {
    const char *name;
    const char *text;
    const struct growth *growths;
    int axes;
    double block_particles;
    double least_blocks; // along an axis: a periodic box must hold two pair ranges
} CASES[] = {
    {"lj-liquid", source_lj_liquid, LATTICE, 3, 4, 4},
    {"lj-mixed", source_lj_mixed, LATTICE, 3, 4, 4},
    {"lj-wide", source_lj_wide, MIX, 3, 6920, 2},
    {"mud-wet", source_mud_wet, LAYER, 2, 7.8, 6},
    {"mud-dry", source_mud_dry, LAYER, 2, 7.8, 6},
    {"drag", source_drag, LATTICE, 3, 1, 2},
    {"fountain", source_fountain, STREAM, 1, 1, 100},
    {"spray", source_spray, LATTICE, 3, 1, 2},
    {"rubble", source_rubble, ROCKS, 2, 1026, 1},
};

const char *case_name(size_t index)
{
    return index < sizeof CASES / sizeof *CASES ? CASES[index].name : NULL;
}

const struct bench_case *case_find(const char *name)
{
    for (size_t i = 0; case_name(i); i++)
        if (strcmp(name, CASES[i].name) == 0)
            return &CASES[i];
    return NULL;
}

static silt_status set_number(silt_scene *scene, const char *key, double number, silt_error *error)
{
    char value[32];
    snprintf(value, sizeof value, "%.0f", number);
    return silt_scene_set(scene, key, value, error);
}

static silt_status resize(const struct bench_case *chosen, double particles, silt_scene *scene,
                          silt_error *error)
{
    double blocks[3] = {1, 1, 1};
    double left = particles / chosen->block_particles;
    for (int axis = 0; axis < chosen->axes; axis++) {
        blocks[axis] = fmax(round(pow(left, 1.0 / (chosen->axes - axis))), chosen->least_blocks);
        left /= blocks[axis];
    }
    silt_status status = SILT_OK;
    for (const struct growth *growth = chosen->growths; growth->key; growth++) {
        if (!growth->list)
            ATTEMPT(status, set_number(scene, growth->key,
                                       growth->each * blocks[0] * blocks[1] * blocks[2], error));
        for (int axis = 0; axis < chosen->axes && growth->list; axis++) {
            char key[64];
            snprintf(key, sizeof key, "%s.%d", growth->key, axis);
            ATTEMPT(status, set_number(scene, key, growth->each * blocks[axis], error));
        }
    }
    return status;
}

silt_status case_open(const struct bench_case *chosen, double particles,
                      const struct arguments *arguments, silt_scene **scene, silt_error *error)
{
    silt_status status = silt_scene_parse(chosen->text, chosen->name, scene, error);
    if (particles > 0)
        ATTEMPT(status, resize(chosen, particles, *scene, error));
    return ATTEMPT(status, scene_override(*scene, arguments, error));
}
