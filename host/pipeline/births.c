// Plans the streams' coming births, in windows of a few steps, for which the device finds vacant
// slots by itself. It waits for the host only at the end of a plan, and when the slots run out.
#include "base/memory.h"
#include "pipeline/internal.h"

enum {
    LONGEST_WINDOW = 32,
    LONGEST_LULL = 1 << 20,
    FEW_BIRTHS = 1 << 15
};

static const struct space NO_SPACE; // for a displacement

size_t births_buffer_bytes(const struct pipeline *pipeline)
{
    const size_t streams = pipeline->model->toolkit.stream_count;
    return streams ? sizeof(struct admission) + PLANNED_STEPS * streams * sizeof(struct birth_run) +
                         8 * (divide_up(pipeline->constants.count, SLOTS_A_WORD) + 1)
                   : 0;
}

static int64_t born_before(const struct pipeline *pipeline, int64_t step)
{
    return backend_born(&pipeline->backend, pipeline->model, step);
}

// The step whose evaluation is next, or has just been.
static int64_t present_step(const struct pipeline *pipeline)
{
    return pipeline->step + pipeline->control.mid_step;
}

// The next multiple of `steps`, or of as great a half or quarter of it as has no more than `most`
// born before it.
static int64_t next_stop(const struct pipeline *pipeline, int64_t first, int64_t steps,
                         int64_t most)
{
    while (steps > 1 && born_before(pipeline, (first / steps + 1) * steps) > most)
        steps /= 2;
    return (first / steps + 1) * steps;
}

// A window is shortened if so many would wait that they slow the living.
static int64_t window_end(const struct pipeline *pipeline, int64_t first, int64_t plan_end)
{
    const int64_t end =
        next_stop(pipeline, first, LONGEST_WINDOW,
                  born_before(pipeline, first) + pipeline->control.births.most_waiting);
    return end < plan_end ? end : plan_end;
}

// A level that is short grows by a sixteenth, so that copying it costs a fixed share of the births.
static silt_status make_room(struct pipeline *pipeline, silt_error *error)
{
    const struct constants *constants = &pipeline->constants;
    struct birth_plan *plan = &pipeline->control.births;
    uint32_t extra[MOST_LEVELS + 1] = {0};
    for (uint32_t level = 0; level <= MOST_LEVELS; level++) {
        const uint32_t slots =
            FIRST_SLOT_OF(constants, level + 1) - FIRST_SLOT_OF(constants, level);
        const uint32_t least = pipeline->cramped ? 0 : slots / 16 + 64;
        if (plan->missing[level] > 0)
            extra[level] = (uint32_t)fmax(plan->missing[level], least);
    }
    plan->crowded = 0;
    return slots_grow(pipeline, extra, error);
}

static struct birth_run run_of(const struct pipeline *pipeline, size_t index, int64_t step,
                               const struct births *births)
{
    const struct stream *stream = &pipeline->model->toolkit.streams[index];
    const struct units *units = &pipeline->units;
    struct birth_run run = {
        .pool = kit_pool_word(pipeline, index),
        .place = kit_point(pipeline, &NO_SPACE, births->place),
        .pool_rows = (uint32_t)stream->pool.count,
        .first_row = (uint32_t)((size_t)births->first % stream->pool.count),
        .count = (uint32_t)births->count,
        .first_draw = stream->seed + (uint32_t)births->first,
        .step = (uint32_t)step,
        .delay = (float)(births->delay / units->time),
        .spacing = (float)(births->spacing / units->time),
        .spread = (float)(stream->spread * units->time / units->length),
        .inherited = (float)stream->inherited,
    };
    for (int axis = 0; axis < 3; axis++) {
        run.rest[axis] = (float)(births->place[axis] / units->length);
        run.source_velocity[axis] = (float)(births->velocity[axis] * units->time / units->length);
    }
    return run;
}

static int compare_runs(const void *first, const void *second)
{
    return COMPARE(((const struct birth_run *)first)->first_rank,
                   ((const struct birth_run *)second)->first_rank);
}

