// The well-knit material of a frame: the bonds that others brace. A bridge over a crack is not.
#pragma once

#include "analysis/grains.h"
#include "store/links.h"

// Starts zeroed.
struct fabric {
    size_t count;   // 0 unless it holds most of the grains
    uint32_t *rows; // two for each bond; the caller frees them
};

silt_status fabric_find(const struct grains *grains, const struct links *links,
                        struct fabric *fabric, silt_error *error);
