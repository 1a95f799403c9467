// Creates, steps and reads simulations.
#include "api/simulation.h"

#include <string.h>

#include "base/memory.h"
#include "model/state.h"
#include "pipeline/pipeline.h"
#include "reference/reference.h"

void simulation_warn(const silt_simulation *simulation, const char *message)
{
    if (simulation->options.warning)
        simulation->options.warning(message, simulation->options.context);
}

silt_status options_read(const silt_options *given, silt_options *options, silt_error *error)
{
    *options = (silt_options)SILT_OPTIONS_INIT;
    if (!given)
        return SILT_OK;
    if (given->size != sizeof *given && given->size != offsetof(silt_options, checkpoint_seconds))
        return FAIL(error, SILT_BAD_INPUT,
                    "the options were not set up with this version's SILT_OPTIONS_INIT");
    memcpy(options, given, given->size);
    options->size = sizeof *options;
    if (!(options->checkpoint_seconds >= 0))
        return FAIL(error, SILT_BAD_INPUT, "the options' checkpoint_seconds cannot be %g",
                    options->checkpoint_seconds);
    return SILT_OK;
}

static silt_status adopt_options(silt_simulation *simulation, const silt_options *given,
                                 silt_error *error)
{
    silt_options *options = &simulation->options;
    TRY(options_read(given, options, error));
    simulation->device = strdup(options->device ? options->device : "auto");
    simulation->kernels = strdup(options->kernels ? options->kernels : "auto");
    options->device = options->kernels = NULL;
    return simulation->device && simulation->kernels ? SILT_OK : FAIL_MEMORY(error);
}

// The state may be half way through a step, so the answer cannot stop the run.
static void report_compiling(void *context)
{
    silt_simulation *simulation = context;
    const silt_options *options = &simulation->options;
    const silt_progress progress = {simulation->step, simulation->plan.model.schedule.steps,
                                    .compiling = ++simulation->compilations};
    if (options->progress && options->flags & SILT_REPORT_COMPILING)
        options->progress(&progress, options->context);
}

silt_status simulation_open_backend(silt_simulation *simulation, silt_error *error)
{
    if (simulation->backend)
        simulation->backend->operations->free(simulation->backend);
    simulation->backend = NULL;
    const uint64_t flags = simulation->options.flags;
    const struct pipeline_options pipeline = {simulation->device,
                                              simulation->kernels,
                                              flags & SILT_PROFILE,
                                              flags & OPTION_CRAMPED,
                                              {report_compiling, simulation}};
    const struct model *model = &simulation->plan.model;
    const bool reference = strcmp(simulation->device, "reference") == 0;
    if (reference && strcmp(pipeline.kernels, "auto") != 0)
        return FAIL(error, SILT_BAD_INPUT, "the reference has no kernel family to set to '%s'",
                    pipeline.kernels);
    struct backend *backend = NULL;
    const silt_status status = reference ? reference_create(model, &backend, error)
                                         : pipeline_create(model, &pipeline, &backend, error);
    simulation->backend = backend;
    if (status == SILT_OK || backend)
        backend->tally = &simulation->tally;
    return status;
}

silt_status simulation_check(const silt_simulation *simulation, silt_error *error)
{
    if (simulation->failure != SILT_OK)
        return FAIL(error, simulation->failure, "%s", simulation->cause.message);
    return SILT_OK;
}

silt_status simulation_read(silt_simulation *simulation, struct particles *particles,
                            silt_error *error)
{
    TRY(simulation_check(simulation, error));
    return state_read(simulation->backend, &simulation->plan.model, NULL, particles, error);
}

static silt_status check_code(const silt_simulation *simulation, silt_error *error)
{
    const struct code *code = toolkit_first_code(&simulation->plan.model.toolkit);
    if (code && !(simulation->options.flags & SILT_ALLOW_CODE) &&
        strcmp(simulation->device, "reference") != 0)
        return FAIL(error, SILT_BAD_INPUT,
                    "%s:%u: the scene carries code, which can do anything that you can. If you "
                    "trust it, give --allow-code",
                    code->file, code->line);
    return SILT_OK;
}

