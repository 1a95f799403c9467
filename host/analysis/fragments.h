// The sizes of the fragments: the sets of bonded grains.
#pragma once

#include "analysis/grains.h"
#include "base/tree.h"

silt_status fragments_report(const struct grains *grains, tree *report, silt_error *error);
