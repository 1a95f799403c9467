// CRC-32, as zlib computes it.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Goes on from `sum`, which starts at 0.
uint32_t checksum_add(uint32_t sum, const void *bytes, size_t size);
uint32_t checksum_add_text(uint32_t sum, const char *text);
// Adds the first `size` bytes of a file, or sets errno and returns false.
bool checksum_add_file(uint32_t *sum, int descriptor, int64_t size);
