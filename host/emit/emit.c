// Runs one emitter, and joins batches.
#include <unistd.h>

#include "base/memory.h"
#include "emit/internal.h"
#include "geometry/near_pairs.h"
#include "import/csv.h"

// The least that a particle takes on the host while a scene is set up.
static const double SETUP_BYTES = 150;

silt_status source_reserve(const struct source *source, double count, silt_error *error)
{
    const double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    const double most = memory > 0 ? fmin(memory / SETUP_BYTES, MOST_PARTICLES) : MOST_PARTICLES;
    if (!(count <= most))
        return REJECT(source->emitter->node, error,
                      "this would emit %.3g particles, and this machine can set up about %.3g",
                      count, most);
    TRY(particles_resize(source->particles, (size_t)count, error));
    return particles_add_field(source->particles, FIELD_POSITION, 3, error);
}

static silt_status emit_points(const struct source *source, silt_error *error)
{
    const struct point *points = source->emitter->points.items;
    TRY(source_reserve(source, (double)source->emitter->points.count, error));
    for (size_t i = 0; i < source->particles->count; i++) {
        for (int field = 0; field < FIELD_COUNT; field++) {
            const double *value = points[i].attributes.values[field];
            const int width = FIELDS[field].width;
            if (!given(value[0]))
                continue;
            TRY(particles_add_field(source->particles, field, width, error));
            for (int k = 0; k < width; k++)
                particles_row(source->particles, field, i)[k] =
                    width == 1 ? source_draw(source, field, value, i) : value[k];
        }
    }
    return SILT_OK;
}

static silt_status emit_file(const struct source *source, silt_error *error)
{
    silt_error cause;
    const silt_status status =
        csv_read(source->emitter->path, source->particles, source->emission->warnings, &cause);
    if (status != SILT_OK)
        document_complain(document_key(source->emitter->node, "path"), error, "%s", cause.message);
    return status;
}

silt_status emit_batch(const struct emission *emission, size_t emitter, struct batch *batch,
                       silt_error *error)
{
    static silt_status (*const emit[])(const struct source *, silt_error *) = {
        [EMITTER_POINTS] = emit_points, [EMITTER_LATTICE] = lattice_emit,
        [EMITTER_BOX] = fill_emit,      [EMITTER_SPHERE] = fill_emit,
        [EMITTER_CYLINDER] = fill_emit, [EMITTER_FILE] = emit_file,
    };
    const struct description *scene = emission->scene;
    struct source source = {emission, (const struct emitter *)scene->emitters.items + emitter};
    source.material = (const struct material *)scene->materials.items + source.emitter->species;
    source.stream = random_stream((uint64_t)scene->seed, emitter);
    source.particles = &batch->particles;
    batch->emitter = emitter;
    batch->at = source.emitter->at;
    batch->clear = emit[source.emitter->type] == fill_emit;
    TRY(emit[source.emitter->type](&source, error));
    return grains_complete(&source, error);
}

// Removes the particles from `first` on that overlap one before it.
static silt_status give_way(struct particles *particles, size_t first, const struct space *space,
                            silt_error *error)
{
    bool *removed = allocate(particles->count, sizeof *removed);
    if (!removed)
        return FAIL_MEMORY(error);
    struct near_pairs pairs = {0};
    const silt_status status =
        near_pairs_find(&pairs, space, particles->count, particles->values[FIELD_POSITION],
                        particles->values[FIELD_RADIUS], error);
    for (size_t i = 0; i < particles->count && status == SILT_OK; i++) {
        for (size_t k = pairs.first[i]; k < pairs.first[i + 1]; k++) {
            const size_t j = pairs.other[k];
            if ((i < first) != (j < first))
                removed[i < first ? j : i] = true;
        }
    }
    particles_remove(particles, removed);
    near_pairs_free(&pairs);
    free(removed);
    return status;
}

silt_status batch_join(struct batch *batch, const struct space *space, struct particles *particles,
                       size_t *skipped, silt_error *error)
{
    const size_t first = particles->count;
    const size_t offered = batch->particles.count;
    if (first == 0) {
        particles_free(particles);
        *particles = batch->particles;
        batch->particles = (struct particles){0};
    } else {
        TRY(particles_append(particles, &batch->particles, error));
        particles_free(&batch->particles);
        if (batch->clear)
            TRY(give_way(particles, first, space, error));
    }
    *skipped = first + offered - particles->count;
    TRY(particles_add_field(particles, FIELD_ID, 1, error));
    for (size_t i = first; i < particles->count; i++)
        *particles_row(particles, FIELD_ID, i) = (double)i;
    return SILT_OK;
}
