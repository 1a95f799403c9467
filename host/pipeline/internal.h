// What the parts of the OpenCL back end share.
#pragma once

#include "common/layout.h"
#include "device/device.h"
#include "pipeline/pipeline.h"

// In the order of the kernels' arguments.
enum buffer_name {
    BUFFER_CONSTANTS,
    BUFFER_CONTROL,
    BUFFER_STATE,
    BUFFER_WORK,
    BUFFER_SITES,
    BUFFER_MOTIONS,
    BUFFER_LIST,
    BUFFER_BUCKETS,
    BUFFER_PARTIALS,
    BUFFER_PLANES,
    BUFFER_CONTACTS,
    BUFFER_COUNT
};

enum program_name {
    PROGRAM_MOTION,
    PROGRAM_PAIR,
    PROGRAM_NEIGHBORS,
    PROGRAM_COUNT
};

enum kernel_name {
    KERNEL_MEASURE_BOUNDS, // a rebuild is these, in order, down to KERNEL_LIST_NEIGHBORS
    KERNEL_PLAN_GRIDS,
    KERNEL_COUNT_BUCKETS,
    KERNEL_SUM_BUCKETS,
    KERNEL_SCAN_BUCKETS,
    KERNEL_FILL_BUCKETS,
    KERNEL_ORDER_BUCKETS,
    KERNEL_GATHER_STATE,
    KERNEL_SETTLE_STATE,
    KERNEL_LIST_NEIGHBORS,
    KERNEL_BEGIN_PASS,
    KERNEL_PAIR_FORCES,
    KERNEL_ADVANCE,
    KERNEL_PAIR_ENERGIES,
    KERNEL_SUM_TOTALS,
    KERNEL_COUNT
};

// The scene's size of each device unit. They are powers of two, so converting rounds nothing.
struct units {
    double length;
    double mass;
    double time;
    double tile[3]; // in the scene's units
};

struct pipeline {
    struct backend backend;
    const struct model *model;
    struct device_info info;
    struct device *device;
    bool cpu_family;
    bool profile;
    bool cramped;
    struct program programs[PROGRAM_COUNT];
    struct kernel kernels[KERNEL_COUNT];
    struct buffer buffers[BUFFER_COUNT];
    struct units units;
    struct constants constants;
    struct control control; // as of the last wait
    int64_t step;
    double steps_per_rebuild; // of late
    int64_t rebuilds;
    int64_t growths;
    int64_t launches;
    int64_t waits;
};

// constants.c
double units_scale(const struct units *units, struct dimension dimension);
void units_split(const struct units *units, const struct space *space, int axis, double x,
                 uint32_t *offset, int32_t *tile);
// Assigns the state's planes, and returns their number.
uint32_t constants_lay_out(const struct model *model, struct constants *constants);
// Sets the units and all the constants that do not depend on the particles present.
silt_status constants_prepare(struct pipeline *pipeline, silt_error *error);

// kernels.c
silt_status kernels_build(struct pipeline *pipeline, silt_error *error);
// Uploads the constants and passes the buffers to the kernels, after either has changed.
silt_status kernels_bind(struct pipeline *pipeline, silt_error *error);
size_t kernels_items(const struct pipeline *pipeline, enum kernel_name name);
silt_status kernels_launch(struct pipeline *pipeline, enum kernel_name name, silt_error *error);
void kernels_describe_times(const struct pipeline *pipeline, tree *report);

// neighbors.c
// Sorts the particles into levels, giving each its slot, and allocates for their search.
silt_status neighbors_prepare(struct pipeline *pipeline, const struct particles *particles,
                              uint32_t *slots, silt_error *error);
// Makes the list as large as the device has asked for.
silt_status neighbors_grow(struct pipeline *pipeline, silt_error *error);
double neighbors_estimate_bytes(const struct model *model);

// motion.c
silt_status motion_begin(struct pipeline *pipeline, int64_t step, silt_error *error);
silt_status motion_advance(struct backend *backend, int64_t steps, silt_error *error);
silt_status motion_total(struct backend *backend, struct totals *totals, silt_error *error);

// transfer.c
silt_status transfer_load(struct backend *backend, const struct particles *particles, int64_t step,
                          silt_error *error);
silt_status transfer_read(struct backend *backend, enum field field, double *values,
                          silt_error *error);
