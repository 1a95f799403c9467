// Whether a scene has the same physics as the one that a run was started with.
#pragma once

#include "scene/plan.h"

// Adds the path of each file that a description reads to a map, under its key.
void sameness_list_files(const struct description *scene, tree *files);
// Adds a line for each of those: its key, size and checksum.
void sameness_sum_files(const tree *files, struct text *inputs);

// An earlier run of a scene.
struct precedent {
    const char *folder; // for messages
    const char *scene;  // resolved
    const char *inputs; // which may be comments; NULL if they are not known
    bool may_refine;    // its time step may be divided by a whole number
};

// Fails, naming the key, if a plan differs in more than its length, its frames and its output.
// `finer` is how many of the plan's steps make one of the precedent's.
silt_status sameness_check(const struct plan *plan, const struct precedent *precedent,
                           int64_t *finer, silt_error *error);

// The `packing` of an earlier run's resolved scene, or 0 if that cannot be read.
int sameness_packing(const char *scene);
