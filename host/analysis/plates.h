// The plates into which cracks divide a layer.
#pragma once

#include "analysis/network.h"
#include "base/tree.h"

// `area` is the layer's, in the scene's units.
silt_status plates_report(struct plan *plan, const struct network *network, double area,
                          tree *report, silt_error *error);
