// Reads a frame of a LAMMPS dump, of the text styles `atom` and `custom`.
#include "base/memory.h"
#include "import/atoms.h"
#include "import/formats.h"

// What stands above a frame's atoms.
struct preamble {
    size_t count;
    size_t count_line;
    bool boxed;
    double origin[3];
    double edges[3][3];
    bool periodic[3];
};

// The ways to give a position, from the most direct.
static const struct coordinates {
    const char *names[4];
    bool scaled;
    bool unwrapped;
} COORDINATES[] = {
    {{"x", "y", "z"}, false, false},
    {{"xu", "yu", "zu"}, false, true},
    {{"xs", "ys", "zs"}, true, false},
    {{"xsu", "ysu", "zsu"}, true, true},
};

static bool is_item(struct span line)
{
    return line.length >= 5 && span_is((struct span){line.start, 5}, "ITEM:");
}

bool lammps_dump_recognize(struct input *input)
{
    return input_filled_line(input) == SILT_OK && is_item(input->text);
}

static bool has_cell(const struct input *input, const char *word)
{
    for (size_t i = 0; i < input->count; i++)
        if (span_is(input->cells[i], word))
            return true;
    return false;
}

// A tilted box is given by the bounds of the upright one round it, and the tilts xy, xz and yz.
static void untilt(struct preamble *preamble, double lines[3][4])
{
    const double xy = lines[0][2];
    const double xz = lines[1][2];
    const double yz = lines[2][2];
    const double below[3] = {fmin(xy, 0) + fmin(xz, 0), fmin(yz, 0), 0};
    const double above[3] = {fmax(xy, 0) + fmax(xz, 0), fmax(yz, 0), 0};
    for (int axis = 0; axis < 3; axis++) {
        preamble->origin[axis] = lines[axis][0] - below[axis];
        preamble->edges[axis][axis] = lines[axis][1] - above[axis] - preamble->origin[axis];
    }
    preamble->edges[1][0] = xy;
    preamble->edges[2][0] = xz;
    preamble->edges[2][1] = yz;
}

static silt_status read_box(struct input *input, struct preamble *preamble)
{
    const bool general = has_cell(input, "abc"); // each line is an edge, and a part of the origin
    const size_t width = general ? 4 : has_cell(input, "xy") ? 3 : 2;
    for (size_t axis = 0; axis < 3 && input->count >= 6; axis++)
        preamble->periodic[axis] = span_is(input->cells[input->count - 3 + axis], "pp");
    double lines[3][4] = {{0}};
    for (int axis = 0; axis < 3; axis++) {
        TRY(input_words(input));
        if (input->count != width)
            return REFUSE(input, "expected the %zu numbers of the box along %c", width, 'x' + axis);
        for (size_t k = 0; k < width; k++)
            TRY(input_number(input, k, "box", &lines[axis][k]));
        memcpy(preamble->edges[axis], general ? lines[axis] : (const double[3]){0},
               sizeof *preamble->edges);
        preamble->origin[axis] = lines[axis][3];
    }
    if (!general)
        untilt(preamble, lines);
    preamble->boxed = true;
    return SILT_OK;
}

static silt_status read_item(struct input *input, struct preamble *preamble)
{
    if (span_is(input->cells[1], "BOX"))
        return read_box(input, preamble);
    if (has_cell(input, "ENTRIES") || has_cell(input, "GRID"))
        return REFUSE(input, "this is a dump of the style `local` or `grid`, which has no atoms");
    const bool counts = span_is(input->cells[1], "NUMBER");
    TRY(input_words(input)); // the step, the time and the units have a line each too
    if (counts && (input->count != 1 || !span_count(input->cells[0], &preamble->count)))
        return REFUSE(input, "expected the number of atoms, but found '%.*s'", SHOWN(input->text));
    preamble->count_line = counts ? input->line : preamble->count_line;
    return counts ? input_check_room(input, preamble->count, sizeof "0 0 0", "atoms") : SILT_OK;
}

// Leaves the line that names the columns in the cells.
static silt_status read_preamble(struct input *input, struct preamble *preamble)
{
    for (;;) {
        TRY(input_words(input));
        if (input->count == 0)
            return REFUSE(input, "the file ends before `ITEM: ATOMS`");
        if (input->count < 2 || !span_is(input->cells[0], "ITEM:"))
            return REFUSE(input, "expected a line such as `ITEM: TIMESTEP`, but found '%.*s'",
                          SHOWN(input->text));
        if (span_is(input->cells[1], "ATOMS"))
            return preamble->count_line ? SILT_OK
                                        : REFUSE(input, "`ITEM: NUMBER OF ATOMS` is missing");
        TRY(read_item(input, preamble));
    }
}

