// Disjoint sets of indices. Each points to a lesser one of its set, and the least to itself.
#pragma once

#include "base/memory.h"

// Each index by itself; NULL if memory ran out.
static inline uint32_t *sets_create(size_t count)
{
    uint32_t *parent = allocate(count, sizeof *parent);
    for (size_t i = 0; parent && i < count; i++)
        parent[i] = (uint32_t)i;
    return parent;
}

static inline uint32_t sets_find(uint32_t *parent, uint32_t i)
{
    while (parent[i] != i) {
        parent[i] = parent[parent[i]];
        i = parent[i];
    }
    return i;
}

static inline void sets_join(uint32_t *parent, uint32_t i, uint32_t j)
{
    i = sets_find(parent, i);
    j = sets_find(parent, j);
    parent[i > j ? i : j] = i > j ? j : i;
}
