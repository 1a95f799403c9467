// Reads the links under a frame's /connectivity.
#include "store/links.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "store/reading.h"

struct request {
    const struct snapshot *snapshot;
    struct links *links;
    silt_status status;
};

static bool holds_pairs(hid_t group, const char *name)
{
    const hid_t dataset = H5Dopen2(group, name, H5P_DEFAULT);
    const hid_t space = H5Dget_space(dataset);
    const hid_t type = H5Dget_type(dataset);
    hsize_t sizes[H5S_MAX_RANK] = {0};
    const bool pairs = H5Sget_simple_extent_dims(space, sizes, NULL) == 2 && sizes[1] == 2 &&
                       H5Tget_class(type) == H5T_INTEGER;
    H5Tclose(type);
    H5Sclose(space);
    H5Dclose(dataset);
    return pairs;
}

static bool find_row(const double *ids, size_t count, double id, uint32_t *row)
{
    size_t low = 0;
    size_t high = count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (ids[middle] < id)
            low = middle + 1;
        else
            high = middle;
    }
    *row = (uint32_t)low;
    return low < count && ids[low] == id;
}

static silt_status read_set(hid_t group, const struct snapshot *snapshot, struct link_set *set)
{
    const double *ids = snapshot_column(snapshot, "id")->values;
    const hssize_t size = reading_size(group, set->name);
    double *ends = allocate((size_t)size, sizeof *ends);
    set->rows = allocate((size_t)size, sizeof *set->rows);
    silt_status status = ends && set->rows ? SILT_OK : SILT_NO_MEMORY;
    if (status == SILT_OK && !reading_values(group, set->name, H5T_NATIVE_DOUBLE, size, ends))
        status = SILT_BAD_INPUT;
    for (hssize_t k = 0; k < size && status == SILT_OK; k += 2) {
        uint32_t *rows = set->rows + 2 * set->count;
        set->count += find_row(ids, snapshot->count, ends[k], &rows[0]) &&
                      find_row(ids, snapshot->count, ends[k + 1], &rows[1]);
    }
    free(ends);
    return status;
}

static silt_status add_set(hid_t group, const char *name, const struct request *request)
{
    struct links *links = request->links;
    struct link_set *sets = reallocate(links->sets, links->set_count + 1, sizeof *sets);
    if (!sets)
        return SILT_NO_MEMORY;
    links->sets = sets;
    struct link_set *set = &sets[links->set_count++];
    *set = (struct link_set){strdup(name)};
    return set->name ? read_set(group, request->snapshot, set) : SILT_NO_MEMORY;
}

static herr_t visit_set(hid_t group, const char *name, const H5L_info_t *link, void *context)
{
    (void)link;
    struct request *request = context;
    const char *const *wanted = request->links->wanted;
    if ((!wanted || text_index(name, wanted) >= 0) && holds_pairs(group, name))
        request->status = add_set(group, name, request);
    return request->status == SILT_OK ? 0 : -1;
}

static silt_status read_tethers(hid_t file, const struct snapshot *snapshot, struct links *links)
{
    const hssize_t count = reading_size(file, "/connectivity/tethers");
    if (count <= 0)
        return SILT_OK;
    double *ids = allocate((size_t)count, sizeof *ids);
    double *points = links->tether_points = allocate((size_t)count, sizeof(double[3]));
    links->tether_rows = allocate((size_t)count, sizeof *links->tether_rows);
    silt_status status = ids && points && links->tether_rows ? SILT_OK : SILT_NO_MEMORY;
    if (status == SILT_OK &&
        !(reading_values(file, "/connectivity/tethers", H5T_NATIVE_DOUBLE, count, ids) &&
          reading_values(file, "/connectivity/tether_points", H5T_NATIVE_DOUBLE, 3 * count,
                         points)))
        status = SILT_BAD_INPUT;
    for (hssize_t k = 0; k < count && status == SILT_OK; k++) {
        if (!isfinite(points[3 * k] + points[3 * k + 1] + points[3 * k + 2]))
            status = SILT_BAD_INPUT;
        memmove(&points[3 * links->tether_count], &points[3 * k], sizeof(double[3]));
        links->tether_count += find_row(snapshot_column(snapshot, "id")->values, snapshot->count,
                                        ids[k], &links->tether_rows[links->tether_count]);
    }
    free(ids);
    return status;
}

static silt_status read_sets(hid_t file, int version, void *context)
{
    (void)version;
    struct request *request = context;
    if (H5Lexists(file, "/connectivity", H5P_DEFAULT) <= 0)
        return SILT_OK;
    const herr_t visited = H5Literate_by_name(file, "/connectivity", H5_INDEX_NAME, H5_ITER_INC,
                                              NULL, visit_set, request, H5P_DEFAULT);
    TRY(request->status);
    return visited >= 0 ? read_tethers(file, request->snapshot, request->links) : SILT_BAD_INPUT;
}

silt_status links_read(const char *path, const struct snapshot *snapshot, struct links *links,
                       silt_error *error)
{
    return reading_open(path, read_sets, &(struct request){snapshot, links, SILT_OK}, error);
}

void links_free(struct links *links)
{
    for (size_t i = 0; i < links->set_count; i++) {
        free(links->sets[i].name);
        free(links->sets[i].rows);
    }
    free(links->sets);
    free(links->tether_rows);
    free(links->tether_points);
    *links = (struct links){0};
}
