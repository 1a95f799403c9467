// Reads a scene's meshes, and samples their distances.
#include "scene/meshes.h"

#include "geometry/distance.h"
#include "import/mesh_file.h"
#include "scene/document.h"

silt_status meshes_read(const tree *node, const struct file_keys *file, struct mesh *mesh,
                        double *size, silt_error *error)
{
    silt_error cause;
    const silt_status status = mesh_file_read(file->path, mesh, &cause);
    if (status != SILT_OK) {
        document_complain(document_key(node, "path"), error, "%s", cause.message);
        return status;
    }
    for (size_t i = 0; i < mesh->vertex_count; i++)
        file_to_scene(file, file->scale, mesh->vertices + 3 * i);
    *size = mesh_size(mesh);
    if (!(*size > 1e-30 && *size < 1e30))
        return REJECT(document_key(node, "scale"), error,
                      "a mesh that is %g across is out of range", *size);
    return SILT_OK;
}

silt_status meshes_sample(const tree *node, const struct mesh *mesh, double cell, double margin,
                          double thickness, struct solid *solid, bool *closed, silt_error *error)
{
    struct distance_grid grid = {0};
    silt_error cause;
    const silt_status status = distance_grid_create(mesh, cell, margin, thickness, &grid, &cause);
    if (status != SILT_OK) {
        distance_grid_free(&grid);
        document_complain(document_key(node, "resolution"), error, "%s", cause.message);
        return status;
    }
    *closed = grid.closed;
    *solid = (struct solid){SOLID_GRID, .cell = grid.spacing, .distances = grid.values};
    for (int axis = 0; axis < 3; axis++) {
        solid->samples[axis] = grid.dims[axis];
        solid->half_size[axis] = (double)(grid.dims[axis] - 1) * grid.spacing / 2;
        solid->center[axis] = grid.origin[axis] + solid->half_size[axis];
    }
    return SILT_OK;
}
