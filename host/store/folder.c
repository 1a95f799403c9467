// Recognises silt's own files in a folder, to protect, remove or describe them.
#include "store/folder.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memory.h"
#include "store/frame.h"
#include "store/seal.h"

#define KEEP_ALL INT64_MAX

struct survey {
    size_t results; // silt's files, other than the scene
    bool scene;     // which may be the user's own
    bool unfinished_scene;
    size_t frames;
    int64_t last_frame;
    double bytes;
};

struct frame_name folder_frame_name(int64_t number)
{
    struct frame_name name;
    snprintf(name.text, sizeof name.text, "frame_%06lld.h5", (long long)number);
    return name;
}

silt_status folder_join(struct text *path, const char *folder, const char *name, silt_error *error)
{
    path->length = 0;
    text_add(path, "%s/%s", folder, name);
    return path->failed ? FAIL_MEMORY(error) : SILT_OK;
}

// The number that a frame of this name would have.
static int64_t number_in(const char *name)
{
    return strncmp(name, "frame_", 6) == 0 ? llabs(strtoll(name + 6, NULL, 10) % 1000000000000000)
                                           : 0;
}

static bool is_file(const char *name, const char *whole)
{
    const size_t length = strlen(whole);
    return strncmp(name, whole, length) == 0 &&
           (!name[length] || strcmp(name + length, PARTIAL_SUFFIX) == 0);
}

static bool is_result(const char *name)
{
    return is_file(name, folder_frame_name(number_in(name)).text) || is_file(name, INDEX_NAME) ||
           is_file(name, OBSERVABLES_NAME) || is_file(name, CHECKPOINT_NAME) ||
           strcmp(name, SCENE_NAME PARTIAL_SUFFIX) == 0;
}

// Removes the frames from `first_removed` on, and unless that is KEEP_ALL, half-written files.
// Returns 0 or an errno.
static int look_through(const char *folder, int64_t first_removed, struct survey *survey)
{
    *survey = (struct survey){0};
    DIR *listing = opendir(folder);
    if (!listing)
        return errno;
    int cause = 0;
    for (const struct dirent *entry = readdir(listing); entry && !cause; entry = readdir(listing)) {
        const char *name = entry->d_name;
        const struct frame_name frame = folder_frame_name(number_in(name));
        survey->scene |= strcmp(name, SCENE_NAME) == 0;
        if (!is_result(name))
            continue;
        survey->results++;
        survey->unfinished_scene |= strcmp(name, SCENE_NAME PARTIAL_SUFFIX) == 0;
        struct stat status;
        if (strcmp(name, frame.text) == 0 && fstatat(dirfd(listing), name, &status, 0) == 0) {
            survey->frames++;
            survey->bytes += (double)status.st_size;
            if (number_in(name) > survey->last_frame)
                survey->last_frame = number_in(name);
        }
        const bool remove = strstr(name, PARTIAL_SUFFIX)
                                ? first_removed != KEEP_ALL
                                : strcmp(name, frame.text) == 0 && number_in(name) >= first_removed;
        if (remove && unlinkat(dirfd(listing), name, 0))
            cause = errno;
    }
    closedir(listing);
    return cause;
}

static bool starts_with(const char *path, const char *mark)
{
    char start[128] = "";
    FILE *file = fopen(path, "rbe");
    const size_t length = file ? fread(start, 1, strlen(mark), file) : 0;
    if (file)
        fclose(file);
    return length == strlen(mark) && memcmp(start, mark, length) == 0;
}

static bool is_resolved_scene(const char *path)
{
    return starts_with(path, SCENE_MARK);
}

static bool is_table(const char *path)
{
    return starts_with(path, "step,time,particle_count,");
}

// One that has been cut short or edited has no seal, but still has the names of its parts.
static bool is_checkpoint(const char *path)
{
    static const char mark[] = "before_instability";
    struct seal seal;
    if (seal_read(path, false, &seal, NULL) == SILT_OK && seal.present)
        return true;
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    size_t matched = 0;
    size_t length = 0;
    for (int letter = 0; mark[matched] && length < MOST_TEXT_BYTES && (letter = getc(file)) != EOF;
         length++)
        matched = letter == mark[matched] ? matched + 1 : letter == mark[0];
    const bool empty = length == 0 && !ferror(file);
    fclose(file);
    return !mark[matched] || empty;
}

// Other programs use these names too. Beside silt's scene, which a run writes first, the table
// counts as silt's however it has been changed.
silt_status folder_check_owner(const char *folder, silt_error *error)
{
    static const struct {
        const char *name;
        bool (*is_ours)(const char *path);
    } files[] = {{SCENE_NAME, is_resolved_scene},
                 {CHECKPOINT_NAME, is_checkpoint},
                 {OBSERVABLES_NAME, is_table}};
    struct text path = {0};
    silt_status status = SILT_OK;
    size_t count = LENGTH(files);
    for (size_t k = 0; k < count && status == SILT_OK; k++) {
        status = folder_join(&path, folder, files[k].name, error);
        if (status != SILT_OK || access(path.data, F_OK))
            continue;
        if (!files[k].is_ours(path.data))
            status = FAIL(
                error, SILT_BAD_INPUT,
                "%s was not written by silt, and the run would replace it; choose another folder",
                path.data);
        count -= k == 0;
    }
    text_free(&path);
    return status;
}

static silt_status refuse_writing(const char *folder, int cause, silt_error *error)
{
    return cause ? FAIL(error, SILT_WRITE_ERROR, "cannot write in %s: %s", folder, strerror(cause))
                 : SILT_OK;
}

