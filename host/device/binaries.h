// The cache of compiled programs on disk. Nothing that goes wrong with it is an error.
#pragma once

#include "base/text.h"

struct binaries {
    struct text folder; // empty if the cache is off
    uint64_t most_bytes;
};

// Finds the folder that the environment asks for. It is made when it is first needed.
void binaries_open(struct binaries *binaries);
void binaries_close(struct binaries *binaries);

// `key` is all that the binary depends on. The caller frees the result, which is NULL unless the
// entry is whole.
void *binaries_find(const struct binaries *binaries, const struct text *key, size_t *size);
// Replaces any entry of this key, and removes those used longest ago if the folder is too large.
// False if nothing was kept.
bool binaries_keep(const struct binaries *binaries, const struct text *key, const void *binary,
                   size_t size);
