// Points the camera, and moves it back until the subject just fits.
#include "render/camera.h"

#include <stdio.h>
#include <string.h>

#include "base/number.h"
#include "base/vector.h"

#define DEGREE (M_PI / 180)
#define USUAL_FOV 30.0
#define FILL 0.88 // of the picture's width or height

static const char *const VIEW_NAMES[] = {"top", "side", "iso", NULL};
static const double VIEW_ANGLES[][2] = {{0, 90}, {0, 0}, {45, 35.264389682754654}};

// +z is up in the picture, or +y when looking along z.
static void look_along(struct camera *camera, const double forward[3])
{
    memcpy(camera->forward, forward, sizeof camera->forward);
    vector_normalize(camera->forward);
    const bool vertical = hypot(camera->forward[0], camera->forward[1]) < 1e-9;
    vector_cross(camera->forward, (const double[]){0, vertical, !vertical}, camera->right);
    vector_normalize(camera->right);
    vector_cross(camera->right, camera->forward, camera->up);
}

static bool read_angles(const char *view, double angles[2])
{
    const int named = text_index(view, VIEW_NAMES);
    if (named >= 0) {
        memcpy(angles, VIEW_ANGLES[named], sizeof *VIEW_ANGLES);
        return true;
    }
    const size_t length = strcspn(view, ",");
    char azimuth[64];
    snprintf(azimuth, sizeof azimuth, "%.*s", (int)length, view);
    return view[length] && number_parse(azimuth, &angles[0]) &&
           number_parse(view + length + 1, &angles[1]) && fabs(angles[1]) <= 90;
}

silt_status camera_begin(struct camera *camera, const struct render_settings *settings,
                         double aspect, silt_error *error)
{
    const char *view = settings->view ? settings->view : "iso";
    double angles[2];
    if (!read_angles(view, angles))
        return FAIL(error, SILT_BAD_INPUT,
                    "--view takes top, side, iso, or AZIMUTH,ELEVATION in degrees, not '%s'", view);
    *camera = (struct camera){.aspect = aspect};
    const double azimuth = angles[0] * DEGREE;
    const double elevation = angles[1] * DEGREE;
    camera->forward[0] = -sin(azimuth) * cos(elevation);
    camera->forward[1] = cos(azimuth) * cos(elevation);
    camera->forward[2] = -sin(elevation);
    camera->right[0] = cos(azimuth);
    camera->right[1] = sin(azimuth);
    vector_cross(camera->right, camera->forward, camera->up);

    const bool square_on = strcmp(view, "top") == 0 || strcmp(view, "side") == 0;
    camera->parallel = isnan(settings->fov) ? square_on : settings->fov < 0.01;
    camera->slope = tan((settings->fov >= 0.01 ? settings->fov : USUAL_FOV) * DEGREE / 2);
    for (int axis = 0; axis < 3; axis++) {
        camera->low[axis] = INFINITY;
        camera->high[axis] = -INFINITY;
    }
    for (int side = 0; side < 4; side++)
        camera->reach[side] = -INFINITY;
    return SILT_OK;
}

// The slope of the sides of the part of the view that the subject may fill: along x, then y.
static double side_slope(const struct camera *camera, int along)
{
    return FILL * camera->slope * (along == 0 ? camera->aspect : 1);
}

// A sphere is inside the side x = eye_x + slope (z - eye_z) if
// x - slope z + radius sqrt(1 + slope^2) <= eye_x - slope eye_z. `reach` keeps the left side's
// most.
void camera_include(struct camera *camera, const double position[3], double radius)
{
    for (int axis = 0; axis < 3; axis++) {
        camera->low[axis] = fmin(camera->low[axis], position[axis] - radius);
        camera->high[axis] = fmax(camera->high[axis], position[axis] + radius);
    }
    const double depth = vector_dot(position, camera->forward);
    for (int along = 0; along < 2; along++) {
        const double slope = camera->parallel ? 0 : side_slope(camera, along);
        const double across = vector_dot(position, along == 0 ? camera->right : camera->up);
        const double rest = radius * sqrt(1 + slope * slope) - slope * depth;
        double *reach = &camera->reach[2 * along];
        reach[0] = fmax(reach[0], rest + across);
        reach[1] = fmax(reach[1], rest - across);
    }
}

