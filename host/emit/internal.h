// What the emitters share.
#pragma once

#include "base/random.h"
#include "emit/emit.h"
#include "geometry/packing.h"
#include "scene/document.h"

// One emitter at work.
struct source {
    const struct emission *emission;
    const struct emitter *emitter;
    const struct material *material;
    uint64_t stream;
    struct batch *batch;
    struct particles *particles;
};

// A row's: the emitter's, unless a file gave it another.
static inline const struct material *source_material(const struct source *source, size_t row)
{
    if (source->emitter->material)
        return source->material;
    return (const struct material *)source->emission->scene->materials.items +
           (size_t)*particles_row(source->particles, FIELD_SPECIES, row);
}

static inline packer *source_packer(const struct source *source)
{
    return source->emission->scene->packing == 1 ? packing_relax_first : packing_relax;
}

// Each gives the rows their positions, and whatever else it knows of them.
silt_status lattice_emit(const struct source *source, silt_error *error);
silt_status fill_emit(const struct source *source, silt_error *error);
silt_status mesh_emit(const struct source *source, silt_error *error);
silt_status clump_emit(const struct source *source, silt_error *error);
silt_status file_emit(const struct source *source, silt_error *error);
silt_status linkage_emit(const struct source *source, silt_error *error);

// stream.c
silt_status stream_check(const struct source *source, silt_error *error);
// How many rows a stream's pool needs.
double stream_pool_size(const struct source *source);
// Completes a pool. With a shape, it first makes the rows, at random places within that.
silt_status stream_emit(const struct source *source, const struct shape *shape, silt_error *error);

// fill.c: fills a shape with a dense random packing.
silt_status fill_shape(const struct source *source, const struct shape *shape, silt_error *error);
// Refuses a shape that would overlap its own periodic copy.
silt_status fill_check_period(const struct source *source, int axis, double width,
                              silt_error *error);

// join.c: raises a batch until it touches no collider and none of the `others`. If no height will
// do, it stays.
silt_status batch_lift(struct batch *batch, const struct model *model,
                       const struct particles *others, bool *clear, silt_error *error);

// Against gravity, or +z.
static inline void model_up(const struct model *model, double up[3])
{
    const double gravity = vector_length(model->gravity);
    for (int axis = 0; axis < 3; axis++)
        up[axis] = gravity > 0 ? -model->gravity[axis] / gravity : axis == 2;
}

// sketch.c
silt_status source_check_room(const struct source *source, double count, silt_error *error);

// emit.c
// Makes `count` rows with positions to fill in, unless they could not fit in memory.
silt_status source_reserve(const struct source *source, double count, silt_error *error);

// A row's value from a scalar's [low, high].
static inline double source_draw(const struct source *source, enum field field,
                                 const double range[2], size_t row)
{
    if (range[0] == range[1])
        return range[0];
    const uint64_t stream = random_purpose(source->stream, FIELDS[field].name);
    return range[0] + (range[1] - range[0]) * random_uniform(stream, row);
}

// The largest outer radius that an emitter's attributes allow, or NaN if they give none.
static inline double emitter_largest_radius(const struct emitter *emitter)
{
    const double(*values)[FIELD_WIDEST] = emitter->attributes.values;
    if (given(values[FIELD_RADIUS][1]))
        return values[FIELD_RADIUS][1];
    return values[FIELD_GRAIN_RADIUS][1] *
           (given(values[FIELD_WATER][1]) ? values[FIELD_WATER][1] : 1);
}

// grains.c: applies the emitter's attributes to the rows, and gives them sizes and masses.
silt_status grains_complete(const struct source *source, silt_error *error);
