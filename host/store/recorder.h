// Writes a run's folder. A thread of its own syncs each frame and gives it its name, so stepping
// does not wait for the disk unless it gets a whole frame ahead.
#pragma once

#include "store/frame.h"

struct recorder;

// Close `recorder` even if this fails. The folder's name and the provenance's parts are borrowed.
silt_status recorder_open(const char *folder, bool overwrite, const struct provenance *provenance,
                          struct recorder **recorder, silt_error *error);
silt_status recorder_add_row(struct recorder *recorder, const struct observation *observation,
                             silt_error *error);
// Also reports a failure to finish the frame before.
silt_status recorder_add_frame(struct recorder *recorder, const struct frame *frame,
                               silt_error *error);
// Finishes all writing, and frees the recorder.
silt_status recorder_close(struct recorder *recorder, silt_error *error);
