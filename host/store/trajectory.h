// The skeleton of an H5MD file of many frames. Its datasets are contiguous and little-endian, so
// their values are then written like any other file's, and HDF5 never meets a full disk.
#pragma once

#include "base/draft.h"
#include "store/snapshot.h"

// Where a dataset's values go.
struct slot {
    struct column type; // with no values; a width of 0 marks a dataset that is left out
    uint64_t offset;
    uint64_t stride; // bytes a frame
};

enum {
    TOTAL_STEP,
    TOTAL_TIME,
    TOTAL_PARTICLES,
    TOTAL_EDGES,
    TOTAL_COUNT
};

// Starts zeroed.
struct trajectory {
    struct slot totals[TOTAL_COUNT];
    struct slot *fields;
    size_t field_count;
};

// Makes room in an empty draft for the columns of `first`. Free the trajectory even if this fails.
silt_status trajectory_lay_out(struct trajectory *trajectory, struct draft *draft,
                               const struct snapshot *first, size_t frames, size_t rows,
                               silt_error *error);
void trajectory_free(struct trajectory *trajectory);

// The value in the row of a grain that is not in a frame. H5MD knows it by the ids' fill value.
static inline double trajectory_absent(const struct column *type)
{
    return type->integer ? -1 : NAN;
}
