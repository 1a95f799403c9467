// The rigid pieces of a USD layer: each shape once, and an instance of it for each piece.
#pragma once

#include "export/internal.h"

// Starts zeroed. USD keeps a piece's samples together, so they wait in a scratch file.
struct usd_pieces {
    FILE *poses;
    struct list frames;
    bool single; // the precision of the frames
};

silt_status usd_pieces_add(struct usd_pieces *gathered, const struct output *output,
                           const struct contents *contents, silt_error *error);
// Writes the prims `shapes` and `pieces`, as children of /silt. `pieces` are the last frame's.
silt_status usd_pieces_write(const struct usd_pieces *gathered, const struct output *output,
                             const struct stored_pieces *pieces, silt_error *error);
void usd_pieces_free(struct usd_pieces *gathered);
