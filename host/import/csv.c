// Reads particles from CSV, in the dialects that spreadsheets save.
#include "import/csv.h"

#include <stdio.h>
#include <string.h>

#include "base/files.h"
#include "base/number.h"
#include "import/columns.h"

enum {
    MOST_COLUMNS = 1024,
    MOST_TITLE_LINES = 50
};

struct reader {
    const char *path;
    const char *next;
    size_t next_line;
    char separator;

    // The present record. Its cells lie end to end, each trimmed and ending with a zero.
    size_t line;
    struct text cells;
    size_t starts[MOST_COLUMNS];
    size_t count;
    bool blank;

    struct column columns[MOST_COLUMNS];
    size_t column_count;
    size_t decimal_line[2]; // the first line with a decimal point, and with a decimal comma
    bool decimal_proven;    // some number's mark cannot be a thousands separator
    char first_decimal[16];
    silt_error *error;
};

#define REFUSE(reader, format, ...)                                                                \
    FAIL((reader)->error, SILT_BAD_INPUT, "%s:%zu: " format, (reader)->path, (reader)->line,       \
         __VA_ARGS__)

static char *cell(const struct reader *reader, size_t index)
{
    return reader->cells.data + reader->starts[index];
}

static void skip_padding(struct reader *reader)
{
    while ((*reader->next == ' ' || *reader->next == '\t') && *reader->next != reader->separator)
        reader->next++;
}

// False if the closing quote is missing.
static bool read_quoted(struct reader *reader)
{
    do {
        const char *end = strchr(++reader->next, '"');
        if (!end)
            return false;
        for (const char *c = reader->next; c < end; c++)
            reader->next_line += *c == '\n';
        text_append(&reader->cells, reader->next, (size_t)(end - reader->next) + (end[1] == '"'));
        reader->next = end + 1;
    } while (*reader->next == '"');
    return true;
}

static silt_status read_cell(struct reader *reader)
{
    struct text *cells = &reader->cells;
    size_t start = cells->length;
    skip_padding(reader);
    if (*reader->next == '"' && !read_quoted(reader))
        return REFUSE(reader, "%s", "a quote is never closed");
    const size_t length = strcspn(reader->next, (const char[]){'\r', '\n', reader->separator, 0});
    text_append(cells, reader->next, length);
    reader->next += length;
    while (cells->length > start && strchr(" \t", cells->data[cells->length - 1]))
        cells->length--;
    while (start < cells->length && cells->data[start] == ' ')
        start++;
    reader->blank &= cells->length == start;
    text_append(cells, "", 1);
    if (cells->failed)
        return FAIL_MEMORY(reader->error);
    if (reader->count == MOST_COLUMNS)
        return REFUSE(reader, "there are more than %d columns", MOST_COLUMNS);
    reader->starts[reader->count++] = start;
    return SILT_OK;
}

static silt_status read_record(struct reader *reader)
{
    reader->line = reader->next_line++;
    reader->cells.length = reader->count = 0;
    reader->blank = true;
    TRY(read_cell(reader));
    while (*reader->next == reader->separator) {
        reader->next++;
        TRY(read_cell(reader));
    }
    reader->next += *reader->next == '\r';
    reader->next += *reader->next == '\n';
    return SILT_OK;
}

// Takes the present record's names, and counts those of the position.
static int name_columns(struct reader *reader)
{
    int coordinates = 0;
    reader->column_count = reader->count;
    for (size_t i = 0; i < reader->count; i++) {
        const char *name = cell(reader, i);
        // NumPy marks its header as a comment.
        reader->columns[i] = column_named(name + (i == 0 ? strspn(name, "# ") : 0));
        coordinates += reader->columns[i].field == FIELD_POSITION;
    }
    return coordinates;
}

// The header is the first line that names two coordinates, with whichever separator.
static silt_status find_header(struct reader *reader)
{
    for (size_t line = 1; line <= MOST_TITLE_LINES && *reader->next; line++) {
        const char *start = reader->next;
        for (const char *separator = ",;\t"; *separator; separator++) {
            reader->next = start;
            reader->next_line = line;
            reader->separator = *separator;
            if (read_record(reader) == SILT_OK && name_columns(reader) >= 2)
                return SILT_OK;
        }
        reader->next = start + strcspn(start, "\r\n");
        reader->next += *reader->next == '\r';
        reader->next += *reader->next == '\n';
    }
    reader->line = 1;
    return REFUSE(reader, "%s",
                  "expected a header that names the columns x, y and z, separated by commas, "
                  "semicolons or tabs");
}

