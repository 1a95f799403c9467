// Counts a shelf's users, and frees what it holds.
#include "base/shelf.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

struct shelf {
    atomic_int users;
    void **items;
    size_t count;
};

struct shelf *shelf_create(void)
{
    struct shelf *shelf = allocate(1, sizeof *shelf);
    if (shelf)
        atomic_init(&shelf->users, 1);
    return shelf;
}

struct shelf *shelf_share(struct shelf *shelf)
{
    shelf->users++;
    return shelf;
}

void shelf_release(struct shelf *shelf)
{
    if (!shelf || --shelf->users > 0)
        return;
    for (size_t i = 0; i < shelf->count; i++)
        free(shelf->items[i]);
    free(shelf->items);
    free(shelf);
}

void *shelf_keep(struct shelf *shelf, void *bytes)
{
    void **items = reallocate(shelf->items, shelf->count + 1, sizeof *items);
    if (!items) {
        free(bytes);
        return NULL;
    }
    shelf->items = items;
    return items[shelf->count++] = bytes;
}

void *shelf_copy(struct shelf *shelf, const void *bytes, size_t size)
{
    void *copy = allocate(size, 1);
    if (copy && size)
        memcpy(copy, bytes, size);
    return shelf_keep(shelf, copy);
}

const char *shelf_print(struct shelf *shelf, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *name = shelf_keep(shelf, allocate(size, 1));
    va_start(arguments, format);
    if (name)
        vsnprintf(name, size, format, arguments);
    va_end(arguments);
    return name;
}
