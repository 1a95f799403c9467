// Counts of values in numbered bins.
#pragma once

#include "base/tree.h"

enum {
    HISTOGRAM_BINS = 40
};

// Starts zeroed.
struct histogram {
    double labels[HISTOGRAM_BINS];
    double counts[HISTOGRAM_BINS];
};

// The last bin also takes all beyond it.
static inline void histogram_count(struct histogram *histogram, size_t bin)
{
    histogram->counts[bin < HISTOGRAM_BINS ? bin : HISTOGRAM_BINS - 1]++;
}

// Adds a map "histogram" of the labels, under `name`, and the counts, less empty bins at both ends.
static inline void histogram_report(const struct histogram *histogram, const char *name,
                                    tree *report)
{
    size_t first = 0, end = HISTOGRAM_BINS;
    while (end > 0 && histogram->counts[end - 1] == 0)
        end--;
    while (first < end && histogram->counts[first] == 0)
        first++;
    tree *map = tree_add(report, "histogram", SILT_MAP);
    tree_add_numbers(map, name, histogram->labels + first, end - first);
    tree_add_numbers(map, "counts", histogram->counts + first, end - first);
}
