// Draws the grains, or their fabric if they have one, as they are seen from above.
#pragma once

#include "analysis/fabric.h"
#include "analysis/plan.h"

// Makes a plan with SOLID set, and a bare `margin` (in pixels) along open axes. Its flags stay NULL
// if the grains are so scattered that it would be out of proportion to their number. `base` is a
// z near the layer, which keeps heights precise.
silt_status projection_draw(const struct grains *grains, const struct fabric *fabric, double base,
                            double margin, struct plan *plan, silt_error *error);
