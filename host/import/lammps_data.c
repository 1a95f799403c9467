// Reads a LAMMPS data file: its Atoms, Velocities, Masses and Atom Type Labels.
#include <ctype.h>

#include "base/memory.h"
#include "import/atoms.h"
#include "import/formats.h"

enum {
    MOST_TYPES = 4096,
    MOST_HEADER_LINES = 100
};

enum section_name {
    SECTION_LABELS,
    SECTION_MASSES,
    SECTION_ATOMS,
    SECTION_VELOCITIES,
    SECTION_COUNT
};

static const char *const SECTION_NAMES[] = {"Atom Type Labels", "Masses", "Atoms", "Velocities"};

// The columns of Atoms, by atom style. Three image flags may follow.
static const char *const STYLES[][2] = {
    {"atomic", "id type x y z"},
    {"sphere", "id type diameter density x y z"},
    {"granular", "id type diameter density x y z"}, // LIGGGHTS's name for it
    {"bpm/sphere", "id mol type diameter density x y z"},
    {"charge", "id type q x y z"},
    {"angle", "id mol type x y z"},
    {"bond", "id mol type x y z"},
    {"molecular", "id mol type x y z"},
    {"full", "id mol type q x y z"},
    {"dipole", "id type q x y z mux muy muz"},
    {"dpd", "id type theta x y z"},
    {"mdpd", "id type rho x y z"},
    {"sph", "id type rho esph cv x y z"},
    {"hybrid", "id type x y z"}, // and then those of substyles, which the file does not name
};

struct section {
    size_t line; // of its title; 0 if it is absent
    struct span title;
    struct place start;
    size_t rows;
};

struct type {
    struct span label;
    double mass; // 0 if none is given
};

struct reader {
    struct input *input;
    struct rows rows;
    size_t atom_count;
    size_t count_line;
    struct section sections[SECTION_COUNT];
    struct type *types; // from 1
    size_t type_count;
    size_t type_column;
};

// Whether the cells from `first` on are the words of a phrase.
static bool cells_are(const struct input *input, size_t first, const char *phrase)
{
    struct span words = span_of(phrase);
    for (size_t i = first; i < input->count; i++)
        if (!span_same(span_take_word(&words), input->cells[i]))
            return false;
    return words.length == 0;
}

bool lammps_data_recognize(struct input *input)
{
    for (int k = 0; k < MOST_HEADER_LINES && input_words(input) == SILT_OK; k++)
        if (cells_are(input, 1, "atoms") && span_count(input->cells[0], &(size_t){0}))
            return true;
    return false;
}

// Rows start with a number, or else with a label and then numbers.
static bool is_title(const struct input *input)
{
    for (size_t i = 0; i < input->count; i++)
        if (!isalpha((unsigned char)*input->cells[i].start))
            return false;
    return true;
}

// A data file does not say which axes are periodic, so they are taken to be the scene's.
static silt_status read_box_line(const struct reader *reader)
{
    static const char *const bounds[] = {"xlo xhi", "ylo yhi", "zlo zhi"};
    static const char *const edges[] = {"avec", "bvec", "cvec"};
    struct input *input = reader->input;
    struct import *import = reader->rows.import;
    for (int axis = 0; axis < 3; axis++) {
        const bool bounded = cells_are(input, 2, bounds[axis]);
        const bool edge = cells_are(input, 3, edges[axis]);
        if (!bounded && !edge && !cells_are(input, 3, "xy xz yz"))
            continue;
        double numbers[3] = {0};
        for (int k = 0; k < (bounded ? 2 : 3); k++) {
            TRY(input_number(input, (size_t)k, "box", &numbers[k]));
            import->box_tilted |= !bounded && numbers[k] != 0 && !(edge && k == axis);
        }
        if (bounded)
            import->box.origin[axis] = numbers[0];
        if ((bounded || edge) && import->period[axis] > 0)
            import->box.period[axis] = bounded ? numbers[1] - numbers[0] : numbers[axis];
    }
    return SILT_OK;
}

