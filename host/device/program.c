// Builds programs: from the cache if they are there, and else from source.
#include <time.h>

#include "base/memory.h"
#include "device/internal.h"

// PoCL 3.1 takes under 0.1 s to find a program in its own cache, and about 1 s to compile its
// first.
static const double LEAST_COMPILING_SECONDS = 0.3;

// Of this thread, so that a busy machine does not look like a compiler.
static double processor_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void write_key(const struct device_info *info, const char *source, const char *options,
                      struct text *key)
{
    const char *const parts[] = {info->platform,
                                 info->platform_version,
                                 info->name,
                                 info->version,
                                 info->driver,
                                 options,
                                 getenv("AMD_OCL_BUILD_OPTIONS"),
                                 getenv("AMD_OCL_BUILD_OPTIONS_APPEND"),
                                 getenv("POCL_CACHE_DIR"),
                                 source};
    for (size_t i = 0; i < LENGTH(parts); i++)
        text_add(key, "%s\n", parts[i] ? parts[i] : "");
}

// A driver may refuse a binary that is whole, if it has changed and kept its version.
static bool load(struct device *device, struct program *program, const struct text *key,
                 const char *options)
{
    size_t size = 0;
    unsigned char *binary = binaries_find(&device->binaries, key, &size);
    if (!binary)
        return false;
    cl_device_id id = device->info.handle;
    cl_int code = CL_SUCCESS;
    program->handle = clCreateProgramWithBinary(device->context, 1, &id, &size,
                                                &(const unsigned char *){binary}, NULL, &code);
    if (code != CL_SUCCESS || clBuildProgram(program->handle, 1, &id, options, NULL, NULL))
        program_release(program);
    free(binary);
    return program->handle;
}

static void keep(const struct device *device, const struct program *program, const struct text *key)
{
    size_t size = 0;
    if (clGetProgramInfo(program->handle, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL))
        return;
    unsigned char *binary = size ? allocate(size, 1) : NULL;
    if (binary &&
        !clGetProgramInfo(program->handle, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL))
        binaries_keep(&device->binaries, key, binary, size);
    free(binary);
}

static silt_status report_build_log(const struct device *device, cl_program program, cl_int code,
                                    silt_error *error)
{
    size_t size = 0;
    clGetProgramBuildInfo(program, device->info.handle, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = allocate(size + 1, 1);
    if (log)
        clGetProgramBuildInfo(program, device->info.handle, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    error_set(error, "the kernels do not compile on %s (OpenCL error %d):\n%s", device->info.name,
              code, log ? log : "");
    free(log);
    return SILT_DEVICE_ERROR;
}

static silt_status compile(struct device *device, struct program *program, const char *source,
                           const char *options, silt_error *error)
{
    cl_int code = CL_SUCCESS;
    program->handle = clCreateProgramWithSource(device->context, 1, &source, NULL, &code);
    TRY(device_check(code, "load", "the kernels", error));
    cl_device_id id = device->info.handle;
    code = clBuildProgram(program->handle, 1, &id, options, NULL, NULL);
    return code == CL_SUCCESS ? SILT_OK : report_build_log(device, program->handle, code, error);
}

// For a driver with a cache of its own, the entry only says that it has been given this program.
// If it has lost the program since, only its speed tells.
static silt_status leave_to_driver(struct device *device, struct program *program,
                                   const struct text *key, const char *source, const char *options,
                                   silt_error *error)
{
    void *entry = binaries_find(&device->binaries, key, &(size_t){0});
    const bool unseen = !entry && binaries_keep(&device->binaries, key, "", 1);
    free(entry);
    if (unseen)
        device_announce_compiling(device);
    const double start = processor_seconds();
    TRY(compile(device, program, source, options, error));
    device->compiled |= unseen || processor_seconds() - start > LEAST_COMPILING_SECONDS;
    program->unfinished = device->compiled;
    return SILT_OK;
}

silt_status program_obtain(struct device *device, struct program *program, const char *source,
                           const char *options, silt_error *error)
{
    struct text key = {0};
    write_key(&device->info, source, options, &key);
    const bool cached = device->binaries.folder.length && !program->reads_files;
    silt_status status = SILT_OK;
    if (device->info.quirks & QUIRK_COMPILES_AT_LAUNCH) {
        status = leave_to_driver(device, program, &key, source, options, error);
    } else if (!cached || !load(device, program, &key, options)) {
        device_announce_compiling(device);
        status = compile(device, program, source, options, error);
        if (status == SILT_OK && cached)
            keep(device, program, &key);
    }
    text_free(&key);
    return status;
}

void program_release(struct program *program)
{
    if (program->handle)
        clReleaseProgram(program->handle);
    program->handle = NULL;
}
