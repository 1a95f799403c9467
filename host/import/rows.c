// Checks a table's columns and values, and stores them as particles.
#include "import/rows.h"

#include "base/number.h"

static const struct field_info EXTRAS[] = {
    [TARGET_IMAGE - FIELD_COUNT] = {"image", NULL, 3, TRAIT_INTEGER,
                                    BETWEEN(-2147483648.0, 2147483648.0)},
    [TARGET_MOMENTUM - FIELD_COUNT] = {"momentum", .width = 3},
    [TARGET_DIAMETER - FIELD_COUNT] = {"diameter", .width = 1, AT_LEAST(0)},
    [TARGET_DENSITY - FIELD_COUNT] = {"density", .width = 1, POSITIVE},
};

static const struct field_info *info_of(int field)
{
    return field < FIELD_COUNT ? &FIELDS[field] : &EXTRAS[field - FIELD_COUNT];
}

static double *extra(struct rows *rows, int field)
{
    return rows->extras[field - FIELD_COUNT];
}

silt_status rows_add_column(struct rows *rows, struct span name, struct target target)
{
    if (rows->width == MOST_COLUMNS)
        return REFUSE(rows->input, "there are more than %d columns", MOST_COLUMNS);
    if (target.field == TARGET_IMAGE && rows->import->period[target.component] == 0)
        target.field = TARGET_NEEDLESS;
    const bool repeated = target.field >= 0 && rows->parts[target.field] >> target.component & 1;
    if (repeated && target.field == FIELD_SPECIES && !rows->import->materials)
        target.field = TARGET_NEEDLESS;
    else if (repeated)
        return REFUSE(rows->input, "the column '%.*s' repeats an earlier one", SHOWN(name));
    rows->names[rows->width] = name;
    rows->targets[rows->width++] = target;
    if (target.field < 0)
        return SILT_OK;
    rows->parts[target.field] |= 1U << target.component;
    if (target.field != FIELD_SPECIES || rows->import->materials)
        rows->wanted = rows->width;
    return SILT_OK;
}

void rows_drop(struct rows *rows, int field)
{
    for (size_t i = 0; i < rows->width; i++)
        if (rows->targets[i].field == field)
            rows->targets[i].field = TARGET_NEEDLESS;
    rows->parts[field] = 0;
}

static silt_status check_parts(const struct rows *rows)
{
    for (int field = 0; field < TARGET_COUNT; field++) {
        // The parts that these lack are 0.
        const bool partial =
            field == FIELD_VELOCITY || field == FIELD_TARGETV || field >= FIELD_COUNT;
        const bool needed = field == FIELD_POSITION || (rows->parts[field] && !partial);
        for (int k = 0; k < info_of(field)->width && needed; k++)
            if (!(rows->parts[field] >> k & 1))
                return REFUSE(rows->input, "there is no column for the %c of %s", "xyzw"[k],
                              info_of(field) -> name);
    }
    if (rows->import->materials && !rows->parts[FIELD_SPECIES])
        return REFUSE(rows->input, "the file does not say which of the scene's materials its "
                                   "particles are of; give the emitter a `material`");
    return SILT_OK;
}

static silt_status add_field(const struct rows *rows, enum field field, bool needed)
{
    return needed ? particles_add_field(rows->import->particles, field, FIELDS[field].width,
                                        rows->input->error)
                  : SILT_OK;
}

silt_status rows_begin(struct rows *rows)
{
    const unsigned *parts = rows->parts;
    TRY(check_parts(rows));
    if (parts[FIELD_RADIUS])
        rows_drop(rows, TARGET_DIAMETER);
    if (parts[TARGET_MOMENTUM] && !parts[FIELD_VELOCITY] && !parts[FIELD_MASS])
        input_warn(rows->input, "there are momenta but no masses, so velocities are not read");
    if (parts[FIELD_VELOCITY] || !parts[FIELD_MASS])
        rows_drop(rows, TARGET_MOMENTUM);

    struct leftovers ignored = {0};
    for (size_t i = 0; i < rows->width; i++)
        if (rows->targets[i].field == TARGET_UNKNOWN && rows->names[i].length &&
            (i == 0 || rows->names[i].start != rows->names[i - 1].start))
            leftovers_add(&ignored, rows->names[i]);
    leftovers_report(&ignored, rows->input, "column", "is no attribute, and is ignored",
                     "are no attributes, and are ignored");

    for (int field = 0; field < FIELD_COUNT; field++)
        TRY(add_field(rows, field,
                      parts[field] && (field != FIELD_SPECIES || rows->import->materials)));
    TRY(add_field(rows, FIELD_VELOCITY, parts[TARGET_MOMENTUM]));
    TRY(add_field(rows, FIELD_RADIUS, parts[TARGET_DIAMETER]));
    return add_field(rows, FIELD_MASS, parts[TARGET_DENSITY]);
}

