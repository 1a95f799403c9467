// The light that reaches a pixel: from a sun that follows the camera, and from the sky.
#pragma once

#include "render/canvas.h"
#include "render/world.h"

enum light_source {
    SUN,
    SKY,
    SOURCE_COUNT
};

// The shading is kept apart from the shadows, so that their noise alone can be filtered.
struct exposure {
    float light[SOURCE_COUNT][3]; // as if nothing stood in its way
    float seen[SOURCE_COUNT];     // the share of it that arrives
    float color[3];               // of what was hit, which tints the light that bounces
    float normal[3];              // a mean, so it is short where the pixel spans an edge
    float point[3];
    float width; // of the pixel, at that point
};

void light_sun_direction(const struct camera *camera, double direction[3]);
// Fills an exposure for each pixel of a picture, by rows from the top.
void light_expose(const struct world *world, const struct camera *camera, int width, int height,
                  int samples, struct exposure *exposures);

// film.c: draws the world on a part of the canvas.
silt_status film_shoot(const struct world *world, const struct camera *camera, int samples,
                       struct canvas *canvas, struct rectangle tile, silt_error *error);
