// Space: unbounded, or periodic along some axes.
#pragma once

#include <math.h>
#include <stdbool.h>

struct space {
    double origin[3]; // where the periodic box starts
    double period[3]; // 0 along an open axis
};

// Which copy of the periodic box a coordinate lies in.
static inline double space_image(const struct space *space, int axis, double x)
{
    return space->period[axis] > 0 ? floor((x - space->origin[axis]) / space->period[axis]) : 0;
}

static inline double space_wrap(const struct space *space, int axis, double x)
{
    return x - space_image(space, axis, x) * space->period[axis];
}

// As space_wrap and space_image, but below the box's far face even once it is rounded for output.
static inline double space_wrap_for_output(const struct space *space, int axis, double x,
                                           bool single, double *image)
{
    const double wrapped = space_wrap(space, axis, x);
    const bool on_face = space->period[axis] > 0 && (single ? (float)wrapped : wrapped) >=
                                                        space->origin[axis] + space->period[axis];
    *image = space_image(space, axis, x) + on_face;
    return on_face ? space->origin[axis] : wrapped;
}

// The shortest vector from b to a, for points less than one and a half periods apart.
static inline void space_separation(const struct space *space, const double a[3], const double b[3],
                                    double out[3])
{
    for (int axis = 0; axis < 3; axis++) {
        const double period = space->period[axis];
        double delta = a[axis] - b[axis];
        if (period > 0 && fabs(delta) > 0.5 * period)
            delta -= copysign(period, delta);
        out[axis] = delta;
    }
}

// The shortest vector from b to a, for any two points.
static inline void space_way(const struct space *space, const double a[3], const double b[3],
                             double out[3])
{
    for (int axis = 0; axis < 3; axis++)
        out[axis] = space->period[axis] > 0 ? remainder(a[axis] - b[axis], space->period[axis])
                                            : a[axis] - b[axis];
}

// Between any two points, wrapped or not.
static inline double space_distance(const struct space *space, const double a[3], const double b[3])
{
    double way[3];
    space_way(space, a, b, way);
    return sqrt(way[0] * way[0] + way[1] * way[1] + way[2] * way[2]);
}