silt_status rows_open(struct rows *rows)
{
    struct particles *particles = rows->import->particles;
    if (rows->count == MOST_PARTICLES)
        return REFUSE(rows->input, "there are more than %d particles", MOST_PARTICLES);
    if (rows->count < particles->count)
        return SILT_OK;
    return particles_resize(particles, rows->count + rows->count / 4 + 64, rows->input->error);
}

static double *own(const struct rows *rows, enum field field)
{
    return particles_row(rows->import->particles, field, rows->count);
}

static int material_named(const char *const *names, struct span label)
{
    for (int i = 0; names[i]; i++)
        if (span_equals(label, span_of(names[i])))
            return i;
    return -1;
}

silt_status rows_give_species(struct rows *rows, size_t row, struct span label, double number)
{
    struct import *import = rows->import;
    if (row == 0) {
        rows->first_label = label;
        rows->first_number = number;
    }
    import->several_species |=
        isnan(number) ? !span_equals(label, rows->first_label) : number != rows->first_number;
    if (!import->materials)
        return SILT_OK;
    int count = 0;
    while (import->materials[count])
        count++;
    double species = material_named(import->materials, label);
    if (species < 0 && number == floor(number))
        species = number - rows->first_species;
    *particles_row(import->particles, FIELD_SPECIES, row) = species;
    if (species >= 0 && species < count)
        return SILT_OK;
    const struct number_text digits = number_format(number);
    const struct span shown = isnan(number) ? label : span_of(digits.digits);
    struct text choices = {0};
    text_add_choices(&choices, import->materials);
    input_complain(rows->input,
                   "'%.*s' is none of the scene's materials: expected %s, or a number from %d to "
                   "%d. To make all of one material, give the emitter a `material`",
                   SHOWN(shown), text_string(&choices), rows->first_species,
                   count - 1 + rows->first_species);
    text_free(&choices);
    return SILT_BAD_INPUT;
}

// Frames and exports mark a particle that has no dragshape, or no limit, with -1.
static bool means_none(const struct field_info *info, double value)
{
    return value < 0 && value == info->fallback[0] && !bounds_hold(info->bounds, value);
}

static silt_status check_value(const struct input *input, size_t column,
                               const struct field_info *info, double value)
{
    const bool whole = info->traits & TRAIT_INTEGER;
    if (isfinite(value) && (!whole || value == floor(value)) &&
        (means_none(info, value) || bounds_hold(info->bounds, value)))
        return SILT_OK;
    return REFUSE(input, "column %zu (%s): expected a %snumber%s, but found '%s'", column + 1,
                  info->name, whole ? "whole " : "", bounds_describe(info->bounds).words,
                  number_format(value).digits);
}

static inline silt_status store(struct rows *rows, size_t column, double value)
{
    const struct target target = rows->targets[column];
    const struct field_info *info = info_of(target.field);
    if (info->bounds.kind != BOUNDS_ANY || info->traits & TRAIT_INTEGER || !isfinite(value)) {
        TRY(check_value(rows->input, column, info, value));
        value = means_none(info, value) ? NAN : value;
    }
    double *row = target.field < FIELD_COUNT ? own(rows, target.field) : extra(rows, target.field);
    row[target.component] = value;
    return SILT_OK;
}

silt_status rows_put(struct rows *rows, size_t column, double value)
{
    const int field = rows->targets[column].field;
    if (field == FIELD_SPECIES)
        return rows_give_species(rows, rows->count, span_of(""), value);
    return field < 0 ? SILT_OK : store(rows, column, value);
}

