// The OpenCL back end.
#pragma once

#include "device/device.h"
#include "model/backend.h"

struct pipeline_options {
    const char *device;  // as for catalog_choose
    const char *kernels; // "auto", "gpu" or "cpu"
    bool profile;
    bool cramped; // start every table far too small, to test what happens when it is full
    struct listener listener;
};

// The model must outlive the back end. Free `backend` even if this fails.
silt_status pipeline_create(const struct model *model, const struct pipeline_options *options,
                            struct backend **backend, silt_error *error);

// About how many bytes of device memory all of the model's particles will take.
double pipeline_estimate_memory(const struct model *model);

// The bytes for each particle as a state is loaded, before any list has grown.
struct footprint {
    double state;
    double total;
    double largest_buffer;
};

struct footprint pipeline_footprint(const struct model *model, double paired_share);