static void describe_window(const struct pipeline *pipeline, int64_t first, int64_t end,
                            struct admission *admission)
{
    const struct model *model = pipeline->model;
    const struct stream *streams = model->toolkit.streams;
    struct birth_window *window = &admission->windows[first % PLANNED_STEPS];
    window->steps = (uint32_t)(end - first);
    window->first_run = admission->run_count;
    for (size_t k = 0; k < model->toolkit.stream_count; k++)
        window->before[neighbors_level_of(pipeline, &streams[k]) + 1] +=
            (uint32_t)(stream_born(&streams[k], (double)end * model->dt) -
                       stream_born(&streams[k], (double)first * model->dt));
    uint32_t ranks[MOST_LEVELS + 1];
    for (int level = 0; level <= MOST_LEVELS; level++) {
        ranks[level] = window->before[level];
        window->before[level + 1] += ranks[level];
    }
    struct birth_run *runs = (struct birth_run *)(admission + 1) + window->first_run;
    int64_t id = born_before(pipeline, first);
    for (int64_t step = first; step < end; step++) {
        for (size_t k = 0; k < model->toolkit.stream_count; k++) {
            const struct births births = stream_births(&streams[k], step, model->dt);
            if (births.count == 0)
                continue;
            struct birth_run *run = &runs[window->run_count++];
            uint32_t *rank = &ranks[neighbors_level_of(pipeline, &streams[k])];
            *run = run_of(pipeline, k, step, &births);
            run->first_id = (uint32_t)id;
            run->first_rank = *rank;
            *rank += run->count;
            id += births.count;
        }
    }
    qsort(runs, window->run_count, sizeof *runs, compare_runs);
    admission->run_count += window->run_count;
}

static silt_status upload_plan(struct pipeline *pipeline, silt_error *error)
{
    const struct buffer *buffer = &pipeline->buffers[BUFFER_BIRTHS];
    struct admission *admission = NULL;
    TRY(buffer_map_zeroed(pipeline->device, buffer, (void **)&admission, error));
    const int64_t plan_end = present_step(pipeline) + pipeline->control.births.planned;
    for (int64_t first = present_step(pipeline), end = 0; first < plan_end; first = end) {
        end = window_end(pipeline, first, plan_end);
        describe_window(pipeline, first, end, admission);
    }
    return buffer_unmap(pipeline->device, buffer, admission, error);
}

static silt_status make_plan(struct pipeline *pipeline, silt_error *error)
{
    struct control *control = &pipeline->control;
    const int64_t first = present_step(pipeline);
    const int64_t born = born_before(pipeline, first);
    int64_t end = next_stop(pipeline, first, PLANNED_STEPS, MOST_BIRTHS);
    if (born_before(pipeline, end) > born) {
        TRY(backend_check_births(born_before(pipeline, end), error));
        control->births.planned = (uint32_t)(end - first);
        control->births.most_waiting = (uint32_t)(pipeline->backend.count / 16 + FEW_BIRTHS);
        return upload_plan(pipeline, error);
    }
    for (int64_t more = PLANNED_STEPS;
         more < LONGEST_LULL && born_before(pipeline, end + more) == born; more *= 2)
        end += more;
    control->admit_at = (uint32_t)end;
    control->admitting = 0;
    return SILT_OK;
}

silt_status births_provide(struct pipeline *pipeline, silt_error *error)
{
    if (!pipeline->control.births.crowded)
        return pipeline->control.births.planned ? SILT_OK : make_plan(pipeline, error);
    TRY(make_room(pipeline, error));
    return upload_plan(pipeline, error);
}

// Free particles take a step with every pass, so the windows' passes are known. With neighbours,
// passes wait for rebuilds, and a window needs one anyway.
silt_status births_queue(struct pipeline *pipeline, int pass, bool rebuilding, int *next,
                         silt_error *error)
{
    const struct control *control = &pipeline->control;
    const int64_t step = present_step(pipeline);
    const int64_t first = step + (int32_t)(control->admit_at - (uint32_t)step);
    const int64_t plan_end = first + control->births.planned;
    if (pipeline->constants.paired_count ? !rebuilding || first == plan_end
                                         : step + pass != first + *next || step + pass >= plan_end)
        return SILT_OK;
    if (!pipeline->constants.paired_count)
        *next = (int)(window_end(pipeline, step + pass, plan_end) - first);
    return kernels_launch(pipeline, KERNEL_MARK_VACANCIES, KERNEL_ADMIT, error);
}
