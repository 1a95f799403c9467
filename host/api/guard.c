// Looks through a run's folder before anything in it is replaced, so that nothing is lost unawares.
#include <string.h>

#include "api/simulation.h"
#include "base/files.h"
#include "scene/sameness.h"
#include "store/folder.h"
#include "store/reading.h"
#include "store/table.h"

enum {
    MOST_NAMED = 8
};

silt_status guard_inputs(const silt_simulation *simulation, const char *folder, silt_error *error)
{
    const tree *files = simulation->plan.files;
    for (size_t k = 0; k < files->count; k++)
        if (folder_would_replace(folder, files->children[k]->text))
            return FAIL(error, SILT_BAD_INPUT,
                        "%s reads %s, which a run in %s would replace; choose another folder",
                        files->children[k]->name, files->children[k]->text, folder);
    return SILT_OK;
}

struct origins {
    struct text scene;
    int64_t step;
};

static silt_status read_origins(hid_t file, int version, void *context)
{
    (void)version;
    struct origins *origins = context;
    return reading_text(file, "/parameters/silt/scene", &origins->scene) &&
                   reading_values(file, "/particles/all/id/step", H5T_NATIVE_INT64, 1,
                                  &origins->step)
               ? SILT_OK
               : SILT_BAD_INPUT;
}

// Fails unless the run will come to this frame's state again.
static silt_status check_frame(const struct plan *plan, const char *folder, const char *path,
                               silt_error *error)
{
    struct origins origins = {0};
    int64_t finer = 1;
    silt_status status = reading_open(path, read_origins, &origins, error);
    const struct precedent precedent = {folder, text_string(&origins.scene)};
    if (status == SILT_OK && strcmp(precedent.scene, plan->text) != 0 &&
        sameness_check(plan, &precedent, &finer, NULL) != SILT_OK)
        status = FAIL(error, SILT_BAD_INPUT, "%s is a frame of another scene", path);
    if (status == SILT_OK && origins.step > plan->model.schedule.steps)
        status =
            FAIL(error, SILT_BAD_INPUT, "%s is at step %lld, past the scene's end at step %lld",
                 path, (long long)origins.step, (long long)plan->model.schedule.steps);
    text_free(&origins.scene);
    return status;
}

static silt_status check_frames(const struct plan *plan, const char *folder, silt_error *error)
{
    struct frame_list frames = {0};
    struct text path = {0};
    silt_status status = frame_list_read(folder, &frames, error);
    // The last are the likeliest to be refused.
    for (size_t k = frames.count; k > 0 && status == SILT_OK; k--) {
        status = frame_list_path(&frames, k - 1, &path, error);
        if (status == SILT_OK)
            status = check_frame(plan, folder, path.data, error);
    }
    free(frames.numbers);
    text_free(&path);
    if (status == SILT_BAD_INPUT && error)
        error_set(error,
                  "%s. With no checkpoint, --resume would replace it; choose another folder, or "
                  "pass --overwrite",
                  error->message);
    return status;
}

static silt_status guard_restart(const silt_simulation *simulation, const char *folder,
                                 silt_error *error)
{
    size_t frames = 0;
    TRY(folder_check_restart(folder, &frames, error));
    if (frames == 0)
        return SILT_OK;
    TRY(check_frames(&simulation->plan, folder, error));
    silt_error warning;
    error_set(&warning, "%s has no checkpoint; %zu %s replaced", folder, frames,
              frames == 1 ? "frame is" : "frames are");
    simulation_warn(simulation, warning.message);
    return SILT_OK;
}

// A frame at the checkpoint's own step is written again if need be.
static void warn_of_gaps(const silt_simulation *simulation, const char *folder)
{
    const struct bookmark *bookmark = &simulation->bookmark;
    const size_t count = ledger_count_to(&bookmark->ledger, bookmark->step - 1);
    struct text path = {0};
    struct text names = {0};
    size_t lost = 0;
    for (size_t k = 0; k < count; k++) {
        const struct frame_name name = folder_frame_name((int64_t)k);
        struct seal seal;
        if (folder_join(&path, folder, name.text, NULL) != SILT_OK ||
            (seal_read(path.data, false, &seal, NULL) == SILT_OK && seal.present))
            continue;
        if (lost++ < MOST_NAMED)
            text_add(&names, "%s%s", names.length ? ", " : "", name.text);
    }
    if (lost > MOST_NAMED)
        text_add(&names, " and %zu more", lost - MOST_NAMED);
    silt_error warning;
    error_set(&warning,
              "frames in %s are missing, cut short or edited, and are not written again: %s",
              folder, text_string(&names));
    if (lost)
        simulation_warn(simulation, warning.message);
    text_free(&path);
    text_free(&names);
}

silt_status guard_resume(const silt_simulation *simulation, const char *folder, silt_error *error)
{
    const struct bookmark *bookmark = &simulation->bookmark;
    if (bookmark->seal.present) {
        TRY(folder_check_owner(folder, error));
        warn_of_gaps(simulation, folder);
    } else {
        TRY(guard_restart(simulation, folder, error));
    }
    struct text copy = {0};
    const silt_status status =
        table_keep_edited(folder, bookmark->seal.present ? bookmark->step : -1, &copy, error);
    if (status == SILT_OK && copy.length) {
        silt_error warning;
        error_set(&warning,
                  "another program has changed " OBSERVABLES_NAME ", so it is kept as %s. The new "
                  "one has only what silt can read of it",
                  copy.data);
        simulation_warn(simulation, warning.message);
    }
    text_free(&copy);
    return status;
}
