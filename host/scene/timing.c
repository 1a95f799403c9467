// Fixes the time step, the schedule of frames, and the step at which each batch is born.
#include <stdlib.h>

#include "scene/stages.h"

// A step of this many automatic ones draws a warning.
static const double SAFETY_MARGIN = 3;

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
    return (a->emitter > b->emitter) - (a->emitter < b->emitter);
}

static void schedule_births(const struct description *scene, struct plan *plan)
{
    const struct emitter *emitters = scene->emitters.items;
    for (struct batch *batch = plan->batches + 1; batch < plan->batches + plan->batch_count;
         batch++) {
        batch->step = (int64_t)fmin(fmax(step_at(batch->at, plan->model.dt), 1), 0x1p62);
        if (batch->step > plan->model.schedule.steps)
            document_warn(plan->warnings, document_key(emitters[batch->emitter].node, "at"),
                          "the run ends before this emitter fires");
    }
    qsort(plan->batches, plan->batch_count, sizeof *plan->batches, compare_births);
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

    if (given(time->steps) && !given(time->fps) && !given(time->frame_every))
        time->frame_every = fmax(time->steps, 1);
    if (!given(time->frame_every))
        time->fps = fps;
    const double steps = given(time->steps) ? time->steps : step_at(time->duration, time->dt);
    if (steps > 1e15)
        return REJECT(document_key(time->node, "duration"), error,
                      "with a time step of %g this takes %g steps; the limit is 10^15", time->dt,
                      steps);
    // A duration stays as it is, so that the resolved scene can be lengthened in the same terms.
    if (given(time->steps))
        time->duration = NAN;

    const double per_frame = given(time->frame_every) ? time->frame_every : 1 / (fps * time->dt);
    const double every = scene->output.observables_every;
    plan->model.dt = time->dt;
    plan->model.schedule = (struct schedule){(int64_t)steps, fmin(fmax(per_frame, 1), 1e15),
                                             given(every) ? (int64_t)every : 0, fps};
    schedule_births(scene, plan);
    return SILT_OK;
}
