// Frames in other programs' formats, as points or as a surface.
#pragma once

#include "store/series.h"

// NaN, NULL or a stride of 0 marks what was not given. docs/export.md says what each means.
struct export_settings {
    struct frame_range frames;
    bool mesh;
    double detail;
    const char *fields;
    const char *up;
    double scale;
    bool ascii;
};

#define EXPORT_DEFAULTS                                                                            \
    {                                                                                              \
        .detail = NAN, .up = "z", .scale = 1                                                       \
    }

// Checks that the settings go together, and chooses the frames if they do not say.
silt_status export_prepare(struct export_settings *settings, const char *output, silt_error *error);
silt_status export_series(struct series *series, const struct export_settings *settings,
                          const char *output, tree *report, silt_error *error);
