// Grains as ellipsoids that turn with their `orient`.
#pragma once

#include <embree3/rtcore.h>

#include "render/camera.h"

// In the subject's units.
struct ellipsoid {
    double center[3];
    double half[3]; // zero for one that is not drawn
    double orient[4];
};

// Reads "X,Y,Z". For "dragshape" it gives zeros, which stand for each grain's own.
silt_status ellipsoids_parse(const char *text, double proportions[3], silt_error *error);
// Fails unless the frame has the fields that they need.
silt_status ellipsoids_need(const double proportions[3], const struct series *series,
                            const struct snapshot *snapshot, silt_error *error);
// One for each row, whose longest half-axis is `size` times its radius. NULL if memory ran out.
struct ellipsoid *ellipsoids_create(const double proportions[3], double size,
                                    const struct snapshot *snapshot, const struct camera *camera);
// Borrows them.
RTCGeometry ellipsoids_geometry(RTCDevice device, struct ellipsoid *ellipsoids, size_t count);