static silt_status check_dragshape(const struct rows *rows)
{
    const double *shape = own(rows, FIELD_DRAGSHAPE);
    if (!isnan(shape[0]) != !isnan(shape[1]) || !isnan(shape[0]) != !isnan(shape[2]))
        return REFUSE(rows->input, "a dragshape's parts must be at least 0, or all -1 for none");
    return SILT_OK;
}

// In LAMMPS a sphere with no diameter is a point, and its density is its mass.
static silt_status size_sphere(struct rows *rows)
{
    const double diameter = *extra(rows, TARGET_DIAMETER);
    *own(rows, FIELD_RADIUS) = diameter / 2 > 0 ? diameter / 2 : NAN;
    if (!rows->parts[TARGET_DENSITY])
        return SILT_OK;
    const double volume = diameter > 0 ? M_PI / 6 * diameter * diameter * diameter : 1;
    *own(rows, FIELD_MASS) = *extra(rows, TARGET_DENSITY) * volume;
    return isnormal(*own(rows, FIELD_MASS))
               ? SILT_OK
               : REFUSE(rows->input, "this diameter and density give a mass out of range");
}

silt_status rows_close(struct rows *rows)
{
    const double *q = particles_get(rows->import->particles, FIELD_ORIENT, rows->count);
    if (q[0] == 0 && q[1] == 0 && q[2] == 0 && q[3] == 0)
        return REFUSE(rows->input, "an orient of zeros is no rotation; 0, 0, 0, 1 is none");
    if (rows->parts[FIELD_DRAGSHAPE])
        TRY(check_dragshape(rows));
    if (rows->parts[TARGET_DIAMETER])
        TRY(size_sphere(rows));
    for (int axis = 0; axis < 3; axis++) {
        if (rows->parts[TARGET_IMAGE] >> axis & 1)
            own(rows, FIELD_POSITION)[axis] +=
                extra(rows, TARGET_IMAGE)[axis] * rows->import->period[axis];
        if (rows->parts[TARGET_MOMENTUM])
            own(rows, FIELD_VELOCITY)[axis] =
                extra(rows, TARGET_MOMENTUM)[axis] / *own(rows, FIELD_MASS);
    }
    rows->count++;
    return SILT_OK;
}

// Spreadsheets and XYZ write a switch as a word.
static silt_status read_cell(struct input *input, size_t index, const struct field_info *info,
                             double *value)
{
    static const char *const words[] = {"false", "true", "F", "T", "no", "yes", NULL};
    const bool is_switch = info->traits & TRAIT_INTEGER && info->bounds.high == 1;
    const int word = is_switch ? span_index(input->cells[index], words) : -1;
    *value = word % 2;
    return word >= 0 ? SILT_OK : input_number(input, index, info->name, value);
}

silt_status rows_try_cell(struct input *input, size_t column, int field)
{
    double value = 0;
    TRY(read_cell(input, column, info_of(field), &value));
    return check_value(input, column, info_of(field), value);
}

silt_status rows_add_cells(struct rows *rows)
{
    struct input *input = rows->input;
    if (input->count != rows->width)
        return REFUSE(input, "this row has %zu values, and the header has %zu", input->count,
                      rows->width);
    TRY(rows_open(rows));
    for (size_t i = 0; i < rows->width; i++) {
        const int field = rows->targets[i].field;
        double value = 0;
        if (field == FIELD_SPECIES) {
            const struct span label = input->cells[i];
            const bool numbered = number_parse_part(label.start, label.length, &value);
            TRY(rows_give_species(rows, rows->count, label, numbered ? value : NAN));
        } else if (field >= 0) {
            TRY(read_cell(input, i, info_of(field), &value));
            TRY(store(rows, i, value));
        }
    }
    return rows_close(rows);
}

silt_status rows_add_numbers(struct rows *rows, const double *values)
{
    TRY(rows_open(rows));
    for (size_t i = 0; i < rows->width; i++)
        TRY(rows_put(rows, i, values[i]));
    return rows_close(rows);
}

silt_status rows_finish(struct rows *rows)
{
    TRY(input_check_decimals(rows->input));
    return particles_resize(rows->import->particles, rows->count, rows->input->error);
}
