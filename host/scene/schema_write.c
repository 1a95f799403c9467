// Writes a description back as YAML: the resolved scene.
#include "base/number.h"
#include "scene/description_toolkit.h"
#include "scene/schema.h"

struct writer {
    struct text *text;
    int indent;
    bool item; // the next key opens an item of a list
};

static void write_block(struct writer *writer, const struct block *block, const void *values);

// The character that a text starts with, if YAML would refuse it or take it for a line break.
static unsigned unprintable(const unsigned char *c)
{
    if (c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0)
        return c[1];
    if (c[0] == 0xe2 && c[1] == 0x80 && (c[2] == 0xa8 || c[2] == 0xa9))
        return 0x2028 + (c[2] & 1);
    if (c[0] == 0xef && c[1] == 0xbf && (c[2] == 0xbe || c[2] == 0xbf))
        return 0xfffe + (c[2] & 1);
    return c[0] < ' ' || c[0] == 0x7f ? c[0] : 0;
}

static void write_quoted(struct text *text, const char *string)
{
    text_add(text, "\"");
    for (const unsigned char *c = (const unsigned char *)string; *c; c++) {
        const unsigned code = unprintable(c);
        if (code)
            text_add(text, code > 0xff ? "\\u%04x" : "\\x%02x", code);
        else
            text_add(text, *c == '"' || *c == '\\' ? "\\%c" : "%c", *c);
        c += (code >= 0x80) + (code > 0xff);
    }
    text_add(text, "\"");
}

static void write_key(struct writer *writer, const char *name)
{
    text_add(writer->text, "%*s%s:", writer->indent, writer->item ? "- " : "", name);
    writer->item = false;
}

static void add_numbers(struct text *text, const double *numbers, int count)
{
    for (int i = 0; i < count; i++)
        text_add(text, "%s%s", i ? ", " : (count > 1 ? "[" : ""), number_format(numbers[i]).digits);
    text_add(text, "%s", count > 1 ? "]" : "");
}

static void write_numbers(struct writer *writer, const char *name, const double *numbers, int count)
{
    if (!given(numbers[0]))
        return;
    write_key(writer, name);
    text_add(writer->text, " ");
    add_numbers(writer->text, numbers, count);
    text_add(writer->text, "\n");
}

static void write_points(struct writer *writer, const char *name, const struct items *points)
{
    if (points->count == 0)
        return;
    write_key(writer, name);
    for (size_t i = 0; i < points->count; i++) {
        text_add(writer->text, i ? ", " : " [");
        add_numbers(writer->text, (const double *)points->items + 3 * i, 3);
    }
    text_add(writer->text, "]\n");
}

static void write_track(struct writer *writer, const char *name, const struct track *track,
                        int width)
{
    if (track->count == 1)
        write_numbers(writer, name, track->keys->value, width);
    if (track->count < 2)
        return;
    write_key(writer, name);
    for (size_t i = 0; i < track->count; i++) {
        text_add(writer->text, "%s[%s, ", i ? "], " : " {keys: [",
                 number_format(track->keys[i].time).digits);
        add_numbers(writer->text, track->keys[i].value, width);
    }
    text_add(writer->text, "]], interpolation: %s, loop: %s}\n",
             INTERPOLATION_NAMES[track->interpolation], track->loop ? "true" : "false");
}

static void write_indices(struct writer *writer, const char *name, const struct items *indices)
{
    if (indices->count)
        write_numbers(writer, name, indices->items, (int)indices->count);
}

static void write_names(struct writer *writer, const char *name, const tree *names)
{
    if (!names)
        return;
    write_key(writer, name);
    for (size_t i = 0; i < value_count(names); i++) {
        text_add(writer->text, i ? ", " : " [");
        write_quoted(writer->text, value_item(names, i)->text);
    }
    text_add(writer->text, "]\n");
}

static void write_parameters(struct writer *writer, const char *name, const struct items *items)
{
    if (items->count == 0)
        return;
    write_key(writer, name);
    text_add(writer->text, "\n");
    struct writer inner = {writer->text, writer->indent + 2, false};
    const struct parameter_keys *parameters = items->items;
    for (size_t i = 0; i < items->count; i++)
        write_track(&inner, parameters[i].node->name, &parameters[i].track, parameters[i].width);
}

static void write_attributes(struct writer *writer, const struct attributes *attributes)
{
    for (int field = 0; field < FIELD_COUNT; field++) {
        const double *value = attributes->values[field];
        const bool range = FIELDS[field].width == 1 && value[0] != value[1];
        write_numbers(writer, FIELDS[field].name, value, range ? 2 : FIELDS[field].width);
    }
}

