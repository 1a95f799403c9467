// Writes frames as one H5MD trajectory, in which a grain keeps its row for the whole run.
#include <errno.h>

#include "export/internal.h"
#include "store/trajectory.h"

static void put_stored(FILE *file, const struct column *type, double value)
{
    if (type->integer)
        put_bytes(file, (uint64_t)(int64_t)value, type->single ? 4 : 8);
    else
        (type->single ? put_float : put_double)(file, value);
}

static silt_status seek(const struct output *output, const struct slot *slot, silt_error *error)
{
    if (fseeko(output->draft.file, (off_t)(slot->offset + output->written * slot->stride),
               SEEK_SET))
        return FAIL(error, SILT_WRITE_ERROR, "cannot write %s: %s", output->draft.path,
                    strerror(errno));
    return SILT_OK;
}

static silt_status put_column(const struct output *output, const struct snapshot *points,
                              const struct slot *slot, silt_error *error)
{
    const struct column *type = &slot->type;
    const struct column *column = snapshot_column(points, type->name);
    if (!column || column->width != type->width || column->integer != type->integer ||
        column->single != type->single)
        return FAIL(error, SILT_BAD_INPUT,
                    "%s has no field '%s' like that of the first frame; leave it out with --fields",
                    output->series->path.data, type->name);
    TRY(seek(output, slot, error));
    const double *all = output->ids->items;
    const double *ids = snapshot_column(points, "id")->values;
    const double *values = column->values;
    for (size_t k = 0, row = 0; k < output->ids->count; k++) {
        const bool present = row < points->count && ids[row] == all[k];
        for (int part = 0; part < type->width; part++)
            put_stored(output->draft.file, type, present ? *values++ : trajectory_absent(type));
        row += present;
    }
    return SILT_OK;
}

static silt_status write_h5md(struct output *output, const struct contents *contents,
                              silt_error *error)
{
    const struct snapshot *points = &contents->points;
    struct trajectory *trajectory = output->state;
    if (!trajectory) {
        trajectory = output->state = allocate(1, sizeof *trajectory);
        if (!trajectory)
            return FAIL_MEMORY(error);
        TRY(trajectory_lay_out(trajectory, &output->draft, points, output->series->list.count,
                               output->ids->count, error));
    }
    const double *const totals[TOTAL_COUNT] = {[TOTAL_STEP] = &(double){(double)points->step},
                                               [TOTAL_TIME] = &points->time,
                                               [TOTAL_PARTICLES] = &(double){(double)points->count},
                                               [TOTAL_EDGES] = points->domain_edges};
    for (int k = 0; k < TOTAL_COUNT; k++) {
        const struct slot *slot = &trajectory->totals[k];
        TRY(seek(output, slot, error));
        for (int part = 0; part < slot->type.width; part++)
            put_stored(output->draft.file, &slot->type, totals[k][part]);
    }
    for (size_t c = 0; c < trajectory->field_count; c++)
        TRY(put_column(output, points, &trajectory->fields[c], error));
    return SILT_OK;
}

static silt_status finish_h5md(struct output *output, silt_status status, silt_error *error)
{
    (void)error;
    trajectory_free(output->state);
    free(output->state);
    return status;
}

const struct format H5MD_FORMAT = {HOLDS_POINTS | HOLDS_FIELDS | HOLDS_FRAMES | NEEDS_IDS,
                                   write_h5md, finish_h5md};