// Sets the distance, and the target at the depth of the subject's centre.
static void fit(struct camera *camera, double target[3])
{
    const double depth = vector_dot(camera->center, camera->forward);
    double middle[2];
    for (int along = 0; along < 2; along++) {
        const double *reach = &camera->reach[2 * along];
        const double back = (reach[0] + reach[1]) / (2 * side_slope(camera, along));
        camera->distance = fmax(camera->distance, camera->parallel ? back : back + depth);
        middle[along] = (reach[0] - reach[1]) / 2;
    }
    for (int axis = 0; axis < 3; axis++)
        target[axis] = middle[0] * camera->right[axis] + middle[1] * camera->up[axis] +
                       depth * camera->forward[axis];
}

silt_status camera_finish(struct camera *camera, const struct render_settings *settings,
                          silt_error *error)
{
    double half[3];
    for (int axis = 0; axis < 3; axis++) {
        half[axis] = (camera->high[axis] - camera->low[axis]) / 2;
        camera->center[axis] = camera->low[axis] + half[axis];
    }
    camera->radius = vector_length(half);
    if (!(camera->radius > 0 && isfinite(camera->radius)))
        return FAIL(error, SILT_BAD_INPUT, "the grains are too far from the origin to be drawn");

    const bool placed = !isnan(*settings->eye);
    double target[3];
    memcpy(target, camera->center, sizeof target);
    if (!placed)
        fit(camera, target);
    if (!isnan(*settings->target))
        memcpy(target, settings->target, sizeof target);
    if (placed) {
        double forward[3];
        for (int axis = 0; axis < 3; axis++)
            forward[axis] = target[axis] - settings->eye[axis];
        camera->distance = vector_length(forward);
        if (!(camera->distance > 0 && camera->distance < 1e6 * camera->radius))
            return FAIL(
                error, SILT_BAD_INPUT,
                "--eye is at the target, or over a million times the subject's size from it");
        look_along(camera, forward);
    }
    if (camera->parallel)
        camera->distance /= settings->zoom;
    else
        camera->slope /= settings->zoom;
    for (int axis = 0; axis < 3; axis++)
        camera->eye[axis] = target[axis] - camera->distance * camera->forward[axis];
    return SILT_OK;
}

void camera_ray(const struct camera *camera, double x, double y, double origin[3],
                double direction[3])
{
    camera_localize(camera, camera->eye, origin);
    // Parallel rays start well before the subject, wherever the eye is.
    const double back = camera->parallel ? vector_dot(origin, camera->forward) + 8 : 0;
    for (int axis = 0; axis < 3; axis++) {
        const double across =
            camera->slope * (x * camera->aspect * camera->right[axis] + y * camera->up[axis]);
        direction[axis] = camera->forward[axis] + (camera->parallel ? 0 : across);
        if (camera->parallel)
            origin[axis] +=
                across * camera->distance / camera->radius - back * camera->forward[axis];
    }
    vector_normalize(direction);
}

void camera_direction(const struct camera *camera, const double parts[3], double direction[3])
{
    for (int axis = 0; axis < 3; axis++)
        direction[axis] = parts[0] * camera->right[axis] + parts[1] * camera->up[axis] -
                          parts[2] * camera->forward[axis];
    vector_normalize(direction);
}

void camera_describe(const struct camera *camera, tree *map)
{
    double target[3];
    for (int axis = 0; axis < 3; axis++)
        target[axis] = camera->eye[axis] + camera->distance * camera->forward[axis];
    tree_add_numbers(map, "eye", camera->eye, 3);
    tree_add_numbers(map, "target", target, 3);
    tree_add_number(map, "fov", camera->parallel ? 0 : 2 * atan(camera->slope) / DEGREE);
    tree_add_number(map, "height", 2 * camera->slope * camera->distance);
}
