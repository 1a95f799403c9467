// Matches column names to the field table.
#include "import/columns.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "model/fields.h"

static int component_named(char letter, const char *letters)
{
    const char *found = letter ? strchr(letters, tolower((unsigned char)letter)) : NULL;
    return found ? (int)(found - letters) : -1;
}

// The component that follows a vector's name, or -1.
static int component_in(const char *suffix)
{
    const size_t length = strlen(suffix);
    if (length == 1 || (length == 2 && strchr("_. ", *suffix)))
        return component_named(suffix[length - 1], "xyzw");
    if (length == 3 && suffix[0] == '[' && suffix[2] == ']')
        return component_named(suffix[1], "0123");
    return -1;
}

static int match(const char *name, const char *prefix, int width)
{
    if (!prefix || strncasecmp(name, prefix, strlen(prefix)) != 0)
        return -1;
    const char *suffix = name + strlen(prefix);
    // "px" is momentum in other programs, so Houdini's P needs its separator.
    if (strcmp(prefix, "P") == 0 && strlen(suffix) < 2)
        return -1;
    const int component = width == 1 ? (*suffix ? -1 : 0) : component_in(suffix);
    return component < width ? component : -1;
}

struct column column_named(const char *name)
{
    if (strlen(name) == 1 && component_named(*name, "xyz") >= 0)
        return (struct column){FIELD_POSITION, component_named(*name, "xyz")};
    for (int field = 0; field < FIELD_COUNT; field++) {
        const struct field_info *info = &FIELDS[field];
        int component = match(name, info->name, info->width);
        if (component < 0)
            component = match(name, info->alias, info->width);
        if (component >= 0 && info->traits & TRAIT_SETTABLE)
            return (struct column){field, component};
    }
    return (struct column){-1, 0};
}
