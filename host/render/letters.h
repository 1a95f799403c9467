// Writes on a picture, in the system's sans-serif font.
#pragma once

#include "render/canvas.h"

struct letters;

// `size` is in pixels. Free `letters` even if this fails.
silt_status letters_open(int size, struct letters **letters, silt_error *error);
int letters_size(const struct letters *letters);
int letters_width(const struct letters *letters, const char *text);
// Starts at `x`, centred on the row `y`, and returns where it ends. Bytes past ASCII show as '?'.
int letters_draw(const struct letters *letters, struct canvas *canvas, int x, int y,
                 const char *text);
void letters_free(struct letters *letters);
