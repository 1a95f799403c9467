// Explains an instability, and finds the last good state again. No copy of it is kept as the run
// goes: the steps from the last checkpoint are taken once more, and give the same bits.
#include <string.h>

#include "api/simulation.h"

enum {
    // An instability grows for some steps before it is plain. The state that is kept is this far
    // ahead of it, and a birth within as many steps is under suspicion.
    STEPS_TO_GROW = 100
};

// A round number by which to divide the time step.
static double advised_division(const struct plan *plan)
{
    static const double mantissas[] = {2, 4, 5, 8, 10};
    const double excess = plan->model.dt / plan->safe_step;
    const double least = excess > 1 ? excess : 4;
    const double power = pow(10, floor(log10(least)));
    size_t k = 0;
    while (k + 1 < LENGTH(mantissas) && mantissas[k] * power < least)
        k++;
    return mantissas[k] * power;
}

static int64_t failed_step(const silt_simulation *simulation)
{
    const int64_t step = simulation->backend->failed_step;
    return step > simulation->step ? step : simulation->step;
}

static bool follows_crowded_birth(const silt_simulation *simulation)
{
    const struct plan *plan = &simulation->plan;
    for (size_t k = 0; k < simulation->next_batch; k++)
        if (plan->batches[k].crowded &&
            failed_step(simulation) - plan->batches[k].step <= STEPS_TO_GROW)
            return true;
    return false;
}

void rescue_explain(const silt_simulation *simulation, silt_error *error)
{
    const struct plan *plan = &simulation->plan;
    if (!error)
        return;
    if (follows_crowded_birth(simulation))
        error_set(error, "%s. The likely cause is grains that were born overlapping; %s",
                  error->message, overlap_remedy(&plan->model));
    else if (plan->model.dt > plan->safe_step * (1 + 1e-9))
        error_set(error, "%s. The likely cause is the time step, %.3g times what `dt: auto` allows",
                  error->message, plan->model.dt / plan->safe_step);
    else
        error_set(error,
                  "%s. The likely cause is a harder load than `dt: auto` foresees, as from a "
                  "collider that crushes grains or a force that speeds them up",
                  error->message);
    error_set(error, "%s. Try time.dt=%.14g", error->message,
              plan->model.dt / advised_division(plan));
}

void rescue_advise(const silt_simulation *simulation, int64_t step, silt_error *error)
{
    const struct plan *plan = &simulation->plan;
    const struct schedule *schedule = &plan->model.schedule;
    const double division = advised_division(plan);
    if (!error)
        return;
    error_set(error,
              "%s.\nThe checkpoint holds step %lld. To go on from there, add --resume --set "
              "time.dt=%.14g",
              error->message, (long long)step, plan->model.dt / division);
    if (plan->length_in_steps)
        error_set(error, "%s --set time.steps=%.0f", error->message,
                  division * (double)schedule->steps);
    if (plan->frames_in_steps)
        error_set(error, "%s --set time.frame_every=%.0f", error->message,
                  division * schedule->steps_per_frame);
}

// What is left of a back end that has failed: enough to describe it.
struct husk {
    struct backend backend;
    char device_name[256];
    tree *description;
};

static void describe_husk(const struct backend *backend, tree *report)
{
    const tree *description = ((const struct husk *)backend)->description;
    for (size_t k = 0; description && k < description->count; k++)
        if (description->children[k]->kind == SILT_NUMBER)
            tree_add_number(report, description->children[k]->name,
                            description->children[k]->number);
}

static void free_husk(struct backend *backend)
{
    tree_free(((struct husk *)backend)->description);
    free(backend);
}

// The device may have no room for two states.
static void give_up_backend(silt_simulation *simulation)
{
    static const struct backend_operations operations = {.describe = describe_husk,
                                                         .free = free_husk};
    struct backend *backend = simulation->backend;
    struct husk *husk = allocate(1, sizeof *husk);
    if (!husk)
        return;
    husk->backend = *backend;
    husk->backend.operations = &operations;
    snprintf(husk->device_name, sizeof husk->device_name, "%s", backend->device_name);
    husk->backend.device_name = husk->device_name;
    husk->description = tree_create(SILT_MAP);
    backend->operations->describe(backend, husk->description);
    backend->operations->free(backend);
    simulation->backend = &husk->backend;
}

// The caller sees no progress backward, and can still stop.
static bool hold_progress(const silt_progress *progress, void *context)
{
    const silt_simulation *failed = context;
    silt_progress held = *progress;
    held.step = failed->step;
    return !failed->options.progress || failed->options.progress(&held, failed->options.context);
}

silt_status rescue_replay(silt_simulation *failed, const char *folder, silt_simulation **replay,
                          silt_error *error)
{
    // Energy that is found too high may have been so ever since it was last looked at.
    const int64_t target =
        (failed->watch.tripped ? failed->watch.sound_step : failed_step(failed)) - STEPS_TO_GROW;
    give_up_backend(failed);
    silt_options options = SILT_OPTIONS_INIT;
    options.device = failed->device;
    options.kernels = failed->kernels;
    options.flags = failed->options.flags;
    options.progress = hold_progress;
    options.context = failed;
    silt_scene *scene = NULL;
    TRY(silt_scene_parse(failed->plan.text, "the resolved scene", &scene, error));
    *replay = allocate(1, sizeof **replay);
    silt_status status =
        *replay ? simulation_resume(*replay, scene, folder, &options, error) : FAIL_MEMORY(error);
    silt_scene_free(scene);
    TRY(status);
    if (target > (*replay)->step) {
        silt_error note;
        error_set(&note, "the run became unstable; going back to step %lld to keep a good state",
                  (long long)(*replay)->step);
        simulation_warn(failed, note.message);
    }
    status = simulation_step_to(*replay, target, &(struct pace){0}, error);
    return status == SILT_STOPPED ? SILT_OK : status;
}
