// Verifies checkpoints, and reads them back.
#include <string.h>

#include "model/state.h"
#include "store/checkpoint.h"
#include "store/reading.h"

static silt_status refuse(const struct checkpoint *checkpoint, silt_status status,
                          silt_error *error)
{
    if (status == SILT_NO_MEMORY)
        return FAIL(error, status, "out of memory for %s", checkpoint->path);
    if (status != SILT_OK)
        return FAIL(error, status, "%s is damaged: part of the checkpoint cannot be read",
                    checkpoint->path);
    return SILT_OK;
}

static herr_t read_extra(hid_t group, const char *name, const H5L_info_t *link, void *extras)
{
    (void)link;
    const hid_t dataset = H5Dopen2(group, name, H5P_DEFAULT);
    const hid_t space = H5Dget_space(dataset);
    hsize_t sizes[2] = {0, 0};
    const bool shaped = H5Sget_simple_extent_ndims(space) == 2 &&
                        H5Sget_simple_extent_dims(space, sizes, NULL) >= 0;
    H5Sclose(space);
    H5Dclose(dataset);
    double *values = shaped ? extras_add(extras, name, sizes[0], sizes[1]) : NULL;
    return values && reading_values(group, name, H5T_NATIVE_DOUBLE, (hssize_t)(sizes[0] * sizes[1]),
                                    values)
               ? 0
               : -1;
}

static bool read_extras(hid_t file, const char *path, struct extras *extras)
{
    return H5Literate_by_name(file, path, H5_INDEX_NAME, H5_ITER_INC, NULL, read_extra, extras,
                              H5P_DEFAULT) >= 0;
}

static bool read_ledger(hid_t file, struct ledger *ledger)
{
    const hssize_t size = reading_size(file, "/checkpoint/frames");
    if (size < 0 || size % 2 || !reading_text(file, "/checkpoint/index", &ledger->index))
        return false;
    const size_t count = (size_t)size / 2;
    struct ledger_entry *entries = allocate(count, sizeof *entries);
    ledger->entries = (struct list){entries, count, count};
    bool sound =
        entries && reading_values(file, "/checkpoint/frames", H5T_NATIVE_INT64, size, entries);
    for (size_t k = 0; k < count && sound; k++)
        sound = (uint64_t)entries[k].index_length <= ledger->index.length;
    return sound;
}

static silt_status read_head(struct checkpoint *checkpoint, silt_error *error)
{
    const hid_t file = checkpoint->file;
    const char *path = checkpoint->path;
    int version = 0;
    checkpoint->damaged = file < 0;
    if (file < 0)
        return FAIL(error, SILT_BAD_INPUT, "%s is cut short, or is not an HDF5 file", path);
    if (reading_parameter(file, "format_version", H5T_NATIVE_INT, &version) &&
        version > CHECKPOINT_VERSION)
        return FAIL(error, SILT_BAD_INPUT,
                    "%s is checkpoint format version %d, and this silt reads up to %d", path,
                    version, CHECKPOINT_VERSION);
    if (version < 1 || H5Lexists(file, "checkpoint", H5P_DEFAULT) <= 0)
        return FAIL(error, SILT_BAD_INPUT, "%s is an HDF5 file, but not a silt checkpoint", path);
    checkpoint->damaged = !checkpoint->seal.present;
    if (checkpoint->damaged)
        return FAIL(error, SILT_BAD_INPUT,
                    "%s is damaged: it has lost its checksum, so it was cut short or edited", path);
    checkpoint->version = version;
    int64_t unstable = 0;
    const bool whole =
        reading_values(file, "/checkpoint/step", H5T_NATIVE_INT64, 1, &checkpoint->step) &&
        reading_values(file, "/checkpoint/before_instability", H5T_NATIVE_INT64, 1, &unstable) &&
        checkpoint->step >= 0 && reading_text(file, "/parameters/silt/scene", &checkpoint->scene) &&
        reading_text(file, "/checkpoint/inputs", &checkpoint->inputs) &&
        read_ledger(file, &checkpoint->ledger) &&
        read_extras(file, "/state/counters", &checkpoint->counters);
    checkpoint->before_instability = unstable;
    return refuse(checkpoint, whole ? SILT_OK : SILT_BAD_INPUT, error);
}

silt_status checkpoint_open(const char *path, struct checkpoint *checkpoint, silt_error *error)
{
    checkpoint->path = strdup(path);
    if (!checkpoint->path)
        return FAIL_MEMORY(error);
    silt_status status = seal_read(path, true, &checkpoint->seal, error);
    checkpoint->damaged = status != SILT_OK && checkpoint->seal.present;
    TRY(status);
    H5E_BEGIN_TRY
    {
        checkpoint->file = reading_open_file(path);
        status = read_head(checkpoint, error);
    }
    H5E_END_TRY
    return status;
}

// Some rows of a dataset of one or two dimensions.
static bool read_rows(hid_t dataset, hid_t type, hsize_t first, hsize_t count, hsize_t width,
                      void *values)
{
    const hsize_t start[2] = {first, 0};
    const hsize_t sizes[2] = {count, width};
    const hid_t space = H5Dget_space(dataset);
    const int rank = H5Sget_simple_extent_ndims(space);
    const hid_t memory = rank == 1 || rank == 2 ? H5Screate_simple(rank, sizes, NULL) : -1;
    const bool read = memory >= 0 &&
                      H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, sizes, NULL) >= 0 &&
                      H5Dread(dataset, type, memory, space, H5P_DEFAULT, values) >= 0;
    H5Sclose(memory);
    H5Sclose(space);
    return read;
}