silt_status simulation_compile(silt_simulation *simulation, const silt_scene *scene,
                               const silt_options *options, silt_error *error)
{
    TRY(adopt_options(simulation, options, error));
    simulation->plan.room = room_on(simulation->device);
    TRY(plan_compile(scene, &simulation->plan, error));
    TRY(check_code(simulation, error));
    TRY(room_check(&simulation->plan, error));
    for (size_t i = 0; i < simulation->plan.warnings->count; i++)
        simulation_warn(simulation, simulation->plan.warnings->children[i]->text);
    return SILT_OK;
}

static silt_status start(silt_simulation *simulation, const silt_scene *scene,
                         const silt_options *options, silt_error *error)
{
    TRY(simulation_compile(simulation, scene, options, error));
    TRY(simulation_open_backend(simulation, error));
    const silt_status status = events_apply(simulation, error);
    if (status == SILT_UNSTABLE)
        rescue_explain(simulation, error);
    return status;
}

silt_status simulation_hand_over(silt_simulation *made, silt_status status, silt_simulation **out)
{
    if (status != SILT_OK)
        silt_simulation_free(made);
    *out = status == SILT_OK ? made : NULL;
    return status;
}

silt_status silt_simulation_create(const silt_scene *scene, const silt_options *options,
                                   silt_simulation **simulation, silt_error *error)
{
    silt_simulation *made = allocate(1, sizeof *made);
    return simulation_hand_over(
        made, made ? start(made, scene, options, error) : FAIL_MEMORY(error), simulation);
}

static silt_status start_copy(silt_simulation *copy, silt_simulation *original,
                              const silt_options *options, struct particles *particles,
                              silt_error *error)
{
    copy->step = original->step;
    struct extras counters = {0};
    silt_status status = counters_save(original, &counters, error);
    if (status == SILT_OK)
        status = counters_restore(copy, &counters, error);
    extras_free(&counters);
    TRY(status);
    TRY(adopt_options(copy, options, error));
    TRY(plan_copy(&original->plan, &copy->plan, error));
    TRY(simulation_open_backend(copy, error));
    TRY(simulation_read(original, particles, error));
    return copy->backend->operations->load(copy->backend, particles, copy->step, error);
}

silt_status silt_simulation_copy(silt_simulation *simulation, const silt_options *options,
                                 silt_simulation **copy, silt_error *error)
{
    silt_simulation *made = allocate(1, sizeof *made);
    struct particles particles = {0};
    const silt_status status =
        made ? start_copy(made, simulation, options, &particles, error) : FAIL_MEMORY(error);
    particles_free(&particles);
    return simulation_hand_over(made, status, copy);
}

static silt_status advance(silt_simulation *simulation, int64_t target, silt_error *error)
{
    while (simulation->step < target) {
        const int64_t event = events_next_step(simulation);
        const int64_t stop = event < target ? event : target;
        TRY(simulation->backend->operations->advance(simulation->backend, stop - simulation->step,
                                                     error));
        simulation->step = stop;
        if (stop == event)
            TRY(events_apply(simulation, error));
    }
    return SILT_OK;
}

silt_status silt_simulation_step(silt_simulation *simulation, int64_t steps, silt_error *error)
{
    if (steps < 0 || steps > INT64_MAX - simulation->step)
        return FAIL(error, SILT_BAD_INPUT, "cannot take %lld steps", (long long)steps);
    TRY(simulation_check(simulation, error));
    simulation->failure = advance(simulation, simulation->step + steps, &simulation->cause);
    if (simulation->failure == SILT_UNSTABLE)
        rescue_explain(simulation, &simulation->cause);
    return simulation_check(simulation, error);
}

size_t silt_simulation_count(const silt_simulation *simulation)
{
    return simulation->backend->count;
}

void silt_simulation_free(silt_simulation *simulation)
{
    if (!simulation)
        return;
    if (simulation->backend)
        simulation->backend->operations->free(simulation->backend);
    plan_free(&simulation->plan);
    free(simulation->device);
    free(simulation->kernels);
    free(simulation->resumed_from);
    ledger_free(&simulation->bookmark.ledger);
    free(simulation->sites);
    free(simulation);
}
