// Takes a simulation up from the checkpoint in a run's folder.
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "api/simulation.h"
#include "base/files.h"
#include "model/harvested.h"
#include "scene/choices.h"
#include "store/folder.h"
#include "store/lock.h"

// Even with no checkpoint, the frames of another scene must not be replaced.
static silt_status start_over(silt_simulation *simulation, const char *folder, const char *earlier,
                              silt_error *error)
{
    TRY(folder_check_owner(folder, error));
    if (earlier) {
        const struct precedent precedent = {folder, earlier, strstr(earlier, INPUTS_MARK)};
        TRY(sameness_check(&simulation->plan, &precedent, &simulation->bookmark.finer, error));
    }
    TRY(simulation_open_backend(simulation, error));
    return events_apply(simulation, error);
}

// A field that the checkpoint lacks has been added to the output since, or to silt.
static silt_status complete_fields(const struct model *model, struct particles *particles,
                                   silt_error *error)
{
    static const enum field remembered[] = {FIELD_REST, FIELD_AGE};
    for (size_t k = 0; k < LENGTH(remembered); k++)
        if (model_stores(model, remembered[k]) && !particles->values[remembered[k]])
            return FAIL(error, SILT_BAD_INPUT,
                        "output.fields: '%s' cannot be added to a run that did not keep it",
                        FIELDS[remembered[k]].name);
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (!model_stores(model, field) || particles->values[field])
            continue;
        TRY(particles_add_field(particles, field, model->width[field], error));
        for (size_t i = 0; i < particles->count; i++)
            for (int k = 0; k < model->width[field]; k++)
                particles_row(particles, field, i)[k] =
                    k < FIELD_WIDEST ? FIELDS[field].fallback[k] : 0;
    }
    return SILT_OK;
}

static silt_status load_physical_state(silt_simulation *simulation,
                                       const struct checkpoint *checkpoint, silt_error *error)
{
    struct particles particles = {0};
    silt_status status =
        checkpoint_read_state(checkpoint, &simulation->plan.model, &particles, error);
    if (status == SILT_OK)
        status = complete_fields(&simulation->plan.model, &particles, error);
    if (status == SILT_OK)
        status = assembly_restore(&simulation->plan.model, &particles, error);
    if (status == SILT_OK)
        status = simulation->backend->operations->load(simulation->backend, &particles,
                                                       simulation->step, error);
    particles_free(&particles);
    return status;
}

static silt_status restore_backend(silt_simulation *simulation, const struct checkpoint *checkpoint,
                                   silt_error *error)
{
    struct cache cache;
    TRY(simulation_open_backend(simulation, error));
    TRY(checkpoint_restore(checkpoint, simulation->backend, &cache, error));
    if (!cache.failed)
        return SILT_OK;
    if (cache.touched)
        TRY(simulation_open_backend(simulation, error));
    if (simulation->bookmark.finer == 1)
        simulation_warn(simulation,
                        "the checkpoint is from another device, kernel family, build or set of "
                        "fields, so the run goes on from the same state but not bit for bit");
    return load_physical_state(simulation, checkpoint, error);
}

static silt_status take_up(silt_simulation *simulation, const silt_scene *scene, const char *folder,
                           struct checkpoint *checkpoint, silt_error *error)
{
    struct plan *plan = &simulation->plan;
    struct bookmark *bookmark = &simulation->bookmark;
    const struct precedent precedent = {folder, text_string(&checkpoint->scene),
                                        text_string(&checkpoint->inputs),
                                        checkpoint->before_instability};
    bool kept = false;
    choices_keep(scene, &precedent, plan, &kept);
    if (kept) {
        simulation_warn(simulation, "silt would now choose another step, modulus or grain radius; "
                                    "the run keeps its own");
        TRY(room_check(plan, error));
    }
    TRY(sameness_check(plan, &precedent, &bookmark->finer, error));
    if ((double)checkpoint->step * (double)bookmark->finer > (double)plan->model.schedule.steps)
        return FAIL(error, SILT_BAD_INPUT,
                    "%s is at step %.0f already, past the scene's end at step %lld; give a longer "
                    "time.duration or time.steps",
                    folder, (double)checkpoint->step * (double)bookmark->finer,
                    (long long)plan->model.schedule.steps);
    simulation->step = checkpoint->step * bookmark->finer;
    bookmark->step = checkpoint->step;
    bookmark->seal = checkpoint->seal;
    bookmark->ledger = checkpoint->ledger;
    checkpoint->ledger = (struct ledger){0};
    TRY(counters_restore(simulation, &checkpoint->counters, error));
    for (size_t k = 0; k < simulation->next_batch && k < plan->batch_count; k++)
        particles_free(&plan->batches[k].particles);
    memory_trim();
    return restore_backend(simulation, checkpoint, error);
}

static silt_status open_checkpoint(const char *folder, struct checkpoint *checkpoint,
                                   silt_error *error)
{
    struct text path = {0};
    silt_status status = folder_join(&path, folder, CHECKPOINT_NAME, error);
    if (status == SILT_OK && (!access(path.data, F_OK) || (errno != ENOENT && errno != ENOTDIR)))
        status = checkpoint_open(path.data, checkpoint, error);
    if (status != SILT_OK && checkpoint->damaged && error)
        error_set(error, "%s. Put back a copy, or remove it to run again from step 0",
                  error->message);
    text_free(&path);
    return status;
}

// NULL if the folder has none.
static const char *read_scene(const char *folder, struct text *scene)
{
    struct text path = {0};
    const bool found = folder_join(&path, folder, SCENE_NAME, NULL) == SILT_OK &&
                       file_read_text(path.data, scene, NULL) == SILT_OK;
    text_free(&path);
    return found ? text_string(scene) : NULL;
}

silt_status simulation_resume(silt_simulation *simulation, const silt_scene *scene,
                              const char *folder, const silt_options *options, silt_error *error)
{
    struct checkpoint checkpoint = {0};
    simulation->resumed_from = strdup(folder);
    silt_status status =
        simulation->resumed_from ? open_checkpoint(folder, &checkpoint, error) : FAIL_MEMORY(error);
    struct text kept = {0};
    const char *earlier =
        checkpoint.path ? text_string(&checkpoint.scene) : read_scene(folder, &kept);
    if (status == SILT_OK) {
        simulation->plan.earlier_packing = earlier ? sameness_packing(earlier) : 0;
        status = simulation_compile(simulation, scene, options, error);
    }
    if (status == SILT_OK)
        status = checkpoint.path ? take_up(simulation, scene, folder, &checkpoint, error)
                                 : start_over(simulation, folder, earlier, error);
    text_free(&kept);
    checkpoint_close(&checkpoint);
    return status;
}

silt_status silt_simulation_resume(const silt_scene *scene, const char *folder,
                                   const silt_options *options, silt_simulation **simulation,
                                   silt_error *error)
{
    silt_simulation *made = allocate(1, sizeof *made);
    silt_status status = made ? lock_probe(folder, error) : FAIL_MEMORY(error);
    if (status == SILT_OK)
        status = simulation_resume(made, scene, folder, options, error);
    return simulation_hand_over(made, status, simulation);
}
