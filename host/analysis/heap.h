// The shape of the heap: the grains that lie together on the floor.
#pragma once

#include "analysis/floor.h"
#include "analysis/grains.h"
#include "base/tree.h"

// Heights are vertical, and above the floor.
struct heap {
    size_t count;
    enum floor_source floor_source;
    double floor; // its z under the centre
    double center[3];
    double volume;
    double height;
    double middle_height;
    double thickness;
    double spread;
    double max_height; // this and the next are of all grains
    double max_spread;
};

// Needs at least one grain.
silt_status heap_measure(const struct grains *grains, const struct snapshot *snapshot,
                         struct heap *heap, silt_error *error);
void heap_report(const struct grains *grains, const struct heap *heap, tree *report);
