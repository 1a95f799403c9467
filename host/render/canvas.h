// A picture in sRGB, and its PNG file.
#pragma once

#include <stdint.h>

#include "base/draft.h"

struct canvas {
    int width;
    int height;
    uint8_t *pixels; // red, green and blue, by rows from the top
};

struct rectangle {
    int x;
    int y;
    int width;
    int height;
};

// Linear light from sRGB, both from 0 to 1.
double light_from_srgb(double value);

// Both take linear light, and leave out what is off the canvas.
void canvas_fill(struct canvas *canvas, struct rectangle area, const float color[3]);
void canvas_blend(struct canvas *canvas, int x, int y, const float color[3], double opacity);

silt_status canvas_write(const struct canvas *canvas, struct draft *draft, silt_error *error);
