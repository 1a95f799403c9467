// Both tests first move the point to the origin.
#include "geometry/triangle.h"

#include <stdbool.h>

#include "base/order.h"

static void recenter(const struct triangle *triangle, const double point[3], double corners[3][3])
{
    for (int corner = 0; corner < 3; corner++)
        for (int axis = 0; axis < 3; axis++)
            corners[corner][axis] = triangle->corners[corner][axis] - point[axis];
}

static double try_edge(const double start[3], const double edge[3], double best, double offset[3])
{
    const double along = -vector_dot(start, edge), whole = vector_dot(edge, edge);
    const double share = along <= 0 ? 0 : (along >= whole ? 1 : along / whole);
    double place[3];
    for (int axis = 0; axis < 3; axis++)
        place[axis] = start[axis] + share * edge[axis];
    const double squared = vector_dot(place, place);
    if (squared > best)
        return best;
    for (int axis = 0; axis < 3; axis++)
        offset[axis] = place[axis];
    return squared;
}

double triangle_nearest(const struct triangle *triangle, const double point[3], double offset[3])
{
    double corners[3][3], edges[3][3], normal[3];
    recenter(triangle, point, corners);
    for (int k = 0; k < 3; k++)
        for (int axis = 0; axis < 3; axis++)
            edges[k][axis] = triangle->corners[(k + 1) % 3][axis] - triangle->corners[k][axis];
    vector_cross(edges[0], edges[1], normal);
    const double normal_squared = vector_dot(normal, normal);
    // A needle's normal is rounding noise.
    const bool needle =
        normal_squared <= 1e-20 * vector_dot(edges[0], edges[0]) * vector_dot(edges[1], edges[1]);
    double best = INFINITY;
    for (int k = 0; k < 3; k++) {
        double outward[3];
        vector_cross(edges[k], normal, outward);
        if (needle || vector_dot(outward, corners[k]) < 0)
            best = try_edge(corners[k], edges[k], best, offset);
    }
    if (best < INFINITY)
        return best;
    const double share = vector_dot(corners[0], normal) / normal_squared;
    for (int axis = 0; axis < 3; axis++)
        offset[axis] = share * normal[axis];
    return vector_dot(offset, offset);
}

// Twice the area of (origin, a, b) from above, by Kahan's method: its sign is exact.
static double area(const double a[3], const double b[3])
{
    const double product = a[1] * b[0];
    return fma(a[0], b[1], -product) - fma(a[1], b[0], -product);
}

// Which way an edge passes the origin. For a tie, the origin moves to (e, e * e) for a tiny e.
static int turn(const double a[3], const double b[3])
{
    const double first = a[0] * b[1], second = a[1] * b[0];
    if (first != second)
        return COMPARE(first, second);
    const double exact = area(a, b);
    if (exact != 0)
        return COMPARE(exact, 0);
    return a[1] != b[1] ? COMPARE(a[1], b[1]) : COMPARE(b[0], a[0]);
}

int triangle_crossing(const struct triangle *triangle, const double point[3])
{
    double corners[3][3];
    recenter(triangle, point, corners);
    const double *a = corners[0], *b = corners[1], *c = corners[2];
    const int facing = turn(a, b);
    if (turn(b, c) != facing || turn(c, a) != facing)
        return 0;
    const double height = area(b, c) * a[2] + area(c, a) * b[2] + area(a, b) * c[2];
    return facing * height > 0 ? facing : 0;
}
