// Reads a frame's large arrays from a back end, and pours them into its file. Stepping waits for
// this, so threads share the rows.
#include "store/arrays.h"

#include <errno.h>
#include <string.h>

#include "base/lanes.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "model/grain.h"
#include "model/state.h"
#include "store/sink.h"

enum {
    PART_ROWS = 2 * SINK_VALUES, // which a thread takes at a time
    WIDEST_OUTPUT = 6,
    REST_RATIO_SINK = BOND_OUTPUTS
};

struct writer {
    const struct model *model;
    struct backend *backend;
    const struct array_places *places;
    struct outlet outlet;
};

// What a thread needs for its rows.
struct part {
    struct sink values;
    struct sink images;
    double rows[STATE_CHUNK * WIDEST_OUTPUT];
    double copies[STATE_CHUNK * 3]; // of the periodic box
};

WIDE static void wrap_rows(const struct model *model, struct part *part, size_t count)
{
    const struct space space = model->space;
    const bool single = !model->output.double_precision;
    for (int axis = 0; axis < 3; axis++)
        for (size_t k = (size_t)axis; k < 3 * count; k += 3)
            part->rows[k] =
                space_wrap_for_output(&space, axis, part->rows[k], single, &part->copies[k]);
}

static silt_status write_field(struct writer *writer, struct part *part, enum field field,
                               size_t first, size_t end)
{
    const struct model *model = writer->model;
    struct backend *backend = writer->backend;
    const bool wrapped = field == FIELD_POSITION && model_is_periodic(model);
    const size_t width = (size_t)model->width[field];
    const int bytes = frame_value_bytes(model, field);
    sink_aim(&part->values, &writer->outlet,
             writer->places->fields[field] + (off_t)(first * width) * bytes, bytes,
             FIELDS[field].traits & TRAIT_INTEGER);
    sink_aim(&part->images, &writer->outlet, writer->places->images + (off_t)first * 12, 4, true);
    for (; first < end; first += STATE_CHUNK) {
        const size_t count = end - first < STATE_CHUNK ? end - first : STATE_CHUNK;
        TRY(backend->operations->read(backend, field, first, count, part->rows, NULL));
        if (wrapped) {
            wrap_rows(model, part, count);
            sink_pour(&part->images, part->copies, 3 * count);
        }
        sink_pour(&part->values, part->rows, count * width);
    }
    sink_flush(&part->values);
    sink_flush(&part->images);
    return SILT_OK;
}

static void write_part(void *context, size_t index)
{
    struct writer *writer = context;
    const size_t first = index * PART_ROWS;
    const size_t count = writer->backend->count;
    const size_t end = count - first < PART_ROWS ? count : first + PART_ROWS;
    struct part *part = malloc(sizeof *part);
    if (!part)
        writer->outlet.cause = ENOMEM;
    for (int field = 0; part && field < FIELD_COUNT && !writer->outlet.cause; field++)
        if (writer->places->fields[field] && field != FIELD_FRAGMENT &&
            write_field(writer, part, field, first, end) != SILT_OK)
            writer->outlet.cause = EIO;
    free(part);
}

static silt_status write_fields(struct writer *writer, silt_error *error)
{
    struct backend *backend = writer->backend;
    if (backend->count) // after which threads may read
        TRY(backend->operations->read(backend, FIELD_ID, 0, 1, &(double){0}, error));
    parallel_for(divide_up(backend->count, PART_ROWS), write_part, writer);
    return SILT_OK;
}

// The bonds, and the fragments that follow from them.
struct bonding {
    const struct model *model;
    struct sink sinks[BOND_OUTPUTS + 1];
    double values[BOND_OUTPUTS + 1][STATE_CHUNK]; // on their way there
    size_t held;
    int32_t *ids;
    int32_t *fragments;
    struct particles particles; // what the bonds' strain and strength follow from
};

static void pour_bonds(struct bonding *bonding)
{
    for (int k = 0; k <= REST_RATIO_SINK; k++)
        if (bonding->sinks[k].place)
            sink_pour(&bonding->sinks[k], bonding->values[k],
                      bonding->held * (k == BOND_PAIRS ? 2 : 1));
    bonding->held = 0;
}

