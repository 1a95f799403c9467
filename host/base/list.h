// Arrays that grow at their end.
#pragma once

#include <stdbool.h>
#include <string.h>

#include "base/memory.h"

// Starts zeroed; free `items`. A failed allocation sets `failed` and later additions do nothing, so
// a caller checks once, at the end.
struct list {
    void *items;
    size_t count;
    size_t capacity;
    bool failed;
};

static inline void list_add(struct list *list, const void *item, size_t size)
{
    if (list->count == list->capacity && !list->failed) {
        const size_t capacity = list->capacity + list->capacity / 2 + 16;
        void *items = reallocate(list->items, capacity, size);
        list->failed = !items;
        if (items)
            *list = (struct list){items, list->count, capacity, false};
    }
    if (!list->failed)
        memcpy((char *)list->items + size * list->count++, item, size);
}

static inline void list_sort(struct list *list, size_t size,
                             int (*compare)(const void *, const void *))
{
    if (list->count > 1)
        qsort(list->items, list->count, size, compare);
}
