// Array allocation and size arithmetic.
#pragma once

#include <stdint.h>
#include <stdlib.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

// Zeroed, and NULL only on failure, even for no items.
static inline void *allocate(size_t count, size_t size)
{
    return calloc(count ? count : 1, size ? size : 1);
}

// NULL on failure, which leaves `items` as it was.
static inline void *reallocate(void *items, size_t count, size_t size)
{
    if (size && count > SIZE_MAX / size)
        return NULL;
    return realloc(items, count && size ? count * size : 1);
}

// As malloc, for what is about to be filled whole. That then takes far fewer page faults.
void *memory_in_large_pages(size_t size);

// Returns freed pages to the system. glibc would keep those of arrays of up to 32 MB.
void memory_trim(void);

// The most that this process can have, in bytes: the least of the machine's memory, its control
// group's limit (as a container or a batch job has) and its own.
double memory_limit(void);

static inline size_t divide_up(size_t value, size_t divisor)
{
    return (value + divisor - 1) / divisor;
}

static inline size_t round_up(size_t value, size_t multiple)
{
    return divide_up(value, multiple) * multiple;
}
