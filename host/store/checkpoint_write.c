// Lays a checkpoint out, and streams the state into the places kept for it.
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "model/state.h"
#include "store/checkpoint.h"
#include "store/image.h"

// From this size on, the image is kept from growing past the large arrays.
static const double LARGE_BYTES = 4e6;

struct writer {
    struct cache cache; // first, so that its callback finds the rest
    const struct model *model;
    struct backend *backend;
    int descriptor;
    int cause; // the errno of the first write that failed
    struct extras extras;
    size_t bond_count;
    size_t cache_size;

    off_t field_places[FIELD_COUNT];
    off_t rows_place;
    off_t ratios_place;
    off_t cache_place;

    size_t bonds_seen;
    size_t bonds_held;
    uint32_t rows[STATE_CHUNK][2];
    double values[32 * STATE_CHUNK];
};

size_t ledger_count_to(const struct ledger *ledger, int64_t step)
{
    size_t count = ledger->entries.count;
    while (count > 0 && ledger_entries(ledger)[count - 1].step > step)
        count--;
    return count;
}

void ledger_free(struct ledger *ledger)
{
    free(ledger->entries.items);
    text_free(&ledger->index);
    *ledger = (struct ledger){0};
}

static void put(struct writer *writer, off_t *place, const void *bytes, size_t size)
{
    if (size && !writer->cause && !file_write_at(writer->descriptor, *place, bytes, size))
        writer->cause = errno;
    *place += (off_t)size;
}

static bool put_cache(struct cache *cache, void *bytes, size_t size)
{
    struct writer *writer = (struct writer *)cache;
    put(writer, &writer->cache_place, bytes, size);
    return !writer->cause;
}

static void add_group(struct image *image, const char *path)
{
    image_close(image, image_add_group(image, image->file, path));
}

static void add_extras(struct image *image, const char *path, const struct extras *extras)
{
    const hid_t group = image_add_group(image, image->file, path);
    for (size_t k = 0; k < extras->count; k++) {
        const struct extra *extra = &extras->items[k];
        image_close(image, image_add_dataset(image, group, extra->name, H5T_IEEE_F64LE, 2,
                                             (const hsize_t[]){extra->rows, extra->width},
                                             H5T_NATIVE_DOUBLE, extra->values));
    }
    image_close(image, group);
}

static void add_parameters(struct image *image, const struct provenance *provenance)
{
    add_group(image, "/parameters");
    const hid_t silt = image_add_group(image, image->file, "/parameters/silt");
    image_set_integers(image, silt, "format_version", 0, &(int){CHECKPOINT_VERSION});
    image_set_text(image, silt, "version", SILT_VERSION);
    image_set_text(image, silt, "device", provenance->device);
    image_set_text(image, silt, "kernels", provenance->kernels);
    image_add_text(image, silt, "scene", provenance->scene);
    image_close(image, silt);
}

static void add_integer(struct image *image, hid_t group, const char *name, int64_t value)
{
    image_close(image, image_add_dataset(image, group, name, H5T_STD_I64LE, 0, NULL,
                                         H5T_NATIVE_INT64, &value));
}

static void add_run(struct image *image, const struct checkpoint_contents *contents,
                    const struct ledger *ledger)
{
    const hid_t group = image_add_group(image, image->file, "/checkpoint");
    add_integer(image, group, "step", contents->step);
    add_integer(image, group, "before_instability", contents->before_instability);
    image_add_text(image, group, "inputs", contents->provenance->inputs);
    const hsize_t frames = ledger_count_to(ledger, contents->step);
    image_close(image, image_add_dataset(image, group, "frames", H5T_STD_I64LE, 2,
                                         (const hsize_t[]){frames, 2}, H5T_NATIVE_INT64,
                                         ledger_entries(ledger)));
    char *index = strndup(text_string(&ledger->index),
                          frames ? (size_t)ledger_entries(ledger)[frames - 1].index_length : 0);
    image->failed |= !index;
    image_add_text(image, group, "index", index ? index : "");
    free(index);
    image_close(image, group);
}

static void reserve_places(struct image *image, struct writer *writer)
{
    add_group(image, "/state/particles");
    add_group(image, "/state/bonds");
    for (int field = 0; field < FIELD_COUNT; field++) {
        char path[80];
        snprintf(path, sizeof path, "/state/particles/%s", FIELDS[field].name);
        const hsize_t sizes[2] = {writer->backend->count, (hsize_t)writer->model->width[field]};
        if (model_stores(writer->model, field))
            writer->field_places[field] =
                image_reserve(image, path, H5T_NATIVE_DOUBLE, 2, sizes, NULL);
    }
    const hsize_t bonds[2] = {writer->bond_count, 2};
    writer->rows_place =
        image_reserve(image, "/state/bonds/rows", H5T_NATIVE_UINT32, 2, bonds, NULL);
    writer->ratios_place =
        image_reserve(image, "/state/bonds/ratio", H5T_NATIVE_DOUBLE, 1, bonds, NULL);
    writer->cache_place = image_reserve(image, "/cache", H5T_NATIVE_UINT8, 1,
                                        &(const hsize_t){writer->cache_size}, NULL);
}

