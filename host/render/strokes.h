// The lines that stand for a frame's links and constraints.
#pragma once

#include "base/list.h"
#include "render/palette.h"
#include "store/links.h"

struct stroke {
    double ends[2][3];
    double radius;
};

// Those of one kind.
struct stroke_set {
    const char *name; // borrowed from the links, or constant
    struct paint paint;
    bool fine; // may be thinner than a pixel, as bonds in their thousands must
    struct list strokes;
};

// Each function adds to a list of struct stroke_set, or else marks it as failed.
void strokes_add_links(struct list *sets, const struct links *links,
                       const struct snapshot *snapshot);
// Needs the pieces' meshes.
void strokes_add_constraints(struct list *sets, const struct stored_pieces *pieces,
                             const struct snapshot *snapshot);
void strokes_free(struct list *sets);
