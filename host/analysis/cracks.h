// The cracks of a layer, seen from above.
#pragma once

#include "analysis/heap.h"
#include "store/links.h"

silt_status cracks_report(const struct grains *grains, const struct links *links,
                          const struct heap *heap, tree *report, silt_error *error);
