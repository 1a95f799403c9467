// The names that a table's columns may have.
#pragma once

#include "import/input.h"
#include "model/fields.h"

// What a column may hold that is no field.
enum {
    TARGET_NEEDLESS = -2, // it is known, and adds nothing
    TARGET_UNKNOWN = -1,
    TARGET_IMAGE = FIELD_COUNT,
    TARGET_MOMENTUM,
    TARGET_DIAMETER,
    TARGET_DENSITY,
    TARGET_COUNT
};

struct target {
    int field; // or one of the above
    int component;
};

// Knows "mass", "x", "vx", "dragshape_x", "P.x", "P[0]", "image_x" and "species", in any case.
struct target column_named(struct span name);
bool column_is_coordinate(struct span name);
