// Lays out a trajectory as H5MD 1.1.
#include "store/trajectory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "base/memory.h"
#include "model/fields.h"
#include "store/image.h"

#define CLOCK "/observables/particle_count/"

struct layout {
    struct image image; // on disk, unlike a frame's
    hsize_t frames;
};

// `rows` is 0 for a total.
static void reserve(struct layout *layout, hid_t parent, const char *name, hsize_t rows,
                    struct slot *slot)
{
    const struct column *column = &slot->type;
    hid_t type = column->single ? H5T_IEEE_F32LE : H5T_IEEE_F64LE;
    if (column->integer)
        type = column->single ? H5T_STD_I32LE : H5T_STD_I64LE;
    hsize_t sizes[3] = {layout->frames, rows};
    const int rank = rows ? 2 : 1;
    sizes[rank] = (hsize_t)column->width;
    const hid_t space = H5Screate_simple(rank + (column->width > 1), sizes, NULL);
    const hid_t options = H5Pcopy(layout->image.dataset_options);
    H5Pset_alloc_time(options, H5D_ALLOC_TIME_EARLY);
    H5Pset_fill_time(options, H5D_FILL_TIME_NEVER);
    H5Pset_fill_value(options, H5T_NATIVE_DOUBLE, &(double){trajectory_absent(column)});
    const hid_t dataset = H5Dcreate2(parent, name, type, space, H5P_DEFAULT, options, H5P_DEFAULT);
    slot->offset = H5Dget_offset(dataset);
    slot->stride = H5Dget_storage_size(dataset) / layout->frames;
    layout->image.failed |= slot->offset == HADDR_UNDEF;
    image_close(&layout->image, dataset);
    H5Pclose(options);
    H5Sclose(space);
}

static void add_element(struct layout *layout, hid_t parent, const char *name, hsize_t rows,
                        struct slot *slot)
{
    struct image *image = &layout->image;
    const hid_t group = image_add_group(image, parent, name);
    const int field = field_find(name, TRAIT_OUTPUT);
    if (field >= 0)
        image_set_text(image, group, "description", FIELDS[field].description);
    reserve(layout, group, "value", rows, slot);
    image_link(image, CLOCK "step", group, "step");
    image_link(image, CLOCK "time", group, "time");
    image_close(image, group);
}

static void add_clock(struct layout *layout, struct slot *totals)
{
    struct image *image = &layout->image;
    const hid_t observables = image_add_group(image, image->file, "observables");
    const hid_t group = image_add_group(image, observables, "particle_count");
    static const char *const names[] = {
        [TOTAL_STEP] = "step", [TOTAL_TIME] = "time", [TOTAL_PARTICLES] = "value"};
    for (size_t k = 0; k < LENGTH(names); k++) {
        totals[k].type = (struct column){.width = 1, .integer = k != TOTAL_TIME};
        reserve(layout, group, names[k], 0, &totals[k]);
    }
    image_close(image, group);
    image_close(image, observables);
}

static void add_box(struct layout *layout, hid_t all, const struct snapshot *first,
                    struct slot *edges)
{
    struct image *image = &layout->image;
    const hid_t box = image_add_group(image, all, "box");
    char boundary[3][sizeof "periodic"] = {""};
    for (int axis = 0; axis < 3; axis++)
        snprintf(boundary[axis], sizeof *boundary, "%s",
                 first->space.period[axis] > 0 ? "periodic" : "none");
    image_set_words(image, box, "boundary", 3, sizeof *boundary, (const char *)boundary);
    image_set_integers(image, box, "dimension", 0, &(int){3});
    if (first->domain_edges[0] > 0) {
        edges->type.width = 3;
        add_element(layout, box, "edges", 0, edges);
    }
    image_close(image, box);
}

static void add_credits(struct image *image)
{
    const hid_t h5md = image_add_group(image, image->file, "h5md");
    image_set_integers(image, h5md, "version", 2, (const int[]){1, 1});
    for (int creator = 0; creator < 2; creator++) {
        const hid_t group = image_add_group(image, h5md, creator ? "creator" : "author");
        const char *name = creator ? "silt" : "unknown";
        image_set_words(image, group, "name", 0, strlen(name) + 1, name);
        if (creator)
            image_set_words(image, group, "version", 0, sizeof SILT_VERSION, SILT_VERSION);
        image_close(image, group);
    }
    image_close(image, h5md);
}

static bool write_skeleton(struct trajectory *trajectory, const char *path,
                           const struct snapshot *first, size_t frames, size_t rows)
{
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_file_locking(access, false, true);
    struct layout layout = {{H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, access),
                             H5Pcreate(H5P_GROUP_CREATE), H5Pcreate(H5P_DATASET_CREATE)},
                            frames};
    struct image *image = &layout.image;
    H5Pset_obj_track_times(image->dataset_options, false);
    add_credits(image);
    add_clock(&layout, trajectory->totals);
    const hid_t particles = image_add_group(image, image->file, "particles");
    const hid_t all = image_add_group(image, particles, "all");
    add_box(&layout, all, first, &trajectory->totals[TOTAL_EDGES]);
    for (struct slot *slot = trajectory->fields;
         slot < trajectory->fields + trajectory->field_count; slot++)
        add_element(&layout, all, slot->type.name, rows, slot);
    image_close(image, all);
    image_close(image, particles);
    H5Pclose(image->group_options);
    H5Pclose(image->dataset_options);
    H5Pclose(access);
    return H5Fclose(image->file) >= 0 && !image->failed;
}

silt_status trajectory_lay_out(struct trajectory *trajectory, struct draft *draft,
                               const struct snapshot *first, size_t frames, size_t rows,
                               silt_error *error)
{
    trajectory->fields = allocate(first->column_count, sizeof *trajectory->fields);
    if (!trajectory->fields)
        return FAIL_MEMORY(error);
    size_t bytes = 32768 + 48 * frames; // HDF5's own structures, and the totals
    for (size_t c = 0; c < first->column_count; c++) {
        struct column *type = &trajectory->fields[trajectory->field_count++].type;
        *type = first->columns[c];
        type->values = NULL;
        type->name = strdup(type->name);
        if (!type->name)
            return FAIL_MEMORY(error);
        bytes += 8192 + frames * rows * (size_t)type->width * (type->single ? 4 : 8);
    }
    // Only a trial: HDF5 truncates the file again.
    const int cause = posix_fallocate(fileno(draft->file), 0, (off_t)bytes);
    if (cause && cause != EOPNOTSUPP && cause != EINVAL)
        return FAIL(error, SILT_WRITE_ERROR, "cannot write %s, of %.3g MB: %s", draft->path,
                    1e-6 * (double)bytes, strerror(cause));
    bool written = false;
    H5E_BEGIN_TRY
    {
        written = write_skeleton(trajectory, draft->partial.data, first, frames, rows);
    }
    H5E_END_TRY
    return written ? SILT_OK
                   : FAIL(error, SILT_WRITE_ERROR, "cannot write %s: HDF5 failed", draft->path);
}

void trajectory_free(struct trajectory *trajectory)
{
    for (size_t c = 0; c < trajectory->field_count; c++)
        free(trajectory->fields[c].type.name);
    free(trajectory->fields);
}