static silt_status add_fields(struct reader *reader, struct particles *particles, tree *warnings)
{
    unsigned seen[FIELD_COUNT] = {0};
    for (size_t i = 0; i < reader->column_count; i++) {
        const struct column column = reader->columns[i];
        if (column.field < 0 && *cell(reader, i)) {
            silt_error warning;
            error_set(&warning, "%s:%zu: the column '%.80s' is no attribute, and is ignored",
                      reader->path, reader->line, cell(reader, i));
            tree_add_text(warnings, NULL, warning.message);
        }
        if (column.field < 0)
            continue;
        if (seen[column.field] >> column.component & 1)
            return REFUSE(reader, "the column '%s' repeats an earlier one", cell(reader, i));
        seen[column.field] |= 1U << column.component;
        TRY(particles_add_field(particles, column.field, FIELDS[column.field].width,
                                reader->error));
    }
    for (int field = 0; field < FIELD_COUNT; field++) {
        const bool partial = field == FIELD_VELOCITY || field == FIELD_TARGETV; // the rest are 0
        for (int k = 0; k < FIELDS[field].width && seen[field] && !partial; k++)
            if (!(seen[field] >> k & 1))
                return REFUSE(reader, "there is no column for the %c of %s", "xyzw"[k],
                              FIELDS[field].name);
    }
    return SILT_OK;
}

// As in "1,234" or "-12.500".
static bool may_be_thousands(const char *text, const char *mark)
{
    text += strspn(text, "+-");
    return *text != '0' && mark > text && mark - text <= 3 && strlen(mark) == 4 &&
           strspn(mark + 1, "0123456789") == 3;
}

// Semicolons go with decimal commas and tabs with points. The other way round needs some proof.
static silt_status check_decimal_mark(struct reader *reader)
{
    const size_t line =
        reader->separator == ',' ? 0 : reader->decimal_line[reader->separator == '\t'];
    if (!line || reader->decimal_proven)
        return SILT_OK;
    reader->line = line;
    return REFUSE(reader,
                  "'%s' is ambiguous: its mark may be a decimal or a thousands separator; save the "
                  "file with commas between values and decimal points",
                  reader->first_decimal);
}

static silt_status read_value(struct reader *reader, size_t index, double *value)
{
    const struct field_info *info = &FIELDS[reader->columns[index].field];
    char *text = cell(reader, index);
    char *mark = strpbrk(text, ".,");
    const bool comma = mark && *mark == ',' && reader->separator != ',';
    if (comma)
        *mark = '.';
    const bool valid = number_parse(text, value) && bounds_hold(info->bounds, *value);
    if (comma)
        *mark = ',';
    if (!valid)
        return REFUSE(reader, "column %zu (%s): expected a number%s, but found '%.80s'", index + 1,
                      info->name, bounds_describe(info->bounds).words, text);
    if (mark && !reader->decimal_line[comma]) {
        reader->decimal_line[comma] = reader->line;
        snprintf(reader->first_decimal, sizeof reader->first_decimal, "%s", text);
    }
    if (mark && !reader->decimal_proven)
        reader->decimal_proven = !may_be_thousands(text, mark);
    if (mark && reader->decimal_line[!comma])
        return REFUSE(
            reader,
            "column %zu (%s): '%.80s' is ambiguous, since line %zu has a decimal %s; save "
            "the file with one decimal mark and no thousands separator",
            index + 1, info->name, text, reader->decimal_line[!comma], comma ? "point" : "comma");
    return SILT_OK;
}

static silt_status read_row(struct reader *reader, const struct particles *particles, size_t row)
{
    for (size_t i = 0; i < reader->count || i < reader->column_count; i++) {
        const bool wanted = i < reader->column_count && reader->columns[i].field >= 0;
        if (i < reader->count ? i >= reader->column_count && *cell(reader, i) : wanted)
            return REFUSE(reader, "this row has %zu values, and the header has %zu", reader->count,
                          reader->column_count);
        if (wanted)
            TRY(read_value(reader, i,
                           particles_row(particles, reader->columns[i].field, row) +
                               reader->columns[i].component));
    }
    const double *q = particles_get(particles, FIELD_ORIENT, row);
    if (q[0] == 0 && q[1] == 0 && q[2] == 0 && q[3] == 0)
        return REFUSE(reader, "%s", "an orient of zeros is no rotation; 0, 0, 0, 1 is none");
    return SILT_OK;
}

static silt_status read_table(struct reader *reader, struct particles *particles, tree *warnings)
{
    TRY(find_header(reader));
    TRY(add_fields(reader, particles, warnings));
    size_t rows = 0;
    while (*reader->next) {
        TRY(read_record(reader));
        // A row whose first cell is "#N/A" or "#1" is no comment.
        if (reader->blank || (*cell(reader, 0) == '#' && reader->count < reader->column_count))
            continue;
        if (rows == particles->count)
            TRY(particles_resize(particles, 2 * rows + 64, reader->error));
        TRY(read_row(reader, particles, rows++));
    }
    TRY(check_decimal_mark(reader));
    return particles_resize(particles, rows, reader->error);
}

silt_status csv_read(const char *path, struct particles *particles, tree *warnings,
                     silt_error *error)
{
    struct text content = {0};
    silt_status status = file_read_text(path, &content, error);
    struct reader reader = {.path = path, .next = text_string(&content), .error = error};
    if (status == SILT_OK)
        status = read_table(&reader, particles, warnings);
    text_free(&reader.cells);
    text_free(&content);
    return status;
}
