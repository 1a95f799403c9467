// Writes a run's folder. Frames go through a thread of their own, so stepping does not wait for
// the disk unless it gets a whole frame ahead.
#pragma once

#include "store/frame.h"

struct recorder;

// Close `recorder` even if this fails. The folder's name and the provenance's parts are borrowed.
silt_status recorder_open(const char *folder, bool overwrite, const struct provenance *provenance,
                          struct recorder **recorder, silt_error *error);
silt_status recorder_add_row(struct recorder *recorder, const struct observation *observation,
                             silt_error *error);
// Waits until the last frame is on disk, and reports whether that failed.
silt_status recorder_wait(struct recorder *recorder, silt_error *error);
// Takes over the frame's particles. Call recorder_wait first.
void recorder_add_frame(struct recorder *recorder, struct frame *frame);
// Finishes all writing, and frees the recorder.
silt_status recorder_close(struct recorder *recorder, silt_error *error);
