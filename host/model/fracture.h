// Voronoi fracture: gives each grain that can bond the cell of its nearest site.
#pragma once

#include "model/grain.h"

// Sets the fields `cell` and `cell_offset`, and `sites`, which has room for the model's cells.
silt_status fracture_apply(const struct model *model, const struct particles *particles,
                           double *sites, silt_error *error);
