// Runs one emitter.
#include "emit/internal.h"

silt_status source_reserve(const struct source *source, double count, silt_error *error)
{
    TRY(source_check_room(source, count, error));
    TRY(particles_resize(source->particles, (size_t)count, error));
    return particles_add_field(source->particles, FIELD_POSITION, 3, error);
}

static silt_status emit_points(const struct source *source, silt_error *error)
{
    const struct point *points = source->emitter->points.items;
    const size_t count = source->emitter->points.count;
    const bool streams = emitter_streams(source->emitter) && count > 0;
    const double turns = streams ? ceil(stream_pool_size(source) / (double)count) : 1;
    TRY(source_reserve(source, turns * (double)count, error));
    for (size_t i = 0; i < source->particles->count && count > 0; i++) {
        for (int field = 0; field < FIELD_COUNT; field++) {
            const double *value = points[i % count].attributes.values[field];
            const int width = FIELDS[field].width;
            if (!given(value[0]))
                continue;
            TRY(particles_add_field(source->particles, field, width, error));
            for (int k = 0; k < width; k++)
                particles_row(source->particles, field, i)[k] =
                    width == 1 ? source_draw(source, field, value, i) : value[k];
        }
    }
    return streams ? stream_emit(source, NULL, error) : SILT_OK;
}

silt_status emit_batch(const struct emission *emission, size_t emitter, size_t drop,
                       struct batch *batch, silt_error *error)
{
    static const struct {
        silt_status (*emit)(const struct source *, silt_error *);
        bool clear;
    } types[] = {
        [EMITTER_POINTS] = {emit_points, false},     [EMITTER_LATTICE] = {lattice_emit, false},
        [EMITTER_BOX] = {fill_emit, true},           [EMITTER_SPHERE] = {fill_emit, true},
        [EMITTER_CYLINDER] = {fill_emit, true},      [EMITTER_FILE] = {file_emit, false},
        [EMITTER_MESH] = {mesh_emit, true},          [EMITTER_CLUMP] = {clump_emit, true},
        [EMITTER_CHAIN] = {linkage_emit, false},     [EMITTER_SHEET] = {linkage_emit, false},
        [EMITTER_PENDULUMS] = {linkage_emit, false},
    };
    const struct description *scene = emission->scene;
    struct source source = {emission, (const struct emitter *)scene->emitters.items + emitter};
    source.material = (const struct material *)scene->materials.items + source.emitter->species;
    source.stream = random_stream((uint64_t)scene->seed, emitter);
    source.batch = batch;
    source.particles = &batch->particles;
    batch->emitter = emitter;
    batch->drop = drop;
    batch->at = source.emitter->at;
    batch->clear = types[source.emitter->type].clear;
    if (drop > 0) {
        source.stream = random_stream(random_purpose(source.stream, "drop"), drop);
        batch->at += (double)drop * source.emitter->clump.interval;
    }
    TRY(stream_check(&source, error));
    TRY(types[source.emitter->type].emit(&source, error));
    return batch->streamed ? SILT_OK : grains_complete(&source, error);
}
