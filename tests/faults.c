// A library for LD_PRELOAD that makes calls fail, as a broken device or a full disk would.
//
//   SILT_FAULT=NAME:N   fails the Nth call of an OpenCL function. With the name "disk", it fails
//                       the Nth write, sync or rename and all after it
//   SILT_FAULT_LOG=PATH gets a line with the name of each such call
//   SILT_FAULT_MEMORY=N is the memory that each device claims, a quarter of it for one buffer
//   SILT_FAULT_VERSION=TEXT is the version that each driver claims
//   SILT_FAULT_GROUP=N  is the largest work-group that each kernel claims, and takes
//   SILT_FAULT_MULTIPLE=N is the multiple of work-items that each kernel claims to prefer
//   SILT_FAULT_LAUNCHES=PATH gets a line with each launch's kernel and the size of its groups
//   SILT_FAULT_HOARD=1  never releases a buffer
#define _GNU_SOURCE // NOLINT: for RTLD_NEXT

#include <CL/cl.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

static bool fails(const char *name)
{
    static atomic_long calls;
    const char *path = getenv("SILT_FAULT_LOG");
    FILE *log = path ? fopen(path, "ae") : NULL;
    if (log) {
        fprintf(log, "%s\n", name);
        fclose(log);
    }
    const char *fault = getenv("SILT_FAULT");
    const size_t length = strlen(name);
    if (!fault || strncmp(fault, name, length) != 0 || fault[length] != ':')
        return false;
    const long late = ++calls - strtol(fault + length + 1, NULL, 10);
    return late == 0 || (late > 0 && strcmp(name, "disk") == 0);
}

// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
// Each wraps a function that returns its code, or one that returns an object and sets `code`.
#define WRAP(function, parameters, arguments)                                                      \
    cl_int function parameters                                                                     \
    {                                                                                              \
        return fails(#function) ? CL_OUT_OF_RESOURCES : NEXT(function) arguments;                  \
    }
#define WRAP_MAKER(type, function, parameters, arguments)                                          \
    type function parameters                                                                       \
    {                                                                                              \
        if (!fails(#function))                                                                     \
            return NEXT(function) arguments;                                                       \
        *code = CL_OUT_OF_RESOURCES;                                                               \
        return NULL;                                                                               \
    }
#define WRAP_DISK(type, function, parameters, arguments)                                           \
    type function parameters                                                                       \
    {                                                                                              \
        if (!fails("disk"))                                                                        \
            return NEXT(function) arguments;                                                       \
        errno = ENOSPC;                                                                            \
        return -1;                                                                                 \
    }
#define EVENTS cl_uint waits, const cl_event *before, cl_event *event

// clang-format off
WRAP_MAKER(cl_context, clCreateContext,
    (const cl_context_properties *a, cl_uint b, const cl_device_id *c,
     void (*d)(const char *, const void *, size_t, void *), void *e, cl_int *code),
    (a, b, c, d, e, code))
WRAP_MAKER(cl_command_queue, clCreateCommandQueue,
    (cl_context a, cl_device_id b, cl_command_queue_properties c, cl_int *code), (a, b, c, code))
WRAP_MAKER(cl_mem, clCreateBuffer,
    (cl_context a, cl_mem_flags b, size_t c, void *d, cl_int *code), (a, b, c, d, code))
WRAP_MAKER(cl_program, clCreateProgramWithSource,
    (cl_context a, cl_uint b, const char **c, const size_t *d, cl_int *code), (a, b, c, d, code))
WRAP_MAKER(cl_program, clCreateProgramWithBinary,
    (cl_context a, cl_uint b, const cl_device_id *c, const size_t *d, const unsigned char **e,
     cl_int *f, cl_int *code),
    (a, b, c, d, e, f, code))
WRAP(clGetProgramInfo, (cl_program a, cl_program_info b, size_t c, void *d, size_t *e),
    (a, b, c, d, e))
WRAP_MAKER(cl_kernel, clCreateKernel, (cl_program a, const char *b, cl_int *code), (a, b, code))
WRAP_MAKER(void *, clEnqueueMapBuffer,
    (cl_command_queue a, cl_mem b, cl_bool c, cl_map_flags d, size_t e, size_t f, EVENTS,
     cl_int *code),
    (a, b, c, d, e, f, waits, before, event, code))
WRAP(clBuildProgram,
    (cl_program a, cl_uint b, const cl_device_id *c, const char *d, void (*e)(cl_program, void *),
     void *f),
    (a, b, c, d, e, f))
WRAP(clSetKernelArg, (cl_kernel a, cl_uint b, size_t c, const void *d), (a, b, c, d))
WRAP(clEnqueueUnmapMemObject, (cl_command_queue a, cl_mem b, void *c, EVENTS),
    (a, b, c, waits, before, event))
WRAP(clEnqueueFillBuffer,
    (cl_command_queue a, cl_mem b, const void *c, size_t d, size_t e, size_t f, EVENTS),
    (a, b, c, d, e, f, waits, before, event))
WRAP(clEnqueueWriteBuffer,
    (cl_command_queue a, cl_mem b, cl_bool c, size_t d, size_t e, const void *f, EVENTS),
    (a, b, c, d, e, f, waits, before, event))
WRAP(clEnqueueReadBuffer,
    (cl_command_queue a, cl_mem b, cl_bool c, size_t d, size_t e, void *f, EVENTS),
    (a, b, c, d, e, f, waits, before, event))
WRAP(clCreateKernelsInProgram, (cl_program a, cl_uint b, cl_kernel *c, cl_uint *d), (a, b, c, d))
WRAP_DISK(ssize_t, write, (int a, const void *b, size_t c), (a, b, c))
WRAP_DISK(ssize_t, pwrite64, (int a, const void *b, size_t c, off_t d), (a, b, c, d))
WRAP_DISK(int, fsync, (int a), (a))
WRAP_DISK(int, rename, (const char *a, const char *b), (a, b))
// clang-format on

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                              const size_t *offset, const size_t *items, const size_t *group,
                              EVENTS)
{
    const char *path = getenv("SILT_FAULT_LAUNCHES");
    FILE *log = path ? fopen(path, "ae") : NULL;
    if (log) {
        char name[64] = "";
        clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
        fprintf(log, "%s %zu\n", name, *group);
        fclose(log);
    }
    const char *most = getenv("SILT_FAULT_GROUP");
    if (most && *group > strtoull(most, NULL, 10))
        return CL_INVALID_WORK_GROUP_SIZE;
    return fails("clEnqueueNDRangeKernel")
               ? CL_OUT_OF_RESOURCES
               : NEXT(clEnqueueNDRangeKernel)(queue, kernel, axes, offset, items, group, waits,
                                              before, event);
}

cl_int clReleaseMemObject(cl_mem buffer)
{
    return getenv("SILT_FAULT_HOARD") ? CL_SUCCESS : NEXT(clReleaseMemObject)(buffer);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info name, size_t size, void *value,
                                size_t *needed)
{
    const cl_int code = NEXT(clGetKernelWorkGroupInfo)(kernel, device, name, size, value, needed);
    const char *most = getenv("SILT_FAULT_GROUP");
    if (most && value && name == CL_KERNEL_WORK_GROUP_SIZE)
        *(size_t *)value = strtoull(most, NULL, 10);
    const char *multiple = getenv("SILT_FAULT_MULTIPLE");
    if (multiple && value && name == CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)
        *(size_t *)value = strtoull(multiple, NULL, 10);
    return code;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void *value,
                       size_t *needed)
{
    const cl_int code = NEXT(clGetDeviceInfo)(device, name, size, value, needed);
    const char *memory = getenv("SILT_FAULT_MEMORY");
    if (memory && value && name == CL_DEVICE_GLOBAL_MEM_SIZE)
        *(cl_ulong *)value = strtoull(memory, NULL, 10);
    if (memory && value && name == CL_DEVICE_MAX_MEM_ALLOC_SIZE)
        *(cl_ulong *)value = strtoull(memory, NULL, 10) / 4;
    const char *version = getenv("SILT_FAULT_VERSION");
    if (version && value && name == CL_DRIVER_VERSION)
        snprintf(value, size, "%s", version);
    return code;
}
// NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
