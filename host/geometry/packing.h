// Dense random packings of spheres in a shape.
#pragma once

#include "base/error.h"
#include "geometry/shape.h"
#include "geometry/space.h"

// Equal spheres jam at 0.64. Nearer to that, the rounds needed grow without bound.
#define PACKED_FRACTION 0.57

// The total volume of the spheres that a shape takes, given their typical radius.
double packing_capacity(const struct shape *shape, double radius);

// Spreads points evenly through the shape.
void packing_scatter(const struct shape *shape, uint64_t stream, size_t count, double *position);

// Moves spheres from there until they are wholly inside the shape. Those that find no room are
// marked in `left_out`; no two of the rest overlap.
typedef silt_status packer(const struct shape *shape, const struct space *space, size_t count,
                           const double *radius, double *position, bool *left_out,
                           silt_error *error);
packer packing_relax;
packer packing_relax_first; // the scene's `packing: 1`