silt_status folder_check_restart(const char *folder, size_t *frames, silt_error *error)
{
    struct survey survey;
    TRY(refuse_writing(folder, look_through(folder, KEEP_ALL, &survey), error));
    TRY(folder_check_owner(folder, error));
    *frames = survey.frames;
    if (!survey.scene && survey.results > survey.unfinished_scene)
        return FAIL(error, SILT_BAD_INPUT,
                    "%s has files with the names of a run's, but no checkpoint and no " SCENE_NAME
                    " to tell whose they are; choose another folder, or pass --overwrite",
                    folder);
    return SILT_OK;
}

static bool is_result_in(const char *folder, const char *path)
{
    const char *slash = path ? strrchr(path, '/') : NULL;
    char *parent = slash ? strndup(path, (size_t)(slash + 1 - path)) : NULL;
    const bool found = parent && is_result(slash + 1) && file_is_same(parent, folder);
    free(parent);
    return found;
}

bool folder_would_replace(const char *folder, const char *path)
{
    char *real = realpath(path, NULL);
    const bool found = is_result_in(folder, path) || is_result_in(folder, real);
    free(real);
    return found;
}

silt_status folder_remove(const char *folder, const char *name, silt_error *error)
{
    struct text path = {0};
    silt_status status = folder_join(&path, folder, name, error);
    if (status == SILT_OK && unlink(path.data) && errno != ENOENT)
        status = refuse_writing(folder, errno, error);
    text_free(&path);
    return status;
}

silt_status folder_cut(const char *folder, int64_t first_frame, silt_error *error)
{
    struct survey survey;
    return refuse_writing(folder, look_through(folder, first_frame, &survey), error);
}

silt_status folder_clear(const char *folder, bool overwrite, silt_error *error)
{
    struct survey survey;
    TRY(refuse_writing(folder, look_through(folder, KEEP_ALL, &survey), error));
    TRY(folder_check_owner(folder, error));
    if ((survey.results || survey.scene) && !overwrite)
        return FAIL(error, SILT_BAD_INPUT,
                    "%s holds a run already; choose another folder, or pass --resume to go on with "
                    "it or --overwrite to replace it",
                    folder);
    // First what refers to the frames, in case this is cut short.
    TRY(folder_remove(folder, CHECKPOINT_NAME, error));
    TRY(folder_remove(folder, INDEX_NAME, error));
    TRY(folder_remove(folder, OBSERVABLES_NAME, error));
    return folder_cut(folder, 0, error);
}

silt_status folder_describe(const char *folder, tree *report, silt_error *error)
{
    struct survey survey;
    const int cause = look_through(folder, KEEP_ALL, &survey);
    if (cause)
        return FAIL(error, SILT_BAD_INPUT, "cannot read %s: %s", folder, strerror(cause));
    if (survey.frames == 0)
        return FAIL(error, SILT_BAD_INPUT, "%s holds no frames", folder);
    const struct frame_name last = folder_frame_name(survey.last_frame);
    tree_add_number(report, "frames", (double)survey.frames);
    tree_add_number(report, "disk_bytes", survey.bytes);
    tree_add_text(report, "last_frame", last.text);
    struct text path = {0};
    silt_status status = folder_join(&path, folder, last.text, error);
    if (status == SILT_OK)
        status = frame_describe(path.data, report, error);
    text_free(&path);
    return status;
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static bool list_add(struct frame_list *list, int64_t number)
{
    if ((list->count & (list->count - 1)) == 0) { // the room doubles at each power of two
        int64_t *numbers = reallocate(list->numbers, 2 * list->count + 1, sizeof *numbers);
        if (!numbers)
            return false;
        list->numbers = numbers;
    }
    list->numbers[list->count++] = number;
    return true;
}

silt_status frame_list_read(const char *path, struct frame_list *list, silt_error *error)
{
    list->path = path;
    DIR *listing = opendir(path);
    list->folder = listing != NULL;
    if (!listing && errno != ENOTDIR)
        return FAIL(error, SILT_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    if (!listing) {
        const char *slash = strrchr(path, '/');
        return list_add(list, number_in(slash ? slash + 1 : path)) ? SILT_OK : FAIL_MEMORY(error);
    }
    bool room = true;
    for (const struct dirent *entry = readdir(listing); entry && room; entry = readdir(listing))
        if (strcmp(entry->d_name, folder_frame_name(number_in(entry->d_name)).text) == 0)
            room = list_add(list, number_in(entry->d_name));
    closedir(listing);
    if (!room)
        return FAIL_MEMORY(error);
    if (list->count == 0)
        return FAIL(error, SILT_BAD_INPUT, "%s holds no frames", path);
    qsort(list->numbers, list->count, sizeof *list->numbers, compare_numbers);
    return SILT_OK;
}

silt_status frame_list_find(const struct frame_list *list, int64_t number, size_t *index,
                            silt_error *error)
{
    for (*index = 0; *index < list->count; ++*index)
        if (list->numbers[*index] == number || (int64_t)*index - (int64_t)list->count == number)
            return SILT_OK;
    return FAIL(error, SILT_BAD_INPUT, "%s has no frame %lld; its frames are %lld to %lld",
                list->path, (long long)number, (long long)list->numbers[0],
                (long long)list->numbers[list->count - 1]);
}

silt_status frame_list_path(const struct frame_list *list, size_t index, struct text *path,
                            silt_error *error)
{
    if (list->folder)
        return folder_join(path, list->path, folder_frame_name(list->numbers[index]).text, error);
    path->length = 0;
    text_add(path, "%s", list->path);
    return path->failed ? FAIL_MEMORY(error) : SILT_OK;
}
