// One OpenCL device with an in-order queue: its buffers, programs and launches.
#pragma once

#include "device/catalog.h"

struct device;

// Each of these starts zeroed, and may be released more than once.
struct buffer {
    void *handle;
    size_t size;
};

struct program {
    void *handle;
    size_t group_size; // of all its kernels
    bool reads_files;  // set it before building source that may include others, which is not cached
    bool unfinished;   // the driver will compile each kernel at its first launch
};

struct kernel {
    void *handle;
    const char *name;
    size_t group_size;
    double seconds; // on the device so far, if it is profiled
    bool unfinished;
};

// Told before each piece of work that the driver's compiler is given. It may be zeroed.
struct listener {
    void (*compiling)(void *context);
    void *context;
};

silt_status device_open(const struct device_info *info, bool profile, struct listener listener,
                        struct device **device, silt_error *error);
void device_close(struct device *device);
// The bytes that have been read, written or mapped by the host so far.
uint64_t device_transferred(const struct device *device);

// Replaces the buffer with a new one. `purpose` names it in messages. Kernels may not rely on its
// contents, which are cleared only so that checkpoints hold no stray memory.
silt_status buffer_create(struct device *device, struct buffer *buffer, size_t size,
                          const char *purpose, silt_error *error);
// Gives all of a buffer to the host as zeros, until buffer_unmap. Buffers are only ever written
// whole, which is also the only kind of write that Oclgrind's check of uninitialised reads follows.
silt_status buffer_map_zeroed(struct device *device, const struct buffer *buffer, void **bytes,
                              silt_error *error);
// Lends all of a buffer to the host for reading, until buffer_unmap. It waits for the queue to
// empty.
silt_status buffer_map(struct device *device, const struct buffer *buffer, void **bytes,
                       silt_error *error);
silt_status buffer_unmap(struct device *device, const struct buffer *buffer, void *bytes,
                         silt_error *error);
// Both wait for the queue to empty.
silt_status buffer_write(struct device *device, const struct buffer *buffer, const void *bytes,
                         silt_error *error);
silt_status buffer_read(struct device *device, const struct buffer *buffer, size_t offset,
                        size_t size, void *bytes, silt_error *error);
void buffer_release(struct buffer *buffer);

// Chooses the size of its work-groups, and defines that as GROUP_SIZE: a power of two that suits
// the device if it is `grouped`, and else 1. It goes through the cache of compiled programs.
silt_status program_build(struct device *device, struct program *program, const char *source,
                          const char *options, bool grouped, silt_error *error);
void program_release(struct program *program);

silt_status kernel_create(struct kernel *kernel, const struct program *program, const char *name,
                          silt_error *error);
// Passes the buffers as the kernel's arguments, in order.
silt_status kernel_bind(struct kernel *kernel, const struct buffer *buffers, size_t count,
                        silt_error *error);
// Queues at least `items` work-items, and does not wait.
silt_status kernel_launch(struct device *device, struct kernel *kernel, size_t items,
                          silt_error *error);
void kernel_release(struct kernel *kernel);