struct cache_reader {
    struct cache cache; // first, so that its callback finds the rest
    hid_t dataset;
};

static bool take_cache(struct cache *cache, void *bytes, size_t size)
{
    return read_rows(((struct cache_reader *)cache)->dataset, H5T_NATIVE_UINT8, cache->offset, size,
                     1, bytes);
}

silt_status checkpoint_restore(const struct checkpoint *checkpoint, struct backend *backend,
                               struct cache *cache, silt_error *error)
{
    silt_status status = SILT_OK;
    H5E_BEGIN_TRY
    {
        struct cache_reader reader = {{CACHE_RESTORE, take_cache},
                                      H5Dopen2(checkpoint->file, "/cache", H5P_DEFAULT)};
        status = backend->operations->cache(backend, &reader.cache, error);
        *cache = reader.cache;
        cache->failed |= (hssize_t)cache->offset != reading_size(checkpoint->file, "/cache");
        H5Dclose(reader.dataset);
    }
    H5E_END_TRY
    return status;
}

static silt_status read_bond_chunks(hid_t rows, hid_t ratios, struct particles *particles)
{
    uint32_t ends[STATE_CHUNK][2];
    double values[STATE_CHUNK];
    for (size_t first = 0; first < particles->bond_count; first += STATE_CHUNK) {
        const size_t left = particles->bond_count - first;
        const size_t count = left < STATE_CHUNK ? left : STATE_CHUNK;
        if (!read_rows(rows, H5T_NATIVE_UINT32, first, count, 2, ends) ||
            !read_rows(ratios, H5T_NATIVE_DOUBLE, first, count, 1, values))
            return SILT_BAD_INPUT;
        for (size_t k = 0; k < count; k++) {
            if (ends[k][0] >= ends[k][1] || ends[k][1] >= particles->count)
                return SILT_BAD_INPUT;
            particles->bonds[first + k] = (struct bond){{ends[k][0], ends[k][1]}, values[k]};
        }
    }
    return SILT_OK;
}

static silt_status read_bonds(hid_t file, struct particles *particles)
{
    const hssize_t count = reading_size(file, "/state/bonds/ratio");
    if (count < 0)
        return SILT_BAD_INPUT;
    particles->bonds = allocate((size_t)count, sizeof *particles->bonds);
    if (!particles->bonds)
        return SILT_NO_MEMORY;
    particles->bond_count = particles->bond_capacity = (size_t)count;
    const hid_t rows = H5Dopen2(file, "/state/bonds/rows", H5P_DEFAULT);
    const hid_t ratios = H5Dopen2(file, "/state/bonds/ratio", H5P_DEFAULT);
    const silt_status status = read_bond_chunks(rows, ratios, particles);
    H5Dclose(rows);
    H5Dclose(ratios);
    return status;
}

static silt_status read_state(hid_t file, const struct model *model, struct particles *particles)
{
    const hssize_t count = reading_size(file, "/state/particles/id");
    if (count < 0)
        return SILT_BAD_INPUT;
    particles->count = (size_t)count;
    for (int field = 0; field < FIELD_COUNT; field++) {
        char path[80];
        snprintf(path, sizeof path, "/state/particles/%s", FIELDS[field].name);
        if (!model_stores(model, field) || reading_size(file, path) < 0)
            continue;
        TRY(particles_add_field(particles, field, model->width[field], NULL));
        if (!reading_values(file, path, H5T_NATIVE_DOUBLE, count * model->width[field],
                            particles->values[field]))
            return SILT_BAD_INPUT;
    }
    TRY(read_bonds(file, particles));
    return read_extras(file, "/state/arrays", &particles->extras) ? SILT_OK : SILT_BAD_INPUT;
}

silt_status checkpoint_read_state(const struct checkpoint *checkpoint, const struct model *model,
                                  struct particles *particles, silt_error *error)
{
    silt_status status = SILT_OK;
    H5E_BEGIN_TRY
    {
        status = read_state(checkpoint->file, model, particles);
    }
    H5E_END_TRY
    return refuse(checkpoint, status, error);
}

void checkpoint_close(struct checkpoint *checkpoint)
{
    H5E_BEGIN_TRY
    {
        if (checkpoint->file > 0)
            H5Fclose(checkpoint->file);
    }
    H5E_END_TRY
    free(checkpoint->path);
    text_free(&checkpoint->scene);
    text_free(&checkpoint->inputs);
    extras_free(&checkpoint->counters);
    ledger_free(&checkpoint->ledger);
    *checkpoint = (struct checkpoint){0};
}

silt_status checkpoint_describe(const char *path, tree *report, silt_error *error)
{
    struct checkpoint checkpoint = {0};
    const silt_status status = checkpoint_open(path, &checkpoint, error);
    H5E_BEGIN_TRY
    {
        if (status == SILT_OK) {
            tree_add_number(report, "particles",
                            (double)reading_size(checkpoint.file, "/state/particles/id"));
            tree_add_number(report, "step", (double)checkpoint.step);
            tree_add_boolean(report, "before_instability", checkpoint.before_instability);
            reading_add_origin(checkpoint.file, report);
            tree_add_number(report, "format_version", checkpoint.version);
        }
    }
    H5E_END_TRY
    checkpoint_close(&checkpoint);
    return status;
}
