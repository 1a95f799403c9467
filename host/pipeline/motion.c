// Steps the device: queues passes and rebuilds in batches, and waits once for each batch.
#include "base/memory.h"
#include "pipeline/internal.h"

enum {
    BATCH_STEPS = 128,
    MOST_STEPS_A_CALL = 1 << 30 // the device counts in 32 bits
};

static silt_status queue_rebuild(struct pipeline *pipeline, silt_error *error)
{
    for (int name = KERNEL_MEASURE_BOUNDS; name <= KERNEL_LIST_NEIGHBORS; name++)
        TRY(kernels_launch(pipeline, name, error));
    return SILT_OK;
}

static silt_status queue_pass(struct pipeline *pipeline, silt_error *error)
{
    TRY(kernels_launch(pipeline, KERNEL_BEGIN_PASS, error));
    if (pipeline->constants.paired_count)
        TRY(kernels_launch(pipeline, KERNEL_PAIR_FORCES, error));
    return kernels_launch(pipeline, KERNEL_ADVANCE, error);
}

// A rebuild that is not needed does nothing, and nor does a pass that is waiting for one. Any
// spacing therefore gives the same result, and this one about the fewest idle launches.
static silt_status queue_batch(struct pipeline *pipeline, silt_error *error)
{
    const struct control *control = &pipeline->control;
    const bool paired = pipeline->constants.paired_count > 0;
    const double interval = pipeline->steps_per_rebuild;
    const int spacing = (int)ceil(fmin(2.7 * sqrt(interval), 1.2 * interval));
    const double steps = fmin(control->steps_left, BATCH_STEPS);
    const int passes = 1 + (int)(steps + (paired ? steps * (spacing - 1) / (2 * interval) : 0));
    for (int pass = 0; pass < passes; pass++) {
        // The first pass of a call only opens a step, so the second is the first to need a list.
        if (paired && pass % spacing == (control->forces_due ? 0 : 1 % spacing))
            TRY(queue_rebuild(pipeline, error));
        TRY(queue_pass(pipeline, error));
    }
    return SILT_OK;
}

static silt_status send_control(struct pipeline *pipeline, silt_error *error)
{
    return buffer_write(pipeline->device, &pipeline->buffers[BUFFER_CONTROL], &pipeline->control,
                        error);
}

static silt_status wait_for_batch(struct pipeline *pipeline, silt_error *error)
{
    struct control *control = &pipeline->control;
    const struct control before = *control;
    TRY(buffer_read(pipeline->device, &pipeline->buffers[BUFFER_CONTROL], 0, sizeof *control,
                    control, error));
    const uint32_t steps = control->step - before.step;
    const uint32_t rebuilds = control->rebuilds - before.rebuilds;
    pipeline->step += steps;
    pipeline->rebuilds += rebuilds;
    pipeline->waits++;
    // A running mean in which the past counts as two rebuilds.
    const double interval = (2 * pipeline->steps_per_rebuild + steps) / (2.0 + rebuilds);
    pipeline->steps_per_rebuild = fmin(fmax(interval, 1), 4 * BATCH_STEPS);
    if (control->lost != ABSENT)
        return backend_unstable(error, pipeline->step, control->lost);
    return SILT_OK;
}

// Runs until the device has done all that the control block asks for.
static silt_status run_to_rest(struct pipeline *pipeline, silt_error *error)
{
    const struct control *control = &pipeline->control;
    TRY(send_control(pipeline, error));
    while (control->forces_due || control->steps_left) {
        TRY(queue_batch(pipeline, error));
        TRY(wait_for_batch(pipeline, error));
        if (control->full) {
            TRY(neighbors_grow(pipeline, error));
            TRY(send_control(pipeline, error));
        }
    }
    return SILT_OK;
}

silt_status motion_begin(struct pipeline *pipeline, int64_t step, silt_error *error)
{
    pipeline->step = step;
    pipeline->steps_per_rebuild = 10;
    pipeline->control = (struct control){
        .step = (uint32_t)step,
        .forces_due = 1,
        .stale = pipeline->constants.paired_count > 0,
        .lost = ABSENT,
        .lowest = {INT32_MAX, INT32_MAX, INT32_MAX},
        .highest = {INT32_MIN, INT32_MIN, INT32_MIN},
    };
    const size_t totals = kernels_items(pipeline, KERNEL_SUM_TOTALS) * 2 * TOTAL_COUNT;
    TRY(buffer_create(pipeline->device, &pipeline->buffers[BUFFER_PARTIALS],
                      4 * (totals + SCAN_PARTS), "the partial sums", error));
    TRY(kernels_bind(pipeline, error));
    return pipeline->constants.count ? run_to_rest(pipeline, error) : SILT_OK;
}

silt_status motion_advance(struct backend *backend, int64_t steps, silt_error *error)
{
    struct pipeline *pipeline = (struct pipeline *)backend;
    for (; steps > 0 && pipeline->constants.count; steps -= MOST_STEPS_A_CALL) {
        pipeline->control.steps_left = steps < MOST_STEPS_A_CALL ? steps : MOST_STEPS_A_CALL;
        TRY(run_to_rest(pipeline, error));
    }
    return SILT_OK;
}

silt_status motion_total(struct backend *backend, struct totals *totals, silt_error *error)
{
    struct pipeline *pipeline = (struct pipeline *)backend;
    *totals = (struct totals){0};
    if (pipeline->constants.count == 0)
        return SILT_OK;
    if (pipeline->constants.paired_count)
        TRY(kernels_launch(pipeline, KERNEL_PAIR_ENERGIES, error));
    TRY(kernels_launch(pipeline, KERNEL_SUM_TOTALS, error));

    const size_t count = kernels_items(pipeline, KERNEL_SUM_TOTALS) * 2 * TOTAL_COUNT;
    float *partials = allocate(count, sizeof *partials);
    if (!partials)
        return FAIL_MEMORY(error);
    const silt_status status = buffer_read(pipeline->device, &pipeline->buffers[BUFFER_PARTIALS], 0,
                                           count * sizeof *partials, partials, error);
    pipeline->waits++;
    double sums[TOTAL_COUNT] = {0};
    for (size_t i = 0; i < count; i++)
        sums[i / 2 % TOTAL_COUNT] += partials[i];
    free(partials);

    const double energy = units_scale(&pipeline->units, (struct dimension){2, 1, -2});
    const double momentum = units_scale(&pipeline->units, (struct dimension){1, 1, -1});
    totals->kinetic_energy = sums[0] * energy;
    totals->potential_energy = sums[1] * energy;
    for (int axis = 0; axis < 3; axis++)
        totals->momentum[axis] = sums[2 + axis] * momentum;
    return status;
}
