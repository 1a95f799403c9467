// The camera, and how it frames a subject.
#pragma once

#include "render/render.h"
#include "store/links.h"

struct camera {
    double eye[3];
    double right[3];
    double up[3];
    double forward[3];
    double distance; // to the target
    double slope;    // half of the picture's height, over the distance
    double aspect;   // width over height
    bool parallel;   // orthographic: all rays run along `forward`

    // The subject: a box round it, and how far it reaches toward each side of the picture.
    double low[3];
    double high[3];
    double reach[4];
    double center[3];
    double radius;
};

// Three steps: point the camera, show it the subject, and put it in its place.
silt_status camera_begin(struct camera *camera, const struct render_settings *settings,
                         double aspect, silt_error *error);
void camera_include(struct camera *camera, const double position[3], double radius);
silt_status camera_finish(struct camera *camera, const struct render_settings *settings,
                          silt_error *error);

// subject.c: includes a frame's grains, less any strays, and the meshes of a size with them.
void camera_include_frame(struct camera *camera, const struct snapshot *snapshot, bool colliders);
// The points that tethers hold on to, and the anchors of intact constraints unless that is NULL.
void camera_include_anchors(struct camera *camera, const struct snapshot *snapshot,
                            const struct links *links, const struct stored_pieces *pieces);

// Rays are traced in the subject's own units, where it fits the unit sphere.
static inline void camera_localize(const struct camera *camera, const double position[3],
                                   double local[3])
{
    for (int axis = 0; axis < 3; axis++)
        local[axis] = (position[axis] - camera->center[axis]) / camera->radius;
}

// The ray through a point of the picture, whose x and y run from -1 to 1, right and up.
void camera_ray(const struct camera *camera, double x, double y, double origin[3],
                double direction[3]);
// A unit vector, from its parts along the picture's right, its up, and toward the eye.
void camera_direction(const struct camera *camera, const double parts[3], double direction[3]);
void camera_describe(const struct camera *camera, tree *map);
