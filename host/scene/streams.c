// Moves the streams' pools from the batches to the model, and counts what they will give.
#include "base/memory.h"
#include "base/random.h"
#include "model/grain.h"
#include "scene/stages.h"

static silt_status make_stream(const struct emitter *emitter, struct batch *batch,
                               struct plan *plan, struct stream *stream, silt_error *error)
{
    const struct stream_keys *keys = &emitter->stream;
    *stream = (struct stream){batch->particles,
                              .start = emitter->at,
                              .end = emitter->at + given_or(keys->duration, INFINITY),
                              .spread = given_or(keys->velocity_spread, 0),
                              .inherited = given_or(keys->inherit_velocity, 1),
                              .seed = (uint32_t)random_stream(
                                  random_purpose(plan->model.seed, "spread"), batch->emitter)};
    batch->particles = (struct particles){0};
    bool kept = true;
    for (int field = 0; field < FIELD_COUNT; field++)
        if (stream->pool.values[field])
            kept &= shelf_keep(plan->shelf, stream->pool.values[field]) != NULL;
    if (!kept)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < stream->pool.count; i++)
        if (grain_largest_radius(&plan->model, &stream->pool, i) >
            grain_largest_radius(&plan->model, &stream->pool, stream->largest))
            stream->largest = i;
    // A grain that is born dry sets in its first step.
    for (size_t i = 0; i < stream->pool.count && stream->pool.values[FIELD_PHASE]; i++)
        *particles_row(&stream->pool, FIELD_PHASE, i) = PHASE_WET;
    TRY(plan_keep_track(plan->shelf, &keys->rate, &stream->rate, error));
    return plan_keep_track(plan->shelf, &keys->translate, &stream->translate, error);
}

silt_status streams_compile(const struct description *scene, struct plan *plan, silt_error *error)
{
    struct model *model = &plan->model;
    const struct emitter *emitters = scene->emitters.items;
    struct stream *streams =
        shelf_keep(plan->shelf, allocate(scene->emitters.count, sizeof *streams));
    if (!streams)
        return FAIL_MEMORY(error);
    model->toolkit.streams = streams;
    const double duration = (double)model->schedule.steps * model->dt;
    double born = model->census.count;
    for (size_t k = 0; k < scene->emitters.count; k++) {
        struct batch *batch = plan->batches;
        while (batch < plan->batches + plan->batch_count &&
               !(batch->streamed && batch->emitter == k))
            batch++;
        if (batch == plan->batches + plan->batch_count)
            continue;
        struct stream *stream = &streams[model->toolkit.stream_count++];
        TRY(make_stream(&emitters[k], batch, plan, stream, error));
        born += stream_born(stream, duration) - (double)stream->pool.count;
        // Those that wait to be born take slots too.
        model->census.count +=
            ceil(1.25 * stream_most_alive(stream, duration)) - (double)stream->pool.count;
        if (!(born <= MOST_BIRTHS))
            return REJECT(document_key(emitters[k].node, "rate"), error,
                          "by the end, %.3g particles would have been born, and the limit is %d",
                          born, MOST_BIRTHS);
    }
    size_t kept = 0;
    for (size_t k = 0; k < plan->batch_count; k++)
        if (!plan->batches[k].streamed)
            plan->batches[kept++] = plan->batches[k];
    plan->batch_count = kept;
    return SILT_OK;
}
