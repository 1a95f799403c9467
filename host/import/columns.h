// The names that a table's columns may have.
#pragma once

struct column {
    int field; // -1 if the name is no attribute's
    int component;
};

// Knows "mass", "x", "vx", "dragshape_x", "P.x" and "P[0]", in any letter case.
struct column column_named(const char *name);
