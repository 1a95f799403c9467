// Creates, steps and reads simulations.
#include "api/simulation.h"

#include <string.h>

#include "base/memory.h"
#include "pipeline/pipeline.h"
#include "reference/reference.h"

static void warn(const silt_simulation *simulation, const char *message)
{
    if (simulation->options.warning)
        simulation->options.warning(message, simulation->options.context);
}

static silt_status adopt_options(silt_simulation *simulation, const silt_options *options,
                                 silt_error *error)
{
    if (options && options->size != sizeof *options)
        return FAIL(error, SILT_BAD_INPUT,
                    "the options were not set up with this version's SILT_OPTIONS_INIT");
    simulation->options = options ? *options : (silt_options)SILT_OPTIONS_INIT;
    simulation->device = strdup(options && options->device ? options->device : "auto");
    return simulation->device ? SILT_OK : FAIL_MEMORY(error);
}

static silt_status open_backend(silt_simulation *simulation, silt_error *error)
{
    silt_options *options = &simulation->options;
    const struct pipeline_options pipeline = {
        simulation->device, options->kernels ? options->kernels : "auto",
        options->flags & SILT_PROFILE, options->flags & OPTION_CRAMPED};
    options->device = options->kernels = NULL;
    if (strcmp(simulation->device, "reference") != 0)
        return pipeline_create(&simulation->plan.model, &pipeline, &simulation->backend, error);
    if (strcmp(pipeline.kernels, "auto") != 0)
        return FAIL(error, SILT_BAD_INPUT, "the reference has no kernel family to set to '%s'",
                    pipeline.kernels);
    return reference_create(&simulation->plan.model, &simulation->backend, error);
}

silt_status simulation_check(const silt_simulation *simulation, silt_error *error)
{
    if (simulation->failure != SILT_OK)
        return FAIL(error, simulation->failure, "%s", simulation->cause.message);
    return SILT_OK;
}

silt_status simulation_read(silt_simulation *simulation, const bool *fields,
                            struct particles *particles, silt_error *error)
{
    TRY(simulation_check(simulation, error));
    const struct model *model = &simulation->plan.model;
    struct backend *backend = simulation->backend;
    particles->count = simulation->count;
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (!model_uses(model, field) || (fields && !fields[field]))
            continue;
        TRY(particles_add_field(particles, field, model->width[field], error));
        if (particles->count)
            TRY(backend->operations->read(backend, field, particles->values[field], error));
    }
    return SILT_OK;
}

static silt_status load(silt_simulation *simulation, const struct particles *particles,
                        silt_error *error)
{
    simulation->count = particles->count;
    return simulation->backend->operations->load(simulation->backend, particles, simulation->step,
                                                 error);
}

static bool birth_is_due(const silt_simulation *simulation)
{
    return simulation->next_batch < simulation->plan.batch_count &&
           simulation->plan.batches[simulation->next_batch].step <= simulation->step;
}

// Where the others would be by now could not be known when the scene was checked.
static silt_status check_newcomers(const silt_simulation *simulation, size_t emitter,
                                   const struct particles *particles, size_t first_new,
                                   silt_error *error)
{
    struct closest closest;
    TRY(overlap_find(&simulation->plan.model, particles, first_new, &closest, error));
    silt_error note;
    const enum overlap overlap = overlap_describe(&closest, &note);
    error_set(&note, "emitters.%zu, at step %lld: %s", emitter, (long long)simulation->step,
              note.message);
    if (overlap == OVERLAP_TOTAL)
        return FAIL(error, SILT_UNSTABLE, "%s", note.message);
    if (overlap == OVERLAP_DEEP)
        warn(simulation, note.message);
    return SILT_OK;
}

