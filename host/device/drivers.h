// The GPU makers' OpenCL libraries on this machine, and whether the ICD loader knows of them.
#pragma once

#include "base/text.h"

enum {
    VENDOR_COUNT = 3,
    LONGEST_LIBRARY = 1024
};

struct driver {
    const char *vendor;
    char library[LONGEST_LIBRARY];
    bool registered;
};

// Returns how many it has found: at most one for each vendor. It loads none of them.
int drivers_find(struct driver drivers[VENDOR_COUNT]);
// Adds how to register a driver without root.
void drivers_add_advice(const struct driver *driver, struct text *text);
