// The grains' colours: those of mud, or those that stand for a field.
#pragma once

#include "render/render.h"

// In linear light.
struct paint {
    float color[3];
    float gloss; // from 0, matte, to 1, a film of water
};

enum {
    MOST_CATEGORIES = 8
};

struct palette {
    enum {
        PALETTE_MUD,
        PALETTE_SCALE,
        PALETTE_CATEGORIES
    } kind;
    const char *title;  // as it was asked for
    char stem[128];     // the title without a component's suffix, such as "_z"
    const char *suffix; // after that underscore, or NULL
    bool magnitude;     // the length of a vector is shown
    bool fixed;         // the range was given
    double range[2];

    // Of the last frame that had any: the commonest values, and how many values there are.
    double commonest[MOST_CATEGORIES];
    size_t category_count;
};

// Three steps, as for the camera: name the field, show it every frame, and use it.
void palette_begin(struct palette *palette, const struct render_settings *settings);
silt_status palette_include(struct palette *palette, const struct series *series,
                            const struct snapshot *snapshot, silt_error *error);
// One paint for each grain.
silt_status palette_apply(struct palette *palette, const struct snapshot *snapshot,
                          struct paint *paints, silt_error *error);
// One for each piece: that of the mean of its grains' values.
silt_status palette_apply_to_pieces(const struct palette *palette, const struct snapshot *snapshot,
                                    const struct stored_pieces *pieces, struct paint *paints,
                                    silt_error *error);

// `share` runs from 0 to 1.
struct paint paint_on_scale(double share);
// Grey for a negative value, which stands for none.
struct paint paint_of_category(double value);
struct paint paint_of_link(size_t set);
