// Steps the device: queues passes and rebuilds in batches, and waits once for each batch.
#include "base/memory.h"
#include "pipeline/internal.h"

enum {
    BATCH_STEPS = 128,
    MOST_STEPS_A_CALL = 1 << 30 // the device counts in 32 bits
};

// A rebuild that is not needed does nothing, and nor does a pass that is waiting for one. Any
// spacing therefore gives the same result, and this one about the fewest idle launches.
static silt_status queue_batch(struct pipeline *pipeline, silt_error *error)
{
    const struct control *control = &pipeline->control;
    const bool paired = pipeline->constants.paired_count > 0;
    const double interval = pipeline->steps_per_rebuild;
    const int spacing = (int)ceil(fmin(2.7 * sqrt(interval), 1.2 * interval));
    const uint32_t before_births =
        pipeline->constants.kit.transient
            ? control->admit_at + control->births.planned - control->step - control->mid_step
            : UINT32_MAX;
    const double steps = fmin(fmin(control->steps_left, before_births), BATCH_STEPS);
    const int passes = 1 + (int)(steps + (paired ? steps * (spacing - 1) / (2 * interval) : 0));
    for (int pass = 0, admission = 0; pass < passes; pass++) {
        // The first pass of a call only opens a step, so the second is the first to need a list.
        const bool rebuilding = pass % spacing == (control->forces_due ? 0 : 1 % spacing);
        TRY(births_queue(pipeline, pass, rebuilding, &admission, error));
        if (rebuilding)
            TRY(kernels_launch(pipeline, KERNEL_MEASURE_BOUNDS, KERNEL_LIST_NEIGHBORS, error));
        TRY(watch_queue(pipeline, error));
        TRY(kernels_launch(pipeline, KERNEL_BEGIN_PASS, KERNEL_REAP, error));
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
    const int32_t steps = (int32_t)(control->step - before.step); // a pass can be taken back
    const uint32_t rebuilds = control->rebuilds - before.rebuilds;
    pipeline->step += steps;
    pipeline->rebuilds += rebuilds;
    pipeline->waits++;
    pipeline->backend.count += (size_t)control->born - before.born;
    for (int cause = 0; cause < REMOVAL_COUNT; cause++) {
        pipeline->backend.tally->removed[cause] += control->removed[cause] - before.removed[cause];
        pipeline->backend.count -= control->removed[cause] - before.removed[cause];
    }
    // A running mean in which the past counts as two rebuilds.
    const double interval = (2 * pipeline->steps_per_rebuild + steps) / (2.0 + rebuilds);
    pipeline->steps_per_rebuild = fmin(fmax(interval, 1), 4 * BATCH_STEPS);
    return watch_review(pipeline, error);
}

static silt_status make_room(struct pipeline *pipeline, silt_error *error)
{
    TRY(pipeline->control.bonds_needed ? bonds_grow(pipeline, error)
                                       : neighbors_grow(pipeline, error));
    pipeline->control.full = 0;
    pipeline->growths++;
    TRY(kernels_bind(pipeline, error));
    return send_control(pipeline, error);
}

// Takes some of the steps, sets `steps` to how many, and leaves the state whole.
static silt_status run_to_rest(struct pipeline *pipeline, int64_t *steps, silt_error *error)
{
    struct control *control = &pipeline->control;
    TRY(view_close(pipeline, error));
    TRY(moments_upload(pipeline, steps, error));
    control->steps_left = (uint32_t)*steps;
    TRY(send_control(pipeline, error));
    while (control->forces_due || control->steps_left || control->bonds_needed) {
        if (control->admitting && !control->bonds_needed) {
            TRY(births_provide(pipeline, error));
            TRY(send_control(pipeline, error));
        }
        TRY(queue_batch(pipeline, error));
        TRY(wait_for_batch(pipeline, error));
        if (control->full)
            TRY(make_room(pipeline, error));
    }
    return SILT_OK;
}

static bool has_work(const struct pipeline *pipeline)
{
    return pipeline->constants.count > 0 || pipeline->model->toolkit.stream_count > 0;
}

static silt_status evaluate_afresh(struct pipeline *pipeline, silt_error *error)
{
    pipeline->control.forces_due = 1;
    pipeline->control.stale = pipeline->constants.paired_count > 0;
    return has_work(pipeline) ? run_to_rest(pipeline, &(int64_t){0}, error) : SILT_OK;
}

silt_status motion_bind(struct pipeline *pipeline, silt_error *error)
{
    const size_t totals = kernels_items(pipeline, KERNEL_SUM_TOTALS) * 2 * TOTAL_COUNT;
    TRY(buffer_create(pipeline->device, &pipeline->buffers[BUFFER_PARTIALS],
                      4 * (totals + SCAN_PARTS), "the partial sums", error));
    TRY(buffer_create(pipeline->device, &pipeline->buffers[BUFFER_BIRTHS],
                      births_buffer_bytes(pipeline), "the births", error));
    TRY(kit_clear_nodes(pipeline, error));
    return kernels_bind(pipeline, error);
}

silt_status motion_begin(struct pipeline *pipeline, int64_t step, silt_error *error)
{
    pipeline->step = step;
    pipeline->steps_per_rebuild = FIRST_STEPS_PER_REBUILD;
    pipeline->control = (struct control){
        .step = (uint32_t)step,
        .setting = 1,
        .lost = ABSENT,
        .born = (uint32_t)backend_born(&pipeline->backend, pipeline->model, step),
        .admit_at = (uint32_t)step,
        .admitting = pipeline->constants.kit.transient,
        .moved = 1,
        .lowest = {INT32_MAX, INT32_MAX, INT32_MAX},
        .highest = {INT32_MIN, INT32_MIN, INT32_MIN},
    };
    TRY(motion_bind(pipeline, error));
    return evaluate_afresh(pipeline, error);
}

silt_status motion_advance(struct backend *backend, int64_t steps, silt_error *error)
{
    struct pipeline *pipeline = (struct pipeline *)backend;
    while (steps > 0 && has_work(pipeline)) {
        int64_t taken = steps < MOST_STEPS_A_CALL ? steps : MOST_STEPS_A_CALL;
        TRY(run_to_rest(pipeline, &taken, error));
        steps -= taken;
    }
    return pipeline->profile ? traffic_count(pipeline, error) : SILT_OK;
}

// The rebuild shows the dust to its partners, who then let go of it.
silt_status motion_erode(struct backend *backend, silt_error *error)
{
    struct pipeline *pipeline = (struct pipeline *)backend;
    TRY(view_close(pipeline, error));
    TRY(kernels_launch(pipeline, KERNEL_ERODE, KERNEL_ERODE, error));
    return evaluate_afresh(pipeline, error);
}

silt_status motion_total(struct backend *backend, struct totals *totals, silt_error *error)
{
    struct pipeline *pipeline = (struct pipeline *)backend;
    *totals = (struct totals){0};
    if (pipeline->constants.count == 0)
        return SILT_OK;
    TRY(view_close(pipeline, error));
    TRY(kernels_launch(pipeline, KERNEL_PAIR_ENERGIES, KERNEL_SUM_TOTALS, error));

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
    totals->kinetic_energy = sums[TOTAL_KINETIC] * energy;
    totals->potential_energy = sums[TOTAL_PAIRS] * energy;
    totals->water = sums[TOTAL_WATER];
    totals->bond_count = sums[TOTAL_BOND_ENDS] / 2;
    totals->dust_count = sums[TOTAL_DUST];
    for (int axis = 0; axis < 3; axis++)
        totals->momentum[axis] = sums[TOTAL_MOMENTUM + axis] * momentum;
    TRY(status);
    return pieces_add_to_totals(pipeline, totals, error);
}
