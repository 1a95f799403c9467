// A compiled scene: the model, and the particles still to be born.
#pragma once

#include "base/shelf.h"
#include "emit/emit.h"
#include "scene/document.h"

struct plan {
    struct model model;
    struct room room;    // may be set before it is compiled
    int earlier_packing; // likewise: that of the run that is being resumed, or 0
    struct shelf *shelf; // owns the model's arrays

    struct batch *batches; // in order of birth; the first is step 0, and may be empty
    size_t batch_count;
    double largest_volumes[MOST_MATERIALS]; // of the grains that one emitter gives at once
    double grain_diameters[MOST_MATERIALS]; // of a grain of their mean volume
    struct workshop *workshop;              // only while the pieces are made

    // The most that force fields, links and moving sources add to any particle's.
    double driven_speed;
    double driven_acceleration;

    double top_speed;     // that any impact can have
    double safe_step;     // what `dt: auto` starts from
    bool length_in_steps; // rather than in time
    bool frames_in_steps;

    char *text;     // the resolved scene
    char *inputs;   // the checksums of the files that it reads
    tree *files;    // their paths, by key
    tree *warnings; // a list of texts
};

// Visits row `i` of each batch's `particles`.
#define FOR_PARTICLES(plan)                                                                        \
    for (const struct batch *batch = (plan)->batches;                                              \
         batch < (plan)->batches + (plan)->batch_count; batch++)                                   \
        for (const struct particles *particles = &batch->particles; particles; particles = NULL)   \
            for (size_t i = 0; i < particles->count; i++)

// Both fill a zeroed plan. Free it even if they fail.
silt_status plan_compile(const silt_scene *scene, struct plan *plan, silt_error *error);
silt_status plan_copy(const struct plan *plan, struct plan *copy, silt_error *error);
void plan_free(struct plan *plan);

// Copies a description's track to where the model may borrow it.
silt_status plan_keep_track(struct shelf *shelf, const struct track *track, struct track *kept,
                            silt_error *error);
