// A line at the end of an HDF5 file, with the checksum of all that comes before it. HDF5 ignores
// the line, and drops it from a file that it has opened for writing.
#pragma once

#include "base/draft.h"

struct seal {
    bool present;
    uint32_t sum;
};

// Ends a draft, all of which has been written.
silt_status seal_add(const struct draft *draft, silt_error *error);
// Reads a file's seal, and with `verify`, fails if the file does not match it.
silt_status seal_read(const char *path, bool verify, struct seal *seal, silt_error *error);
