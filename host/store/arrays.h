// Fills a frame's large arrays from a back end, straight into the places kept for them in its file.
#pragma once

#include <sys/types.h>

#include "store/frame.h"

// In bytes from the start of the file; 0 for an array that is absent or empty.
struct array_places {
    off_t fields[FIELD_COUNT];
    off_t images;
    off_t bonds[BOND_OUTPUTS];
    off_t rest_ratios;
};

silt_status arrays_write(const struct model *model, struct backend *backend,
                         const struct array_places *places, const struct draft *draft,
                         silt_error *error);
