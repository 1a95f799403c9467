// The emitters that read a file: of particles, or of a mesh to fill.
#include "emit/internal.h"
#include "import/csv.h"
#include "scene/meshes.h"

static const double CELLS_ACROSS = 128;

static void convert_row(const struct file_keys *file, enum field field, double *row)
{
    const double scale = pow(file->scale, FIELDS[field].dimension.length);
    if (field == FIELD_ORIENT && file->up == UP_Y) { // a quarter turn about x, after its own
        const double q[4] = {row[3] + row[0], row[1] - row[2], row[2] + row[1], row[3] - row[0]};
        for (int k = 0; k < 4; k++)
            row[k] = q[k] * M_SQRT1_2;
    } else if (FIELDS[field].width == 3 && field != FIELD_DRAGSHAPE) {
        file_to_scene(file, scale, row);
    } else {
        row[0] *= scale;
    }
}

silt_status file_emit(const struct source *source, silt_error *error)
{
    const struct file_keys *file = &source->emitter->file;
    const struct particles *particles = source->particles;
    silt_error cause;
    const silt_status status =
        csv_read(file->path, source->particles, source->emission->warnings, &cause);
    if (status != SILT_OK)
        document_complain(document_key(source->emitter->node, "path"), error, "%s", cause.message);
    TRY(status);
    for (int field = 0; field < FIELD_COUNT; field++)
        for (size_t i = 0; i < particles->count && particles->values[field]; i++)
            convert_row(file, field, particles_row(particles, field, i));
    return SILT_OK;
}

static silt_status fill_mesh(const struct source *source, struct mesh *mesh, struct solid *grid,
                             silt_error *error)
{
    const struct emitter *emitter = source->emitter;
    double size = 0;
    bool closed = false;
    TRY(meshes_read(emitter->node, &emitter->file, mesh, &size, error));
    const double cell = size / CELLS_ACROSS;
    TRY(meshes_sample(emitter->node, mesh, cell, cell, cell, grid, &closed, error));
    if (!closed) {
        size_t edges = 0;
        TRY(mesh_open_edges(mesh, &edges, error));
        return REJECT(
            document_key(emitter->node, "path"), error,
            "the mesh is not closed (%zu of its edges are open), so it has no inside to fill",
            edges);
    }
    double low[3];
    double high[3];
    mesh_bounds(mesh, low, high);
    struct shape shape = shape_from_grid(grid);
    if (shape.field.depth < cell / 2)
        return REJECT(document_key(emitter->node, "path"), error,
                      "the mesh is too thin to fill: under 1/%.0f of its length everywhere",
                      CELLS_ACROSS);
    for (int axis = 0; axis < 3; axis++) {
        shape.center[axis] += emitter->origin[axis];
        TRY(fill_check_period(source, axis, high[axis] - low[axis], error));
    }
    return fill_shape(source, &shape, error);
}

silt_status mesh_emit(const struct source *source, silt_error *error)
{
    struct mesh mesh = {0};
    struct solid grid = {0};
    const silt_status status = fill_mesh(source, &mesh, &grid, error);
    mesh_free(&mesh);
    free((void *)grid.distances);
    return status;
}
