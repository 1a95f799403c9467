// A ray is tested against the unit sphere, in each ellipsoid's own frame.
#include "render/ellipsoids.h"

#include <stdio.h>

#include "base/memory.h"
#include "base/number.h"

#define THINNEST 0.06 // of the longest axis, for a shape that comes from drag

silt_status ellipsoids_parse(const char *text, double proportions[3], silt_error *error)
{
    memset(proportions, 0, sizeof(double[3]));
    if (strcmp(text, "dragshape") == 0)
        return SILT_OK;
    const char *next = text;
    for (int axis = 0; axis < 3; axis++) {
        const size_t length = strcspn(next, ",");
        char word[64];
        snprintf(word, sizeof word, "%.*s", (int)length, next);
        if (next[length] != (axis < 2 ? ',' : 0) || !number_parse(word, &proportions[axis]) ||
            !(proportions[axis] > 0))
            return FAIL(error, SILT_BAD_INPUT,
                        "--ellipsoids takes dragshape, or three proportions above 0 as X,Y,Z, not "
                        "'%s'",
                        text);
        next += length + 1;
    }
    return SILT_OK;
}

static const double *rows_of(const struct snapshot *snapshot, const char *name, int width)
{
    const struct column *column = snapshot_column(snapshot, name);
    return column && column->width == width ? column->values : NULL;
}

silt_status ellipsoids_need(const double proportions[3], const struct series *series,
                            const struct snapshot *snapshot, silt_error *error)
{
    if (*proportions > 0)
        return SILT_OK;
    TRY(series_need(series, snapshot, "dragshape", error));
    if (!rows_of(snapshot, "dragshape", 3))
        return FAIL(error, SILT_BAD_INPUT, "%s: dragshape does not have three numbers a particle",
                    series->path.data);
    return SILT_OK;
}

// Drag along an axis goes as the area across it, which is the volume over that axis.
static void shape_of_drag(const double drag[3], double half[3])
{
    const double least = fmin(drag[0], fmin(drag[1], drag[2]));
    for (int axis = 0; axis < 3; axis++)
        half[axis] = drag[axis] > least ? fmin(fmax(least / drag[axis], THINNEST), 1) : 1;
}

struct ellipsoid *ellipsoids_create(const double proportions[3], double size,
                                    const struct snapshot *snapshot, const struct camera *camera)
{
    const double *position = rows_of(snapshot, "position", 3);
    const double *radius = snapshot_column(snapshot, "radius")->values;
    const double *orient = rows_of(snapshot, "orient", 4),
                 *drag = rows_of(snapshot, "dragshape", 3);
    const double *pieces = snapshot_pieces(snapshot);
    const double longest = fmax(proportions[0], fmax(proportions[1], proportions[2]));
    struct ellipsoid *ellipsoids = allocate(snapshot->count, sizeof *ellipsoids);
    for (size_t i = 0; ellipsoids && i < snapshot->count; i++) {
        struct ellipsoid *ellipsoid = &ellipsoids[i];
        if (pieces && pieces[i] >= 0)
            continue;
        camera_localize(camera, &position[3 * i], ellipsoid->center);
        turn_compose(orient ? &orient[4 * i] : NO_TURN, NO_TURN, ellipsoid->orient);
        if (isnan(ellipsoid->orient[3]))
            memcpy(ellipsoid->orient, NO_TURN, sizeof NO_TURN);
        if (longest == 0)
            shape_of_drag(&drag[3 * i], ellipsoid->half);
        for (int axis = 0; axis < 3; axis++)
            ellipsoid->half[axis] = size * radius[i] / camera->radius *
                                    (longest ? proportions[axis] / longest : ellipsoid->half[axis]);
    }
    return ellipsoids;
}

// Embree leaves out what has no valid bounds.
static void bound(const struct RTCBoundsFunctionArguments *call)
{
    const struct ellipsoid *ellipsoid = (struct ellipsoid *)call->geometryUserPtr + call->primID;
    const struct matrix axes =
        matrix_multiply(matrix_of_turn(ellipsoid->orient), matrix_diagonal(ellipsoid->half));
    float low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        const double reach = *ellipsoid->half > 0 ? vector_length(axes.at[axis]) : NAN;
        low[axis] = (float)(ellipsoid->center[axis] - reach);
        high[axis] = (float)(ellipsoid->center[axis] + reach);
    }
    *call->bounds_o = (struct RTCBounds){low[0], low[1], low[2], 0, high[0], high[1], high[2], 0};
}

// Where a ray enters, if that is within its reach.
static bool enters(const struct ellipsoid *ellipsoid, const struct RTCRay *ray, double *distance,
                   double normal[3])
{
    double start[3], step[3], nearest[3];
    vector_subtract((const double[3]){ray->org_x, ray->org_y, ray->org_z}, ellipsoid->center,
                    start);
    turn_vector_back(ellipsoid->orient, start, start);
    turn_vector_back(ellipsoid->orient, (const double[3]){ray->dir_x, ray->dir_y, ray->dir_z},
                     step);
    for (int axis = 0; axis < 3; axis++) {
        start[axis] /= ellipsoid->half[axis];
        step[axis] /= ellipsoid->half[axis];
    }
    const double middle = -vector_dot(start, step) / vector_dot(step, step);
    for (int axis = 0; axis < 3; axis++)
        nearest[axis] = start[axis] + middle * step[axis];
    *distance = middle - sqrt((1 - vector_dot(nearest, nearest)) / vector_dot(step, step));
    if (!(*distance > ray->tnear && *distance < ray->tfar))
        return false;
    for (int axis = 0; axis < 3; axis++)
        normal[axis] = (start[axis] + *distance * step[axis]) / ellipsoid->half[axis];
    turn_vector(ellipsoid->orient, normal, normal);
    return true;
}

// Rays come one at a time.
static void intersect(const struct RTCIntersectFunctionNArguments *call)
{
    struct RTCRayHit *query = (struct RTCRayHit *)call->rayhit;
    double distance = 0, normal[3];
    if (!enters((struct ellipsoid *)call->geometryUserPtr + call->primID, &query->ray, &distance,
                normal))
        return;
    query->ray.tfar = (float)distance;
    query->hit = (struct RTCHit){(float)normal[0],       (float)normal[1],
                                 (float)normal[2],       .primID = call->primID,
                                 .geomID = call->geomID, .instID = {RTC_INVALID_GEOMETRY_ID}};
}

static void occlude(const struct RTCOccludedFunctionNArguments *call)
{
    struct RTCRay *ray = (struct RTCRay *)call->ray;
    double distance = 0, normal[3];
    if (enters((struct ellipsoid *)call->geometryUserPtr + call->primID, ray, &distance, normal))
        ray->tfar = -INFINITY;
}

RTCGeometry ellipsoids_geometry(RTCDevice device, struct ellipsoid *ellipsoids, size_t count)
{
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_USER);
    rtcSetGeometryUserPrimitiveCount(geometry, (unsigned)count);
    rtcSetGeometryUserData(geometry, ellipsoids);
    rtcSetGeometryBoundsFunction(geometry, bound, NULL);
    rtcSetGeometryIntersectFunction(geometry, intersect);
    rtcSetGeometryOccludedFunction(geometry, occlude);
    return geometry;
}
