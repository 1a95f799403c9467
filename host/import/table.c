// Reads named columns of numbers from CSV.
#include "import/table.h"

#include <math.h>

#include "base/files.h"
#include "base/memory.h"
#include "import/records.h"

struct reader {
    struct input input;
    const char *const *names;
    size_t required;
    int places[MOST_COLUMNS]; // each column's among the names, or -1
    size_t width;
    size_t wanted;
};

static bool has_column(const struct input *input, size_t before, const char *name)
{
    for (size_t i = 0; i < before; i++)
        if (span_is(input->cells[i], name))
            return true;
    return false;
}

static int count_required(const struct input *input, const void *context)
{
    const struct reader *reader = context;
    int count = 0;
    for (size_t k = 0; k < reader->required; k++)
        count += has_column(input, input->count, reader->names[k]);
    return count;
}

static silt_status read_header(struct reader *reader)
{
    struct input *input = &reader->input;
    const bool found = records_find_header(
        input, &(struct heading){count_required, reader, (int)reader->required});
    for (size_t k = 0; k < reader->required; k++)
        if (!found || !has_column(input, input->count, reader->names[k]))
            return REFUSE(input, "expected a header that names the column '%s'%s", reader->names[k],
                          found || reader->required == 1 ? "" : ", among others");
    reader->width = input->count;
    for (size_t i = 0; i < input->count; i++) {
        reader->places[i] = span_index(input->cells[i], reader->names);
        if (reader->places[i] >= 0 && has_column(input, i, reader->names[reader->places[i]]))
            return REFUSE(input, "the column '%.*s' repeats an earlier one",
                          SHOWN(input->cells[i]));
        reader->wanted = reader->places[i] >= 0 ? i + 1 : reader->wanted;
    }
    struct leftovers unknown = {0};
    for (size_t i = 0; i < input->count; i++)
        if (reader->places[i] < 0 && input->cells[i].length)
            leftovers_add(&unknown, input->cells[i]);
    leftovers_report(&unknown, input, "column", "is unknown, and is ignored",
                     "are unknown, and are ignored");
    return SILT_OK;
}

static bool make_room(struct table *table, size_t rows)
{
    double *values = reallocate(table->values, rows, table->width * sizeof *values);
    table->values = values ? values : table->values;
    size_t *lines = reallocate(table->lines, rows, sizeof *lines);
    table->lines = lines ? lines : table->lines;
    return values && lines;
}

static silt_status read_row(struct reader *reader, double *row, size_t width)
{
    for (size_t k = 0; k < width; k++)
        row[k] = NAN;
    for (size_t i = 0; i < reader->width; i++) {
        const int place = reader->places[i];
        if (place >= 0 && (reader->input.cells[i].length || (size_t)place < reader->required))
            TRY(input_number(&reader->input, i, reader->names[place], &row[place]));
    }
    return SILT_OK;
}

silt_status table_parse(const char *path, const struct text *content, const char *const *names,
                        size_t required, struct table *table, tree *warnings, silt_error *error)
{
    struct reader reader = {.names = names, .required = required};
    input_open(&reader.input, path, content, warnings, error);
    while (names[table->width])
        table->width++;
    TRY(read_header(&reader));
    for (size_t room = 0;; table->count++) {
        TRY(records_next(&reader.input, reader.width, reader.wanted));
        if (reader.input.count == 0)
            return input_check_decimals(&reader.input);
        if (table->count == room) {
            room += room / 2 + 64;
            if (!make_room(table, room))
                return FAIL_MEMORY(error);
        }
        table->lines[table->count] = reader.input.line;
        TRY(read_row(&reader, table->values + table->count * table->width, table->width));
    }
}

silt_status table_read(const char *path, const char *const *names, size_t required,
                       struct table *table, tree *warnings, silt_error *error)
{
    struct text content = {0};
    silt_status status = file_read(path, input_most_bytes(), &content, error);
    if (status == SILT_OK)
        status = file_decode(path, &content, error);
    if (status == SILT_OK)
        status = table_parse(path, &content, names, required, table, warnings, error);
    text_free(&content);
    return status;
}

void table_free(struct table *table)
{
    free(table->values);
    free(table->lines);
    *table = (struct table){0};
}
