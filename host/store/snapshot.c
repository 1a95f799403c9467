// Reads a whole frame back.
#include "store/snapshot.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "store/reading.h"

struct request {
    const char *const *names;
    struct snapshot *snapshot;
    silt_status status;
};

static silt_status need(bool found)
{
    return found ? SILT_OK : SILT_BAD_INPUT;
}

static bool read_doubles(hid_t parent, const char *path, hssize_t count, double *values)
{
    return reading_values(parent, path, H5T_NATIVE_DOUBLE, count, values);
}

// Allocates for a dataset of any number of rows.
static silt_status read_rows(hid_t parent, const char *path, hid_t type, size_t width, void **rows,
                             size_t *count)
{
    const hssize_t size = reading_size(parent, path);
    TRY(need(size >= 0 && (size_t)size % width == 0));
    *rows = allocate((size_t)size, H5Tget_size(type));
    if (!*rows)
        return SILT_NO_MEMORY;
    *count = (size_t)size / width;
    return need(reading_values(parent, path, type, size, *rows));
}

static silt_status read_column(hid_t group, struct column *column, size_t count)
{
    const hid_t dataset = H5Dopen2(group, "value", H5P_DEFAULT);
    const hid_t space = H5Dget_space(dataset);
    const hid_t type = H5Dget_type(dataset);
    hsize_t sizes[H5S_MAX_RANK] = {0, 0, 1};
    const int rank = H5Sget_simple_extent_dims(space, sizes, NULL);
    column->integer = H5Tget_class(type) == H5T_INTEGER;
    column->single = H5Tget_size(type) <= 4;
    H5Tclose(type);
    H5Sclose(space);
    H5Dclose(dataset);
    TRY(need((rank == 2 || rank == 3) && sizes[0] == 1 && sizes[1] == count && sizes[2] >= 1 &&
             sizes[2] <= 1024));
    column->width = (int)sizes[2];
    size_t rows = 0;
    return read_rows(group, "value", H5T_NATIVE_DOUBLE, sizes[2], (void **)&column->values, &rows);
}

// NULL if there is no memory.
static struct column *new_column(struct snapshot *snapshot, const char *name)
{
    struct column *columns =
        reallocate(snapshot->columns, snapshot->column_count + 1, sizeof *columns);
    if (!columns)
        return NULL;
    snapshot->columns = columns;
    columns[snapshot->column_count] = (struct column){strdup(name), 1};
    return columns[snapshot->column_count].name ? &columns[snapshot->column_count++] : NULL;
}

static silt_status add_column(hid_t all, const char *name, struct snapshot *snapshot)
{
    struct column *column = new_column(snapshot, name);
    if (!column)
        return SILT_NO_MEMORY;
    const hid_t group = H5Gopen2(all, name, H5P_DEFAULT);
    const silt_status status = read_column(group, column, snapshot->count);
    H5Gclose(group);
    TRY(status);
    // Consumers index these without asking.
    static const char *const vectors[] = {"position", "velocity", "cell_offset", "image", NULL};
    return need(text_index(name, vectors) < 0 || column->width == 3);
}

static herr_t visit_column(hid_t all, const char *name, const H5L_info_t *link, void *context)
{
    (void)link;
    struct request *request = context;
    if (strcmp(name, "box") != 0 && (!request->names || text_index(name, request->names) >= 0))
        request->status = add_column(all, name, request->snapshot);
    return request->status == SILT_OK ? 0 : -1;
}

static silt_status read_domain(hid_t file, struct snapshot *snapshot)
{
    if (reading_size(file, "/particles/all/box/edges/value") < 0)
        return SILT_OK;
    TRY(need(read_doubles(file, "/particles/all/box/edges/value", 3, snapshot->domain_edges) &&
             read_doubles(file, "/parameters/silt/domain_min", 3, snapshot->domain_min)));
    char boundary[3][16] = {""};
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, sizeof *boundary);
    const hid_t attribute =
        H5Aopen_by_name(file, "/particles/all/box", "boundary", H5P_DEFAULT, H5P_DEFAULT);
    const hid_t space = H5Aget_space(attribute);
    const bool read =
        H5Sget_simple_extent_npoints(space) == 3 && H5Aread(attribute, type, boundary) >= 0;
    H5Sclose(space);
    H5Aclose(attribute);
    H5Tclose(type);
    for (int axis = 0; axis < 3; axis++) {
        if (strcmp(boundary[axis], "periodic") == 0) {
            snapshot->space.origin[axis] = snapshot->domain_min[axis];
            snapshot->space.period[axis] = snapshot->domain_edges[axis];
        }
    }
    return need(read);
}

static silt_status read_collider(hid_t group, struct scenery *collider)
{
    collider->is_plane = reading_size(group, "normal") >= 0;
    if (collider->is_plane)
        return need(read_doubles(group, "point", 3, collider->point) &&
                    read_doubles(group, "normal", 3, collider->normal));
    struct mesh *mesh = &collider->mesh;
    TRY(read_rows(group, "vertices", H5T_NATIVE_DOUBLE, 3, (void **)&mesh->vertices,
                  &mesh->vertex_count));
    TRY(read_rows(group, "triangles", H5T_NATIVE_UINT32, 3, (void **)&mesh->triangles,
                  &mesh->triangle_count));
    for (size_t k = 0; k < 3 * mesh->triangle_count; k++)
        TRY(need(mesh->triangles[k] < mesh->vertex_count));
    return SILT_OK;
}

