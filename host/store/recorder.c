// Writes a run's frames, index, observables, scene and checkpoint, in an order from which it can be
// resumed wherever it is killed.
#include "store/recorder.h"

#include <pthread.h>
#include <string.h>

#include "base/files.h"
#include "store/folder.h"
#include "store/lock.h"
#include "store/table.h"
#include "store/xdmf.h"

struct recorder {
    const char *folder;
    struct provenance provenance;
    char device[256]; // its back end may be freed first
    struct lock lock;
    struct table table;
    int64_t frame_count;
    int64_t last_frame_step;
    pthread_t thread;
    bool writing;

    // The thread's, while it runs.
    struct draft draft;
    struct observation observation;
    struct text path;
    struct ledger ledger;
    size_t indexed; // how much of its index is on disk
    double unindexed_bytes;
    silt_status status;
    silt_error error;
};

static silt_status write_index(struct recorder *recorder, silt_error *error)
{
    TRY(folder_join(&recorder->path, recorder->folder, INDEX_NAME, error));
    TRY(xdmf_write(&recorder->ledger.index, recorder->path.data, error));
    recorder->indexed = recorder->ledger.index.length;
    recorder->unindexed_bytes = 0;
    return SILT_OK;
}

static silt_status finish_frame(struct recorder *recorder, silt_error *error)
{
    const struct model *model = recorder->provenance.model;
    const struct observation *observation = &recorder->observation;
    struct ledger *ledger = &recorder->ledger;
    TRY(draft_finish(&recorder->draft, seal_add(&recorder->draft, error), error));
    xdmf_add_frame(&ledger->index, model, folder_frame_name((int64_t)ledger->entries.count).text,
                   observation);
    const struct ledger_entry entry = {observation->step, (int64_t)ledger->index.length};
    list_add(&ledger->entries, &entry, sizeof entry);
    if (ledger->entries.failed || ledger->index.failed)
        return FAIL_MEMORY(error);
    // The index is rewritten whole. Once it outgrows a frame it waits for several, which keeps the
    // cost of a run with very many frames linear.
    recorder->unindexed_bytes += frame_estimate_bytes(model, observation->particle_count, 0);
    if ((double)ledger->index.length <= 4 * recorder->unindexed_bytes)
        TRY(write_index(recorder, error));
    return SILT_OK;
}

static void *work(void *context)
{
    struct recorder *recorder = context;
    recorder->status = finish_frame(recorder, &recorder->error);
    return NULL;
}

static silt_status write_scene(struct recorder *recorder, silt_error *error)
{
    TRY(folder_join(&recorder->path, recorder->folder, SCENE_NAME, error));
    const silt_status status = draft_open(&recorder->draft, recorder->path.data, error);
    if (status == SILT_OK)
        fprintf(recorder->draft.file, SCENE_MARK "%s", recorder->provenance.scene);
    const char *inputs = status == SILT_OK ? recorder->provenance.inputs : "";
    if (*inputs)
        fputs(INPUTS_MARK, recorder->draft.file);
    for (const char *line = inputs; *line; line = strchr(line, '\n') + 1)
        fprintf(recorder->draft.file, "# %.*s\n", (int)strcspn(line, "\n"), line);
    return draft_finish(&recorder->draft, status, error);
}

silt_status recorder_open(const char *folder, const struct provenance *provenance,
                          struct recorder **recorder, silt_error *error)
{
    *recorder = allocate(1, sizeof **recorder);
    if (!*recorder)
        return FAIL_MEMORY(error);
    (*recorder)->folder = folder;
    (*recorder)->provenance = *provenance;
    snprintf((*recorder)->device, sizeof(*recorder)->device, "%s", provenance->device);
    (*recorder)->provenance.device = (*recorder)->device;
    (*recorder)->last_frame_step = -1;
    TRY(folder_create(folder, error));
    return lock_take(&(*recorder)->lock, folder, error);
}

bool recorder_is_alone(const struct recorder *recorder)
{
    return !recorder->lock.unsupported;
}

silt_status recorder_begin(struct recorder *recorder, bool overwrite, silt_error *error)
{
    TRY(folder_clear(recorder->folder, overwrite, error));
    TRY(write_scene(recorder, error));
    return table_open(&recorder->table, recorder->folder, -1, error);
}

// The checkpoint was read before the folder was locked.
static silt_status check_unchanged(struct recorder *recorder, struct seal expected,
                                   silt_error *error)
{
    struct seal seal;
    TRY(folder_join(&recorder->path, recorder->folder, CHECKPOINT_NAME, error));
    seal_read(recorder->path.data, false, &seal, NULL);
    if (seal.present != expected.present || seal.sum != expected.sum)
        return FAIL(error, SILT_BAD_INPUT, "another run has written to %s meanwhile; resume again",
                    recorder->folder);
    return SILT_OK;
}

