// Runs the mesher's stages in turn.
#include "base/parallel.h"
#include "base/vector.h"
#include "surface/internal.h"

static void contour(void *context, size_t index)
{
    const struct mesher *mesher = context;
    contour_block(mesher, (struct block *)mesher->blocks.items + index);
}

static void drop(struct list *list)
{
    free(list->items);
    *list = (struct list){0};
}

static silt_status run_stages(struct mesher *mesher, double detail, struct surface *surface,
                              silt_error *error)
{
    TRY(bodies_find(mesher, error));
    TRY(facets_find(mesher, error));
    if (!blobs_place(mesher, detail) || !blocks_list(mesher))
        return FAIL_MEMORY(error);
    drop(&mesher->borders);
    cubes_fill(mesher->cubes);
    parallel_for(mesher->blocks.count, contour, mesher);
    drop(&mesher->blobs);
    drop(&mesher->members);
    TRY(stitch_blocks(mesher, surface, error));
    return shells_prune(mesher, surface) ? SILT_OK : FAIL_MEMORY(error);
}

static silt_status mesh_all(const struct snapshot *snapshot, double detail, struct surface *surface,
                            silt_error *error)
{
    struct mesher mesher = {snapshot, snapshot_column(snapshot, "position")->values,
                            snapshot_column(snapshot, "radius")->values};
    const silt_status status = run_stages(&mesher, isnan(detail) ? 1 : detail, surface, error);
    struct block *blocks = mesher.blocks.items;
    for (size_t b = 0; b < mesher.blocks.count; b++) {
        drop(&blocks[b].cells);
        drop(&blocks[b].vertices);
    }
    struct list *const lists[] = {&mesher.bodies, &mesher.borders, &mesher.parts,  &mesher.faces,
                                  &mesher.blobs,  &mesher.blocks,  &mesher.members};
    for (size_t k = 0; k < LENGTH(lists); k++)
        drop(lists[k]);
    free(mesher.grains);
    return status;
}

static bool copy_column(const struct column *column, size_t count, struct snapshot *copy)
{
    const size_t width = (size_t)column->width;
    struct column *own = &copy->columns[copy->column_count++];
    *own = *column;
    own->values = allocate(count, width * sizeof *own->values);
    if (own->values)
        memcpy(own->values, column->values, count * width * sizeof *own->values);
    return own->values;
}

silt_status surface_build(const struct snapshot *snapshot, double detail, struct surface *surface,
                          silt_error *error)
{
    const double *pieces = snapshot_pieces(snapshot);
    if (!pieces)
        return mesh_all(snapshot, detail, surface, error);
    static const char *const names[] = {SURFACE_FIELDS};
    struct column columns[LENGTH(names)];
    struct snapshot mud = *snapshot;
    mud.columns = columns;
    mud.column_count = 0;
    uint32_t *rows = allocate(snapshot->count, sizeof *rows);
    bool ready = rows;
    for (size_t k = 0; k < LENGTH(names) && ready; k++)
        if (snapshot_column(snapshot, names[k]))
            ready = copy_column(snapshot_column(snapshot, names[k]), snapshot->count, &mud);
    silt_status status = ready ? SILT_OK : FAIL_MEMORY(error);
    if (ready) {
        snapshot_drop_pieces(&mud);
        for (size_t row = 0, kept = 0; row < snapshot->count; row++)
            if (!(pieces[row] >= 0))
                rows[kept++] = row;
        status = mesh_all(&mud, detail, surface, error);
    }
    for (size_t v = 0; status == SILT_OK && v < surface->mesh.vertex_count; v++)
        surface->grains[v] = rows[surface->grains[v]];
    for (size_t c = 0; c < mud.column_count; c++)
        free(columns[c].values);
    free(rows);
    return status;
}

float *surface_normals(const struct surface *surface)
{
    const struct mesh *mesh = &surface->mesh;
    float *normals = allocate(mesh->vertex_count, 3 * sizeof *normals);
    if (!normals || mesh->triangle_count == 0)
        return normals;
    // Areas are relative to the first, so that a float holds them in any units.
    double normal[3];
    triangle_normal(mesh, 0, normal);
    const double unit = vector_length(normal);
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        triangle_normal(mesh, t, normal);
        for (int k = 0; k < 9; k++)
            normals[3 * (size_t)mesh->triangles[3 * t + k / 3] + k % 3] +=
                (float)(normal[k % 3] / unit);
    }
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        float *own = &normals[3 * v];
        const double length = vector_length((const double[]){own[0], own[1], own[2]});
        for (int axis = 0; axis < 3; axis++)
            own[axis] = surface->sharp[v] || !(length > 0) ? 0 : (float)(own[axis] / length);
    }
    return normals;
}

void surface_free(struct surface *surface)
{
    mesh_free(&surface->mesh);
    free(surface->grains);
    free(surface->fragments);
    free(surface->sharp);
    *surface = (struct surface){0};
}
