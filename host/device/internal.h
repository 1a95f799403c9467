// What the parts of a device share.
#pragma once

#include <CL/cl.h>

#include "device/binaries.h"
#include "device/device.h"

enum {
    MOST_TIMED = 512
};

struct device {
    struct device_info info;
    cl_context context;
    cl_command_queue queue;
    struct binaries binaries;
    struct listener listener;
    bool compiled;      // some program was in no cache
    size_t first_group; // the work-group size of the first program, or 0
    uint64_t transferred;
    bool profile;
    size_t timed_count;
    struct {
        cl_event event;
        struct kernel *kernel;
    } timed[MOST_TIMED];
};

// "The device failed to `action` `subject`", unless the code is good.
silt_status device_check(cl_int code, const char *action, const char *subject, silt_error *error);

// Takes a program from the cache, or compiles it and puts it there.
silt_status program_obtain(struct device *device, struct program *program, const char *source,
                           const char *options, silt_error *error);

static inline void device_announce_compiling(const struct device *device)
{
    if (device->listener.compiling)
        device->listener.compiling(device->listener.context);
}
