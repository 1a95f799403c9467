// Puts the streams' coming births in vacant slots. Only a bit for each slot passes through the
// host.
#include <string.h>

#include "base/memory.h"
#include "pipeline/internal.h"

enum {
    LONGEST_LULL = 1 << 20,
    FEW_BIRTHS = 1 << 15
};

static const struct space NO_SPACE; // for a displacement

// The steps whose births are being admitted.
struct window {
    int64_t first;
    int64_t end;
    int64_t needed[MOST_LEVELS + 1];
    uint32_t *masks;
    uint32_t ranks[MOST_LEVELS + 2]; // the vacant slots before each level, and before the end
};

static int64_t born_before(const struct pipeline *pipeline, int64_t step)
{
    return backend_born(&pipeline->backend, pipeline->model, step);
}

static void choose_steps(const struct pipeline *pipeline, struct window *window)
{
    const struct toolkit *toolkit = &pipeline->model->toolkit;
    window->first = pipeline->step + pipeline->control.mid_step;
    // Fewer steps, if so many would wait that they slow the living.
    const int64_t most =
        born_before(pipeline, window->first) + (int64_t)pipeline->backend.count / 16 + FEW_BIRTHS;
    for (int64_t steps = ADMITTED_STEPS;
         steps > 0 && (!window->end || born_before(pipeline, window->end) > most); steps /= 2)
        window->end = (window->first / steps + 1) * steps;
    for (int64_t more = ADMITTED_STEPS;
         more < LONGEST_LULL &&
         born_before(pipeline, window->end + more) == born_before(pipeline, window->first);
         more *= 2)
        window->end += more;
    for (const struct stream *stream = toolkit->streams;
         stream < toolkit->streams + toolkit->stream_count; stream++)
        window->needed[neighbors_level_of(pipeline, stream)] +=
            (int64_t)(stream_born(stream, (double)window->end * pipeline->model->dt) -
                      stream_born(stream, (double)window->first * pipeline->model->dt));
}

static uint32_t first_slot_of(const struct constants *constants, uint32_t level)
{
    if (level < constants->level_count)
        return constants->levels[level].first_slot;
    return level <= MOST_LEVELS ? constants->paired_count : constants->count;
}

static size_t mask_count(const struct pipeline *pipeline)
{
    return divide_up(pipeline->constants.count, SLOTS_A_WORD);
}

static silt_status find_vacancies(struct pipeline *pipeline, struct window *window,
                                  silt_error *error)
{
    free(window->masks);
    window->masks = allocate(mask_count(pipeline) + 1, sizeof *window->masks);
    if (!window->masks)
        return FAIL_MEMORY(error);
    TRY(kernels_launch(pipeline, KERNEL_MARK_VACANCIES, KERNEL_MARK_VACANCIES, error));
    TRY(buffer_read(pipeline->device, &pipeline->buffers[BUFFER_BIRTHS], 0,
                    4 * mask_count(pipeline), window->masks, error));
    pipeline->waits++;
    size_t word = 0;
    uint32_t rank = 0;
    for (uint32_t level = 0; level < LENGTH(window->ranks); level++) {
        const uint32_t slot = first_slot_of(&pipeline->constants, level);
        for (; word < slot / SLOTS_A_WORD; word++)
            rank += (uint32_t)__builtin_popcount(window->masks[word]);
        window->ranks[level] = rank + (uint32_t)__builtin_popcount(
                                          window->masks[word] & ((1U << slot % SLOTS_A_WORD) - 1));
    }
    return SILT_OK;
}

// A level that is short grows by a sixteenth, so that copying it costs a fixed share of the births.
static silt_status make_room(struct pipeline *pipeline, struct window *window, silt_error *error)
{
    TRY(find_vacancies(pipeline, window, error));
    uint32_t extra[MOST_LEVELS + 1] = {0};
    bool growing = false;
    for (uint32_t level = 0; level <= MOST_LEVELS; level++) {
        const int64_t missing =
            window->needed[level] - (window->ranks[level + 1] - window->ranks[level]);
        const int64_t slots = first_slot_of(&pipeline->constants, level + 1) -
                              first_slot_of(&pipeline->constants, level);
        if (missing > 0)
            extra[level] = (uint32_t)(pipeline->cramped ? missing
                                                        : (int64_t)fmax((double)missing,
                                                                        (double)slots / 16 + 64));
        growing |= missing > 0;
    }
    if (!growing)
        return SILT_OK;
    TRY(slots_grow(pipeline, extra, error));
    return find_vacancies(pipeline, window, error);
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

static void describe_births(const struct pipeline *pipeline, struct window *window,
                            struct admission *admission)
{
    const struct model *model = pipeline->model;
    struct birth_run *runs = (struct birth_run *)(admission + 1);
    int64_t id = born_before(pipeline, window->first);
    for (int64_t step = window->first; step < window->end; step++) {
        for (size_t k = 0; k < model->toolkit.stream_count; k++) {
            const struct births births = stream_births(&model->toolkit.streams[k], step, model->dt);
            if (births.count == 0)
                continue;
            struct birth_run *run = &runs[admission->run_count++];
            uint32_t *rank =
                &window->ranks[neighbors_level_of(pipeline, &model->toolkit.streams[k])];
            *run = run_of(pipeline, k, step, &births);
            run->first_id = (uint32_t)id;
            run->first_rank = *rank;
            *rank += run->count;
            id += births.count;
        }
    }
    qsort(runs, admission->run_count, sizeof *runs, compare_runs);
    uint32_t *words = (uint32_t *)(runs + admission->run_count);
    uint32_t rank = 0;
    for (size_t word = 0; word < mask_count(pipeline); word++) {
        words[2 * word] = window->masks[word];
        words[2 * word + 1] = rank;
        rank += (uint32_t)__builtin_popcount(window->masks[word]);
    }
}

static silt_status admit(struct pipeline *pipeline, struct window *window, silt_error *error)
{
    const struct buffer *buffer = &pipeline->buffers[BUFFER_BIRTHS];
    TRY(backend_check_births(born_before(pipeline, window->end), error));
    TRY(make_room(pipeline, window, error));
    struct admission *admission = NULL;
    TRY(buffer_map_zeroed(pipeline->device, buffer, (void **)&admission, error));
    describe_births(pipeline, window, admission);
    TRY(buffer_unmap(pipeline->device, buffer, admission, error));
    for (uint32_t level = 0; level < MOST_LEVELS; level++)
        pipeline->control.stale |= window->needed[level] > 0;
    return kernels_launch(pipeline, KERNEL_ADMIT, KERNEL_ADMIT, error);
}

silt_status births_admit(struct pipeline *pipeline, silt_error *error)
{
    struct window window = {0};
    choose_steps(pipeline, &window);
    const silt_status status =
        born_before(pipeline, window.end) > born_before(pipeline, window.first)
            ? admit(pipeline, &window, error)
            : SILT_OK;
    free(window.masks);
    pipeline->control.admit_at = (uint32_t)window.end;
    pipeline->control.admitting = 0;
    return status;
}
