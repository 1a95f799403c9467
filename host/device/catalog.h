// The OpenCL devices of this machine, and the choice among them.
#pragma once

#include "base/error.h"

enum device_type {
    DEVICE_OTHER,
    DEVICE_CPU,
    DEVICE_GPU
};

extern const char *const DEVICE_TYPE_NAMES[];

enum quirk {
    // It compiles a kernel at its first launch, and has a cache of its own. Asked for a binary, it
    // would compile each kernel once more, for work-groups of any size.
    QUIRK_COMPILES_AT_LAUNCH = 1,
    // It looks for faults: buffers must stay unwritten, and it adds build options of its own.
    QUIRK_CHECKS_KERNELS = 2
};

struct device_info {
    void *handle;
    enum device_type type;
    char name[256];
    char version[256];
    char platform[256];
    char platform_version[256];
    char driver[256];
    unsigned quirks;
    unsigned compute_units;
    size_t largest_group;
    uint64_t memory;
    uint64_t largest_buffer;
};

enum {
    MOST_DEVICES = 32
};

struct catalog {
    int count;
    struct device_info devices[MOST_DEVICES];
};

// Fails, with advice on what to install, if there is no device.
silt_status catalog_read(struct catalog *catalog, silt_error *error);
// The best device of a type, or of any for DEVICE_OTHER; -1 if there is none.
int catalog_best(const struct catalog *catalog, enum device_type type);
// `request` is "auto", "gpu", "cpu" or an index.
silt_status catalog_choose(const char *request, struct device_info *chosen, silt_error *error);
