// The angles at which cracks meet.
#pragma once

#include "analysis/network.h"
#include "base/tree.h"

silt_status junctions_report(const struct network *network, tree *report, silt_error *error);
