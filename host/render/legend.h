// The words on a picture: what its colours mean, and which frame it shows.
#pragma once

#include "render/letters.h"
#include "render/palette.h"
#include "render/strokes.h"

extern const float PAPER[3];

// Fills a band of the canvas with the key to the palette and to the kinds of link.
void legend_draw(struct canvas *canvas, struct rectangle band, const struct letters *letters,
                 const struct palette *palette, const struct list *strokes);
// Labels the corner of one picture of a sheet.
void legend_label(struct canvas *canvas, struct rectangle tile, const struct letters *letters,
                  int64_t frame, double time);
