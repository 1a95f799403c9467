// Finds the grooves in the surface of a plan.
#pragma once

#include "analysis/plan.h"

// Clears SOLID in grooves, so that a crack shows even if it does not reach the floor. `tops` has
// the surface's height, in pixels, wherever SOLID is set.
void relief_carve(struct plan *plan, const float *tops);
