// Chooses a colour for each grain.
#include "render/palette.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/order.h"
#include "base/random.h"
#include "render/canvas.h"

#define FIELD_GLOSS 0.12F

static const float WET_MUD[3] = {0.082F, 0.047F, 0.025F};
static const float DRY_MUD[3] = {0.56F, 0.42F, 0.28F};
static const float STONE[3] = {0.5F, 0.45F, 0.385F};

// Where a frame's values come from. With no column, they are the wetness.
struct source {
    const struct snapshot *snapshot;
    const struct column *column;
    int component; // -1: the length of the vector
    const struct column *water;
    const struct column *species;
};

void palette_begin(struct palette *palette, const struct render_settings *settings)
{
    const char *title = settings->color;
    *palette = (struct palette){.kind = strcmp(title, "mud") == 0 ? PALETTE_MUD : PALETTE_SCALE,
                                .title = title,
                                .fixed = !isnan(*settings->range),
                                .range = {INFINITY, -INFINITY}};
    if (palette->fixed)
        memcpy(palette->range, settings->range, sizeof palette->range);
    if (text_index(title, (const char *const[]){"fragment", "species", "cell", "piece", NULL}) >= 0)
        palette->kind = PALETTE_CATEGORIES;
    const char *mark = strrchr(title, '_');
    const size_t length = mark && strlen(mark) <= 3 ? (size_t)(mark - title) : strlen(title);
    palette->suffix = title[length] ? title + length + 1 : NULL;
    snprintf(palette->stem, sizeof palette->stem, "%.*s", (int)length, title);
}

// The width itself if the suffix names none.
static int component_named(const char *suffix, int width)
{
    int k = 0;
    while (k < width && strcmp(suffix, component_name(width, k).text) != 0)
        k++;
    return k;
}

static struct source find_source(const struct palette *palette, const struct snapshot *snapshot)
{
    struct source source = {snapshot, snapshot_column(snapshot, palette->title), -1,
                            snapshot_column(snapshot, "water"),
                            snapshot_column(snapshot, "species")};
    if (!source.column) {
        source.column = snapshot_column(snapshot, palette->stem);
        if (source.column && palette->suffix)
            source.component = component_named(palette->suffix, source.column->width);
    }
    if (source.column && source.column->width == 1 && source.component < 0)
        source.component = 0;
    return source;
}

static double value_of(const struct source *source, size_t row)
{
    if (!source->column)
        return snapshot_wetness(source->snapshot, source->water, source->species, row);
    const double *values = &source->column->values[row * (size_t)source->column->width];
    if (source->component >= 0)
        return values[source->component];
    double squared = 0;
    for (int k = 0; k < source->column->width; k++)
        squared += values[k] * values[k];
    return sqrt(squared);
}

silt_status palette_include(struct palette *palette, const struct series *series,
                            const struct snapshot *snapshot, silt_error *error)
{
    if (palette->kind == PALETTE_MUD)
        return SILT_OK;
    const struct source source = find_source(palette, snapshot);
    if (!source.column)
        TRY(series_need(series, snapshot,
                        strcmp(palette->title, "wetness") == 0 ? "water" : palette->stem, error));
    else if (source.component >= source.column->width)
        return FAIL(error, SILT_BAD_INPUT, "there is no '%s': the components of %s are %s to %s",
                    palette->title, palette->stem, component_name(source.column->width, 0).text,
                    component_name(source.column->width, source.column->width - 1).text);
    palette->magnitude = source.column && source.component < 0;
    for (size_t i = 0; i < snapshot->count && !palette->fixed; i++) {
        const double value = value_of(&source, i);
        if (isfinite(value)) {
            palette->range[0] = fmin(palette->range[0], value);
            palette->range[1] = fmax(palette->range[1], value);
        }
    }
    return SILT_OK;
}

// Nine points along viridis, whose lightness rises evenly and which suits colour-blind eyes.
struct paint paint_on_scale(double share)
{
    static const uint32_t stops[] = {0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c,
                                     0x28ae80, 0x5ec962, 0xaddc30, 0xfde725};
    const double place = fmin(fmax(share, 0), 1) * 8;
    const int below = place < 7 ? (int)place : 7;
    struct paint paint = {.gloss = FIELD_GLOSS};
    for (int k = 0; k < 3; k++) {
        const double low = stops[below] >> (16 - 8 * k) & 255;
        const double high = stops[below + 1] >> (16 - 8 * k) & 255;
        paint.color[k] = (float)light_from_srgb((low + (high - low) * (place - below)) / 255);
    }
    return paint;
}

// Steps of the golden ratio keep the hues of nearby values far apart.
struct paint paint_of_category(double value)
{
    struct paint paint = {{0.2F, 0.2F, 0.2F}, FIELD_GLOSS};
    if (!(value >= 0 && value < 0x1p53))
        return paint;
    const double hue = 0.58 + fmod(value * 0.6180339887498949, 1);
    const double lightness = 0.56 + 0.14 * fmod(value * 0.4142135623730951, 1);
    for (int k = 0; k < 3; k++)
        paint.color[k] = (float)light_from_srgb(lightness + 0.29 * cos(2 * M_PI * (hue - k / 3.0)));
    return paint;
}

