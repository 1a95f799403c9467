// Writes a run's folder. A thread of its own seals each frame, syncs it and gives it its name, so
// stepping does not wait for the disk unless it gets a whole frame ahead.
#pragma once

#include "store/checkpoint.h"

struct recorder;

// Where a run that is resumed takes its folder up again.
struct bookmark {
    struct seal seal;     // of the checkpoint; not present if there was none
    struct ledger ledger; // in the checkpoint's steps
    int64_t step;         // likewise
    int64_t finer;        // how many steps now stand for one of those
};

// Makes the folder and locks it. Close `recorder` even if this fails. The folder's name and the
// provenance's parts are borrowed.
silt_status recorder_open(const char *folder, const struct provenance *provenance,
                          struct recorder **recorder, silt_error *error);
// Whether the lock keeps other runs out, as it does unless the file system has none.
bool recorder_is_alone(const struct recorder *recorder);

// One of these comes next. Resuming trusts that the files are silt's. It takes over the ledger, and
// removes what was written after the bookmark's step. What was written at that step stays only if
// it is due there.
silt_status recorder_begin(struct recorder *recorder, bool overwrite, silt_error *error);
silt_status recorder_resume(struct recorder *recorder, struct bookmark *bookmark, bool row_due,
                            bool frame_due, silt_error *error);

// Both do nothing if there is one for this step or a later one already.
silt_status recorder_add_row(struct recorder *recorder, const struct observation *observation,
                             silt_error *error);
// Also reports a failure to finish the frame before.
silt_status recorder_add_frame(struct recorder *recorder, const struct frame *frame,
                               silt_error *error);
// All that came before it is on the disk first.
silt_status recorder_add_checkpoint(struct recorder *recorder,
                                    const struct checkpoint_contents *contents, silt_error *error);
// Written, or being written.
int64_t recorder_frame_count(const struct recorder *recorder);
// Finishes all writing, and frees the recorder.
silt_status recorder_close(struct recorder *recorder, silt_error *error);
