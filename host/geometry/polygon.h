// Fills flat polygons, which may be concave and have holes, with triangles.
#pragma once

#include "base/list.h"

struct polygon_side {
    uint32_t from;
    uint32_t to;
    const double *start; // where `from` is
};

// The sides, in any order, must make closed loops, with holes running the other way. They are
// reordered. Adds items of uint32_t[3], whose outline is those sides even if they cross. `noise`
// is the distance within which a point counts as lying on a line.
void polygon_fill(struct polygon_side *sides, size_t count, double noise, struct list *triangles);
