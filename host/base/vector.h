// Three-vectors as plain arrays of double.
#pragma once

#include <math.h>

static inline double vector_dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline double vector_length(const double a[3])
{
    return sqrt(vector_dot(a, a));
}

static inline void vector_subtract(const double a[3], const double b[3], double out[3])
{
    for (int axis = 0; axis < 3; axis++)
        out[axis] = a[axis] - b[axis];
}

static inline double vector_distance(const double a[3], const double b[3])
{
    return vector_length((const double[3]){a[0] - b[0], a[1] - b[1], a[2] - b[2]});
}

static inline void vector_cross(const double a[3], const double b[3], double out[3])
{
    out[0] = a[1] * b[2] - a[2] * b[1];
    out[1] = a[2] * b[0] - a[0] * b[2];
    out[2] = a[0] * b[1] - a[1] * b[0];
}

static inline void vector_normalize(double a[3])
{
    const double length = vector_length(a);
    for (int axis = 0; axis < 3; axis++)
        a[axis] /= length;
}

// Shortens it to `longest`, if it is longer.
static inline void vector_limit(double a[3], double longest)
{
    const double length = vector_length(a);
    for (int axis = 0; axis < 3 && length > longest; axis++)
        a[axis] *= longest / length;
}

// Completes a unit vector to a right-handed orthonormal frame.
static inline void vector_frame(const double unit[3], double first[3], double second[3])
{
    double helper[3] = {0, 0, 0};
    helper[fabs(unit[1]) < 0.9 ? 1 : 2] = 1;
    vector_cross(helper, unit, first);
    vector_normalize(first);
    vector_cross(unit, first, second);
}
