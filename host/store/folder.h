// A run's folder: the names of its files, and what it holds already.
#pragma once

#include "base/text.h"
#include "base/tree.h"

#define INDEX_NAME "run.xdmf"
#define OBSERVABLES_NAME "observables.csv"
#define SCENE_NAME "scene.yaml"
#define SCENE_MARK "# The scene as silt ran it, with defaults and overrides resolved.\n"

struct frame_name {
    char text[40];
};

struct frame_name folder_frame_name(int64_t number);

// Replaces `path` with that of a file in a folder.
silt_status folder_join(struct text *path, const char *folder, const char *name, silt_error *error);

// Makes the folder, and refuses one with silt's files in it unless it may remove them.
silt_status folder_prepare(const char *folder, bool overwrite, silt_error *error);

// Adds a summary of the run in a folder to a map.
silt_status folder_describe(const char *folder, tree *report, silt_error *error);
