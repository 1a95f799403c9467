// Converts rows to the types of a file, and writes them a buffer at a time.
#include "store/arrays.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memory.h"
#include "model/grain.h"
#include "model/state.h"

enum {
    SINK_VALUES = 1 << 15,
    WIDEST_OUTPUT = 6,
    REST_RATIO_SINK = BOND_OUTPUTS
};

// One array on its way to the file.
struct sink {
    off_t place;
    size_t value_bytes;
    bool integer;
    size_t count;
    union {
        float singles[SINK_VALUES];
        double doubles[SINK_VALUES];
        int32_t shorts[SINK_VALUES];
        int64_t longs[SINK_VALUES];
    };
};

struct writer {
    const struct model *model;
    struct backend *backend;
    const struct draft *draft;
    int cause; // the errno of the first write that failed
    struct sink sinks[BOND_OUTPUTS + 1];
    double rows[STATE_CHUNK * WIDEST_OUTPUT];
    int32_t *labels;            // fragments or ids
    struct particles particles; // what the bonds' strain and strength follow from
};

static void flush(struct writer *writer, struct sink *sink)
{
    const int descriptor = fileno(writer->draft->file);
    const size_t size = sink->count * sink->value_bytes;
    if (size && !writer->cause &&
        (lseek(descriptor, sink->place, SEEK_SET) < 0 ||
         !file_write_all(descriptor, sink->doubles, size)))
        writer->cause = errno;
    sink->place += (off_t)size;
    sink->count = 0;
}

// Finishes the sink's last array.
static void aim(struct writer *writer, struct sink *sink, off_t place, int value_bytes,
                bool integer)
{
    flush(writer, sink);
    sink->place = place;
    sink->value_bytes = (size_t)value_bytes;
    sink->integer = integer;
}

static inline void pour(struct writer *writer, struct sink *sink, double value)
{
    if (sink->integer && sink->value_bytes == 8)
        sink->longs[sink->count] = (int64_t)value;
    else if (sink->integer)
        sink->shorts[sink->count] = (int32_t)fmin(fmax(value, INT32_MIN), INT32_MAX);
    else if (sink->value_bytes == 8)
        sink->doubles[sink->count] = value;
    else
        sink->singles[sink->count] = (float)value;
    if (++sink->count == SINK_VALUES)
        flush(writer, sink);
}

// Positions are wrapped, and which copy of the box each was in goes to the second sink.
static silt_status write_field(struct writer *writer, enum field field, silt_error *error)
{
    const struct model *model = writer->model;
    struct backend *backend = writer->backend;
    const bool wrapped = field == FIELD_POSITION && model_is_periodic(model);
    for (size_t first = 0; first < backend->count; first += STATE_CHUNK) {
        const size_t count =
            backend->count - first < STATE_CHUNK ? backend->count - first : STATE_CHUNK;
        TRY(backend->operations->read(backend, field, first, count, writer->rows, error));
        for (size_t k = 0; k < count * (size_t)model->width[field]; k++) {
            double value = writer->rows[k];
            if (wrapped) {
                double image = 0;
                value = space_wrap_for_output(&model->space, (int)(k % 3), value,
                                              !model->output.double_precision, &image);
                pour(writer, &writer->sinks[1], image);
            }
            pour(writer, &writer->sinks[0], value);
        }
    }
    return SILT_OK;
}

static silt_status write_fragments(struct writer *writer, silt_error *error)
{
    TRY(state_label_fragments(writer->backend, &writer->labels, error));
    for (size_t i = 0; i < writer->backend->count; i++)
        pour(writer, &writer->sinks[0], writer->labels[i]);
    free(writer->labels);
    writer->labels = NULL;
    return SILT_OK;
}

static silt_status write_bond(const struct bond *bond, void *context, silt_error *error)
{
    (void)error;
    struct writer *writer = context;
    struct sink *sinks = writer->sinks;
    for (int end = 0; end < 2; end++)
        pour(writer, &sinks[BOND_PAIRS], writer->labels[bond->rows[end]]);
    pour(writer, &sinks[REST_RATIO_SINK], bond->ratio);
    if (sinks[BOND_STRAIN].place)
        pour(writer, &sinks[BOND_STRAIN], bond_strain(writer->model, &writer->particles, bond));
    if (sinks[BOND_STRENGTH].place)
        pour(writer, &sinks[BOND_STRENGTH], bond_strength(writer->model, &writer->particles, bond));
    return SILT_OK;
}

static silt_status write_bonds(struct writer *writer, const off_t places[BOND_OUTPUTS],
                               silt_error *error)
{
    const bool strain = places[BOND_STRAIN] > 0;
    const bool strength = places[BOND_STRENGTH] > 0;
    const bool fields[FIELD_COUNT] = {[FIELD_POSITION] = strain,
                                      [FIELD_RADIUS] = strain,
                                      [FIELD_SPECIES] = strength,
                                      [FIELD_WATER] = strength,
                                      [FIELD_CELL] = strength};
    for (int k = 0; k < BOND_OUTPUTS; k++)
        aim(writer, &writer->sinks[k], places[k],
            frame_value_bytes(writer->model, k == BOND_PAIRS ? FIELD_ID : FIELD_WATER),
            k == BOND_PAIRS);
    TRY(state_read(writer->backend, writer->model, fields, &writer->particles, error));
    TRY(state_read_ids(writer->backend, &writer->labels, error));
    return writer->backend->operations->visit_bonds(writer->backend, write_bond, writer, error);
}

static silt_status write_all(struct writer *writer, const struct array_places *places,
                             silt_error *error)
{
    aim(writer, &writer->sinks[1], places->images, 4, true);
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (!places->fields[field])
            continue;
        aim(writer, &writer->sinks[0], places->fields[field],
            frame_value_bytes(writer->model, field), FIELDS[field].traits & TRAIT_INTEGER);
        TRY(field == FIELD_FRAGMENT ? write_fragments(writer, error)
                                    : write_field(writer, field, error));
    }
    aim(writer, &writer->sinks[REST_RATIO_SINK], places->rest_ratios,
        frame_value_bytes(writer->model, FIELD_WATER), false);
    if (places->bonds[BOND_PAIRS])
        TRY(write_bonds(writer, places->bonds, error));
    for (size_t k = 0; k < LENGTH(writer->sinks); k++)
        flush(writer, &writer->sinks[k]);
    if (writer->cause)
        return FAIL(error, SILT_WRITE_ERROR, "cannot write %s: %s", writer->draft->path,
                    strerror(writer->cause));
    return SILT_OK;
}

silt_status arrays_write(const struct model *model, struct backend *backend,
                         const struct array_places *places, const struct draft *draft,
                         silt_error *error)
{
    struct writer *writer = allocate(1, sizeof *writer);
    if (!writer)
        return FAIL_MEMORY(error);
    writer->model = model;
    writer->backend = backend;
    writer->draft = draft;
    const silt_status status = write_all(writer, places, error);
    particles_free(&writer->particles);
    free(writer->labels);
    free(writer);
    return status;
}
