// Reads a frame of extended XYZ, or of plain XYZ: a count, a comment, and a row for each atom.
#include "base/memory.h"
#include "base/number.h"
#include "import/formats.h"
#include "import/rows.h"

// Of the comment line's keys, those that matter here. One that is absent has no start.
struct comment {
    struct span properties;
    struct span lattice;
    struct span origin;
    struct span pbc;
};

bool xyz_recognize(struct input *input)
{
    return input_words(input) == SILT_OK && input->count == 1 &&
           span_count(input->cells[0], &(size_t){0});
}

static silt_status read_count(struct input *input, size_t *count)
{
    TRY(input_words(input));
    if (input->count != 1 || !span_count(input->cells[0], count))
        return REFUSE(input,
                      "expected the number of particles, but found '%.*s'. For a bare list of "
                      "points, put the line `x y z` above them",
                      SHOWN(input->text));
    return input_check_room(input, *count, sizeof "0 0 0", "particles");
}

static silt_status skip_frame(struct input *input)
{
    size_t count = 0;
    TRY(read_count(input, &count));
    const size_t count_line = input->line;
    TRY(input_line(input));
    for (size_t i = 0; i < count; i++) {
        TRY(input_filled_line(input));
        if (!input->text.length || span_count(input->text, &(size_t){0}))
            return REFUSE(input,
                          "the frame ends after %zu of the %zu particles that line %zu counts", i,
                          count, count_line);
    }
    const struct place end = input->at;
    TRY(input_words(input));
    input->at = end;
    if (input->count > 1)
        return REFUSE(input, "there are more rows than the %zu that line %zu counts", count,
                      count_line);
    return SILT_OK;
}

// A key or a value: bare, in quotes, or in brackets. `rest` is trimmed, and not empty.
static struct span take_item(struct span *rest)
{
    const char *text = rest->start;
    const bool quoted = *text == '"' || *text == '\'';
    size_t end = 1;
    if (quoted) {
        for (; end < rest->length && text[end] != *text; end++)
            end += text[end] == '\\' && end + 1 < rest->length;
    } else {
        for (int depth = *text == '[' || *text == '{';
             end < rest->length && (depth > 0 || !strchr(" \t=", text[end])); end++)
            depth += (text[end] == '[') - (text[end] == ']' || text[end] == '}');
    }
    const size_t taken = end + (quoted && end < rest->length);
    *rest = span_trim((struct span){text + taken, rest->length - taken});
    return (struct span){text + quoted, end - quoted};
}

static silt_status read_comment(struct input *input, struct comment *comment)
{
    static const char *const names[] = {"Properties", "Lattice", "Origin", "pbc", NULL};
    struct span *const values[] = {&comment->properties, &comment->lattice, &comment->origin,
                                   &comment->pbc};
    TRY(input_line(input));
    for (struct span rest = span_trim(input->text); rest.length;) {
        const int key = span_index(take_item(&rest), names);
        if (!rest.length || *rest.start != '=')
            continue;
        rest = span_trim((struct span){rest.start + 1, rest.length - 1});
        const struct span value = rest.length ? take_item(&rest) : rest;
        if (key == 0 && comment->properties.start)
            return REFUSE(input, "Properties is given twice");
        if (key >= 0)
            *values[key] = value;
    }
    // Read as plain XYZ, its columns could be taken for others.
    for (size_t k = 0; k + 11 <= input->text.length && !comment->properties.start; k++)
        if (span_is((struct span){input->text.start + k, 11}, "Properties="))
            return REFUSE(input, "Properties is inside another value; a quote may be left open");
    return SILT_OK;
}

// The next part of a list, between any of the separators.
static struct span take_part(struct span *list, const char *separators)
{
    size_t start = 0;
    while (start < list->length && strchr(separators, list->start[start]))
        start++;
    size_t end = start;
    while (end < list->length && !strchr(separators, list->start[end]))
        end++;
    const struct span part = {list->start + start, end - start};
    *list = (struct span){list->start + end, list->length - end};
    return part;
}

#define ARRAY_MARKS " \t,[]{}"

static bool read_array(struct span array, size_t count, double *values)
{
    for (size_t k = 0; k < count && array.start; k++) {
        const struct span part = take_part(&array, ARRAY_MARKS);
        if (!number_parse_part(part.start, part.length, &values[k]))
            return false;
    }
    return array.start != NULL;
}

// A lattice repeats along all of its axes, unless `pbc` says otherwise.
static void note_box(struct import *import, struct comment comment)
{
    double edges[9];
    if (!read_array(comment.lattice, 9, edges))
        return;
    read_array(comment.origin, 3, import->box.origin);
    for (int k = 0; k < 9; k++)
        import->box_tilted |= k % 4 && edges[k] != 0;
    for (int axis = 0; axis < 3; axis++)
        if (!comment.pbc.start || span_index(take_part(&comment.pbc, ARRAY_MARKS),
                                             (const char *[]){"T", "true", NULL}) >= 0)
            import->box.period[axis] = edges[4 * axis];
}

