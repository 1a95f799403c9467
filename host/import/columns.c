// Matches column names to the field table.
#include "import/columns.h"

static int component_named(char letter, const char *const *letters)
{
    return span_index((struct span){&letter, 1}, letters);
}

// The component that follows a vector's name, or -1.
static int component_in(struct span suffix)
{
    const char *text = suffix.start;
    if (suffix.length == 1 || (suffix.length == 2 && strchr("_. ", *text)))
        return component_named(text[suffix.length - 1], (const char *[]){"x", "y", "z", "w", NULL});
    if (suffix.length == 3 && text[0] == '[' && text[2] == ']')
        return component_named(text[1], (const char *[]){"0", "1", "2", "3", NULL});
    return -1;
}

static int match(struct span name, const char *prefix, int width)
{
    const size_t length = prefix ? strlen(prefix) : 0;
    if (!prefix || length > name.length || !span_is((struct span){name.start, length}, prefix))
        return -1;
    const struct span suffix = {name.start + length, name.length - length};
    // "px" is momentum in other programs, so Houdini's P needs its separator.
    if (strcmp(prefix, "P") == 0 && suffix.length < 2)
        return -1;
    const int component = width == 1 ? (suffix.length ? -1 : 0) : component_in(suffix);
    return component < width ? component : -1;
}

static int match_field(struct span name, enum field field)
{
    const struct field_info *info = &FIELDS[field];
    if (field == FIELD_POSITION && name.length == 1)
        return match(name, "", info->width);
    const int component = match(name, info->name, info->width);
    return component < 0 ? match(name, info->alias, info->width) : component;
}

bool column_is_coordinate(struct span name)
{
    return match_field(name, FIELD_POSITION) >= 0;
}

struct target column_named(struct span name)
{
    if (match(name, "image", 3) >= 0)
        return (struct target){TARGET_IMAGE, match(name, "image", 3)};
    if (span_is(name, "species") || span_is(name, "material"))
        return (struct target){FIELD_SPECIES};
    for (int field = 0; field < FIELD_COUNT; field++)
        if (FIELDS[field].traits & TRAIT_SETTABLE && match_field(name, field) >= 0)
            return (struct target){field, match_field(name, field)};
    return (struct target){TARGET_UNKNOWN};
}
