// Keeps a stream's grains from being born inside a piece, where no grain of its lining is near.
#include "geometry/distance.h"
#include "reference/pieces.h"

silt_status piece_births_start(struct reference *reference, silt_error *error)
{
    const struct rig *rig = &reference->state.assembly.rig;
    struct reference_pieces *pieces = reference->pieces;
    if (reference->model->toolkit.stream_count == 0)
        return SILT_OK;
    pieces->insides = allocate(rig->shape_count, sizeof(struct mesh_index *));
    if (!pieces->insides)
        return FAIL_MEMORY(error);
    pieces->inside_count = rig->shape_count;
    for (size_t k = 0; k < rig->shape_count; k++)
        if (rig->shapes[k].mesh.triangle_count) // a fragment is grains all through
            TRY(mesh_index_create(&rig->shapes[k].mesh, &pieces->insides[k], error));
    return SILT_OK;
}

void piece_births_release(struct reference_pieces *pieces)
{
    for (size_t k = 0; k < pieces->inside_count; k++)
        mesh_index_free(pieces->insides[k]);
    free(pieces->insides);
}

void pieces_bar_births(const struct reference *reference, size_t first, bool *blocked)
{
    const struct particles *state = &reference->state;
    if (!reference->pieces)
        return;
    const struct assembly carried = {state->assembly.rig, NULL, reference->pieces->bodies.carriers};
    for (size_t p = 0; p < carried.rig.piece_count; p++) {
        const struct mesh_index *inside = reference->pieces->insides[carried.rig.pieces[p].shape];
        const struct matrix to_shape = matrix_invert(assembly_matrix(&carried, p));
        for (size_t i = first; i < state->count && inside; i++) {
            double point[3];
            space_way(&reference->model->space, particles_row(state, FIELD_POSITION, i),
                      carried.pieces[p].position, point);
            matrix_apply(&to_shape, point, point);
            blocked[i] |=
                grain_is_listed(reference->model, state, i) && mesh_index_inside(inside, point);
        }
    }
}