static silt_status lay_out(struct writer *writer, const struct checkpoint_contents *contents,
                           const struct ledger *ledger, const struct draft *draft,
                           silt_error *error)
{
    silt_status status = SILT_OK;
    H5E_BEGIN_TRY
    {
        struct image image;
        image_begin(&image, (double)writer->cache_size > LARGE_BYTES);
        add_parameters(&image, contents->provenance);
        add_run(&image, contents, ledger);
        add_group(&image, "/state");
        add_extras(&image, "/state/counters", contents->counters);
        add_extras(&image, "/state/arrays", &writer->extras);
        reserve_places(&image, writer);
        status = image_finish(&image, draft, error);
    }
    H5E_END_TRY
    return status;
}

static silt_status write_field(struct writer *writer, enum field field, silt_error *error)
{
    struct backend *backend = writer->backend;
    const size_t width = (size_t)writer->model->width[field];
    const size_t most = LENGTH(writer->values) / width;
    for (size_t first = 0; first < backend->count && !writer->cause; first += most) {
        const size_t count = backend->count - first < most ? backend->count - first : most;
        TRY(backend->operations->read(backend, field, first, count, writer->values, error));
        put(writer, &writer->field_places[field], writer->values, count * width * sizeof(double));
    }
    return SILT_OK;
}

static void flush_bonds(struct writer *writer)
{
    put(writer, &writer->rows_place, writer->rows, writer->bonds_held * sizeof *writer->rows);
    put(writer, &writer->ratios_place, writer->values, writer->bonds_held * sizeof(double));
    writer->bonds_held = 0;
}

static silt_status write_bond(const struct bond *bond, void *context, silt_error *error)
{
    (void)error;
    struct writer *writer = context;
    memcpy(writer->rows[writer->bonds_held], bond->rows, sizeof *writer->rows);
    writer->values[writer->bonds_held++] = bond->ratio;
    writer->bonds_seen++;
    if (writer->bonds_held == STATE_CHUNK)
        flush_bonds(writer);
    return SILT_OK;
}

static silt_status measure(struct writer *writer, silt_error *error)
{
    struct backend *backend = writer->backend;
    struct totals totals;
    TRY(backend->operations->total(backend, &totals, error));
    writer->bond_count = (size_t)totals.bond_count;
    TRY(state_read_extras(backend, &writer->extras, error));
    TRY(state_store_pieces(backend, writer->model, &writer->extras, error));
    struct cache cache = {CACHE_MEASURE};
    TRY(backend->operations->cache(backend, &cache, error));
    writer->cache_size = cache.offset;
    return SILT_OK;
}

static silt_status write_state(struct writer *writer, const struct draft *draft, silt_error *error)
{
    struct backend *backend = writer->backend;
    for (int field = 0; field < FIELD_COUNT; field++)
        if (writer->field_places[field])
            TRY(write_field(writer, field, error));
    TRY(backend->operations->visit_bonds(backend, write_bond, writer, error));
    flush_bonds(writer);
    TRY(backend->operations->cache(backend, &writer->cache, error));
    if (writer->cause)
        return FAIL(error, SILT_WRITE_ERROR, "cannot write %s: %s", draft->path,
                    strerror(writer->cause));
    if (writer->bonds_seen != writer->bond_count || writer->cache.offset != writer->cache_size)
        return FAIL(error, SILT_DEVICE_ERROR, "cannot write %s: the state changed as it was read",
                    draft->path);
    return SILT_OK;
}

silt_status checkpoint_write(const struct checkpoint_contents *contents,
                             const struct ledger *ledger, const struct draft *draft,
                             silt_error *error)
{
    struct writer *writer = allocate(1, sizeof *writer);
    if (!writer)
        return FAIL_MEMORY(error);
    writer->cache = (struct cache){CACHE_SAVE, put_cache};
    writer->model = contents->provenance->model;
    writer->backend = contents->backend;
    writer->descriptor = fileno(draft->file);
    silt_status status = measure(writer, error);
    if (status == SILT_OK)
        status = lay_out(writer, contents, ledger, draft, error);
    if (status == SILT_OK)
        status = write_state(writer, draft, error);
    extras_free(&writer->extras);
    free(writer);
    return status == SILT_OK ? seal_add(draft, error) : status;
}

double checkpoint_estimate_bytes(const struct model *model, double count)
{
    double each = model->needs.bonds ? 5 * 16 : 0; // about five bonds to a grain, once it has set
    for (int field = 0; field < FIELD_COUNT; field++)
        each += model_stores(model, field) ? 8 * model->width[field] : 0;
    return 30000 + each * count;
}