static silt_status read_colliders(hid_t file, struct snapshot *snapshot)
{
    H5G_info_t info;
    if (H5Gget_info_by_name(file, "/colliders", &info, H5P_DEFAULT) < 0)
        return SILT_OK;
    snapshot->colliders = allocate(info.nlinks, sizeof *snapshot->colliders);
    if (!snapshot->colliders)
        return SILT_NO_MEMORY;
    while (snapshot->collider_count < info.nlinks) {
        char path[64];
        snprintf(path, sizeof path, "/colliders/%zu", snapshot->collider_count);
        const hid_t group = H5Gopen2(file, path, H5P_DEFAULT);
        const silt_status status =
            read_collider(group, &snapshot->colliders[snapshot->collider_count++]);
        H5Gclose(group);
        TRY(status);
    }
    return SILT_OK;
}

static silt_status read_frame(hid_t file, int version, void *context)
{
    (void)version;
    struct request *request = context;
    struct snapshot *snapshot = request->snapshot;
    const hssize_t count = reading_size(file, "/particles/all/id/value");
    TRY(need(count >= 0 && reading_size(file, "/particles/all/position/value") == 3 * count &&
             reading_values(file, "/particles/all/id/step", H5T_NATIVE_INT64, 1, &snapshot->step) &&
             read_doubles(file, "/particles/all/id/time", 1, &snapshot->time) &&
             read_doubles(file, "/parameters/silt/fps", 1, &snapshot->fps)));
    snapshot->count = (size_t)count;
    const herr_t visited = H5Literate_by_name(file, "/particles/all", H5_INDEX_NAME, H5_ITER_INC,
                                              NULL, visit_column, request, H5P_DEFAULT);
    TRY(request->status);
    TRY(need(visited >= 0));
    TRY(read_domain(file, snapshot));
    TRY(read_rows(file, "/parameters/silt/water_max", H5T_NATIVE_DOUBLE, 1,
                  (void **)&snapshot->water_max, &snapshot->material_count));
    if (reading_size(file, "/fracture/sites") >= 0)
        TRY(read_rows(file, "/fracture/sites", H5T_NATIVE_DOUBLE, 3, (void **)&snapshot->sites,
                      &snapshot->site_count));
    return read_colliders(file, snapshot);
}

silt_status snapshot_read(const char *path, const char *const *names, struct snapshot *snapshot,
                          silt_error *error)
{
    return reading_open(path, read_frame, &(struct request){names, snapshot, SILT_OK}, error);
}

const struct column *snapshot_column(const struct snapshot *snapshot, const char *name)
{
    for (size_t i = 0; i < snapshot->column_count; i++)
        if (strcmp(snapshot->columns[i].name, name) == 0)
            return &snapshot->columns[i];
    return NULL;
}

bool snapshot_add(struct snapshot *snapshot, const char *name, double *values)
{
    struct column *column = values ? new_column(snapshot, name) : NULL;
    if (column)
        column->values = values;
    else
        free(values);
    return column != NULL;
}

double snapshot_wetness(const struct snapshot *snapshot, const struct column *water,
                        const struct column *species, size_t row)
{
    const double material = species ? species->values[row] : 0;
    if (!water || !(material >= 0 && material < (double)snapshot->material_count))
        return 0;
    const double most = snapshot->water_max[(size_t)material];
    return most > 1 ? fmin(fmax((water->values[row] - 1) / (most - 1), 0), 1) : 0;
}

const double *snapshot_pieces(const struct snapshot *snapshot)
{
    const struct column *column = snapshot_column(snapshot, "piece");
    return column && column->width == 1 ? column->values : NULL;
}

void snapshot_drop_pieces(struct snapshot *snapshot)
{
    const double *pieces = snapshot_pieces(snapshot);
    if (!pieces)
        return;
    size_t kept = 0;
    for (size_t row = 0; row < snapshot->count; row++) {
        if (pieces[row] >= 0)
            continue;
        for (size_t c = 0; c < snapshot->column_count; c++) {
            const size_t width = (size_t)snapshot->columns[c].width;
            double *values = snapshot->columns[c].values;
            memmove(&values[kept * width], &values[row * width], width * sizeof *values);
        }
        kept++;
    }
    snapshot->count = kept;
}

void snapshot_free(struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->column_count; i++) {
        free(snapshot->columns[i].name);
        free(snapshot->columns[i].values);
    }
    for (size_t i = 0; i < snapshot->collider_count; i++)
        mesh_free(&snapshot->colliders[i].mesh);
    free(snapshot->columns);
    free(snapshot->colliders);
    free(snapshot->water_max);
    free(snapshot->sites);
    *snapshot = (struct snapshot){0};
}

struct component_name component_name(int width, int component)
{
    if (width == 6)
        return (struct component_name){{"xxxyyz"[component], "xyzyzz"[component]}};
    if (width <= 4)
        return (struct component_name){{"xyzw"[component]}};
    struct component_name name;
    snprintf(name.text, sizeof name.text, "%d", component);
    return name;
}
