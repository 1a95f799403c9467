// The surfaces of rigid pieces.
#pragma once

#include "store/pieces.h"
#include "surface/surface.h"

// Gives a mesh to each shape that is only a fragment's grains.
silt_status surface_mesh_shapes(struct stored_pieces *pieces, double detail, silt_error *error);
// Adds the pieces where they are, in order, but not any whose grains are gone. Their vertices have
// the fragment -1, and the row of one of the piece's grains.
silt_status surface_add_pieces(struct surface *surface, const struct stored_pieces *pieces,
                               silt_error *error);

// Those that surface_add_pieces takes of a piece.
static inline const struct mesh *piece_mesh(const struct stored_pieces *pieces, size_t index)
{
    static const struct mesh none;
    const struct stored_piece *piece = &pieces->items[index];
    return piece->row == NO_ROW ? &none : &pieces->shapes[piece->shape].mesh;
}