static silt_status skip_frame(struct input *input)
{
    struct preamble preamble = {0};
    TRY(read_preamble(input, &preamble));
    for (size_t i = 0; i < preamble.count; i++) {
        TRY(input_filled_line(input));
        if (!input->text.length || is_item(input->text))
            return REFUSE(input, "the frame ends after %zu of the %zu atoms that line %zu counts",
                          i, preamble.count, preamble.count_line);
    }
    const struct place end = input->at;
    TRY(input_words(input));
    input->at = end;
    if (input->count > 1 && !is_item(input->text))
        return REFUSE(input, "there are more rows than the %zu that line %zu counts",
                      preamble.count, preamble.count_line);
    return SILT_OK;
}

static const struct coordinates *choose_coordinates(const struct input *input)
{
    for (const struct coordinates *way = COORDINATES; way < COORDINATES + LENGTH(COORDINATES);
         way++)
        if (has_cell(input, way->names[0]) && has_cell(input, way->names[1]) &&
            has_cell(input, way->names[2]))
            return way;
    return NULL;
}

static struct target target_of(const struct input *input, struct span name,
                               const struct coordinates *chosen)
{
    static const char *const images[] = {"ix", "iy", "iz", NULL};
    static const char *const quaternion[] = {"quati", "quatj", "quatk", "quatw", NULL};
    static const char *const kinds[] = {"typelabel", "type", "element", NULL}; // the best first
    for (size_t k = 0; k < LENGTH(COORDINATES); k++)
        if (span_index(name, COORDINATES[k].names) >= 0)
            return (struct target){&COORDINATES[k] == chosen ? FIELD_POSITION : TARGET_NEEDLESS,
                                   span_index(name, COORDINATES[k].names)};
    if (span_index(name, images) >= 0)
        return (struct target){chosen->unwrapped ? TARGET_NEEDLESS : TARGET_IMAGE,
                               span_index(name, images)};
    if (span_index(name, quaternion) >= 0)
        return (struct target){FIELD_ORIENT, span_index(name, quaternion)};
    for (int k = 0; k <= span_index(name, kinds); k++)
        if (has_cell(input, kinds[k]))
            return (struct target){span_is(name, kinds[k]) ? FIELD_SPECIES : TARGET_NEEDLESS};
    if (span_is(name, "id") || span_is(name, "diameter"))
        return (struct target){span_is(name, "id") ? FIELD_ID : TARGET_DIAMETER};
    // v_x is a variable, and no velocity. d_water is a property that the user added.
    if (name.length > 2 && name.start[1] == '_' && *name.start != 'd')
        return (struct target){TARGET_UNKNOWN};
    const size_t prefix = name.length > 2 && name.start[1] == '_' ? 2 : 0;
    return column_named((struct span){name.start + prefix, name.length - prefix});
}

// Images are whole periods of the scene, so they are added after the scaling.
static silt_status unscale(struct rows *rows, void *context)
{
    const struct preamble *preamble = context;
    if (!preamble)
        return SILT_OK;
    double shares[3] = {0};
    for (size_t i = 0; i < rows->width; i++)
        if (rows->targets[i].field == FIELD_POSITION)
            TRY(input_number(rows->input, i, "position", &shares[rows->targets[i].component]));
    double *position = particles_row(rows->import->particles, FIELD_POSITION, rows->count - 1);
    for (int axis = 0; axis < 3; axis++) {
        position[axis] = preamble->origin[axis] + rows->extras[TARGET_IMAGE - FIELD_COUNT][axis] *
                                                      rows->import->period[axis];
        for (int edge = 0; edge < 3; edge++)
            position[axis] += shares[edge] * preamble->edges[edge][axis];
    }
    return SILT_OK;
}

silt_status lammps_dump_read(struct import *import, struct input *input)
{
    struct rows rows = {import, input, .first_species = 1};
    struct preamble preamble = {0};
    TRY(import_seek_frame(import, input, skip_frame));
    TRY(read_preamble(input, &preamble));
    const struct coordinates *coordinates = choose_coordinates(input);
    if (!coordinates)
        return REFUSE(input, "expected the columns x y z, xu yu zu, xs ys zs or xsu ysu zsu");
    if (coordinates->scaled && !preamble.boxed)
        return REFUSE(input, "scaled coordinates need `ITEM: BOX BOUNDS`");
    for (size_t i = 2; i < input->count; i++)
        TRY(rows_add_column(&rows, input->cells[i],
                            target_of(input, input->cells[i], coordinates)));
    TRY(rows_begin(&rows));
    TRY(atoms_read(&rows, preamble.count, unscale, coordinates->scaled ? &preamble : NULL));
    // LAMMPS ends every line, unless it was killed.
    input->line = input->at.lines;
    if (input->at.next == input->end && !strchr("\r\n", input->end[-1]))
        input_warn(input, "the last line has no ending, so its last number may be cut short");
    for (int axis = 0; axis < 3; axis++) {
        import->box_tilted |=
            preamble.edges[axis][(axis + 1) % 3] != 0 || preamble.edges[axis][(axis + 2) % 3] != 0;
        import->box.origin[axis] = preamble.origin[axis];
        import->box.period[axis] = preamble.periodic[axis] ? preamble.edges[axis][axis] : 0;
    }
    particles_drop_field(import->particles, FIELD_ID);
    return rows_finish(&rows);
}
