// Builds an HDF5 file in memory, with the core driver.
#include "store/image.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"

static hid_t note(struct image *image, hid_t result)
{
    image->failed |= result < 0;
    return result;
}

// The driver allocates through these, so that its buffer outlives the file without a copy.
static void *grow(void *bytes, size_t size, H5FD_file_image_op_t operation, void *image)
{
    (void)operation;
    void *grown = realloc(bytes, size);
    if (grown) {
        ((struct image *)image)->bytes = grown;
        ((struct image *)image)->size = size;
    }
    return grown;
}

static void *start(size_t size, H5FD_file_image_op_t operation, void *image)
{
    return grow(NULL, size, operation, image);
}

static herr_t keep(void *bytes, H5FD_file_image_op_t operation, void *image)
{
    (void)bytes;
    (void)operation;
    (void)image;
    return 0;
}

static void *share(void *image)
{
    return image;
}

static herr_t unshare_image(void *image)
{
    (void)image;
    return 0;
}

void image_begin(struct image *image, bool large)
{
    *image = (struct image){0};
    H5FD_file_image_callbacks_t callbacks = {start, NULL, grow, keep, share, unshare_image, image};
    const hid_t access = note(image, H5Pcreate(H5P_FILE_ACCESS));
    note(image, H5Pset_fapl_core(access, 1 << 16, false));
    if (large)
        note(image, H5Pset_meta_block_size(access, 96 << 10));
    note(image, H5Pset_file_image_callbacks(access, &callbacks));
    note(image, H5Pset_fclose_degree(access, H5F_CLOSE_STRONG));
    // Without times, equal states give equal files.
    const hid_t creation = note(image, H5Pcreate(H5P_FILE_CREATE));
    image->group_options = note(image, H5Pcreate(H5P_GROUP_CREATE));
    image->dataset_options = note(image, H5Pcreate(H5P_DATASET_CREATE));
    note(image, H5Pset_obj_track_times(creation, false));
    note(image, H5Pset_obj_track_times(image->group_options, false));
    note(image, H5Pset_obj_track_times(image->dataset_options, false));
    // The driver tells open files apart by name, and first tries to read one of that name.
    char name[64];
    snprintf(name, sizeof name, "/dev/null/%p", (void *)image);
    image->file = note(image, H5Fcreate(name, H5F_ACC_TRUNC, creation, access));
    H5Pclose(creation);
    H5Pclose(access);
}

// A flush would have the driver fill in the reserved places, and closing does not.
silt_status image_finish(struct image *image, const struct draft *draft, silt_error *error)
{
    H5Pclose(image->group_options);
    H5Pclose(image->dataset_options);
    const ssize_t length = H5Fget_file_image(image->file, NULL, 0);
    note(image, H5Fclose(image->file));
    const int descriptor = fileno(draft->file);
    const size_t size = image->size < (size_t)length ? image->size : (size_t)length;
    silt_status status = SILT_OK;
    if (image->failed || length <= 0 || !image->bytes)
        status = FAIL(error, SILT_WRITE_ERROR,
                      "cannot write %s: HDF5 failed, probably for lack of memory", draft->path);
    else if (!file_write_all(descriptor, image->bytes, size) || ftruncate(descriptor, length))
        status = FAIL(error, SILT_WRITE_ERROR, "cannot write %s: %s", draft->path, strerror(errno));
    free(image->bytes);
    return status;
}

hid_t image_add_group(struct image *image, hid_t parent, const char *name)
{
    return note(image, H5Gcreate2(parent, name, H5P_DEFAULT, image->group_options, H5P_DEFAULT));
}

hid_t image_add_dataset(struct image *image, hid_t parent, const char *name, hid_t file_type,
                        int rank, const hsize_t *sizes, hid_t memory_type, const void *values)
{
    const hid_t space = note(image, H5Screate_simple(rank, sizes, NULL));
    const hid_t dataset = note(image, H5Dcreate2(parent, name, file_type, space, H5P_DEFAULT,
                                                 image->dataset_options, H5P_DEFAULT));
    if (H5Sget_simple_extent_npoints(space) > 0)
        note(image, H5Dwrite(dataset, memory_type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
    H5Sclose(space);
    return dataset;
}

void image_close(struct image *image, hid_t object)
{
    note(image, H5Oclose(object));
}

static hid_t text_type(struct image *image)
{
    const hid_t type = note(image, H5Tcopy(H5T_C_S1));
    note(image, H5Tset_size(type, H5T_VARIABLE));
    note(image, H5Tset_cset(type, H5T_CSET_UTF8));
    return type;
}

void image_add_text(struct image *image, hid_t parent, const char *name, const char *text)
{
    const hid_t type = text_type(image);
    image_close(image, image_add_dataset(image, parent, name, type, 0, NULL, type, &text));
    H5Tclose(type);
}

void image_link(struct image *image, const char *target, hid_t parent, const char *name)
{
    note(image, H5Lcreate_hard(image->file, target, parent, name, H5P_DEFAULT, H5P_DEFAULT));
}

static void set_attribute(struct image *image, hid_t object, const char *name, hid_t type,
                          hsize_t count, const void *values)
{
    const hid_t space = note(image, H5Screate_simple(count ? 1 : 0, &count, NULL));
    const hid_t attribute =
        note(image, H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
    note(image, H5Awrite(attribute, type, values));
    H5Aclose(attribute);
    H5Sclose(space);
}

void image_set_integers(struct image *image, hid_t object, const char *name, hsize_t count,
                        const int *values)
{
    set_attribute(image, object, name, H5T_NATIVE_INT, count, values);
}

void image_set_text(struct image *image, hid_t object, const char *name, const char *text)
{
    const hid_t type = text_type(image);
    set_attribute(image, object, name, type, 0, &text);
    H5Tclose(type);
}

void image_set_words(struct image *image, hid_t object, const char *name, hsize_t count,
                     size_t width, const char *words)
{
    const hid_t type = note(image, H5Tcopy(H5T_C_S1));
    note(image, H5Tset_size(type, width));
    set_attribute(image, object, name, type, count, words);
    H5Tclose(type);
}

off_t image_reserve(struct image *image, const char *path, hid_t type, int rank,
                    const hsize_t *sizes, const char *group)
{
    const hid_t options = note(image, H5Pcopy(image->dataset_options));
    note(image, H5Pset_alloc_time(options, H5D_ALLOC_TIME_EARLY));
    note(image, H5Pset_fill_time(options, H5D_FILL_TIME_NEVER));
    const hid_t space = note(image, H5Screate_simple(rank, sizes, NULL));
    const hid_t dataset =
        note(image, H5Dcreate2(image->file, path, type, space, H5P_DEFAULT, options, H5P_DEFAULT));
    const bool empty = H5Sget_simple_extent_npoints(space) <= 0;
    const haddr_t place = empty ? 0 : H5Dget_offset(dataset);
    image->failed |= place == HADDR_UNDEF;
    if (group) {
        hobj_ref_t reference = 0;
        note(image, H5Rcreate(&reference, image->file, group, H5R_OBJECT, -1));
        set_attribute(image, dataset, "particles_group", H5T_STD_REF_OBJ, 0, &reference);
    }
    image_close(image, dataset);
    H5Sclose(space);
    H5Pclose(options);
    return (off_t)place;
}
