// Writes points as CSV, with the column names that the `file` emitter reads.
#include "export/internal.h"

static silt_status write_csv(struct output *output, const struct contents *contents,
                             silt_error *error)
{
    (void)error;
    FILE *file = output->draft.file;
    const struct snapshot *points = &contents->points;
    for (size_t c = 0; c < points->column_count; c++)
        for (int k = 0; k < points->columns[c].width; k++)
            fprintf(file, "%s%s", c || k ? "," : "", column_label(&points->columns[c], k).text);
    fputc('\n', file);
    for (size_t i = 0; i < points->count; i++)
        put_row(file, points, i, ",");
    return SILT_OK;
}

const struct format CSV_FORMAT = {HOLDS_POINTS | HOLDS_FIELDS, write_csv};
