// Measures of a frame: its heap, its fragments and its cracks. docs/measures.md defines them.
#pragma once

#include "base/tree.h"

// Adds the measures of the frame in a file to a map.
silt_status analysis_report(const char *path, tree *report, silt_error *error);
