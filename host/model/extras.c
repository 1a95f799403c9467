// Keeps named arrays.
#include "model/extras.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"

const struct extra *extras_find(const struct extras *extras, const char *name)
{
    for (size_t k = 0; k < extras->count; k++)
        if (strcmp(extras->items[k].name, name) == 0)
            return &extras->items[k];
    return NULL;
}

double *extras_add(struct extras *extras, const char *name, size_t rows, size_t width)
{
    struct extra added = {.rows = rows, .width = width};
    snprintf(added.name, sizeof added.name, "%s", name);
    const struct extra *old = extras_find(extras, added.name);
    const size_t place = old ? (size_t)(old - extras->items) : extras->count;
    struct extra *items = reallocate(extras->items, extras->count + 1, sizeof *items);
    if (!items)
        return NULL;
    extras->items = items;
    added.values = allocate(rows, width * sizeof *added.values);
    if (!added.values)
        return NULL;
    if (place < extras->count)
        free(items[place].values);
    else
        extras->count++;
    items[place] = added;
    return added.values;
}

silt_status extras_copy(const struct extras *from, struct extras *to, silt_error *error)
{
    for (size_t k = 0; k < from->count; k++) {
        const struct extra *extra = &from->items[k];
        double *values = extras_add(to, extra->name, extra->rows, extra->width);
        if (!values)
            return FAIL_MEMORY(error);
        memcpy(values, extra->values, extra->rows * extra->width * sizeof *values);
    }
    return SILT_OK;
}

void extras_free(struct extras *extras)
{
    for (size_t k = 0; k < extras->count; k++)
        free(extras->items[k].values);
    free(extras->items);
    *extras = (struct extras){0};
}
