// The run loop: steps to each frame, observation and checkpoint, and hands them to the recorder.
#include "api/simulation.h"
#include "base/clock.h"
#include "base/files.h"

static const double SECONDS_PER_STRIDE = 0.25;
static const double USUAL_CHECKPOINT_SECONDS = 600;

static struct provenance simulation_provenance(const silt_simulation *simulation)
{
    return (struct provenance){&simulation->plan.model, simulation->plan.text,
                               simulation->backend->device_name, simulation->backend->kernels,
                               simulation->plan.inputs};
}

// Takes about as many steps toward the target as fit in a time.
static silt_status stride(silt_simulation *simulation, int64_t target, double seconds,
                          struct pace *pace, silt_error *error)
{
    const silt_options *options = &simulation->options;
    const int64_t left = target - simulation->step;
    const int64_t steps = pace->stride < left ? pace->stride + 1 : left;
    const double start = clock_seconds();
    TRY(silt_simulation_step(simulation, steps, error));
    const double fitting = (double)steps * seconds / (clock_seconds() - start + 1e-9);
    pace->stride = (int64_t)fmin(fitting, fmin(4 * (double)pace->stride + 4, 1e15));
    const silt_progress progress = {simulation->step, simulation->plan.model.schedule.steps,
                                    (int64_t)simulation->backend->count, pace->frames};
    if (options->progress && !options->progress(&progress, options->context))
        return FAIL(error, SILT_STOPPED, "stopped at step %lld", (long long)simulation->step);
    return SILT_OK;
}

silt_status simulation_step_to(silt_simulation *simulation, int64_t target, struct pace *pace,
                               silt_error *error)
{
    while (simulation->step < target)
        TRY(stride(simulation, target, SECONDS_PER_STRIDE, pace, error));
    return SILT_OK;
}

silt_status silt_simulation_write_frame(silt_simulation *simulation, const char *path,
                                        silt_error *error)
{
    const struct provenance provenance = simulation_provenance(simulation);
    struct frame frame = {.backend = simulation->backend, .sites = simulation->sites};
    TRY(simulation_observe(simulation, &frame.observation, error));
    struct draft draft = {0};
    silt_status status = draft_open(&draft, path, error);
    if (status == SILT_OK)
        status = frame_write(&provenance, &frame, &draft, error);
    if (status == SILT_OK)
        status = seal_add(&draft, error);
    return draft_finish(&draft, status, error);
}

static silt_status record(silt_simulation *simulation, struct recorder *recorder, bool with_frame,
                          silt_error *error)
{
    struct frame frame = {.backend = simulation->backend, .sites = simulation->sites};
    TRY(simulation_observe(simulation, &frame.observation, error));
    TRY(watch_energy(simulation, &frame.observation.totals, error));
    TRY(recorder_add_row(recorder, &frame.observation, error));
    return with_frame ? recorder_add_frame(recorder, &frame, error) : SILT_OK;
}

static silt_status save(silt_simulation *simulation, struct recorder *recorder,
                        bool before_instability, silt_error *error)
{
    const struct provenance provenance = simulation_provenance(simulation);
    struct extras counters = {0};
    const struct checkpoint_contents contents = {&provenance, simulation->backend, &counters,
                                                 simulation->step, before_instability};
    silt_status status = counters_save(simulation, &counters, error);
    if (status == SILT_OK)
        status = recorder_add_checkpoint(recorder, &contents, error);
    extras_free(&counters);
    return status;
}

struct run {
    silt_simulation *simulation;
    struct recorder *recorder;
    double interval; // between checkpoints
    double saved_at;
    int64_t saved_step; // -1 with no checkpoint
};

static silt_status look(silt_simulation *simulation, silt_error *error)
{
    struct observation observation;
    TRY(simulation_observe(simulation, &observation, error));
    return watch_energy(simulation, &observation.totals, error);
}

static silt_status checkpoint(struct run *run, silt_error *error)
{
    silt_simulation *simulation = run->simulation;
    if (run->saved_step != simulation->step) {
        if (simulation->watch.sound_step != simulation->step)
            TRY(look(simulation, error));
        TRY(save(simulation, run->recorder, false, error));
    }
    run->saved_step = simulation->step;
    run->saved_at = clock_seconds();
    return SILT_OK;
}

