// Wraps the OpenCL calls, and turns their codes into messages.
#include <string.h>

#include "base/memory.h"
#include "device/internal.h"

silt_status device_check(cl_int code, const char *action, const char *subject, silt_error *error)
{
    if (code == CL_SUCCESS)
        return SILT_OK;
    // Many drivers allocate at the first launch, so these codes can come from any call.
    const bool memory = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_RESOURCES ||
                        code == CL_OUT_OF_HOST_MEMORY;
    return FAIL(error, SILT_DEVICE_ERROR, "the device failed to %s %s (OpenCL error %d)%s", action,
                subject, code, memory ? "; it is probably out of memory" : "");
}

// Waits for the launches that are being timed, and credits their kernels.
static void collect_times(struct device *device)
{
    for (size_t i = 0; i < device->timed_count; i++) {
        cl_event event = device->timed[i].event;
        cl_ulong start = 0;
        cl_ulong end = 0;
        if (!clWaitForEvents(1, &event) &&
            !clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start,
                                     NULL) &&
            !clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL))
            device->timed[i].kernel->seconds += 1e-9 * (double)(end - start);
        clReleaseEvent(event);
    }
    device->timed_count = 0;
}

silt_status device_open(const struct device_info *info, bool profile, struct listener listener,
                        struct device **device, silt_error *error)
{
    struct device *opened = allocate(1, sizeof *opened);
    *device = opened;
    if (!opened)
        return FAIL_MEMORY(error);
    opened->info = *info;
    opened->profile = profile;
    opened->listener = listener;
    if (!(info->quirks & QUIRK_CHECKS_KERNELS))
        binaries_open(&opened->binaries);
    cl_device_id id = info->handle;
    cl_int code = CL_SUCCESS;
    opened->context = clCreateContext(NULL, 1, &id, NULL, NULL, &code);
    TRY(device_check(code, "open", "a context", error));
    opened->queue =
        clCreateCommandQueue(opened->context, id, profile ? CL_QUEUE_PROFILING_ENABLE : 0, &code);
    return device_check(code, "open", "a queue", error);
}

void device_close(struct device *device)
{
    if (!device)
        return;
    collect_times(device);
    if (device->queue) {
        clFinish(device->queue);
        clReleaseCommandQueue(device->queue);
    }
    if (device->context)
        clReleaseContext(device->context);
    binaries_close(&device->binaries);
    free(device);
}

uint64_t device_transferred(const struct device *device)
{
    return device->transferred;
}

silt_status buffer_create(struct device *device, struct buffer *buffer, size_t size,
                          const char *purpose, silt_error *error)
{
    buffer_release(buffer);
    size = size ? size : 16; // OpenCL has no empty buffers
    if (size > device->info.largest_buffer)
        return FAIL(error, SILT_DEVICE_ERROR,
                    "%s would take %.2f GB, and the largest buffer that %s allows is %.2f GB",
                    purpose, 1e-9 * (double)size, device->info.name,
                    1e-9 * (double)device->info.largest_buffer);
    cl_int code = CL_SUCCESS;
    buffer->handle = clCreateBuffer(device->context, CL_MEM_READ_WRITE, size, NULL, &code);
    TRY(device_check(code, "allocate", purpose, error));
    buffer->size = size;
    if (device->info.quirks & QUIRK_CHECKS_KERNELS)
        return SILT_OK;
    const cl_uint zero = 0;
    return device_check(clEnqueueFillBuffer(device->queue, buffer->handle, &zero, size % 4 ? 1 : 4,
                                            0, size, 0, NULL, NULL),
                        "clear", purpose, error);
}

static silt_status map(struct device *device, const struct buffer *buffer, cl_map_flags flags,
                       void **bytes, silt_error *error)
{
    cl_int code = CL_SUCCESS;
    device->transferred += buffer->size;
    *bytes = clEnqueueMapBuffer(device->queue, buffer->handle, CL_TRUE, flags, 0, buffer->size, 0,
                                NULL, NULL, &code);
    return device_check(code, "map", "a buffer", error);
}

silt_status buffer_map_zeroed(struct device *device, const struct buffer *buffer, void **bytes,
                              silt_error *error)
{
    TRY(map(device, buffer, CL_MAP_WRITE_INVALIDATE_REGION, bytes, error));
    memset(*bytes, 0, buffer->size);
    return SILT_OK;
}

silt_status buffer_map(struct device *device, const struct buffer *buffer, void **bytes,
                       silt_error *error)
{
    return map(device, buffer, CL_MAP_READ, bytes, error);
}

silt_status buffer_unmap(struct device *device, const struct buffer *buffer, void *bytes,
                         silt_error *error)
{
    return device_check(
        clEnqueueUnmapMemObject(device->queue, buffer->handle, bytes, 0, NULL, NULL), "unmap",
        "a buffer", error);
}

silt_status buffer_write(struct device *device, const struct buffer *buffer, const void *bytes,
                         silt_error *error)
{
    device->transferred += buffer->size;
    return device_check(clEnqueueWriteBuffer(device->queue, buffer->handle, CL_TRUE, 0,
                                             buffer->size, bytes, 0, NULL, NULL),
                        "write", "a buffer", error);
}

silt_status buffer_read(struct device *device, const struct buffer *buffer, size_t offset,
                        size_t size, void *bytes, silt_error *error)
{
    if (size == 0)
        return SILT_OK;
    device->transferred += size;
    const cl_int code = clEnqueueReadBuffer(device->queue, buffer->handle, CL_TRUE, offset, size,
                                            bytes, 0, NULL, NULL);
    collect_times(device);
    return device_check(code, "read", "a buffer", error);
}

void buffer_release(struct buffer *buffer)
{
    if (buffer->handle)
        clReleaseMemObject(buffer->handle);
    *buffer = (struct buffer){0};
}

silt_status kernel_create(struct kernel *kernel, const struct program *program, const char *name,
                          silt_error *error)
{
    cl_int code = CL_SUCCESS;
    *kernel = (struct kernel){clCreateKernel(program->handle, name, &code), name,
                              program->group_size, .unfinished = program->unfinished};
    return device_check(code, "create the kernel", name, error);
}

silt_status kernel_bind(struct kernel *kernel, const struct buffer *buffers, size_t count,
                        silt_error *error)
{
    for (cl_uint i = 0; i < count; i++)
        TRY(device_check(clSetKernelArg(kernel->handle, i, sizeof(cl_mem), &buffers[i].handle),
                         "set the arguments of", kernel->name, error));
    return SILT_OK;
}

silt_status kernel_launch(struct device *device, struct kernel *kernel, size_t items,
                          silt_error *error)
{
    if (device->timed_count == MOST_TIMED)
        collect_times(device);
    if (kernel->unfinished)
        device_announce_compiling(device);
    const size_t global = round_up(items ? items : 1, kernel->group_size);
    cl_event *event = device->profile ? &device->timed[device->timed_count].event : NULL;
    TRY(device_check(clEnqueueNDRangeKernel(device->queue, kernel->handle, 1, NULL, &global,
                                            &kernel->group_size, 0, NULL, event),
                     "run", kernel->name, error));
    if (event)
        device->timed[device->timed_count++].kernel = kernel;
    if (!kernel->unfinished)
        return SILT_OK;
    kernel->unfinished = false; // and the wait keeps the listener in step with the compiler
    return device_check(clFinish(device->queue), "run", kernel->name, error);
}

void kernel_release(struct kernel *kernel)
{
    if (kernel->handle)
        clReleaseKernel(kernel->handle);
    kernel->handle = NULL;
}
