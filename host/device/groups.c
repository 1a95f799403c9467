// Chooses the size of a program's work-groups. It is compiled in, and only a compiled kernel tells
// what it allows and prefers, so a size that does not suit means another build. The size
// of the first program is the first that is tried for the others.
#include "base/memory.h"
#include "device/internal.h"

enum {
    USUAL_GROUP = 128, // four of NVIDIA's warps, or two of AMD's widest wavefronts
    MOST_KERNELS = 64  // in a program
};

struct liking {
    size_t most;
    size_t multiple;
};

static size_t power_of_two_within(size_t limit)
{
    size_t size = 1;
    while (size <= limit / 2)
        size *= 2;
    return size;
}

// A kernel that does not answer is taken to have no wishes.
static silt_status ask_kernels(const struct device *device, const struct program *program,
                               struct liking *liking, silt_error *error)
{
    cl_kernel kernels[MOST_KERNELS];
    cl_uint count = 0;
    TRY(device_check(clCreateKernelsInProgram(program->handle, MOST_KERNELS, kernels, &count),
                     "create", "the kernels", error));
    *liking = (struct liking){device->info.largest_group, 1};
    for (cl_uint k = 0; k < count; k++) {
        struct liking own = *liking;
        clGetKernelWorkGroupInfo(kernels[k], device->info.handle, CL_KERNEL_WORK_GROUP_SIZE,
                                 sizeof own.most, &own.most, NULL);
        clGetKernelWorkGroupInfo(kernels[k], device->info.handle,
                                 CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, sizeof own.multiple,
                                 &own.multiple, NULL);
        liking->most = own.most < liking->most ? own.most : liking->most;
        liking->multiple = own.multiple > liking->multiple ? own.multiple : liking->multiple;
        clReleaseKernel(kernels[k]);
    }
    return SILT_OK;
}

static silt_status build_for(struct device *device, struct program *program, const char *source,
                             const char *options, size_t size, silt_error *error)
{
    program_release(program);
    program->group_size = size;
    struct text all = {0};
    text_add(&all, "%s -DGROUP_SIZE=%zu", options, size);
    const silt_status status =
        all.failed ? FAIL_MEMORY(error) : program_obtain(device, program, source, all.data, error);
    text_free(&all);
    return status;
}

silt_status program_build(struct device *device, struct program *program, const char *source,
                          const char *options, bool grouped, silt_error *error)
{
    if (!grouped)
        return build_for(device, program, source, options, 1, error);
    size_t most = device->info.largest_group;
    size_t wanted = device->first_group ? device->first_group : USUAL_GROUP;
    for (;;) { // `most` only falls and `wanted` only rises
        const size_t size = power_of_two_within(wanted < most ? wanted : most);
        if (program->handle && size == program->group_size)
            break;
        TRY(build_for(device, program, source, options, size, error));
        struct liking liking;
        TRY(ask_kernels(device, program, &liking, error));
        // Some drivers give the size that was compiled in as the limit, which rules out no other.
        if (liking.most != size && liking.most < most)
            most = liking.most;
        wanted = liking.multiple > wanted ? liking.multiple : wanted;
    }
    if (!device->first_group)
        device->first_group = program->group_size;
    return SILT_OK;
}