static silt_status record_if_due(struct run *run, silt_error *error)
{
    const struct schedule *schedule = &run->simulation->plan.model.schedule;
    const int64_t step = run->simulation->step;
    return schedule_has_row(schedule, step)
               ? record(run->simulation, run->recorder, schedule_has_frame(schedule, step), error)
               : SILT_OK;
}

static silt_status begin(struct run *run, const char *folder, silt_error *error)
{
    silt_simulation *simulation = run->simulation;
    const struct schedule *schedule = &simulation->plan.model.schedule;
    struct bookmark *bookmark = &simulation->bookmark;
    if (!recorder_is_alone(run->recorder))
        simulation_warn(simulation, "the folder's file system has no locks, so nothing keeps a "
                                    "second run out of it");
    TRY(guard_inputs(simulation, folder, error));
    if (simulation->resumed_from && file_is_same(simulation->resumed_from, folder)) {
        TRY(guard_resume(simulation, folder, error));
        const int64_t step = bookmark->step * bookmark->finer;
        free(simulation->resumed_from);
        simulation->resumed_from = NULL;
        TRY(recorder_resume(run->recorder, bookmark, schedule_has_row(schedule, step),
                            schedule_has_frame(schedule, step), error));
        if (bookmark->seal.present) {
            run->saved_step = step;
            TRY(look(simulation, error));
            return record_if_due(run, error);
        }
    } else {
        TRY(recorder_begin(run->recorder, simulation->options.flags & SILT_OVERWRITE, error));
    }
    TRY(record(simulation, run->recorder, true, error));
    // The scene gives step 0 again, and no other.
    return simulation->step > 0 ? checkpoint(run, error) : SILT_OK;
}

static silt_status go_on(struct run *run, silt_error *error)
{
    silt_simulation *simulation = run->simulation;
    const silt_options *options = &simulation->options;
    const struct schedule *schedule = &simulation->plan.model.schedule;
    struct pace pace = {0};
    silt_status status = SILT_OK;
    while (simulation->step < schedule->steps && status == SILT_OK) {
        const int64_t frame = schedule_next_frame(schedule, simulation->step);
        const int64_t every = schedule->observables_every;
        const int64_t row = every ? (simulation->step / every + 1) * every : frame;
        pace.frames = recorder_frame_count(run->recorder);
        status = stride(simulation, row < frame ? row : frame,
                        fmin(SECONDS_PER_STRIDE, run->interval), &pace, error);
        if (status != SILT_OK && status != SILT_STOPPED)
            return status;
        TRY(status == SILT_STOPPED ? record(simulation, run->recorder, true, error)
                                   : record_if_due(run, error));
        if ((options->checkpoint && options->checkpoint(options->context)) ||
            clock_seconds() - run->saved_at >= run->interval)
            TRY(checkpoint(run, error));
    }
    TRY(checkpoint(run, error));
    return status;
}

// Whatever goes wrong here, it is the instability that is reported.
static void keep_last_good_state(struct run *run, const char *folder, silt_error *error)
{
    silt_simulation *replay = NULL;
    silt_error cause;
    silt_status status = rescue_replay(run->simulation, folder, &replay, &cause);
    if (status == SILT_OK)
        status = record(replay, run->recorder, true, &cause);
    if (status == SILT_OK)
        status = save(replay, run->recorder, true, &cause);
    if (status == SILT_OK)
        rescue_advise(run->simulation, replay->step, error);
    else if (error)
        error_set(error, "%s.\nThe state before it could not be kept: %s", error->message,
                  cause.message);
    silt_simulation_free(replay);
}

silt_status silt_simulation_run(silt_simulation *simulation, const char *folder, silt_error *error)
{
    TRY(simulation_check(simulation, error));
    const struct provenance provenance = simulation_provenance(simulation);
    const double seconds = simulation->options.checkpoint_seconds;
    struct run run = {simulation, NULL, seconds > 0 ? seconds : USUAL_CHECKPOINT_SECONDS,
                      clock_seconds(), -1};
    silt_status status = recorder_open(folder, &provenance, &run.recorder, error);
    if (status == SILT_OK)
        status = begin(&run, folder, error);
    if (status == SILT_OK)
        status = go_on(&run, error);
    if (status == SILT_UNSTABLE)
        keep_last_good_state(&run, folder, error);
    const bool sound = status == SILT_OK || status == SILT_STOPPED;
    const silt_status closed = recorder_close(run.recorder, sound ? error : NULL);
    return sound && closed != SILT_OK ? closed : status;
}