static void write_wet_dry(struct writer *writer, const char *name, const double values[2])
{
    if (!given(values[WET]) || values[WET] == values[DRY]) {
        write_numbers(writer, name, values, 1);
        return;
    }
    write_key(writer, name);
    text_add(writer->text, " {wet: %s, dry: %s}\n", number_format(values[WET]).digits,
             number_format(values[DRY]).digits);
}

static void write_set(struct writer *writer, const struct key *key, const struct name_set *set)
{
    if (!set->present)
        return;
    write_key(writer, key->name);
    text_add(writer->text, " [");
    const char *separator = "";
    for (int bit = 0; set->bits >> bit; bit++) {
        if (set->bits >> bit & 1) {
            text_add(writer->text, "%s%s", separator,
                     key->choices ? key->choices[bit] : FIELDS[bit].name);
            separator = ", ";
        }
    }
    text_add(writer->text, "]\n");
}

static void write_items(struct writer *writer, const struct key *key, const struct items *items)
{
    write_key(writer, key->name);
    text_add(writer->text, items->count ? "\n" : key->type == KEY_NAMED ? " {}\n" : " []\n");
    for (size_t i = 0; i < items->count; i++) {
        const void *item = (const char *)items->items + i * key->block->size;
        if (key->type == KEY_NAMED) {
            text_add(writer->text, "%*s", writer->indent + 2, "");
            write_quoted(writer->text, material_name(item));
            text_add(writer->text, ":\n");
        }
        struct writer inner = {writer->text, writer->indent + 4, key->type == KEY_LIST};
        write_block(&inner, key->block, item);
    }
}

static void write_word(struct writer *writer, const char *name, const char *word, bool quoted)
{
    if (!word)
        return;
    write_key(writer, name);
    text_add(writer->text, " %s", quoted ? "" : word);
    if (quoted)
        write_quoted(writer->text, word);
    text_add(writer->text, "\n");
}

static void write_value(struct writer *writer, const struct key *key, const void *value)
{
    switch (key->type) {
    case KEY_NUMBER:
    case KEY_INTEGER:
        write_numbers(writer, key->name, value, 1);
        break;
    case KEY_VECTOR:
    case KEY_INTEGERS:
        write_numbers(writer, key->name, value, 3);
        break;
    case KEY_WET_DRY:
        write_wet_dry(writer, key->name, value);
        break;
    case KEY_RANGE:
        write_numbers(writer, key->name, value,
                      ((const double *)value)[0] < ((const double *)value)[1] ? 2 : 1);
        break;
    case KEY_POINTS:
        write_points(writer, key->name, value);
        break;
    case KEY_INDICES:
        write_indices(writer, key->name, value);
        break;
    case KEY_NAMES:
        write_names(writer, key->name, *(const tree *const *)value);
        break;
    case KEY_PARAMETERS:
        write_parameters(writer, key->name, value);
        break;
    case KEY_TRACK:
    case KEY_VECTOR_TRACK:
        write_track(writer, key->name, value, key->type == KEY_TRACK ? 1 : 3);
        break;
    case KEY_BOOLEAN:
        write_word(writer, key->name, *(const int *)value ? "true" : "false", false);
        break;
    case KEY_CHOICE:
        write_word(writer, key->name,
                   *(const int *)value < 0 ? NULL : key->choices[*(const int *)value], false);
        break;
    case KEY_CHOICES:
    case KEY_FIELDS:
        write_set(writer, key, value);
        break;
    case KEY_NAME:
    case KEY_PATH:
        write_word(writer, key->name, *(const char *const *)value, true);
        break;
    case KEY_ATTRIBUTES:
        write_attributes(writer, value);
        break;
    case KEY_BLOCK:
        if (!key->block->optional || *(const tree *const *)value) {
            write_key(writer, key->name);
            text_add(writer->text, "\n");
            write_block(&(struct writer){writer->text, writer->indent + 2, false}, key->block,
                        value);
        }
        break;
    case KEY_LIST:
    case KEY_NAMED:
        write_items(writer, key, value);
        break;
    }
}

static void write_block(struct writer *writer, const struct block *block, const void *values)
{
    for (const struct key *key = block->keys; key->name; key++)
        if (key_applies(block, key, values))
            write_value(writer, key, (const char *)values + key->offset);
}

void schema_write(const struct block *block, const void *values, struct text *text)
{
    write_block(&(struct writer){text, 0, false}, block, values);
}