struct paint paint_of_link(size_t set)
{
    static const struct paint paints[] = {
        {{0.75F, 0.07F, 0.04F}, FIELD_GLOSS}, {{0.04F, 0.2F, 0.75F}, FIELD_GLOSS},
        {{0.05F, 0.5F, 0.1F}, FIELD_GLOSS},   {{0.5F, 0.07F, 0.6F}, FIELD_GLOSS},
        {{0.85F, 0.5F, 0.02F}, FIELD_GLOSS},  {{0.8F, 0.08F, 0.3F}, FIELD_GLOSS},
        {{0.02F, 0.5F, 0.55F}, FIELD_GLOSS}};
    return paints[set % LENGTH(paints)];
}

// Mud stays dark until most of its water has gone, but loses its shine early.
static struct paint paint_of_mud(double wetness, double id)
{
    const double darkness = 1 - (1 - wetness) * (1 - wetness);
    const uint64_t stream = (uint64_t)(int64_t)id;
    const double tone = 1 + (0.26 - 0.1 * darkness) * (random_uniform(stream, 0) - 0.5);
    const double warmth = 0.05 * (random_uniform(stream, 1) - 0.5);
    struct paint paint = {.gloss = (float)(wetness * wetness * (3 - 2 * wetness))};
    for (int k = 0; k < 3; k++)
        paint.color[k] = (float)(DRY_MUD[k] * pow(WET_MUD[k] / (double)DRY_MUD[k], darkness) *
                                 tone * (1 + warmth * (1 - k)));
    return paint;
}

// Tones differ enough to tell apart pieces that lie flush.
static struct paint paint_of_stone(size_t piece)
{
    const double tone = 0.68 + 0.55 * fmod((double)piece * 0.6180339887498949 + 0.6, 1);
    const double warmth = 0.1 * (random_uniform(piece, 1) - 0.5);
    struct paint paint = {.gloss = 0.05F};
    for (int k = 0; k < 3; k++)
        paint.color[k] = (float)(STONE[k] * tone * (1 + warmth * (1 - k)));
    return paint;
}

static struct paint paint_of_value(const struct palette *palette, double value, double id)
{
    const double span = palette->range[1] - palette->range[0];
    if (palette->kind == PALETTE_MUD)
        return paint_of_mud(value, id);
    if (palette->kind == PALETTE_CATEGORIES || isnan(value))
        return paint_of_category(value);
    return paint_on_scale(span > 0 ? (value - palette->range[0]) / span : 0.5);
}

static silt_status rank_categories(struct palette *palette, const struct source *source,
                                   silt_error *error)
{
    const size_t count = source->snapshot->count;
    double *values = allocate(count, sizeof *values);
    if (!values)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        values[i] = value_of(source, i);
    qsort(values, count, sizeof *values, compare_doubles);
    size_t sizes[MOST_CATEGORIES] = {0};
    palette->category_count = 0;
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && values[end] == values[first])
            end++;
        palette->category_count++;
        for (int k = MOST_CATEGORIES - 1; k >= 0 && sizes[k] < end - first; k--) {
            if (k + 1 < MOST_CATEGORIES) {
                sizes[k + 1] = sizes[k];
                palette->commonest[k + 1] = palette->commonest[k];
            }
            sizes[k] = end - first;
            palette->commonest[k] = values[first];
        }
    }
    free(values);
    return SILT_OK;
}

silt_status palette_apply(struct palette *palette, const struct snapshot *snapshot,
                          struct paint *paints, silt_error *error)
{
    struct source source = find_source(palette, snapshot);
    if (palette->kind == PALETTE_MUD)
        source.column = NULL;
    const double *ids = snapshot_column(snapshot, "id")->values;
    for (size_t i = 0; i < snapshot->count; i++)
        paints[i] = paint_of_value(palette, value_of(&source, i), ids[i]);
    return palette->kind == PALETTE_CATEGORIES ? rank_categories(palette, &source, error) : SILT_OK;
}

silt_status palette_apply_to_pieces(const struct palette *palette, const struct snapshot *snapshot,
                                    const struct stored_pieces *pieces, struct paint *paints,
                                    silt_error *error)
{
    struct source source = find_source(palette, snapshot);
    if (palette->kind == PALETTE_MUD)
        source.column = NULL;
    struct mean {
        double sum;
        double count;
    } *means = allocate(pieces->count, sizeof *means);
    if (!means)
        return FAIL_MEMORY(error);
    const double *owners = pieces->count ? snapshot_pieces(snapshot) : NULL;
    for (size_t row = 0; owners && row < snapshot->count; row++) {
        struct mean *mean = owners[row] >= 0 ? &means[(size_t)owners[row]] : NULL;
        if (mean && (palette->kind != PALETTE_CATEGORIES || mean->count == 0))
            *mean = (struct mean){mean->sum + value_of(&source, row), mean->count + 1};
    }
    for (size_t i = 0; i < pieces->count; i++) {
        const bool mud = pieces->shapes[pieces->items[i].shape].grain_count > 0;
        paints[i] = palette->kind == PALETTE_MUD && !mud
                        ? paint_of_stone(i)
                        : paint_of_value(palette, means[i].sum / means[i].count, (double)i);
    }
    free(means);
    return SILT_OK;
}
