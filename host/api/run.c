// The run loop: steps to each frame and observation, and hands them to the recorder.
#include "api/simulation.h"
#include "base/clock.h"
#include "store/recorder.h"

static const double SECONDS_PER_STRIDE = 0.25;

struct provenance simulation_provenance(const silt_simulation *simulation)
{
    return (struct provenance){&simulation->plan.model, simulation->plan.text,
                               simulation->backend->device_name, simulation->backend->kernels};
}

silt_status simulation_step_to(silt_simulation *simulation, int64_t target, struct pace *pace,
                               silt_error *error)
{
    const silt_options *options = &simulation->options;
    while (simulation->step < target) {
        const int64_t left = target - simulation->step;
        const int64_t steps = options->progress && pace->stride < left ? pace->stride + 1 : left;
        const double start = clock_seconds();
        TRY(silt_simulation_step(simulation, steps, error));
        const double fitting =
            (double)steps * SECONDS_PER_STRIDE / (clock_seconds() - start + 1e-9);
        pace->stride = (int64_t)fmin(fitting, 4 * (double)pace->stride + 4);
        const silt_progress progress = {simulation->step, simulation->plan.model.schedule.steps,
                                        (int64_t)simulation->backend->count, pace->frames};
        if (options->progress && !options->progress(&progress, options->context))
            return FAIL(error, SILT_STOPPED, "stopped at step %lld", (long long)simulation->step);
    }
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
    return draft_finish(&draft, status, error);
}

static silt_status record(silt_simulation *simulation, struct recorder *recorder, bool with_frame,
                          silt_error *error)
{
    struct frame frame = {.backend = simulation->backend, .sites = simulation->sites};
    TRY(simulation_observe(simulation, &frame.observation, error));
    TRY(recorder_add_row(recorder, &frame.observation, error));
    return with_frame ? recorder_add_frame(recorder, &frame, error) : SILT_OK;
}

static silt_status run(silt_simulation *simulation, struct recorder *recorder, silt_error *error)
{
    const struct schedule *schedule = &simulation->plan.model.schedule;
    TRY(record(simulation, recorder, true, error));
    struct pace pace = {.frames = 1};
    while (simulation->step < schedule->steps) {
        const int64_t frame = schedule_next_frame(schedule, simulation->step);
        const int64_t every = schedule->observables_every;
        const int64_t row = every ? (simulation->step / every + 1) * every : frame;
        const silt_status status =
            simulation_step_to(simulation, row < frame ? row : frame, &pace, error);
        if (status != SILT_OK && status != SILT_STOPPED)
            return status;
        const bool with_frame = status == SILT_STOPPED || simulation->step == frame;
        TRY(record(simulation, recorder, with_frame, error));
        pace.frames += with_frame;
        TRY(status);
    }
    return SILT_OK;
}

silt_status silt_simulation_run(silt_simulation *simulation, const char *folder, silt_error *error)
{
    TRY(simulation_check(simulation, error));
    const struct provenance provenance = simulation_provenance(simulation);
    struct recorder *recorder = NULL;
    silt_status status = recorder_open(folder, simulation->options.flags & SILT_OVERWRITE,
                                       &provenance, &recorder, error);
    if (status == SILT_OK)
        status = run(simulation, recorder, error);
    const bool sound = status == SILT_OK || status == SILT_STOPPED;
    const silt_status closed = recorder_close(recorder, sound ? error : NULL);
    return sound && closed != SILT_OK ? closed : status;
}
