// Reads the vertices of a PLY file: text, or binary in either byte order.
#include "base/memory.h"
#include "import/formats.h"
#include "import/rows.h"

enum {
    MOST_ELEMENTS = 64
};

enum encoding {
    ENCODING_TEXT,
    ENCODING_LITTLE,
    ENCODING_BIG
};

enum kind {
    KIND_SIGNED,
    KIND_UNSIGNED,
    KIND_REAL
};

static const struct type {
    const char *names[3];
    enum kind kind;
    size_t bytes;
} TYPES[] = {
    {{"char", "int8"}, KIND_SIGNED, 1},   {{"uchar", "uint8"}, KIND_UNSIGNED, 1},
    {{"short", "int16"}, KIND_SIGNED, 2}, {{"ushort", "uint16"}, KIND_UNSIGNED, 2},
    {{"int", "int32"}, KIND_SIGNED, 4},   {{"uint", "uint32"}, KIND_UNSIGNED, 4},
    {{"int64"}, KIND_SIGNED, 8},          {{"uint64"}, KIND_UNSIGNED, 8},
    {{"float", "float32"}, KIND_REAL, 4}, {{"double", "float64"}, KIND_REAL, 8},
};

struct property {
    const struct type *type;
    const struct type *length; // of a list, or NULL
};

struct element {
    struct span name;
    size_t count;
    size_t line;
    const struct property *properties;
    size_t width;
};

struct reader {
    struct input *input;
    struct rows rows;
    int encoding;
    struct element elements[MOST_ELEMENTS];
    size_t element_count;
    const struct element *vertices;
    struct property properties[MOST_COLUMNS];
    size_t property_count;
};

bool ply_recognize(struct input *input)
{
    return input_words(input) == SILT_OK && input->count == 1 && span_is(input->cells[0], "ply");
}

static silt_status read_format(struct reader *reader)
{
    static const char *const names[] = {"ascii", "binary_little_endian", "binary_big_endian", NULL};
    const struct input *input = reader->input;
    reader->encoding = input->count == 3 ? span_index(input->cells[1], names) : -1;
    if (reader->encoding < 0 || span_index(input->cells[2], (const char *[]){"1.0", "1", NULL}) < 0)
        return REFUSE(input, "expected the format ascii, binary_little_endian or "
                             "binary_big_endian, and the version 1.0");
    return SILT_OK;
}

static silt_status read_element(struct reader *reader)
{
    const struct input *input = reader->input;
    if (reader->element_count == MOST_ELEMENTS)
        return REFUSE(input, "there are more than %d elements", MOST_ELEMENTS);
    struct element *element = &reader->elements[reader->element_count++];
    *element = (struct element){input->cells[1], 0, input->line,
                                reader->properties + reader->property_count};
    if (input->count != 3 || !span_count(input->cells[2], &element->count))
        return REFUSE(input, "expected `element`, a name and a count");
    if (!span_is(element->name, "vertex"))
        return SILT_OK;
    if (reader->vertices)
        return REFUSE(input, "this is a second element of vertices");
    reader->vertices = element;
    return SILT_OK;
}

static silt_status read_type(const struct input *input, size_t index, const struct type **type)
{
    for (*type = TYPES; *type < TYPES + LENGTH(TYPES); ++*type)
        if (span_index(input->cells[index], (*type)->names) >= 0)
            return SILT_OK;
    return REFUSE(input, "'%.*s' is no type of PLY's, such as float, double or int",
                  SHOWN(input->cells[index]));
}

static silt_status read_property(struct reader *reader)
{
    const struct input *input = reader->input;
    const bool list = input->count > 1 && span_is(input->cells[1], "list");
    if (reader->element_count == 0 || input->count != (list ? 5 : 3))
        return REFUSE(input, "expected `property`, a type and a name, under an element");
    if (reader->property_count == MOST_COLUMNS)
        return REFUSE(input, "there are more than %d properties", MOST_COLUMNS);
    struct property *property = &reader->properties[reader->property_count++];
    struct element *element = &reader->elements[reader->element_count - 1];
    element->width++;
    TRY(read_type(input, input->count - 2, &property->type));
    if (list)
        TRY(read_type(input, 2, &property->length));
    if (list && property->length->kind == KIND_REAL)
        return REFUSE(input, "the length of a list must be an integer");
    const struct span name = input->cells[input->count - 1];
    if (element != reader->vertices)
        return SILT_OK;
    return rows_add_column(&reader->rows, name,
                           list ? (struct target){TARGET_UNKNOWN} : column_named(name));
}

// Where lines end with "\r" alone, a "\n" after the header is the first byte of the data.
static void find_data(struct input *input, const char *first_ending)
{
    const char *ending = input->text.start + strcspn(input->text.start, "\r\n");
    if (*ending == '\r' && *first_ending == '\r' && strspn(first_ending, "\r\n") == 1)
        input->at.next = ending + 1;
}

static silt_status read_header(struct reader *reader)
{
    struct input *input = reader->input;
    if (!ply_recognize(input))
        return REFUSE(input, "expected a PLY file to start with `ply`");
    const char *first_ending = input->text.start + strcspn(input->text.start, "\r\n");
    for (;;) {
        TRY(input_filled_line(input));
        const struct span keyword =
            span_take_word(&(struct span){input->text.start, input->text.length});
        if (span_is(keyword, "end_header"))
            break;
        if (span_is(keyword, "comment") || span_is(keyword, "obj_info"))
            continue;
        TRY(input_split(input));
        if (span_is(keyword, "format"))
            TRY(read_format(reader));
        else if (span_is(keyword, "element"))
            TRY(read_element(reader));
        else if (span_is(keyword, "property"))
            TRY(read_property(reader));
        else
            return REFUSE(input, "expected `element`, `property` or `end_header`, but found '%.*s'",
                          SHOWN(keyword));
    }
    if (reader->encoding < 0 || !reader->vertices)
        return REFUSE(input, "the header has no `%s` line",
                      reader->vertices ? "format" : "element vertex");
    if (reader->encoding != ENCODING_TEXT)
        find_data(input, first_ending);
    return SILT_OK;
}