// An earlier resume may have removed the frame, and given its number to a later one.
static bool has_frame(struct recorder *recorder, size_t number, int64_t step)
{
    tree *report = tree_create(SILT_MAP);
    const struct frame_name name = folder_frame_name((int64_t)number);
    const bool found =
        report && folder_join(&recorder->path, recorder->folder, name.text, NULL) == SILT_OK &&
        frame_describe(recorder->path.data, report, NULL) == SILT_OK && tree_find(report, "step") &&
        tree_find(report, "step")->number == (double)step;
    tree_free(report);
    return found;
}

static void adopt_ledger(struct recorder *recorder, struct bookmark *bookmark, bool frame_due)
{
    struct ledger *ledger = &recorder->ledger;
    *ledger = bookmark->ledger;
    bookmark->ledger = (struct ledger){0};
    size_t count = ledger_count_to(ledger, bookmark->step - 1);
    if (frame_due && count < ledger->entries.count && has_frame(recorder, count, bookmark->step))
        count++;
    ledger->entries.count = count;
    struct ledger_entry *entries = ledger_entries(ledger);
    for (size_t k = 0; k < count; k++)
        entries[k].step *= bookmark->finer;
    ledger->index.length = count ? (size_t)entries[count - 1].index_length : 0;
    if (ledger->index.data)
        ledger->index.data[ledger->index.length] = '\0';
    recorder->frame_count = (int64_t)count;
    recorder->last_frame_step = count ? entries[count - 1].step : -1;
}

silt_status recorder_resume(struct recorder *recorder, struct bookmark *bookmark, bool row_due,
                            bool frame_due, silt_error *error)
{
    TRY(check_unchanged(recorder, bookmark->seal, error));
    if (!bookmark->seal.present)
        return recorder_begin(recorder, true, error);
    adopt_ledger(recorder, bookmark, frame_due);
    TRY(write_scene(recorder, error));
    TRY(table_open(&recorder->table, recorder->folder, bookmark->step - !row_due, error));
    if (recorder->table.last_step == bookmark->step)
        recorder->table.last_step *= bookmark->finer;
    TRY(recorder->ledger.index.length ? write_index(recorder, error)
                                      : folder_remove(recorder->folder, INDEX_NAME, error));
    return folder_cut(recorder->folder, recorder->frame_count, error);
}

silt_status recorder_add_row(struct recorder *recorder, const struct observation *observation,
                             silt_error *error)
{
    return observation->step > recorder->table.last_step
               ? table_add(&recorder->table, observation, error)
               : SILT_OK;
}

static silt_status wait_for_frame(struct recorder *recorder, silt_error *error)
{
    if (recorder->writing)
        pthread_join(recorder->thread, NULL);
    recorder->writing = false;
    if (recorder->status != SILT_OK)
        return FAIL(error, recorder->status, "%s", recorder->error.message);
    return SILT_OK;
}

silt_status recorder_add_frame(struct recorder *recorder, const struct frame *frame,
                               silt_error *error)
{
    if (frame->observation.step <= recorder->last_frame_step)
        return SILT_OK;
    TRY(wait_for_frame(recorder, error));
    TRY(folder_join(&recorder->path, recorder->folder,
                    folder_frame_name(recorder->frame_count).text, error));
    silt_status status = draft_open(&recorder->draft, recorder->path.data, error);
    if (status == SILT_OK)
        status = frame_write(&recorder->provenance, frame, &recorder->draft, error);
    if (status != SILT_OK)
        return draft_finish(&recorder->draft, status, error);
    recorder->frame_count++;
    recorder->last_frame_step = frame->observation.step;
    recorder->observation = frame->observation;
    recorder->writing = pthread_create(&recorder->thread, NULL, work, recorder) == 0;
    if (!recorder->writing)
        work(recorder);
    return SILT_OK;
}

silt_status recorder_add_checkpoint(struct recorder *recorder,
                                    const struct checkpoint_contents *contents, silt_error *error)
{
    TRY(wait_for_frame(recorder, error));
    TRY(table_sync(&recorder->table, error));
    TRY(folder_join(&recorder->path, recorder->folder, CHECKPOINT_NAME, error));
    silt_status status = draft_open(&recorder->draft, recorder->path.data, error);
    if (status == SILT_OK)
        status = checkpoint_write(contents, &recorder->ledger, &recorder->draft, error);
    return draft_finish(&recorder->draft, status, error);
}

int64_t recorder_frame_count(const struct recorder *recorder)
{
    return recorder->frame_count;
}

silt_status recorder_close(struct recorder *recorder, silt_error *error)
{
    if (!recorder)
        return SILT_OK;
    silt_status status = wait_for_frame(recorder, error);
    if (recorder->unindexed_bytes > 0 && recorder->indexed < recorder->ledger.index.length) {
        const silt_status indexed = write_index(recorder, status == SILT_OK ? error : NULL);
        status = status == SILT_OK ? indexed : status;
    }
    const silt_status synced = table_sync(&recorder->table, status == SILT_OK ? error : NULL);
    table_close(&recorder->table);
    lock_release(&recorder->lock);
    text_free(&recorder->path);
    ledger_free(&recorder->ledger);
    free(recorder);
    return status == SILT_OK ? synced : status;
}
