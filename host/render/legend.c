// Lays out the legend and the labels.
#include "render/legend.h"

#include <stdio.h>

const float PAPER[3] = {0.92F, 0.92F, 0.92F};

// Where the next thing goes.
struct pen {
    struct canvas *canvas;
    const struct letters *letters;
    int x;
    int y;
    int end;
    int size;
};

static void put_words(struct pen *pen, const char *words)
{
    pen->x = letters_draw(pen->letters, pen->canvas, pen->x, pen->y, words) + pen->size / 2;
}

static void put_block(struct pen *pen, int width, struct paint paint)
{
    canvas_fill(pen->canvas, (struct rectangle){pen->x, pen->y - pen->size / 2, width, pen->size},
                paint.color);
    pen->x += width;
}

static void put_swatch(struct pen *pen, struct paint paint, const char *words)
{
    pen->x += pen->size / 2;
    put_block(pen, pen->size, paint);
    pen->x += pen->size / 3;
    put_words(pen, words);
}

static void put_scale(struct pen *pen, const double range[2])
{
    // Enough digits to tell the ends apart.
    const double ratio = fmax(fabs(range[0]), fabs(range[1])) / (range[1] - range[0]);
    const int digits = ratio > 10 && ratio < 1e12 ? 3 + (int)log10(ratio) : 3;
    char ends[2][32];
    for (int k = 0; k < 2; k++)
        snprintf(ends[k], sizeof *ends, "%.*g", digits, range[k]);
    pen->x += pen->size / 2;
    put_words(pen, ends[0]);
    const int room = pen->end - pen->x - letters_width(pen->letters, ends[1]) - pen->size / 2;
    const int length = (int)fmax(fmin(room, 20 * pen->size), 2 * pen->size);
    for (int k = 0; k < length; k++)
        put_block(pen, 1, paint_on_scale(range[1] > range[0] ? k / (length - 1.0) : 0.5));
    pen->x += pen->size / 2;
    put_words(pen, ends[1]);
}

static void put_categories(struct pen *pen, const struct palette *palette)
{
    char words[48];
    size_t shown = 0;
    for (; shown < palette->category_count && shown < MOST_CATEGORIES; shown++) {
        const double value = palette->commonest[shown];
        snprintf(words, sizeof words, value < 0 ? "none" : "%.0f", value);
        const int after = shown + 1 < palette->category_count ? 8 * pen->size : 0;
        if (pen->x + 2 * pen->size + letters_width(pen->letters, words) + after > pen->end)
            break;
        put_swatch(pen, paint_of_category(value), words);
    }
    snprintf(words, sizeof words, " and %zu more", palette->category_count - shown);
    if (shown < palette->category_count)
        put_words(pen, words);
}

void legend_draw(struct canvas *canvas, struct rectangle band, const struct letters *letters,
                 const struct palette *palette, const struct list *strokes)
{
    const int size = letters_size(letters);
    struct pen pen = {
        canvas, letters, band.x + size / 2, band.y + band.height / 2, band.x + band.width - size,
        size};
    canvas_fill(canvas, band, PAPER);
    const struct stroke_set *sets = strokes->items;
    for (size_t k = 0; k < strokes->count; k++)
        put_swatch(&pen, sets[k].paint, sets[k].name);
    if (palette->kind == PALETTE_MUD)
        return;
    char title[160];
    snprintf(title, sizeof title, palette->magnitude ? "|%s|" : "%s", palette->title);
    pen.x += size / 2;
    put_words(&pen, title);
    if (palette->kind == PALETTE_SCALE)
        put_scale(&pen, palette->range);
    else
        put_categories(&pen, palette);
}

void legend_label(struct canvas *canvas, struct rectangle tile, const struct letters *letters,
                  int64_t frame, double time)
{
    const int size = letters_size(letters);
    char words[64];
    snprintf(words, sizeof words, "frame %lld, t = %.4g", (long long)frame, time);
    if (letters_width(letters, words) + size > tile.width)
        snprintf(words, sizeof words, "%lld", (long long)frame);
    tile.width = letters_width(letters, words) + size;
    tile.height = 3 * size / 2;
    canvas_fill(canvas, tile, PAPER);
    letters_draw(letters, canvas, tile.x + size / 2, tile.y + tile.height / 2, words);
}
