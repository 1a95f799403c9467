// A run's folder: the names of its files, and what it holds already.
#pragma once

#include "base/text.h"
#include "base/tree.h"

#define CHECKPOINT_NAME "checkpoint.h5"
#define INDEX_NAME "run.xdmf"
#define OBSERVABLES_NAME "observables.csv"
#define SCENE_NAME "scene.yaml"
#define SCENE_MARK "# The scene as silt ran it, with defaults and overrides resolved.\n"
#define INPUTS_MARK "# The files that it read: key, size and CRC-32.\n"

struct frame_name {
    char text[40];
};

struct frame_name folder_frame_name(int64_t number);

// Replaces `path` with that of a file in a folder.
silt_status folder_join(struct text *path, const char *folder, const char *name, silt_error *error);

// Fails if a file has a name that a run would write, and was not written by silt.
silt_status folder_check_owner(const char *folder, silt_error *error);
// Fails if there are results with no scene of silt's beside them. Counts the frames.
silt_status folder_check_restart(const char *folder, size_t *frames, silt_error *error);
// Whether a path is, or leads to, a file that a run in the folder would remove.
bool folder_would_replace(const char *folder, const char *path);
// Refuses a folder with silt's files in it, unless it may remove them.
silt_status folder_clear(const char *folder, bool overwrite, silt_error *error);
// Removes the frames from a number on, and all that silt left half written.
silt_status folder_cut(const char *folder, int64_t first_frame, silt_error *error);
// Removes one file, if it is there.
silt_status folder_remove(const char *folder, const char *name, silt_error *error);

// The frames that a path stands for: itself, or those of a run's folder.
struct frame_list {
    const char *path; // borrowed
    bool folder;
    int64_t *numbers; // ascending; a lone frame has the number in its name, or 0
    size_t count;     // at least 1
};

// Fills a zeroed list. Free `numbers` even if this fails.
silt_status frame_list_read(const char *path, struct frame_list *list, silt_error *error);
// The index of a frame by its number. Negative numbers count back from the end: -1 is the last.
silt_status frame_list_find(const struct frame_list *list, int64_t number, size_t *index,
                            silt_error *error);
silt_status frame_list_path(const struct frame_list *list, size_t index, struct text *path,
                            silt_error *error);

// Adds a summary of the run in a folder to a map.
silt_status folder_describe(const char *folder, tree *report, silt_error *error);
