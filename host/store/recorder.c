// Writes a run's frames, index, observables and scene.
#include "store/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memory.h"
#include "base/number.h"
#include "store/folder.h"
#include "store/xdmf.h"

struct recorder {
    const char *folder;
    struct provenance provenance;
    int table; // observables.csv
    off_t table_size;
    pthread_t thread;
    bool writing;

    // The thread's, while it runs.
    struct draft draft;
    struct observation observation;
    int64_t frame_count;
    struct text path;
    struct text index;
    size_t indexed; // how much of that is on disk
    double unindexed_bytes;
    silt_status status;
    silt_error error;
};

static silt_status write_index(struct recorder *recorder, silt_error *error)
{
    TRY(folder_join(&recorder->path, recorder->folder, INDEX_NAME, error));
    TRY(xdmf_write(&recorder->index, recorder->path.data, error));
    recorder->indexed = recorder->index.length;
    recorder->unindexed_bytes = 0;
    return SILT_OK;
}

static silt_status finish_frame(struct recorder *recorder, silt_error *error)
{
    const struct model *model = recorder->provenance.model;
    const struct observation *observation = &recorder->observation;
    const struct frame_name name = folder_frame_name(recorder->frame_count++);
    TRY(draft_finish(&recorder->draft, SILT_OK, error));
    xdmf_add_frame(&recorder->index, model, name.text, observation);
    // The index is rewritten whole. Once it outgrows a frame it waits for several, which keeps the
    // cost of a run with very many frames linear.
    recorder->unindexed_bytes += frame_estimate_bytes(model, observation->particle_count, 0);
    if ((double)recorder->index.length <= 4 * recorder->unindexed_bytes)
        TRY(write_index(recorder, error));
    return SILT_OK;
}

static void *work(void *context)
{
    struct recorder *recorder = context;
    recorder->status = finish_frame(recorder, &recorder->error);
    return NULL;
}

static silt_status refuse_table(const struct recorder *recorder, int cause, silt_error *error)
{
    return FAIL(error, SILT_WRITE_ERROR, "cannot write %s/" OBSERVABLES_NAME ": %s",
                recorder->folder, strerror(cause));
}

// Frees the line. If it cannot be written whole, none of it stays.
static silt_status add_line(struct recorder *recorder, struct text *line, silt_error *error)
{
    text_add(line, "\n");
    silt_status status = line->failed ? FAIL_MEMORY(error) : SILT_OK;
    if (status == SILT_OK && !file_write_all(recorder->table, line->data, line->length)) {
        const int cause = errno;
        status = refuse_table(
            recorder, ftruncate(recorder->table, recorder->table_size) ? errno : cause, error);
    }
    recorder->table_size += (off_t)line->length;
    text_free(line);
    return status;
}

static silt_status open_table(struct recorder *recorder, silt_error *error)
{
    TRY(folder_join(&recorder->path, recorder->folder, OBSERVABLES_NAME, error));
    recorder->table = open(recorder->path.data, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (recorder->table < 0)
        return refuse_table(recorder, errno, error);
    struct text line = {0};
    text_add(&line, "step,time");
    for (const struct observable *item = OBSERVABLES; item->name; item++)
        for (int k = 0; k < item->width; k++)
            text_add(&line, item->width > 1 ? ",%s_%c" : ",%s", item->name, 'x' + k);
    return add_line(recorder, &line, error);
}

static silt_status write_scene(struct recorder *recorder, silt_error *error)
{
    TRY(folder_join(&recorder->path, recorder->folder, SCENE_NAME, error));
    struct text text = {0};
    text_add(&text, SCENE_MARK "%s", recorder->provenance.scene);
    const silt_status status =
        text.failed ? FAIL_MEMORY(error)
                    : file_write_whole(recorder->path.data, text.data, text.length, error);
    text_free(&text);
    return status;
}

silt_status recorder_open(const char *folder, bool overwrite, const struct provenance *provenance,
                          struct recorder **recorder, silt_error *error)
{
    *recorder = allocate(1, sizeof **recorder);
    if (!*recorder)
        return FAIL_MEMORY(error);
    (*recorder)->folder = folder;
    (*recorder)->provenance = *provenance;
    (*recorder)->table = -1;
    TRY(folder_prepare(folder, overwrite, error));
    TRY(open_table(*recorder, error));
    return write_scene(*recorder, error);
}

silt_status recorder_add_row(struct recorder *recorder, const struct observation *observation,
                             silt_error *error)
{
    struct text line = {0};
    text_add(&line, "%lld,%s", (long long)observation->step,
             number_format(observation->time).digits);
    for (const struct observable *item = OBSERVABLES; item->name; item++)
        for (int k = 0; k < item->width; k++)
            text_add(&line, ",%s", number_format(observable_value(item, observation)[k]).digits);
    return add_line(recorder, &line, error);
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
    TRY(wait_for_frame(recorder, error));
    TRY(folder_join(&recorder->path, recorder->folder,
                    folder_frame_name(recorder->frame_count).text, error));
    silt_status status = draft_open(&recorder->draft, recorder->path.data, error);
    if (status == SILT_OK)
        status = frame_write(&recorder->provenance, frame, &recorder->draft, error);
    if (status != SILT_OK)
        return draft_finish(&recorder->draft, status, error);
    recorder->observation = frame->observation;
    recorder->writing = pthread_create(&recorder->thread, NULL, work, recorder) == 0;
    if (!recorder->writing)
        work(recorder);
    return SILT_OK;
}

silt_status recorder_close(struct recorder *recorder, silt_error *error)
{
    if (!recorder)
        return SILT_OK;
    silt_status status = wait_for_frame(recorder, error);
    if (recorder->indexed < recorder->index.length) {
        const silt_status indexed = write_index(recorder, status == SILT_OK ? error : NULL);
        status = status == SILT_OK ? indexed : status;
    }
    if (recorder->table >= 0) {
        if (fsync(recorder->table) && status == SILT_OK)
            status = refuse_table(recorder, errno, error);
        close(recorder->table);
    }
    text_free(&recorder->path);
    text_free(&recorder->index);
    free(recorder);
    return status;
}
