// Emitters: from a description to batches of particles, and from batches into a run.
#pragma once

#include "geometry/shape.h"
#include "model/model.h"
#include "model/particles.h"
#include "model/room.h"
#include "scene/description.h"

// What one emitter gives, all born on one step.
struct batch {
    struct particles particles;
    size_t emitter;
    size_t drop;
    double at;
    int64_t step;
    bool clear;   // its grains overlap nothing, and give way to any that are there first
    bool crowded; // some overlap deeply, so that they may well be the cause of an instability
    bool lifts;   // it rises clear of those, if it can
    double likely_lift;
    bool streamed; // its rows are a stream's pool
    double lasts;  // if the stream ends
};

static inline int batch_compare_sources(const struct batch *a, const struct batch *b)
{
    return a->emitter != b->emitter ? COMPARE(a->emitter, b->emitter) : COMPARE(a->drop, b->drop);
}

struct emission {
    const struct description *scene;
    const struct model *model; // its space, colliders and pair law
    tree *warnings;
    const struct room *room; // may be NULL
};

// How many batches an emitter gives.
static inline size_t emitter_drops(const struct emitter *emitter)
{
    return emitter->type == EMITTER_CLUMP ? (size_t)emitter->clump.drops : 1;
}

static inline bool emitter_streams(const struct emitter *emitter)
{
    return emitter->stream.rate.count > 0;
}

// The place of a chain's or sheet's particle, or of a pendulum's pivot.
void linkage_point(const struct emitter *emitter, size_t index, double point[3]);

// Fills a zeroed batch. Attributes that nothing gives are left absent, or NaN.
silt_status emit_batch(const struct emission *emission, size_t emitter, size_t drop,
                       struct batch *batch, silt_error *error);

// Moves a batch's particles to the end of a set, and numbers them. `skipped` counts those that
// gave way.
silt_status batch_join(struct batch *batch, const struct model *model, size_t first_id,
                       struct particles *particles, size_t *skipped, silt_error *error);

// Sets `likely_lift` in batches that are in order of birth.
silt_status batches_foresee_lifts(struct batch *batches, size_t count, const struct model *model,
                                  silt_error *error);

struct closest {
    double ratio; // r / σ
    size_t first;
    size_t second;
};

enum overlap {
    OVERLAP_SLIGHT,
    OVERLAP_DEEP,
    OVERLAP_TOTAL
};

// The closest pair with a particle from `first_new` on, or a ratio of 1 if none is within σ.
silt_status overlap_find(const struct model *model, const struct particles *particles,
                         size_t first_new, struct closest *closest, silt_error *error);
const char *overlap_remedy(const struct model *model);
enum overlap overlap_describe(const struct model *model, const struct closest *closest,
                              silt_error *description);

// relax.c: if the model says so, moves the particles from `first` on clear of all others and of the
// colliders, as far as there is room.
silt_status overlap_relax(const struct model *model, double time, const struct particles *particles,
                          size_t first, silt_error *error);

// Counts the particles whose centres are within this share of their radius of a collider. It also
// marks them in `marks`, unless that is NULL, and does not count those that are marked already.
size_t overlap_with_colliders(const struct model *model, double time,
                              const struct particles *particles, double share, bool *marks);

// The edge of a lattice's cell.
silt_status lattice_spacing(const struct emitter *emitter, double *spacing, silt_error *error);