static silt_status write_bond(const struct bond *bond, void *context, silt_error *error)
{
    (void)error;
    struct bonding *bonding = context;
    const size_t k = bonding->held++;
    for (size_t end = 0; end < 2; end++)
        bonding->values[BOND_PAIRS][2 * k + end] = bonding->ids[bond->rows[end]];
    bonding->values[REST_RATIO_SINK][k] = bond->ratio;
    if (bonding->sinks[BOND_STRAIN].place)
        bonding->values[BOND_STRAIN][k] = bond_strain(bonding->model, &bonding->particles, bond);
    if (bonding->sinks[BOND_STRENGTH].place)
        bonding->values[BOND_STRENGTH][k] =
            bond_strength(bonding->model, &bonding->particles, bond);
    if (2 * bonding->held == STATE_CHUNK)
        pour_bonds(bonding);
    return SILT_OK;
}

static silt_status prepare_bonds(struct writer *writer, struct bonding *bonding, silt_error *error)
{
    const struct array_places *places = writer->places;
    const bool strain = places->bonds[BOND_STRAIN] > 0;
    const bool strength = places->bonds[BOND_STRENGTH] > 0;
    const bool fields[FIELD_COUNT] = {[FIELD_POSITION] = strain,
                                      [FIELD_RADIUS] = strain,
                                      [FIELD_SPECIES] = strength,
                                      [FIELD_WATER] = strength,
                                      [FIELD_CELL] = strength};
    for (int k = 0; k <= REST_RATIO_SINK; k++)
        sink_aim(&bonding->sinks[k], &writer->outlet,
                 k < BOND_OUTPUTS ? places->bonds[k] : places->rest_ratios,
                 frame_value_bytes(writer->model, k == BOND_PAIRS ? FIELD_ID : FIELD_WATER),
                 k == BOND_PAIRS);
    TRY(state_read(writer->backend, writer->model, fields, &bonding->particles, error));
    return state_read_ids(writer->backend, &bonding->ids, error);
}

// One visit to the bonds serves both.
static silt_status write_bonding(struct writer *writer, struct bonding *bonding, silt_error *error)
{
    struct backend *backend = writer->backend;
    const off_t fragments = writer->places->fields[FIELD_FRAGMENT];
    bond_visitor *visit = writer->places->bonds[BOND_PAIRS] ? write_bond : NULL;
    bonding->model = writer->model;
    if (visit)
        TRY(prepare_bonds(writer, bonding, error));
    TRY(fragments ? state_label_fragments(backend, &bonding->fragments, visit, bonding, error)
                  : backend->operations->visit_bonds(backend, visit, bonding, error));
    pour_bonds(bonding);
    for (size_t k = 0; k < LENGTH(bonding->sinks); k++)
        sink_flush(&bonding->sinks[k]);
    sink_aim(bonding->sinks, &writer->outlet, fragments,
             frame_value_bytes(writer->model, FIELD_FRAGMENT), true);
    for (size_t i = 0; i < backend->count && fragments; i++)
        sink_pour(bonding->sinks, &(double){bonding->fragments[i]}, 1);
    sink_flush(bonding->sinks);
    return SILT_OK;
}

silt_status arrays_write(const struct model *model, struct backend *backend,
                         const struct array_places *places, const struct draft *draft,
                         silt_error *error)
{
    struct writer writer = {model, backend, places, {fileno(draft->file)}};
    TRY(write_fields(&writer, error));
    if (places->fields[FIELD_FRAGMENT] || places->bonds[BOND_PAIRS]) {
        struct bonding *bonding = allocate(1, sizeof *bonding);
        if (!bonding)
            return FAIL_MEMORY(error);
        const silt_status status = write_bonding(&writer, bonding, error);
        particles_free(&bonding->particles);
        free(bonding->ids);
        free(bonding->fragments);
        free(bonding);
        TRY(status);
    }
    if (writer.outlet.cause)
        return FAIL(error, SILT_WRITE_ERROR, "cannot write %s: %s", draft->path,
                    strerror(writer.outlet.cause));
    return SILT_OK;
}
