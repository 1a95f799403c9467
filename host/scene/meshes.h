// The mesh files that a scene names. Errors point at `node`, the emitter or collider.
#pragma once

#include "geometry/mesh.h"
#include "geometry/solid.h"
#include "scene/description.h"

// Fills an empty mesh, scaled and with z up. `size` is its longest side.
silt_status meshes_read(const tree *node, const struct file_keys *file, struct mesh *mesh,
                        double *size, silt_error *error);

// Its distance field, as by distance_grid_create. The caller frees the solid's distances.
silt_status meshes_sample(const tree *node, const struct mesh *mesh, double cell, double margin,
                          double thickness, struct solid *solid, bool *closed, silt_error *error);
