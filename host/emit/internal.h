// What the emitters share.
#pragma once

#include "base/random.h"
#include "emit/emit.h"
#include "scene/document.h"

// One emitter at work.
struct source {
    const struct emission *emission;
    const struct emitter *emitter;
    const struct material *material;
    uint64_t stream;
    struct particles *particles;
};

// Each gives the rows their positions, and whatever else it knows of them.
silt_status lattice_emit(const struct source *source, silt_error *error);
silt_status fill_emit(const struct source *source, silt_error *error);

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

// grains.c: applies the emitter's attributes and the material's laws to the rows.
silt_status grains_complete(const struct source *source, silt_error *error);