// Leaves one cell for each property.
static silt_status fold_lists(struct input *input, const struct element *element)
{
    size_t next = 0;
    for (size_t k = 0; k < element->width; k++) {
        size_t length = 0;
        if (next >= input->count ||
            (element->properties[k].length && !span_count(input->cells[next], &length)))
            return REFUSE(input,
                          "this row has %zu values, which do not match the header's %zu properties",
                          input->count, element->width);
        input->cells[k] = input->cells[next];
        next += 1 + length;
    }
    if (next != input->count)
        return REFUSE(input, "this row has %zu values, and the header has %zu", input->count, next);
    input->count = element->width;
    return SILT_OK;
}

static silt_status read_text_row(struct reader *reader, const struct element *element, size_t row)
{
    struct input *input = reader->input;
    TRY(input_filled_line(input));
    if (!input->text.length)
        return REFUSE(input, "the file ends after %zu of the %zu rows of '%.*s'", row,
                      element->count, SHOWN(element->name));
    if (element != reader->vertices)
        return SILT_OK;
    TRY(input_split(input));
    TRY(fold_lists(input, element));
    return rows_add_cells(&reader->rows);
}

static silt_status skip_bytes(struct input *input, double count)
{
    if (count > (double)(input->end - input->at.next))
        return REFUSE(input, "the file is cut short here");
    input->at.next += (size_t)count;
    return SILT_OK;
}

static silt_status take_value(struct reader *reader, const struct type *type, double *value)
{
    const unsigned char *bytes = (const unsigned char *)reader->input->at.next;
    TRY(skip_bytes(reader->input, (double)type->bytes));
    union {
        uint64_t bits;
        int64_t whole;
        double real;
    } wide = {0};
    for (size_t k = 0; k < type->bytes; k++) {
        const unsigned char byte =
            bytes[reader->encoding == ENCODING_BIG ? k : type->bytes - 1 - k];
        if (k == 0 && type->kind == KIND_SIGNED && byte >= 128)
            wide.whole = -1;
        wide.bits = wide.bits << 8 | byte;
    }
    const union {
        uint32_t bits;
        float real;
    } narrow = {(uint32_t)wide.bits};
    if (type->kind == KIND_REAL)
        *value = type->bytes == 4 ? narrow.real : wide.real;
    else
        *value = type->kind == KIND_SIGNED ? (double)wide.whole : (double)wide.bits;
    return SILT_OK;
}

static silt_status read_binary_row(struct reader *reader, const struct element *element, size_t row)
{
    const bool vertex = element == reader->vertices;
    reader->input->unit = vertex ? "vertex" : "face or other row";
    reader->input->line = row + 1;
    if (vertex)
        TRY(rows_open(&reader->rows));
    for (size_t k = 0; k < element->width; k++) {
        const struct property *property = &element->properties[k];
        double value = 0;
        TRY(take_value(reader, property->length ? property->length : property->type, &value));
        if (property->length && value < 0)
            return REFUSE(reader->input, "a list has a length of %.0f", value);
        if (property->length)
            TRY(skip_bytes(reader->input, value * (double)property->type->bytes));
        else if (vertex)
            TRY(rows_put(&reader->rows, k, value));
    }
    return vertex ? rows_close(&reader->rows) : SILT_OK;
}

static silt_status read_rows(struct reader *reader, const struct element *element)
{
    const bool text = reader->encoding == ENCODING_TEXT;
    size_t least_bytes = 0;
    for (const struct property *property = element->properties;
         property < element->properties + element->width; property++)
        least_bytes += text ? 2 : (property->length ? property->length : property->type)->bytes;
    if (least_bytes == 0)
        return SILT_OK;
    reader->input->unit = NULL;
    reader->input->line = element->line;
    TRY(input_check_room(reader->input, element->count, least_bytes, "rows"));
    if (element->count && span_is(element->name, "face"))
        input_warn(reader->input, "its faces are ignored, and each vertex becomes a particle; to "
                                  "fill the shape, use a `mesh` emitter");
    for (size_t row = 0; row < element->count; row++)
        TRY((text ? read_text_row : read_binary_row)(reader, element, row));
    return SILT_OK;
}

static silt_status check_end(const struct reader *reader)
{
    struct input *input = reader->input;
    input->unit = NULL;
    input->line = 0;
    if (reader->encoding == ENCODING_TEXT) {
        TRY(input_filled_line(input));
        return input->text.length ? REFUSE(input, "there are more rows than the header counts")
                                  : SILT_OK;
    }
    const size_t left = (size_t)(input->end - input->at.next);
    if (strspn(input->at.next, "\r\n") < left)
        return REFUSE(input,
                      "%zu bytes are left after the rows that the header counts; it may be wrong, "
                      "or the file may have been copied as text",
                      left);
    return SILT_OK;
}

silt_status ply_read(struct import *import, struct input *input)
{
    struct reader reader = {input, {import, input}, .encoding = -1};
    TRY(read_header(&reader));
    input->line = reader.vertices->line;
    TRY(rows_begin(&reader.rows));
    for (size_t k = 0; k < reader.element_count; k++)
        TRY(read_rows(&reader, &reader.elements[k]));
    TRY(check_end(&reader));
    return rows_finish(&reader.rows);
}
