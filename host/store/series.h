// Some of a run's frames, as they are chosen for a picture or an export.
#pragma once

#include "base/tree.h"
#include "store/folder.h"
#include "store/snapshot.h"

// By frame number, with both ends included. Negative numbers count from the end.
struct frame_range {
    int64_t first; // INT64_MIN for the first that there is
    int64_t last;
    int64_t stride;
    bool given; // as a range, rather than as one frame
};

// Starts zeroed.
struct series {
    struct frame_list list; // the chosen ones only
    struct frame_range range;
    silt_options options;
    struct text path; // of the frame that was read last
    tree *files;      // borrowed: the report's list of what was written
};

// Close the series even if this fails.
silt_status series_open(struct series *series, const char *path, struct frame_range range,
                        silt_error *error);
// Keeps at most `count` frames, evenly spaced from the first to the last.
void series_thin(struct series *series, size_t count);
void series_close(struct series *series);

// As snapshot_read. Fails with SILT_STOPPED if the caller's progress callback says so.
silt_status series_read(struct series *series, size_t index, size_t done, const char *const *names,
                        struct snapshot *snapshot, silt_error *error);
// Fails unless the frame that was read last has the field.
silt_status series_need(const struct series *series, const struct snapshot *snapshot,
                        const char *name, silt_error *error);
// Fails unless every grain has a finite position and a radius, which may be derived here.
silt_status series_need_spheres(const struct series *series, struct snapshot *snapshot,
                                silt_error *error);
// The error for a series none of whose frames has a particle.
silt_status series_refuse_empty(const struct series *series, silt_error *error);

// Replaces `path` with the name of one frame's file: `output` with another extension, and with the
// frame's number if a range was given.
silt_status series_name(const struct series *series, size_t index, const char *output,
                        const char *extension, struct text *path, silt_error *error);
// Fails if writing to `output` would replace one of the run's own files.
silt_status series_guard(const struct series *series, const char *output, silt_error *error);
void series_warn(const struct series *series, const char *message);
