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

silt_status csv_read(struct import *import, struct input *input)
{
    struct rows rows = {import, input};
    if (!csv_recognize(input))
        return REFUSE(input, "expected a header that names the columns x, y and z, separated by "
                             "commas, semicolons, tabs or spaces");
    for (size_t i = 0; i < input->count; i++)
        TRY(rows_add_column(&rows, input->cells[i], column_named(input->cells[i])));
    TRY(rows_begin(&rows));
    double values[MOST_COLUMNS];
    size_t marked = 0;
    size_t marked_line = 0;
    for (;;) {
        // A species may be the name of a material, even if it looks like a number.
        if (!import->materials && records_next_numbers(input, rows.width, values)) {
            TRY(rows_add_numbers(&rows, values));
            continue;
        }
        TRY(records_next(input, rows.width, rows.wanted));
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
