// Builds an HDF5 file in memory. The library then never meets a full disk or a file lock, which it
// does not recover from cleanly, and the bytes can be written like any other file's.
#pragma once

#include <hdf5.h>

#include "base/draft.h"

// A failure sets `failed`, and the calls after it fail quietly, so a caller checks once.
struct image {
    hid_t file;
    hid_t group_options;
    hid_t dataset_options;
    bool failed;
    void *bytes;
    size_t size;
};

// `large` keeps HDF5's own structures together, ahead of the places that image_reserve gives. The
// image then ends before those.
void image_begin(struct image *image, bool large);
// Closes the image and writes it to an empty draft, which gets its full length.
silt_status image_finish(struct image *image, const struct draft *draft, silt_error *error);

// Adds a dataset with no values, and returns where in the file they belong, or 0 if it has none.
// Add these last. `group` is the path of the group that their rows refer to, or NULL.
off_t image_reserve(struct image *image, const char *path, hid_t type, int rank,
                    const hsize_t *sizes, const char *group);

// Both return an object for image_close. A rank of 0 is a scalar.
hid_t image_add_group(struct image *image, hid_t parent, const char *name);
hid_t image_add_dataset(struct image *image, hid_t parent, const char *name, hid_t file_type,
                        int rank, const hsize_t *sizes, hid_t memory_type, const void *values);
void image_close(struct image *image, hid_t object);

void image_add_text(struct image *image, hid_t parent, const char *name, const char *text);
// Gives an existing object a second name.
void image_link(struct image *image, const char *target, hid_t parent, const char *name);

// Attributes. A count of 0 is a scalar.
void image_set_integers(struct image *image, hid_t object, const char *name, hsize_t count,
                        const int *values);
void image_set_text(struct image *image, hid_t object, const char *name, const char *text);
// Fixed-length strings of `width` bytes each.
void image_set_words(struct image *image, hid_t object, const char *name, hsize_t count,
                     size_t width, const char *words);
