// Signed distances from planes, rounded boxes and grids.
#include "geometry/solid.h"

#include "base/vector.h"

static double from_box(const struct solid *box, const double point[3], double normal[3])
{
    double beyond[3];
    double side[3];
    for (int axis = 0; axis < 3; axis++) {
        const double from_middle = point[axis] - box->center[axis];
        const double folded = fabs(from_middle) - box->mirror[axis];
        beyond[axis] = fabs(folded) - box->half_size[axis];
        side[axis] = (from_middle < 0) == (folded < 0) ? 1 : -1;
    }
    const double most = fmax(beyond[0], fmax(beyond[1], beyond[2]));
    for (int axis = 0; axis < 3; axis++)
        normal[axis] = side[axis] * (most > 0 ? fmax(beyond[axis], 0) : beyond[axis] == most);
    return most > 0 ? vector_length(normal) : most;
}

// Trilinear, with its slope for each cell crossed.
static double interpolate(const struct solid *grid, const float *corner, const double t[3],
                          double slope[3])
{
    const size_t strides[3] = {1, grid->samples[0], grid->samples[0] * grid->samples[1]};
    double value = 0;
    slope[0] = slope[1] = slope[2] = 0;
    for (size_t k = 0; k < 8; k++) {
        const double sample = corner[(k & 1) + (k >> 1 & 1) * strides[1] + (k >> 2) * strides[2]];
        double weights[3];
        for (int axis = 0; axis < 3; axis++)
            weights[axis] = k >> axis & 1 ? t[axis] : 1 - t[axis];
        value += sample * weights[0] * weights[1] * weights[2];
        for (int axis = 0; axis < 3; axis++)
            slope[axis] += (k >> axis & 1 ? sample : -sample) * weights[(axis + 1) % 3] *
                           weights[(axis + 2) % 3];
    }
    return value;
}

// Outside the grid, it is the way to the surface point that the nearest face sees.
static double from_grid(const struct solid *grid, const double point[3], double normal[3])
{
    double outside[3];
    double t[3];
    size_t at = 0;
    for (int axis = 2; axis >= 0; axis--) {
        const double from_middle = point[axis] - grid->center[axis];
        const double inside =
            fmax(fmin(from_middle, grid->half_size[axis]), -grid->half_size[axis]);
        const double cells = (inside + grid->half_size[axis]) / grid->cell;
        const double below = fmin(floor(cells), (double)(grid->samples[axis] - 2));
        outside[axis] = from_middle - inside;
        t[axis] = cells - below;
        at = at * grid->samples[axis] + (size_t)below;
    }
    const double sample = interpolate(grid, grid->distances + at, t, normal);
    if (vector_dot(outside, outside) == 0)
        return sample;
    const double slope = vector_length(normal);
    for (int axis = 0; axis < 3; axis++)
        normal[axis] = outside[axis] + (slope > 0 ? sample * normal[axis] / slope : 0);
    return vector_length(normal);
}

double solid_distance(const struct solid *solid, const double point[3], double normal[3])
{
    if (solid->kind == SOLID_PLANE) {
        normal[0] = normal[1] = 0;
        normal[2] = 1;
        return point[2];
    }
    const double distance = (solid->kind == SOLID_BOX ? from_box : from_grid)(solid, point, normal);
    if (vector_length(normal) > 0)
        vector_normalize(normal);
    return distance - solid->rounding;
}

double solid_extent(const struct solid *solid, const double direction[3])
{
    double extent = vector_dot(solid->center, direction) + solid->rounding;
    for (int axis = 0; axis < 3; axis++)
        extent += (solid->half_size[axis] + solid->mirror[axis]) * fabs(direction[axis]);
    return extent;
}
