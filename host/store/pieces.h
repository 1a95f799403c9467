// A frame's rigid pieces and constraints, as they are read back.
#pragma once

#include "common/piece_kinds.h"
#include "geometry/rigid.h"
#include "store/snapshot.h"

struct stored_shape {
    struct mesh mesh;   // a fragment has none until surface_mesh_shapes
    size_t grain_count; // 0 unless it is a fragment
    double *grains;     // x, y, z and radius
};

// Along a periodic axis, its position is wrapped into the domain.
struct stored_piece {
    const char *name;
    uint32_t shape;
    double position[3];
    double orient[4];
    struct matrix matrix;
    double velocity[3];
    double spin[3];
    uint32_t row; // of one of its grains in the snapshot, or NO_ROW
};

#define NO_ROW UINT32_MAX

struct stored_constraint {
    enum constraint_kind kind;
    bool active;
    int pieces[2]; // -1 for an anchor that is not on a piece
    double anchors[2][3];
};

// Starts zeroed.
struct stored_pieces {
    size_t shape_count;
    struct stored_shape *shapes;
    size_t count;
    struct stored_piece *items;
    size_t constraint_count;
    struct stored_constraint *constraints;
    char *names;
};

// Reads the frame that the snapshot came from, which may have no pieces. The snapshot must have
// asked for the field `piece`. Given the pieces of another frame of the run, it keeps their shapes,
// which never change. Free the pieces even if this fails.
silt_status pieces_read(const char *path, const struct snapshot *snapshot,
                        struct stored_pieces *pieces, silt_error *error);
void pieces_free(struct stored_pieces *pieces);

static inline void piece_to_world(const struct stored_piece *piece, const double local[3],
                                  double point[3])
{
    matrix_apply(&piece->matrix, local, point);
    for (int axis = 0; axis < 3; axis++)
        point[axis] += piece->position[axis];
}
