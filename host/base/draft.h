// A file that is written piece by piece, and gets its name only when it is whole.
#pragma once

#include <stdio.h>

#include "base/text.h"

// Starts zeroed.
struct draft {
    char *path;
    struct text partial; // where it is meanwhile, for writers that open files by name
    FILE *file;
};

// Finish the draft even if this fails.
silt_status draft_open(struct draft *draft, const char *path, silt_error *error);
// Fails if a write to `file`, which is the draft's own or a scratch file, has failed.
silt_status draft_check(const struct draft *draft, FILE *file, silt_error *error);
// Opens a nameless file on the same disk, which is gone once it is closed.
silt_status draft_scratch(const struct draft *draft, FILE **file, silt_error *error);
// Syncs the file and renames it into place if `status` is good, and removes it otherwise. It syncs
// the folder too.
silt_status draft_finish(struct draft *draft, silt_status status, silt_error *error);

// The part of a file's name from its last dot, or "".
const char *path_extension(const char *path);
// The index of a path's extension, in any case, among some that end with NULL. `what` names the
// kind of output in the message if it is none of them.
silt_status path_format(const char *path, const char *const *extensions, const char *what,
                        int *index, silt_error *error);