static silt_status read_header_line(struct reader *reader)
{
    const struct input *input = reader->input;
    const bool atoms = cells_are(input, 1, "atoms");
    if (!atoms && !cells_are(input, 1, "atom types"))
        return read_box_line(reader);
    if (!span_count(input->cells[0], atoms ? &reader->atom_count : &reader->type_count))
        return REFUSE(input, "expected a count, but found '%.*s'", SHOWN(input->cells[0]));
    if (reader->type_count > MOST_TYPES)
        return REFUSE(input, "there are more than %d atom types", MOST_TYPES);
    reader->count_line = atoms ? input->line : reader->count_line;
    return atoms ? input_check_room(input, reader->atom_count, sizeof "1 1 0 0 0", "atoms")
                 : SILT_OK;
}

static silt_status open_section(struct reader *reader, struct section **section,
                                struct leftovers *others)
{
    const struct input *input = reader->input;
    *section = NULL;
    for (int k = 0; k < SECTION_COUNT; k++)
        if (cells_are(input, 0, SECTION_NAMES[k]))
            *section = &reader->sections[k];
    if (*section && (*section)->line)
        return REFUSE(input, "this section also starts on line %zu", (*section)->line);
    const struct span last = input->cells[input->count - 1];
    if (*section)
        **section = (struct section){input->line, input->text, input->at};
    else
        leftovers_add(others,
                      (struct span){input->text.start,
                                    (size_t)(last.start - input->text.start) + last.length});
    return SILT_OK;
}

// The first line is a title, whatever it holds, but for a count that was put there by mistake.
static silt_status survey(struct reader *reader, struct leftovers *others)
{
    struct input *input = reader->input;
    TRY(input_line(input));
    struct span title = input->text;
    size_t count = 0;
    if (span_count(span_take_word(&title), &count) && span_is(span_trim(title), "atoms")) {
        reader->atom_count = count;
        reader->count_line = 1;
    }
    struct section *section = NULL;
    for (bool in_body = false;;) {
        TRY(input_words(input));
        if (input->count == 0)
            return SILT_OK;
        // More lines of title may stand above the count.
        if (is_title(input) && reader->count_line) {
            TRY(open_section(reader, &section, others));
            in_body = true;
        } else if (!in_body) {
            TRY(read_header_line(reader));
        } else if (section) {
            section->rows++;
        }
    }
}

static silt_status check_sections(const struct reader *reader)
{
    struct input *input = reader->input;
    input->line = reader->count_line ? reader->count_line : 1;
    if (!reader->count_line)
        return REFUSE(input, "expected a LAMMPS data file, with a line such as `100 atoms`");
    if (reader->atom_count && !reader->sections[SECTION_ATOMS].line)
        return REFUSE(input, "there is no `Atoms` section for these atoms");
    for (int k = SECTION_ATOMS; k <= SECTION_VELOCITIES; k++) {
        input->line = reader->sections[k].line;
        if (input->line && reader->sections[k].rows != reader->atom_count)
            return REFUSE(input, "this section has %zu rows, and line %zu counts %zu atoms",
                          reader->sections[k].rows, reader->count_line, reader->atom_count);
    }
    return SILT_OK;
}

static silt_status find_type(const struct reader *reader, size_t column, struct type **type)
{
    const struct span word = reader->input->cells[column];
    size_t number = 0;
    if (!span_count(word, &number))
        for (number = reader->type_count; number > 0; number--)
            if (span_equals(word, reader->types[number].label))
                break;
    if (number < 1 || number > reader->type_count)
        return REFUSE(reader->input, "'%.*s' is none of the %zu atom types that the header counts",
                      SHOWN(word), reader->type_count);
    *type = &reader->types[number];
    return SILT_OK;
}

