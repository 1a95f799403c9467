// The fuzz targets: each takes a file's bytes, and aborts if a reader breaks its promises.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct fuzz_target {
    const char *name; // also that of its folder of seeds
    // Returns whether the reader accepted the bytes.
    bool (*run)(const char *name, const uint8_t *bytes, size_t size);
};

// Ends with a NULL name.
extern const struct fuzz_target FUZZ_TARGETS[];

void fuzz_require(bool holds, const char *promise);
bool fuzz_scene(const char *name, const uint8_t *bytes, size_t size);
bool fuzz_particles(const char *name, const uint8_t *bytes, size_t size);
