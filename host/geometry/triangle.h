// A point against one triangle.
#pragma once

#include "base/vector.h"

struct triangle {
    double corners[3][3];
};

// The squared distance. Sets `offset` to lead from the point to the nearest place. The triangle may
// have no area.
double triangle_nearest(const struct triangle *triangle, const double point[3], double offset[3]);
// 1 if a ray towards +z leaves by the triangle's front, -1 if it enters there, and 0 if it misses.
// A ray through an edge or a vertex is counted as if it were just beside it, the same for all.
int triangle_crossing(const struct triangle *triangle, const double point[3]);