static silt_status read_types(struct reader *reader, enum section_name name)
{
    struct input *input = reader->input;
    const struct section *section = &reader->sections[name];
    for (size_t k = 0; k < section->rows; k++) {
        struct type *type = NULL;
        input->at = k ? input->at : section->start;
        TRY(input_words(input));
        if (input->count != 2)
            return REFUSE(input, "expected a type and its %s",
                          name == SECTION_MASSES ? "mass" : "label");
        TRY(find_type(reader, 0, &type));
        if (name == SECTION_MASSES ? type->mass > 0 : type->label.length > 0)
            return REFUSE(input, "this type is given twice");
        if (name == SECTION_LABELS)
            type->label = input->cells[1];
        else
            TRY(input_number(input, 1, "mass", &type->mass));
        if (name == SECTION_MASSES && !(type->mass > 0))
            return REFUSE(input, "expected a mass above 0, but found '%.*s'",
                          SHOWN(input->cells[1]));
    }
    return SILT_OK;
}

// As in "Atoms # sphere/kk". With no comment, only five columns can be of just one style.
static silt_status find_style(const struct reader *reader, size_t width, const char *const **style)
{
    const struct span title = reader->sections[SECTION_ATOMS].title;
    const char *mark = title.length ? memchr(title.start, '#', title.length) : NULL;
    struct span name = span_of(width == 5 ? "atomic" : "");
    if (mark)
        name = span_take_word(
            &(struct span){mark + 1, title.length - (size_t)(mark + 1 - title.start)});
    if (name.length > 3 && span_is((struct span){name.start + name.length - 3, 3}, "/kk"))
        name.length -= 3;
    const char *names[LENGTH(STYLES) + 1] = {0};
    for (size_t k = 0; k < LENGTH(STYLES); k++)
        names[k] = STYLES[k][0];
    const int found = span_index(name, names);
    *style = STYLES[found < 0 ? 0 : found];
    if (found >= 0)
        return SILT_OK;
    struct text choices = {0};
    text_add_choices(&choices, names);
    if (name.length)
        input_complain(reader->input, "the atom style '%.*s' is not read; expected %s", SHOWN(name),
                       text_string(&choices));
    else
        input_complain(reader->input,
                       "the meaning of %zu columns depends on the atom style; name it here, as in "
                       "`Atoms # sphere`: %s",
                       width, text_string(&choices));
    text_free(&choices);
    return SILT_BAD_INPUT;
}

static struct target target_of(struct span name)
{
    static const char *const names[] = {"id", "type", "diameter", "density", NULL};
    static const int fields[] = {FIELD_ID, FIELD_SPECIES, TARGET_DIAMETER, TARGET_DENSITY};
    const int found = span_index(name, names);
    return found < 0 ? column_named(name) : (struct target){fields[found]};
}

static silt_status add_columns(struct reader *reader, size_t width)
{
    struct rows *rows = &reader->rows;
    const char *const *style = NULL;
    TRY(find_style(reader, width, &style));
    for (struct span names = span_of(style[1]); names.length;) {
        const struct span name = span_take_word(&names);
        reader->type_column = span_is(name, "type") ? rows->width : reader->type_column;
        TRY(rows_add_column(rows, name, target_of(name)));
    }
    const bool hybrid = strcmp(style[0], "hybrid") == 0 && width > rows->width;
    if (hybrid)
        input_warn(reader->input, "the file does not name the styles of its hybrid, so the columns "
                                  "after x, y and z are ignored");
    else if (width != rows->width && width != rows->width + 3)
        return REFUSE(reader->input,
                      "the style %s has the columns `%s`, and may add 3 image flags, but the first "
                      "row has %zu values",
                      style[0], style[1], width);
    for (int axis = 0; rows->width < width; axis++)
        TRY(rows_add_column(rows, span_of("image"),
                            (struct target){hybrid ? TARGET_NEEDLESS : TARGET_IMAGE, axis}));
    TRY(rows_begin(rows));
    // The type is looked up once the row is read.
    rows->targets[reader->type_column].field = TARGET_NEEDLESS;
    return SILT_OK;
}

