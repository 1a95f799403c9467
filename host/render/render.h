// Pictures of frames: one, a sheet of several, a numbered sequence or a movie.
#pragma once

#include "store/pieces.h"
#include "store/series.h"

// NaN, NULL or a stride of 0 marks what was not given. docs/pictures.md says what each means.
struct render_settings {
    struct frame_range frames;
    double sheet;
    double fps;
    bool surface;
    double detail;
    bool links;
    const char *ellipsoids;
    bool hide_colliders;
    const char *color;
    double range[2];
    const char *view;
    double eye[3];
    double target[3];
    double fov;
    double zoom;
    double size[2];
    double samples;
};

#define RENDER_DEFAULTS                                                                            \
    {                                                                                              \
        .sheet = NAN, .fps = NAN, .detail = NAN, .color = "mud", .range = {NAN}, .eye = {NAN},     \
        .target = {NAN}, .fov = NAN, .zoom = 1, .size = {1280, 720}, .samples = 8                  \
    }

// Checks that the settings go together, and chooses the frames if they do not say.
silt_status render_prepare(struct render_settings *settings, const char *output, silt_error *error);
silt_status render_series(struct series *series, const struct render_settings *settings,
                          const char *output, tree *report, silt_error *error);
