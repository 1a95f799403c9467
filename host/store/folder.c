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

struct survey {
    size_t results; // silt's files, other than the scene
    bool scene;     // which may be the user's own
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

// Returns 0 or an errno.
static int look_through(const char *folder, bool remove, struct survey *survey)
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
        if (!is_file(name, frame.text) && !is_file(name, INDEX_NAME) &&
            !is_file(name, OBSERVABLES_NAME))
            continue;
        survey->results++;
        struct stat status;
        if (strcmp(name, frame.text) == 0 && fstatat(dirfd(listing), name, &status, 0) == 0) {
            survey->frames++;
            survey->bytes += (double)status.st_size;
            if (number_in(name) > survey->last_frame)
                survey->last_frame = number_in(name);
        }
        if (remove && unlinkat(dirfd(listing), name, 0))
            cause = errno;
    }
    closedir(listing);
    return cause;
}

// A resolved scene can be told from a person's by its first line.
static silt_status check_scene_is_ours(const char *folder, silt_error *error)
{
    struct text path = {0};
    struct text scene = {0};
    silt_status status = folder_join(&path, folder, SCENE_NAME, error);
    if (status == SILT_OK && (file_read_text(path.data, &scene, NULL) != SILT_OK ||
                              strncmp(text_string(&scene), SCENE_MARK, strlen(SCENE_MARK)) != 0))
        status =
            FAIL(error, SILT_BAD_INPUT,
                 "%s was not written by silt, and the run would replace it; choose another folder",
                 path.data);
    text_free(&path);
    text_free(&scene);
    return status;
}

silt_status folder_prepare(const char *folder, bool overwrite, silt_error *error)
{
    TRY(folder_create(folder, error));
    struct survey survey;
    int cause = look_through(folder, false, &survey);
    if (survey.scene)
        TRY(check_scene_is_ours(folder, error));
    if (!cause && (survey.results || survey.scene) && !overwrite)
        return FAIL(
            error, SILT_BAD_INPUT,
            "%s holds a run already; choose another folder, or pass --overwrite to replace it",
            folder);
    if (!cause && survey.results)
        cause = look_through(folder, true, &survey);
    if (cause)
        return FAIL(error, SILT_WRITE_ERROR, "cannot write in %s: %s", folder, strerror(cause));
    return SILT_OK;
}

silt_status folder_describe(const char *folder, tree *report, silt_error *error)
{
    struct survey survey;
    const int cause = look_through(folder, false, &survey);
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
