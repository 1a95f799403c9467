// A compiled scene: the model, and the particles still to be born.
#pragma once

#include "emit/emit.h"
#include "scene/document.h"

struct plan {
    struct model model;
    struct batch *batches; // in order of birth; the first is step 0, and may be empty
    size_t batch_count;
    char *text;     // the resolved scene
    tree *warnings; // a list of texts
};

// Both fill a zeroed plan. Free it even if they fail.
silt_status plan_compile(const silt_scene *scene, struct plan *plan, silt_error *error);
silt_status plan_copy(const struct plan *plan, struct plan *copy, silt_error *error);
void plan_free(struct plan *plan);
