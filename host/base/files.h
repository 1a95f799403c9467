// Whole-file reading and writing.
#pragma once

#include <sys/types.h>

#include "base/text.h"

enum {
    MOST_TEXT_BYTES = 64 << 20
};

// Refuses a file of more than `most` bytes.
silt_status file_read(const char *path, size_t most, struct text *bytes, silt_error *error);
// Turns a file's bytes into UTF-8 with no byte-order mark. UTF-16 with a mark is converted.
silt_status file_decode(const char *path, struct text *text, silt_error *error);
// Both, for a file of up to MOST_TEXT_BYTES.
silt_status file_read_text(const char *path, struct text *text, silt_error *error);

#define PARTIAL_SUFFIX ".partial"

// Writes all of the bytes, or sets errno and returns false.
bool file_write_all(int descriptor, const void *bytes, size_t size);
// The same at a place, which leaves the descriptor's own where it is.
bool file_write_at(int descriptor, off_t place, const void *bytes, size_t size);

// Whether both paths lead to one file or folder.
bool file_is_same(const char *a, const char *b);

// Makes a folder and any missing parents.
silt_status folder_create(const char *path, silt_error *error);
