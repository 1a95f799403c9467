// Reduces bands to their middle lines.
#pragma once

#include "analysis/plan.h"

// From BAND and OUTSIDE, sets LINE along each crack.
void skeleton_find(struct plan *plan);