static silt_status join_batches(silt_simulation *simulation, struct particles *particles,
                                silt_error *error)
{
    TRY(simulation_read(simulation, NULL, particles, error));
    while (birth_is_due(simulation)) {
        struct batch *batch = &simulation->plan.batches[simulation->next_batch++];
        const size_t first_new = particles->count;
        size_t skipped = 0;
        TRY(batch_join(batch, &simulation->plan.model.space, particles, &skipped, error));
        if (first_new > 0 && !batch->clear)
            TRY(check_newcomers(simulation, batch->emitter, particles, first_new, error));
        if (skipped) {
            silt_error warning;
            error_set(&warning,
                      "emitters.%zu: %zu of its grains are left out, where others are in the way",
                      batch->emitter, skipped);
            warn(simulation, warning.message);
        }
    }
    return load(simulation, particles, error);
}

static silt_status give_birth(silt_simulation *simulation, silt_error *error)
{
    struct particles particles = {0};
    const silt_status status = join_batches(simulation, &particles, error);
    particles_free(&particles);
    return status;
}

static silt_status start(silt_simulation *simulation, const silt_scene *scene,
                         const silt_options *options, silt_error *error)
{
    TRY(adopt_options(simulation, options, error));
    TRY(plan_compile(scene, &simulation->plan, error));
    for (size_t i = 0; i < simulation->plan.warnings->count; i++)
        warn(simulation, simulation->plan.warnings->children[i]->text);
    TRY(open_backend(simulation, error));
    return give_birth(simulation, error);
}

static silt_status hand_over(silt_simulation *made, silt_status status, silt_simulation **out)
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
    return hand_over(made, made ? start(made, scene, options, error) : FAIL_MEMORY(error),
                     simulation);
}

static silt_status start_copy(silt_simulation *copy, silt_simulation *original,
                              const silt_options *options, struct particles *particles,
                              silt_error *error)
{
    copy->step = original->step;
    copy->next_batch = original->next_batch;
    TRY(adopt_options(copy, options, error));
    TRY(plan_copy(&original->plan, &copy->plan, error));
    TRY(open_backend(copy, error));
    TRY(simulation_read(original, NULL, particles, error));
    return load(copy, particles, error);
}

silt_status silt_simulation_copy(silt_simulation *simulation, const silt_options *options,
                                 silt_simulation **copy, silt_error *error)
{
    silt_simulation *made = allocate(1, sizeof *made);
    struct particles particles = {0};
    const silt_status status =
        made ? start_copy(made, simulation, options, &particles, error) : FAIL_MEMORY(error);
    particles_free(&particles);
    return hand_over(made, status, copy);
}

static silt_status advance(silt_simulation *simulation, int64_t target, silt_error *error)
{
    const struct plan *plan = &simulation->plan;
    while (simulation->step < target) {
        int64_t stop = target;
        if (simulation->next_batch < plan->batch_count &&
            plan->batches[simulation->next_batch].step < stop)
            stop = plan->batches[simulation->next_batch].step;
        TRY(simulation->backend->operations->advance(simulation->backend, stop - simulation->step,
                                                     error));
        simulation->step = stop;
        if (birth_is_due(simulation))
            TRY(give_birth(simulation, error));
    }
    return SILT_OK;
}

silt_status silt_simulation_step(silt_simulation *simulation, int64_t steps, silt_error *error)
{
    if (steps < 0 || steps > INT64_MAX - simulation->step)
        return FAIL(error, SILT_BAD_INPUT, "cannot take %lld steps", (long long)steps);
    if (simulation->failure == SILT_OK)
        simulation->failure = advance(simulation, simulation->step + steps, &simulation->cause);
    return simulation_check(simulation, error);
}

size_t silt_simulation_count(const silt_simulation *simulation)
{
    return simulation->count;
}

void silt_simulation_free(silt_simulation *simulation)
{
    if (!simulation)
        return;
    if (simulation->backend)
        simulation->backend->operations->free(simulation->backend);
    plan_free(&simulation->plan);
    free(simulation->device);
    free(simulation);
}
