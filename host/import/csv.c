// Reads particles from CSV.
#include "import/formats.h"
#include "import/records.h"
#include "import/rows.h"

static int count_coordinates(const struct input *input, const void *context)
{
    (void)context;
    int coordinates = 0;
    for (size_t i = 0; i < input->count; i++)
        coordinates += column_is_coordinate(input->cells[i]);
    return coordinates;
}

bool csv_recognize(struct input *input)
{
    return records_find_header(input, &(struct heading){count_coordinates, NULL, 3});
}

// Version 0.1 ignored these names, so a file may well use them for something else.
static bool is_optional(const struct import *import, struct target target)
{
    return (target.field >= FIELD_DRAGNORMAL && target.field <= FIELD_STOPPED) ||
           (target.field == TARGET_IMAGE && import->period[target.component] > 0);
}

static bool is_number(struct target target)
{
    return target.field >= 0 && target.field != FIELD_SPECIES;
}

// Where the first column holds numbers, a '#' before it cannot be part of a label.
static silt_status next_row(struct input *input, const struct target *targets, size_t width,
                            size_t wanted)
{
    do
        TRY(records_next(input, width, wanted));
    while (input->count && is_number(targets[0]) && records_may_be_comment(input));
    return SILT_OK;
}

static void ignore_repeats(const struct import *import, const struct input *input,
                           struct target *targets)
{
    for (size_t i = 0; i < input->count; i++)
        for (size_t k = 0; k < i && is_optional(import, targets[i]); k++)
            if (targets[k].field == targets[i].field &&
                targets[k].component == targets[i].component) {
                input_warn(input, "column %zu (%.*s) repeats an earlier one, and is ignored", i + 1,
                           SHOWN(input->cells[i]));
                targets[i].field = TARGET_NEEDLESS;
            }
}

// Reads ahead. What is wrong with the other columns is left to the reading proper.
static void ignore_unreadable(const struct import *import, const struct input *input,
                              struct target *targets)
{
    size_t left = 0;
    for (size_t i = 0; i < input->count; i++)
        left += is_optional(import, targets[i]);
    silt_error cause;
    struct input ahead = *input;
    ahead.error = &cause;
    while (left && next_row(&ahead, targets, input->count, 0) == SILT_OK && ahead.count) {
        for (size_t i = 0; i < ahead.count; i++) {
            if (!is_optional(import, targets[i]) ||
                rows_try_cell(&ahead, i, targets[i].field) == SILT_OK)
                continue;
            error_set(&cause, "%s, so the column is ignored", cause.message);
            tree_add_text(input->warnings, NULL, cause.message);
            targets[i].field = TARGET_NEEDLESS;
            left--;
        }
    }
}

static silt_status add_columns(struct rows *rows)
{
    const struct input *input = rows->input;
    struct target targets[MOST_COLUMNS] = {{0}};
    for (size_t i = 0; i < input->count; i++)
        targets[i] = column_named(input->cells[i]);
    ignore_repeats(rows->import, input, targets);
    ignore_unreadable(rows->import, input, targets);
    for (size_t i = 0; i < input->count; i++)
        TRY(rows_add_column(rows, input->cells[i], targets[i]));
    return rows_begin(rows);
}

silt_status csv_read(struct import *import, struct input *input)
{
    struct rows rows = {import, input};
    if (!csv_recognize(input))
        return REFUSE(input, "expected a header that names the columns x, y and z, separated by "
                             "commas, semicolons, tabs or spaces");
    TRY(add_columns(&rows));
    double values[MOST_COLUMNS];
    size_t marked = 0;
    size_t marked_line = 0;
    for (;;) {
        // A species may be the name of a material, even if it looks like a number.
        if (!import->materials && records_next_numbers(input, rows.width, values)) {
            TRY(rows_add_numbers(&rows, values));
            continue;
        }
        TRY(next_row(input, rows.targets, rows.width, rows.wanted));
        if (input->count == 0)
            break;
        if (*input->text.start == '#' && marked++ == 0)
            marked_line = input->line;
        TRY(rows_add_cells(&rows));
    }
    input->line = marked_line;
    if (marked && marked < rows.count)
        input_warn(input, "this row starts with '#' but has all of its columns, so it is read; "
                          "delete it if it is a comment");
    return rows_finish(&rows);
}
