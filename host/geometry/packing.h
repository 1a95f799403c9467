// Dense random packings of spheres in a shape.
#pragma once

#include "base/error.h"
#include "geometry/shape.h"
#include "geometry/space.h"

// The total volume of the spheres that a shape takes, given their typical radius.
double packing_capacity(const struct shape *shape, double radius);

// Places spheres of the given radii wholly inside the shape. Those that find no room are marked in
// `left_out`; no two of the rest overlap.
silt_status packing_place(const struct shape *shape, const struct space *space, uint64_t stream,
                          size_t count, const double *radius, double *position, bool *left_out,
                          silt_error *error);
