// Tells the gaps that may be cracks from pores and from the outside.
#pragma once

#include "analysis/plan.h"

// From SOLID, sets OUTSIDE on bare ground wider than `widest`, and BAND along the cracks.
void gaps_find(struct plan *plan, double widest);