// A label that names no material gives way to the type's number.
static silt_status apply_type(struct rows *rows, void *context)
{
    const struct reader *reader = context;
    const struct import *import = rows->import;
    struct type *type = NULL;
    TRY(find_type(reader, reader->type_column, &type));
    if (import->particles->values[FIELD_MASS] && !rows->parts[TARGET_DENSITY]) {
        if (type->mass == 0)
            return REFUSE(rows->input, "the section Masses lacks this atom's type");
        *particles_row(import->particles, FIELD_MASS, rows->count - 1) = type->mass;
    }
    return rows_give_species(rows, rows->count - 1, type->label, (double)(type - reader->types));
}

static silt_status read_atoms(struct reader *reader)
{
    struct input *input = reader->input;
    const struct section *section = &reader->sections[SECTION_ATOMS];
    input->at = section->start;
    TRY(input_words(input));
    input->at = section->start;
    input->line = section->line;
    TRY(add_columns(reader, input->count));
    if (reader->sections[SECTION_MASSES].rows)
        TRY(particles_add_field(reader->rows.import->particles, FIELD_MASS, 1, input->error));
    return atoms_read(&reader->rows, reader->atom_count, apply_type, reader);
}

// Spheres add their angular velocity.
static silt_status read_velocity(struct input *input, const struct particles *particles,
                                 bool *spins)
{
    double id = 0;
    TRY(input_words(input));
    if (input->count < 4)
        return REFUSE(input, "expected an id, and vx, vy and vz");
    TRY(input_number(input, 0, "id", &id));
    const double *ids = particles->values[FIELD_ID];
    const double *found = bsearch(&id, ids, particles->count, sizeof id, compare_doubles);
    if (!found)
        return REFUSE(input, "no atom has the id '%.*s'", SHOWN(input->cells[0]));
    double *velocity = particles_row(particles, FIELD_VELOCITY, (size_t)(found - ids));
    if (!isnan(*velocity))
        return REFUSE(input, "this atom's velocity is given twice");
    for (size_t i = 1; i < input->count; i++) {
        double spin = 0;
        TRY(input_number(input, i, "velocity", i <= 3 ? &velocity[i - 1] : &spin));
        *spins |= spin != 0;
    }
    return SILT_OK;
}

static silt_status read_velocities(const struct reader *reader)
{
    struct input *input = reader->input;
    struct particles *particles = reader->rows.import->particles;
    const struct section *section = &reader->sections[SECTION_VELOCITIES];
    bool spins = false;
    TRY(particles_add_field(particles, FIELD_VELOCITY, 3, input->error));
    input->at = section->start;
    for (size_t k = 0; k < section->rows; k++)
        TRY(read_velocity(input, particles, &spins));
    input->line = section->line;
    if (spins)
        input_warn(input, "the angular velocities are ignored, since grains do not spin");
    return SILT_OK;
}

static silt_status read_sections(struct reader *reader)
{
    TRY(read_types(reader, SECTION_LABELS));
    TRY(read_types(reader, SECTION_MASSES));
    if (reader->atom_count == 0)
        return particles_add_field(reader->rows.import->particles, FIELD_POSITION, 3,
                                   reader->input->error);
    TRY(read_atoms(reader));
    if (reader->sections[SECTION_VELOCITIES].line)
        TRY(read_velocities(reader));
    particles_drop_field(reader->rows.import->particles, FIELD_ID);
    return rows_finish(&reader->rows);
}

silt_status lammps_data_read(struct import *import, struct input *input)
{
    struct reader reader = {input, {import, input, .first_species = 1}};
    struct leftovers others = {0};
    silt_status status = survey(&reader, &others);
    input->line = 0;
    leftovers_report(&others, input, "section", "is ignored", "are ignored");
    TRY(status);
    TRY(check_sections(&reader));
    reader.types = allocate(reader.type_count + 1, sizeof *reader.types);
    status = reader.types ? read_sections(&reader) : FAIL_MEMORY(input->error);
    free(reader.types);
    return status;
}
