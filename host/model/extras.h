// Named arrays of doubles: the part of a state that is not a row for each particle. Checkpoints
// store them by name, so a name keeps its meaning for good.
#pragma once

#include "base/error.h"

struct extra {
    char name[48];
    size_t rows;
    size_t width;
    double *values; // in the scene's units
};

// Starts zeroed.
struct extras {
    struct extra *items;
    size_t count;
};

// Adds an array of zeros, in the place of any of that name. Returns its values, which stay where
// they are as more arrays are added, or NULL if there is no memory.
double *extras_add(struct extras *extras, const char *name, size_t rows, size_t width);
// NULL if there is none, as before the first step, or in a checkpoint from before the feature.
const struct extra *extras_find(const struct extras *extras, const char *name);
silt_status extras_copy(const struct extras *from, struct extras *to, silt_error *error);
void extras_free(struct extras *extras);
