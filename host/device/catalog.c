// Lists the OpenCL devices and chooses one.
#include "device/catalog.h"

#include <CL/cl.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "device/drivers.h"

const char *const DEVICE_TYPE_NAMES[] = {"other", "cpu", "gpu", NULL};

static const struct {
    const char *platform;
    unsigned quirks;
} QUIRKS[] = {
    {"Portable Computing Language", QUIRK_COMPILES_AT_LAUNCH},
    {"Oclgrind", QUIRK_CHECKS_KERNELS},
};

#define INSTALL_ADVICE                                                                             \
    "Install an OpenCL driver (these are Debian's and Ubuntu's package names):\n"                  \
    "  any CPU   pocl-opencl-icd\n"                                                                \
    "  NVIDIA    nvidia-opencl-icd (Ubuntu: libnvidia-compute-VERSION), with the GPU driver\n"     \
    "  AMD       rocm-opencl-icd, or mesa-opencl-icd with RUSTICL_ENABLE=radeonsi\n"               \
    "  Intel     intel-opencl-icd\n"

// `kind` is "" for any device, or else a type and a space.
static silt_status report_missing(const char *kind, silt_error *error)
{
    struct driver drivers[VENDOR_COUNT];
    const int count = strcmp(kind, "cpu ") == 0 ? 0 : drivers_find(drivers);
    struct text advice = {0};
    for (const struct driver *driver = drivers; driver < drivers + count; driver++) {
        if (driver->registered)
            text_add(&advice,
                     "%s's OpenCL library is registered (%s), but gives no device. Check that its "
                     "kernel driver is loaded, and that this user or container may use the GPU.",
                     driver->vendor, driver->library);
        else
            drivers_add_advice(driver, &advice);
        text_add(&advice, "\n");
    }
    error_set(error,
              "no OpenCL %sdevice was found.%s%s%s"
              "`--device reference` needs no device, but is slow.",
              kind, count ? "\n" : " ", text_string(&advice), count ? "" : INSTALL_ADVICE);
    text_free(&advice);
    return SILT_DEVICE_ERROR;
}

// False for a device that cannot run kernels from source.
static bool describe(cl_platform_id platform, cl_device_id device, struct device_info *info)
{
    *info = (struct device_info){.handle = device};
    cl_device_type type = 0;
    cl_bool available = CL_FALSE;
    cl_bool compiles = CL_FALSE;
    size_t widths[16] = {0}; // of a work-group, along each axis
    const struct {
        cl_device_info what;
        size_t size;
        void *value;
    } queries[] = {
        {CL_DEVICE_TYPE, sizeof type, &type},
        {CL_DEVICE_AVAILABLE, sizeof available, &available},
        {CL_DEVICE_COMPILER_AVAILABLE, sizeof compiles, &compiles},
        {CL_DEVICE_NAME, sizeof info->name - 1, info->name},
        {CL_DEVICE_VERSION, sizeof info->version - 1, info->version},
        {CL_DRIVER_VERSION, sizeof info->driver - 1, info->driver},
        {CL_DEVICE_MAX_COMPUTE_UNITS, sizeof info->compute_units, &info->compute_units},
        {CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof info->largest_group, &info->largest_group},
        {CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof widths, widths},
        {CL_DEVICE_GLOBAL_MEM_SIZE, sizeof info->memory, &info->memory},
        {CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof info->largest_buffer, &info->largest_buffer},
    };
    for (size_t i = 0; i < sizeof queries / sizeof *queries; i++)
        if (clGetDeviceInfo(device, queries[i].what, queries[i].size, queries[i].value, NULL))
            return false;
    if (widths[0] < info->largest_group)
        info->largest_group = widths[0];
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof info->platform - 1, info->platform, NULL);
    clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof info->platform_version - 1,
                      info->platform_version, NULL);
    for (size_t i = 0; i < LENGTH(QUIRKS); i++)
        if (strcmp(info->platform, QUIRKS[i].platform) == 0)
            info->quirks = QUIRKS[i].quirks;
    if (type & CL_DEVICE_TYPE_GPU)
        info->type = DEVICE_GPU;
    else if (type & CL_DEVICE_TYPE_CPU)
        info->type = DEVICE_CPU;
    return available && compiles;
}

silt_status catalog_read(struct catalog *catalog, silt_error *error)
{
    catalog->count = 0;
    cl_platform_id platforms[MOST_DEVICES];
    cl_uint platform_count = 0;
    if (clGetPlatformIDs(MOST_DEVICES, platforms, &platform_count) != CL_SUCCESS)
        platform_count = 0;
    for (cl_uint p = 0; p < platform_count && p < MOST_DEVICES; p++) {
        cl_device_id devices[MOST_DEVICES];
        cl_uint count = 0;
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, &count))
            continue; // a platform with no devices is usual
        for (cl_uint d = 0; d < count && d < MOST_DEVICES && catalog->count < MOST_DEVICES; d++)
            catalog->count += describe(platforms[p], devices[d], &catalog->devices[catalog->count]);
    }
    return catalog->count ? SILT_OK : report_missing("", error);
}

// Compute units cannot be compared between makers, but they do put a discrete GPU before most
// integrated ones.
int catalog_best(const struct catalog *catalog, enum device_type type)
{
    const struct device_info *best = NULL;
    for (const struct device_info *info = catalog->devices;
         info < catalog->devices + catalog->count; info++) {
        if (type != DEVICE_OTHER && info->type != type)
            continue;
        if (!best || info->type > best->type ||
            (info->type == best->type && info->compute_units > best->compute_units))
            best = info;
    }
    return best ? (int)(best - catalog->devices) : -1;
}

silt_status catalog_choose(const char *request, struct device_info *chosen, silt_error *error)
{
    const bool numbered = *request && !request[strspn(request, "0123456789")];
    const bool gpu = strcmp(request, "gpu") == 0;
    const bool cpu = strcmp(request, "cpu") == 0;
    if (!numbered && !gpu && !cpu && strcmp(request, "auto") != 0)
        return FAIL(error, SILT_BAD_INPUT,
                    "unknown device '%s'; expected auto, gpu, cpu, reference or a number from "
                    "`silt devices`",
                    request);
    struct catalog catalog;
    TRY(catalog_read(&catalog, error));
    const enum device_type type = gpu ? DEVICE_GPU : (cpu ? DEVICE_CPU : DEVICE_OTHER);
    const long index = numbered ? strtol(request, NULL, 10) : catalog_best(&catalog, type);
    if (index < 0)
        return report_missing(gpu ? "gpu " : "cpu ", error);
    if (index >= catalog.count)
        return FAIL(error, SILT_DEVICE_ERROR, "there is no device %s; `silt devices` lists 0 to %d",
                    request, catalog.count - 1);
    *chosen = catalog.devices[index];
    return SILT_OK;
}
