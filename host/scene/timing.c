// Fixes the time step, the schedule of frames, and the step of each event.
#include <stdlib.h>

#include "base/memory.h"
#include "scene/stages.h"

// A step of this many automatic ones draws a warning.
static const double SAFETY_MARGIN = 3;

enum {
    MOST_KEYED_FRAMES = 1000000,
    PLAYBACK_SUBSTEPS = 32
};

// The first step at or after a time, forgiving the rounding of a time that is on a step.
static double step_at(double time, double dt)
{
    return ceil(time / dt * (1 - 1e-12));
}

static int compare_births(const void *first, const void *second)
{
    const struct batch *a = first;
    const struct batch *b = second;
    if (a->step != b->step)
        return a->step < b->step ? -1 : 1;
    return batch_compare_sources(a, b);
}

static int64_t event_step(double time, double dt, double least)
{
    return (int64_t)fmin(fmax(step_at(time, dt), least), 0x1p60);
}

static void schedule_births(const struct description *scene, struct plan *plan)
{
    const struct emitter *emitters = scene->emitters.items;
    for (struct batch *batch = plan->batches + 1; batch < plan->batches + plan->batch_count;
         batch++) {
        batch->step = event_step(batch->at, plan->model.dt, 1);
        const int64_t last = plan->model.schedule.steps;
        if (batch->step > last && batch->drop == 0)
            document_warn(plan->warnings, document_key(emitters[batch->emitter].node, "at"),
                          "the run ends before this emitter fires");
        else if (batch->step > last &&
                 event_step(batch->at - emitters[batch->emitter].clump.interval, plan->model.dt,
                            0) <= last)
            document_warn(plan->warnings, document_key(emitters[batch->emitter].node, "drops"),
                          "the run ends after %zu of these", batch->drop);
    }
    qsort(plan->batches, plan->batch_count, sizeof *plan->batches, compare_births);
}

static void schedule_breaking(const struct description *scene, struct plan *plan)
{
    struct model *model = &plan->model;
    if (scene->erosion.node) { // not at step 0, when nothing knows yet how exposed it is
        model->erosion.first_step = event_step(scene->erosion.at, model->dt, 1);
        model->erosion.steps_apart = event_step(given_or(scene->erosion.interval, 0), model->dt, 1);
        model->erosion.rounds = (int64_t)given_or(scene->erosion.rounds, 1e15);
    }
    if (scene->fracture.node)
        model->fracture.step = event_step(scene->fracture.at, model->dt, 0);
}

// The simulated time one frame of playback later, by the midpoint rule.
static double next_frame_time(const struct time_block *block, double time)
{
    const double h = 1 / (playback_fps(block) * PLAYBACK_SUBSTEPS);
    for (int k = 0; k < PLAYBACK_SUBSTEPS; k++) {
        double speed[3];
        track_at(&block->speed, time, speed);
        track_at(&block->speed, time + speed[0] * h / 2, speed);
        time += speed[0] * h;
    }
    return time;
}

// Returns how many frames there are, or 0 if there are too many. `steps` may be NULL.
static size_t list_frames(const struct time_block *block, int64_t last, int64_t *steps)
{
    double time = 0;
    size_t count = 1;
    for (int64_t step = 0; step < last; count++) {
        if (count == MOST_KEYED_FRAMES)
            return 0;
        time = next_frame_time(block, time);
        step = (int64_t)fmin(fmax(round(time / block->dt), (double)step + 1), (double)last);
        if (steps)
            steps[count] = step;
    }
    return count;
}

static silt_status schedule_keyed_frames(const struct time_block *time, struct plan *plan,
                                         silt_error *error)
{
    struct schedule *schedule = &plan->model.schedule;
    schedule->frame_step_count = list_frames(time, schedule->steps, NULL);
    if (schedule->frame_step_count == 0)
        return REJECT(document_key(time->node, "speed"), error, "this would write over %d frames",
                      MOST_KEYED_FRAMES);
    int64_t *steps = shelf_keep(plan->shelf, allocate(schedule->frame_step_count, sizeof *steps));
    if (!steps)
        return FAIL_MEMORY(error);
    list_frames(time, schedule->steps, steps);
    schedule->frame_steps = steps;
    return SILT_OK;
}

silt_status timing_compile(struct description *scene, struct plan *plan, double safe_step,
                           silt_error *error)
{
    struct time_block *time = &scene->time;
    const double fps = frames_per_time(time);
    if (!given(time->dt))
        time->dt = 1 / (fps * fmax(ceil(1 / (fps * safe_step)), 1));
    else if (time->dt > SAFETY_MARGIN * safe_step)
        document_warn(plan->warnings, document_key(time->node, "dt"),
                      "this step may be unstable; `dt: auto` would choose about %.3g", safe_step);
    if (!isnormal(time->dt))
        return REJECT(time->node, error,
                      "no time step is short enough; the speeds or stiffnesses are out of range");

    if (given(time->steps) && !given(time->fps) && !tree_find(time->node, "speed") &&
        !given(time->frame_every))
        time->frame_every = fmax(time->steps, 1);
    if (!given(time->frame_every))
        time->fps = playback_fps(time);
    const double steps = given(time->steps) ? time->steps : step_at(time->duration, time->dt);
    if (steps > 1e15)
        return REJECT(document_key(time->node, "duration"), error,
                      "with a time step of %g this takes %g steps; the limit is 10^15", time->dt,
                      steps);
    // An override has no line.
    if (given(time->steps) && given(time->duration) &&
        !document_key(time->node, "duration")->origin.line &&
        document_key(time->node, "steps")->origin.line)
        document_warn(plan->warnings, document_key(time->node, "duration"),
                      "this has no effect, since time.steps wins; set that, or add --set "
                      "time.steps=null");
    // A duration stays as it is, so that the resolved scene can be lengthened in the same terms.
    if (given(time->steps))
        time->duration = NAN;

    const double per_frame = given(time->frame_every) ? time->frame_every : 1 / (fps * time->dt);
    const double every = scene->output.observables_every;
    plan->model.dt = time->dt;
    plan->model.schedule = (struct schedule){(int64_t)steps, fmin(fmax(per_frame, 1), 1e15),
                                             given(every) ? (int64_t)every : 0, playback_fps(time)};
    schedule_births(scene, plan);
    schedule_breaking(scene, plan);
    return time->speed.count > 1 && !given(time->frame_every)
               ? schedule_keyed_frames(time, plan, error)
               : SILT_OK;
}
