// Reads particles from CSV.
#pragma once

#include "base/tree.h"
#include "model/particles.h"

// Fills empty particles with the fields that the file has columns for. Columns that name no
// attribute are reported in `warnings`, a list.
silt_status csv_read(const char *path, struct particles *particles, tree *warnings,
                     silt_error *error);