// The field that a whole property stands for, or -1.
static int field_of(struct span name)
{
    static const struct {
        const char *name;
        int field;
    } aliases[] = {
        {"pos", FIELD_POSITION},      {"positions", FIELD_POSITION},  {"velo", FIELD_VELOCITY},
        {"vel", FIELD_VELOCITY},      {"velocities", FIELD_VELOCITY}, {"masses", FIELD_MASS},
        {"momenta", TARGET_MOMENTUM}, {"orientation", FIELD_ORIENT},  {"image", TARGET_IMAGE}};
    for (size_t k = 0; k < LENGTH(aliases); k++)
        if (span_is(name, aliases[k].name))
            return aliases[k].field;
    for (int field = 0; field < FIELD_COUNT; field++)
        if (FIELDS[field].traits & TRAIT_SETTABLE && span_is(name, FIELDS[field].name))
            return field;
    return -1;
}

static silt_status add_property(struct rows *rows, struct span name, struct span type, size_t width)
{
    const int field = field_of(name);
    const size_t expected = field < 0             ? width
                            : field < FIELD_COUNT ? (size_t)FIELDS[field].width
                                                  : 3;
    if (width != expected)
        return REFUSE(rows->input, "the property '%.*s' has %zu columns, and should have %zu",
                      SHOWN(name), width, expected);
    struct target target = {field < 0 ? TARGET_UNKNOWN : field};
    if (span_equals(name, span_of("Z")) && span_is(type, "I")) // the atomic number
        target.field = TARGET_NEEDLESS;
    else if (field < 0 && width == 1)
        target = column_named(name);
    if (target.field == FIELD_SPECIES && span_is(name, "material")) {
        // In silt's own exports, where every element is X.
        rows_drop(rows, FIELD_SPECIES);
        rows->first_species = 0;
    } else if (target.field == FIELD_SPECIES && rows->parts[FIELD_SPECIES]) {
        target.field = TARGET_NEEDLESS;
    }
    for (size_t k = 0; k < width; k++)
        TRY(rows_add_column(rows, name, (struct target){target.field, target.component + (int)k}));
    return SILT_OK;
}

static silt_status add_properties(struct rows *rows, struct span list)
{
    static const char *const types[] = {"S", "R", "I", "L", NULL};
    for (struct span name; (name = take_part(&list, ":")).length;) {
        const struct span type = take_part(&list, ":");
        size_t width = 0;
        if (span_index(type, types) < 0 || !span_count(take_part(&list, ":"), &width) || !width)
            return REFUSE(rows->input,
                          "expected the property '%.*s' to have a type (S, R, I or L) and a count, "
                          "as in pos:R:3",
                          SHOWN(name));
        TRY(add_property(rows, name, type, width));
    }
    return SILT_OK;
}

// An element, which some programs leave out, then the position, and then anything.
static silt_status add_plain_columns(struct rows *rows, bool any)
{
    struct input *input = rows->input;
    const struct place first = input->at;
    input->count = 4;
    if (any)
        TRY(input_words(input));
    input->at = first;
    if (input->count < 3)
        return REFUSE(input, "expected an element, and x, y and z");
    TRY(add_properties(rows, span_of(input->count == 3 ? "pos:R:3" : "species:S:1:pos:R:3")));
    if (input->count > 4)
        input_warn(input, "the comment line has no Properties, so the columns after x, y and z "
                          "are ignored");
    while (rows->width < input->count)
        TRY(rows_add_column(rows, span_of(""), (struct target){TARGET_NEEDLESS}));
    return SILT_OK;
}

// With no Properties, a row of numbers may as well be x, y, z and a radius.
static silt_status check_element(struct input *input, bool *warned)
{
    double number = 0;
    const struct span cell = input->cells[0];
    const bool plain = number_parse_part(cell.start, cell.length, &number);
    if (!plain && !memchr(cell.start, ',', cell.length))
        return SILT_OK;
    if (!plain || number < 1 || number != floor(number))
        return REFUSE(input,
                      "expected an element or a type from 1, but found '%.*s'. Name the columns on "
                      "the comment line, as in Properties=pos:R:3:radius:R:1",
                      SHOWN(cell));
    if (!*warned)
        input_warn(input, "the comment line has no Properties, so the first number is taken for a "
                          "type, and the next three for x, y and z");
    *warned = true;
    return SILT_OK;
}

silt_status xyz_read(struct import *import, struct input *input)
{
    struct rows rows = {import, input, .first_species = 1};
    struct comment comment = {0};
    size_t count = 0;
    TRY(import_seek_frame(import, input, skip_frame));
    TRY(read_count(input, &count));
    TRY(read_comment(input, &comment));
    note_box(import, comment);
    TRY(comment.properties.start ? add_properties(&rows, comment.properties)
                                 : add_plain_columns(&rows, count > 0));
    TRY(rows_begin(&rows));
    bool warned = false;
    for (size_t i = 0; i < count; i++) {
        TRY(input_words(input));
        if (!comment.properties.start && rows.width > 3 && input->count == rows.width)
            TRY(check_element(input, &warned));
        TRY(rows_add_cells(&rows));
    }
    return rows_finish(&rows);
}
