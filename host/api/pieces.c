// Reads the rigid pieces and their constraints out of a simulation.
#include "api/simulation.h"
#include "base/memory.h"

static void read_matrix(const struct assembly *assembly, size_t p, double *values)
{
    memcpy(values, assembly_matrix(assembly, p).at, sizeof(struct matrix));
}

static void read_transform(const struct assembly *assembly, size_t p, double *values)
{
    const struct matrix matrix = assembly_matrix(assembly, p);
    for (size_t row = 0; row < 3; row++) {
        memcpy(values + 4 * row, matrix.at[row], sizeof matrix.at[row]);
        values[4 * row + 3] = assembly->pieces[p].position[row];
    }
    memcpy(values + 12, (const double[4]){0, 0, 0, 1}, sizeof(double[4]));
}

static void read_inertia(const struct assembly *assembly, size_t p, double *values)
{
    const struct piece_state *state = &assembly->pieces[p];
    const struct matrix inertia = matrix_carry(matrix_of_turn(state->orient),
                                               piece_inertia(&assembly->rig.pieces[p], state), 1);
    memcpy(values, inertia.at, sizeof inertia);
}

static void read_kind(const struct assembly *assembly, size_t k, double *values)
{
    *values = assembly->constraints[k].law < 0 ? -1.0 : assembly_kind(assembly, k);
}

#define PIECE(member, width) "piece." #member, width, offsetof(struct piece_state, member)
#define CONSTRAINT(name, member, width)                                                            \
    "constraint." name, width, offsetof(struct constraint_state, member)

static const struct column {
    const char *name;
    size_t width;
    size_t offset;
    void (*derive)(const struct assembly *assembly, size_t row, double *values);
} COLUMNS[] = {
    {PIECE(position, 3)},
    {PIECE(orient, 4)},
    {"piece.matrix", 9, 0, read_matrix},
    {"piece.transform", 16, 0, read_transform},
    {PIECE(velocity, 3)},
    {PIECE(spin, 3)},
    {PIECE(mass, 1)},
    {"piece.inertia", 9, 0, read_inertia},
    {PIECE(active, 1)},
    {PIECE(body, 1)},
    {PIECE(impact, 1)},
    {"constraint.kind", 1, 0, read_kind},
    {CONSTRAINT("broken", broken, 1)},
    {CONSTRAINT("anchors", anchors, 6)},
    {CONSTRAINT("force", readings[READING_FORCE], 1)},
    {CONSTRAINT("distance", readings[READING_DISTANCE], 1)},
    {CONSTRAINT("torque", readings[READING_TORQUE], 1)},
    {CONSTRAINT("angle", readings[READING_ANGLE], 1)},
    {CONSTRAINT("impact", readings[READING_IMPACT], 1)},
};

bool pieces_have_name(const char *name)
{
    return strncmp(name, "piece.", strlen("piece.")) == 0 ||
           strncmp(name, "constraint.", strlen("constraint.")) == 0;
}

static silt_status copy_column(const struct assembly *assembly, const struct column *column,
                               double *values, size_t capacity, silt_error *error)
{
    const bool of_pieces = column->name[0] == 'p';
    const size_t rows = of_pieces ? assembly->rig.piece_count : assembly->rig.constraint_count;
    if (capacity < rows * column->width)
        return FAIL(error, SILT_BAD_INPUT, "'%s' has %zu values, and there is room for %zu",
                    column->name, rows * column->width, capacity);
    for (size_t row = 0; row < rows; row++, values += column->width) {
        const char *state = of_pieces ? (const char *)&assembly->pieces[row]
                                      : (const char *)&assembly->constraints[row];
        if (column->derive)
            column->derive(assembly, row, values);
        else
            memcpy(values, state + column->offset, column->width * sizeof *values);
    }
    return SILT_OK;
}

silt_status pieces_read_named(const silt_simulation *simulation, const char *name, double *values,
                              size_t capacity, silt_error *error)
{
    const char *names[LENGTH(COLUMNS) + 1] = {0};
    for (size_t k = 0; k < LENGTH(COLUMNS); k++)
        names[k] = COLUMNS[k].name;
    const int found = text_index(name, names);
    if (found < 0) {
        struct text hint = {0};
        text_add_suggestion(&hint, name, names);
        error_set(error, "unknown field '%s'; %s", name, text_string(&hint));
        text_free(&hint);
        return SILT_BAD_INPUT;
    }
    struct assembly assembly = {0};
    silt_status status =
        simulation->backend->operations->read_pieces(simulation->backend, &assembly, error);
    if (status == SILT_OK)
        status = copy_column(&assembly, &COLUMNS[found], values, capacity, error);
    assembly_free(&assembly);
    return status;
}

silt_status pieces_describe(const silt_simulation *simulation, tree *report, silt_error *error)
{
    if (!simulation->plan.model.needs.pieces || simulation->failure != SILT_OK)
        return SILT_OK;
    struct assembly assembly = {0};
    const silt_status status =
        simulation->backend->operations->read_pieces(simulation->backend, &assembly, error);
    tree_add_number(report, "pieces", (double)assembly.rig.piece_count);
    tree_add_number(report, "constraints", (double)assembly.rig.constraint_count);
    assembly_free(&assembly);
    return status;
}
