// Rigid pieces for Embree: each shape once, and an instance of it for each piece.
#pragma once

#include <embree3/rtcore.h>

#include "render/camera.h"

struct instanced_shape {
    RTCScene scene;
    float (*normals)[3]; // for each corner of each triangle
    double size;
};

// Starts zeroed.
struct instances {
    const struct stored_pieces *pieces;
    struct instanced_shape *shapes;
};

// Piece i gets the geometry id `first_id + i`, and `size` scales it about its centre. False if
// memory ran out. Free the instances even then.
bool instances_add(struct instances *instances, const struct stored_pieces *pieces, double size,
                   const struct camera *camera, RTCDevice device, RTCScene scene,
                   unsigned first_id);
// In the world, and of any length: the true normal of a piece where it was hit, and one that is
// smooth across gentle bends.
void instances_normals(const struct instances *instances, size_t piece, const struct RTCHit *found,
                       double flat[3], double smooth[3]);
void instances_free(struct instances *instances);
