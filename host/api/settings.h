// Reads the named settings of a picture or an export into a struct, as a table says.
#pragma once

#include "base/error.h"

enum setting_type {
    SETTING_FLAG,    // bool
    SETTING_TEXT,    // const char *, borrowed
    SETTING_NUMBERS, // double[count]
    SETTING_WHOLE,   // double[count]
    SETTING_FRAME,   // struct frame_range, from one number
    SETTING_FRAMES   // struct frame_range
};

struct setting {
    const char *name;
    enum setting_type type;
    size_t offset;
    const char *expected; // for the message
    int64_t count;
    double least;
    double most;
};

// `pairs` may be NULL. The table ends with a NULL name, and `values` holds the defaults.
silt_status settings_read(const struct setting *table, const char *const *pairs, void *values,
                          silt_error *error);
