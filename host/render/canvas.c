// Paints on a picture, and writes it with libpng.
#include "render/canvas.h"

#include <math.h>
#include <png.h>

double light_from_srgb(double value)
{
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

static double light_to_srgb(double light)
{
    return light <= 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055;
}

void canvas_blend(struct canvas *canvas, int x, int y, const float color[3], double opacity)
{
    if (x < 0 || y < 0 || x >= canvas->width || y >= canvas->height)
        return;
    uint8_t *pixel = &canvas->pixels[3 * ((size_t)y * (size_t)canvas->width + (size_t)x)];
    for (int k = 0; k < 3; k++) {
        const double value = 255 * light_to_srgb(fmin(fmax(color[k], 0), 1));
        pixel[k] = (uint8_t)lround(pixel[k] + opacity * (value - pixel[k]));
    }
}

void canvas_fill(struct canvas *canvas, struct rectangle area, const float color[3])
{
    for (int y = 0; y < area.height; y++)
        for (int x = 0; x < area.width; x++)
            canvas_blend(canvas, area.x + x, area.y + y, color, 1);
}

silt_status canvas_write(const struct canvas *canvas, struct draft *draft, silt_error *error)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)canvas->width,
                       .height = (png_uint_32)canvas->height,
                       .format = PNG_FORMAT_RGB};
    const bool written = png_image_write_to_stdio(&image, draft->file, 0, canvas->pixels, 0, NULL);
    TRY(draft_check(draft, draft->file, error));
    if (!written)
        return FAIL(error, SILT_WRITE_ERROR, "cannot write %s: %s", draft->path, image.message);
    return SILT_OK;
}
