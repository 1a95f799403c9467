// Opens frames and reads their parts, for the store's readers.
#pragma once

#include <hdf5.h>

#include "base/text.h"
#include "base/tree.h"

// Returns SILT_BAD_INPUT, with no message, for a part that is missing or cannot be read.
typedef silt_status frame_reader(hid_t file, int version, void *context);

// Negative if it fails. Silence HDF5's own messages first.
hid_t reading_open_file(const char *path);
// Calls `read` on the open frame, with HDF5's own messages silenced.
silt_status reading_open(const char *path, frame_reader *read, void *context, silt_error *error);

// How many values a dataset has, or -1 if there is none.
hssize_t reading_size(hid_t parent, const char *path);
// False unless the dataset has exactly `count` values.
bool reading_values(hid_t parent, const char *path, hid_t type, hssize_t count, void *values);
// Adds a dataset's one string to a text.
bool reading_text(hid_t file, const char *path, struct text *text);
// An attribute of /parameters/silt.
bool reading_parameter(hid_t file, const char *name, hid_t type, void *value);
// Adds the device, the kernels and the version of silt that wrote a file.
bool reading_add_origin(hid_t file, tree *report);
