// Emitters: from a description to batches of particles, and from batches into a run.
#pragma once

#include "model/model.h"
#include "model/particles.h"
#include "scene/description.h"

// What one emitter gives, all born on one step.
struct batch {
    struct particles particles;
    size_t emitter;
    double at;
    int64_t step;
    bool clear; // its grains overlap nothing, and give way to any that are there first
};

struct emission {
    const struct description *scene;
    const struct model *model; // its space, planes and pair law
    tree *warnings;
};

// Fills a zeroed batch. Attributes that nothing gives are left absent, or NaN.
silt_status emit_batch(const struct emission *emission, size_t emitter, struct batch *batch,
                       silt_error *error);

// Moves a batch's particles to the end of a set, and numbers them. `skipped` counts those that
// gave way.
silt_status batch_join(struct batch *batch, const struct space *space, struct particles *particles,
                       size_t *skipped, silt_error *error);

// The edge of a lattice's cell.
silt_status lattice_spacing(const struct emitter *emitter, double *spacing, silt_error *error);
