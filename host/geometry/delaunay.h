// Which sites may be neighbours in a Voronoi diagram.
#pragma once

#include <stdint.h>

#include "base/error.h"

// Starts zeroed. Site i has other[first[i]] up to, but not including, other[first[i + 1]].
struct delaunay {
    size_t *first;
    uint32_t *other;
};

// Lists every two sites whose cells share a face within `reach` of the origin along each axis, and
// some more. Sites must be distinct, but may be few, in a line or plane, or on a lattice.
silt_status delaunay_find(size_t count, const double *sites, double reach,
                          struct delaunay *delaunay, silt_error *error);
void delaunay_free(struct delaunay *delaunay);
