// Makes and copies assemblies, and derives what readers want from them.
#include "model/assembly.h"

#include "base/memory.h"

silt_status assembly_create(const struct rig *rig, struct shelf *shelf, struct assembly *assembly,
                            silt_error *error)
{
    *assembly = (struct assembly){
        .rig = *rig,
        .shelf = shelf ? shelf_share(shelf) : NULL,
        .pieces = allocate(rig->piece_count, sizeof *assembly->pieces),
        .constraints = allocate(rig->constraint_count, sizeof *assembly->constraints),
    };
    return assembly->pieces && assembly->constraints ? SILT_OK : FAIL_MEMORY(error);
}

silt_status assembly_copy(const struct assembly *assembly, struct assembly *copy, silt_error *error)
{
    if (!assembly->pieces)
        return SILT_OK;
    TRY(assembly_create(&assembly->rig, assembly->shelf, copy, error));
    copy->springs = allocate(assembly->spring_count, sizeof *copy->springs);
    if (!copy->springs)
        return FAIL_MEMORY(error);
    memcpy(copy->pieces, assembly->pieces, assembly->rig.piece_count * sizeof *copy->pieces);
    memcpy(copy->constraints, assembly->constraints,
           assembly->rig.constraint_count * sizeof *copy->constraints);
    for (; copy->spring_count < assembly->spring_count; copy->spring_count++)
        copy->springs[copy->spring_count] = assembly->springs[copy->spring_count];
    return SILT_OK;
}

void assembly_free(struct assembly *assembly)
{
    shelf_release(assembly->shelf);
    free(assembly->pieces);
    free(assembly->constraints);
    free(assembly->springs);
    *assembly = (struct assembly){0};
}

struct matrix assembly_matrix(const struct assembly *assembly, size_t piece)
{
    const struct piece_state *state = &assembly->pieces[piece];
    return matrix_multiply(
        matrix_multiply(matrix_of_turn(state->orient), matrix_diagonal(state->scale)),
        assembly->rig.pieces[piece].matrix);
}

enum constraint_kind assembly_kind(const struct assembly *assembly, size_t constraint)
{
    const struct constraint_law *laws = assembly->rig.laws;
    int law = (int)assembly->constraints[constraint].law;
    if (law < 0)
        for (law = assembly->rig.constraints[constraint].law; laws[law].next >= 0;)
            law = laws[law].next;
    return laws[law].kind;
}
