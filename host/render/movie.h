// A movie, which ffmpeg encodes from pictures as they come.
#pragma once

#include <sys/types.h>

#include "render/canvas.h"

// The formats of a render's output: a PNG, and then the movies. Ends with NULL.
extern const char *const RENDER_EXTENSIONS[];

// Starts zeroed.
struct movie {
    struct draft draft;
    FILE *messages; // ffmpeg's
    pid_t encoder;  // 0 if it is not running
    int socket;
};

// `format` indexes RENDER_EXTENSIONS. With no ffmpeg installed, this succeeds and leaves no
// encoder. Finish the movie even if it fails.
silt_status movie_open(struct movie *movie, const char *path, int format,
                       const struct canvas *canvas, double fps, silt_error *error);
silt_status movie_add(struct movie *movie, const struct canvas *canvas, silt_error *error);
// Keeps the file only if `status` is good.
silt_status movie_finish(struct movie *movie, silt_status status, silt_error *error);
