// Creates, describes and frees the OpenCL back end.
#include "base/memory.h"
#include "base/text.h"
#include "pipeline/internal.h"

static void describe(const struct backend *backend, tree *report)
{
    const struct pipeline *pipeline = (const struct pipeline *)backend;
    size_t bytes = 0;
    for (int i = 0; i < BUFFER_COUNT; i++)
        bytes += pipeline->buffers[i].size;
    tree_add_number(report, "device_memory_bytes", (double)bytes);
    tree_add_number(report, "rebuilds", (double)pipeline->rebuilds);
    tree_add_number(report, "list_growths", (double)pipeline->growths);
    tree_add_number(report, "launches", (double)pipeline->launches);
    tree_add_number(report, "waits", (double)pipeline->waits);
    tree_add_number(report, "transferred_bytes", (double)device_transferred(pipeline->device));
    if (pipeline->copy_rate > 0) {
        tree_add_number(report, "copy_bytes_per_second", round(pipeline->copy_rate));
        tree_add_number(report, "bytes_per_particle_step", round(pipeline->traffic));
    }
    if (pipeline->profile)
        kernels_describe_times(pipeline, tree_add(report, "stage_seconds", SILT_MAP));
}

static void release(struct backend *backend)
{
    struct pipeline *pipeline = (struct pipeline *)backend;
    view_close(pipeline, NULL);
    watch_release(pipeline);
    for (int i = 0; i < KERNEL_COUNT; i++)
        kernel_release(&pipeline->kernels[i]);
    for (int i = 0; i < PROGRAM_COUNT; i++)
        program_release(&pipeline->programs[i]);
    for (int i = 0; i < BUFFER_COUNT; i++)
        buffer_release(&pipeline->buffers[i]);
    assembly_free(&pipeline->pieces);
    device_close(pipeline->device);
    free(pipeline);
}

static const struct backend_operations OPERATIONS = {
    load_state,
    motion_advance,
    motion_erode,
    view_read,
    bonds_visit,
    motion_total,
    describe,
    release,
    .read_pieces = pieces_download,
    .cache = cache_pipeline,
};

silt_status pipeline_create(const struct model *model, const struct pipeline_options *options,
                            struct backend **backend, silt_error *error)
{
    static const char *const families[] = {"auto", "gpu", "cpu", NULL};
    const int family = text_index(options->kernels, families);
    if (family < 0)
        return FAIL(error, SILT_BAD_INPUT, "unknown kernel family '%s'; expected auto, gpu or cpu",
                    options->kernels);
    struct pipeline *pipeline = allocate(1, sizeof *pipeline);
    if (!pipeline)
        return FAIL_MEMORY(error);
    *backend = &pipeline->backend;
    pipeline->backend.operations = &OPERATIONS;
    pipeline->model = model;
    pipeline->profile = options->profile;
    pipeline->cramped = options->cramped;

    TRY(catalog_choose(options->device, &pipeline->info, error));
    pipeline->cpu_family = family ? family == 2 : pipeline->info.type == DEVICE_CPU;
    pipeline->backend.device_name = pipeline->info.name;
    pipeline->backend.kernels = pipeline->cpu_family ? "cpu" : "gpu";
    TRY(device_open(&pipeline->info, options->profile, options->listener, &pipeline->device,
                    error));
    TRY(constants_prepare(pipeline, error));
    TRY(kernels_build(pipeline, error));
    return options->profile ? traffic_measure_copy(pipeline, error) : SILT_OK;
}

double pipeline_estimate_memory(const struct model *model)
{
    struct constants constants;
    const double state = 4.0 * constants_lay_out(model, &constants) + 8.0 * bonds_usual_room(model);
    return model->census.count * (state + neighbors_estimate_bytes(model)) +
           pieces_device_bytes(model) + kit_estimate_bytes(model);
}

struct footprint pipeline_footprint(const struct model *model, double paired_share)
{
    struct constants constants;
    const double state = 4.0 * constants_lay_out(model, &constants);
    const double bonds = 8.0 * bonds_usual_room(model) * paired_share;
    if (!model_uses(model, FIELD_EPSILON))
        return (struct footprint){state, state, state};
    const double list =
        fmax(4 * neighbors_dense_row(model) * paired_share, 4.0 * constants.sorted_planes);
    return (struct footprint){state, state + bonds + list + neighbors_slot_bytes(model),
                              fmax(state, fmax(bonds, list))};
}
