// Reads a silt frame as particles, with their bonds and what they remember of their past.
#include "base/memory.h"
#include "base/number.h"
#include "import/formats.h"
#include "import/rows.h"
#include "scene/document.h"
#include "store/folder.h"
#include "store/heritage.h"
#include "store/links.h"

struct reader {
    struct import *import;
    struct input input;
    struct rows rows;
    struct frame_list list;
    struct text path;
    struct snapshot snapshot;
    struct heritage heritage;
    tree *scene; // the earlier run's
};

// Any other follows from these, or starts afresh.
static int field_of(const char *name)
{
    const int field = field_find(name, TRAIT_OUTPUT);
    if (strcmp(name, "image") == 0)
        return TARGET_IMAGE;
    const bool kept = field == FIELD_PHASE || field == FIELD_BIRTH_WATER || field == FIELD_REST ||
                      field == FIELD_SPECIES ||
                      (field >= 0 && FIELDS[field].traits & TRAIT_SETTABLE);
    return kept ? field : TARGET_NEEDLESS;
}

static silt_status add_columns(struct reader *reader)
{
    const struct snapshot *snapshot = &reader->snapshot;
    for (const struct column *column = snapshot->columns;
         column < snapshot->columns + snapshot->column_count; column++) {
        const int field = field_of(column->name);
        if (field >= 0 && field < FIELD_COUNT && column->width != FIELDS[field].width)
            return REFUSE(&reader->input,
                          "'%s' has %d numbers for each particle, and should have %d", column->name,
                          column->width, FIELDS[field].width);
        for (int k = 0; k < column->width; k++)
            TRY(rows_add_column(&reader->rows, span_of(column->name), (struct target){field, k}));
    }
    return rows_begin(&reader->rows);
}

// Its entry in the earlier scene, or NULL.
static const tree *material_of(const struct reader *reader, double species)
{
    const tree *materials = tree_find(reader->scene, "materials");
    const bool listed = materials && materials->kind == SILT_MAP && species >= 0 &&
                        species < (double)materials->count;
    return listed ? materials->children[(size_t)species] : NULL;
}

// By name, since the new scene may list its materials in another order.
static silt_status put_species(struct reader *reader, double number)
{
    const tree *material = material_of(reader, number);
    if (material && text_index(material->name, reader->import->materials) < 0)
        return REFUSE(&reader->input,
                      "it is of the material '%s', which this scene lacks; add that, or give the "
                      "emitter a `material` for all",
                      material->name);
    return rows_give_species(&reader->rows, reader->rows.count,
                             span_of(material ? material->name : ""), number);
}

static void note_length_scales(const struct reader *reader)
{
    struct import *import = reader->import;
    const struct column *species = snapshot_column(&reader->snapshot, "species");
    for (size_t i = 0; i < import->particles->count; i++) {
        if (i > 0 && (!species || species->values[i] == species->values[i - 1]))
            continue;
        const tree *node =
            tree_find(material_of(reader, species ? species->values[i] : 0), "length_scale");
        double *longest =
            &import->length_scales[(size_t)*particles_get(import->particles, FIELD_SPECIES, i)];
        double scale = 0;
        if (node && node->text && number_parse(node->text, &scale))
            *longest = fmax(*longest, scale);
    }
}

// A rigid piece's grains are only its surface.
static void drop_pieces(struct reader *reader)
{
    struct snapshot *snapshot = &reader->snapshot;
    const size_t all = snapshot->count;
    snapshot_drop_pieces(snapshot);
    if (snapshot->count < all)
        input_warn(&reader->input, "its rigid pieces, with their %zu grains, are left out",
                   all - snapshot->count);
}

static silt_status warn_of_links(struct reader *reader)
{
    struct links links = {0};
    struct leftovers others = {0};
    const silt_status status =
        links_read(reader->path.data, &reader->snapshot, &links, reader->import->error);
    for (size_t k = 0; k < links.set_count && status == SILT_OK; k++)
        if (links.sets[k].count && strcmp(links.sets[k].name, "bonds") != 0)
            leftovers_add(&others, span_of(links.sets[k].name));
    leftovers_report(&others, &reader->input, "list", "is left out: of links, only bonds are read",
                     "are left out: of links, only bonds are read");
    links_free(&links);
    return status;
}

static silt_status check_history(const struct reader *reader, size_t row)
{
    const struct particles *particles = reader->import->particles;
    const double phase = *particles_get(particles, FIELD_PHASE, row);
    if (phase < PHASE_WET || phase > PHASE_DUST)
        return REFUSE(&reader->input, "expected a phase of 0, 1 or 2, but found %.0f", phase);
    if (*particles_get(particles, FIELD_BIRTH_WATER, row) < 1)
        return REFUSE(&reader->input, "expected a birth_water of at least 1");
    return SILT_OK;
}

static silt_status add_row(struct reader *reader, size_t row)
{
    const struct snapshot *snapshot = &reader->snapshot;
    struct rows *rows = &reader->rows;
    size_t index = 0;
    reader->input.line = row + 1;
    TRY(rows_open(rows));
    for (const struct column *column = snapshot->columns;
         column < snapshot->columns + snapshot->column_count; column++) {
        for (size_t k = 0; k < (size_t)column->width; k++, index++) {
            const double value = column->values[row * (size_t)column->width + k];
            TRY(rows->targets[index].field == FIELD_SPECIES && reader->import->materials
                    ? put_species(reader, value)
                    : rows_put(rows, index, value));
        }
    }
    TRY(check_history(reader, row));
    return rows_close(rows);
}

static double radius_of(const struct particles *particles, size_t row)
{
    if (particles->values[FIELD_RADIUS])
        return *particles_row(particles, FIELD_RADIUS, row);
    return *particles_get(particles, FIELD_GRAIN_RADIUS, row) *
           *particles_get(particles, FIELD_WATER, row);
}

// Frames that lack the ratio may have the strain, which is length / rest length - 1.
static double ratio_of(const struct reader *reader, size_t bond, const uint32_t ends[2])
{
    const struct heritage *heritage = &reader->heritage;
    const struct particles *particles = reader->import->particles;
    if (heritage->rest_ratios)
        return heritage->rest_ratios[bond];
    const double *position = snapshot_column(&reader->snapshot, "position")->values;
    return space_distance(&reader->snapshot.space, position + 3 * (size_t)ends[0],
                          position + 3 * (size_t)ends[1]) /
           (radius_of(particles, ends[0]) + radius_of(particles, ends[1])) /
           (heritage->strains ? 1 + heritage->strains[bond] : 1);
}

// A bond to a particle that has been cut out of the frame goes with it.
static silt_status add_bond(struct reader *reader, const double *ids, size_t index)
{
    struct particles *particles = reader->import->particles;
    const double *ends[2];
    for (int end = 0; end < 2; end++)
        ends[end] = bsearch(&reader->heritage.bond_ids[2 * index + end], ids, particles->count,
                            sizeof *ids, compare_doubles);
    if (!ends[0] || !ends[1])
        return SILT_OK;
    const bool swapped = ends[0] > ends[1];
    struct bond bond = {{(uint32_t)(ends[swapped] - ids), (uint32_t)(ends[!swapped] - ids)}};
    bond.ratio = ratio_of(reader, index, bond.rows);
    if (ends[0] == ends[1] || !(bond.ratio > 0 && bond.ratio < 1e6))
        return REFUSE(&reader->input,
                      "the bond between the ids %.0f and %.0f has no rest length; the frame needs "
                      "bond_rest_ratio, or radii and two places",
                      *ends[0], *ends[1]);
    return particles_add_bond(particles, bond, reader->input.error);
}

static silt_status add_bonds(struct reader *reader)
{
    const struct heritage *heritage = &reader->heritage;
    struct particles *particles = reader->import->particles;
    const double *ids = snapshot_column(&reader->snapshot, "id")->values;
    for (size_t i = 1; i < particles->count; i++)
        if (!(ids[i] > ids[i - 1]))
            return REFUSE(&reader->input, "the ids do not rise at row %zu", i + 1);
    for (size_t k = 0; k < heritage->bond_count; k++)
        TRY(add_bond(reader, ids, k));
    if (particles->bond_count == 0)
        return SILT_OK;
    qsort(particles->bonds, particles->bond_count, sizeof *particles->bonds, compare_bonds);
    for (const struct bond *bond = particles->bonds + 1;
         bond < particles->bonds + particles->bond_count; bond++)
        if (compare_bonds(bond - 1, bond) == 0)
            return REFUSE(&reader->input, "the bond between the ids %.0f and %.0f is listed twice",
                          ids[bond->rows[0]], ids[bond->rows[1]]);
    if (!heritage->rest_ratios && !heritage->strains)
        input_warn(&reader->input, "the frame has neither the rest lengths nor the strains of its "
                                   "bonds, so they start at rest, at their present lengths");
    return SILT_OK;
}

// A grain that is set bonds no more, which keeps cracks open. One with no phase is left to its
// water.
static silt_status settle_phases(const struct reader *reader)
{
    struct particles *particles = reader->import->particles;
    const bool bonded = reader->heritage.bond_ids != NULL;
    if (bonded)
        TRY(particles_add_field(particles, FIELD_PHASE, 1, reader->input.error));
    else if (reader->heritage.intact_bonds > 0)
        input_warn(&reader->input, "the frame does not list its bonds (see output.bonds), so set "
                                   "grains bond anew, and narrow cracks close");
    for (size_t i = 0; i < particles->count && particles->values[FIELD_PHASE]; i++) {
        double *phase = particles_row(particles, FIELD_PHASE, i);
        if (*phase != PHASE_DUST)
            *phase = bonded && *phase != PHASE_WET ? PHASE_SET : NAN;
    }
    return SILT_OK;
}

static void warn_of_cells(const struct reader *reader)
{
    const struct particles *particles = reader->import->particles;
    const struct column *column = snapshot_column(&reader->snapshot, "cell");
    size_t count = 0;
    for (size_t k = 0; k < particles->bond_count && column; k++) {
        const double a = column->values[particles->bonds[k].rows[0]];
        const double b = column->values[particles->bonds[k].rows[1]];
        count += a != b && a >= 0 && b >= 0;
    }
    if (count)
        input_warn(
            &reader->input,
            "Voronoi cells are not carried over, so the %zu bonds that join two of them have "
            "their full strength again",
            count);
}

static silt_status open_frame(struct reader *reader)
{
    struct import *import = reader->import;
    size_t index = 0;
    TRY(frame_list_read(import->path, &reader->list, import->error));
    TRY(frame_list_find(&reader->list, isnan(import->frame) ? -1 : (int64_t)import->frame, &index,
                        import->error));
    import->has_frames = reader->list.folder;
    import->frame = (double)reader->list.numbers[index];
    TRY(frame_list_path(&reader->list, index, &reader->path, import->error));
    input_open(&reader->input, reader->path.data, &(struct text){0}, import->warnings,
               import->error);
    TRY(snapshot_read(reader->path.data, NULL, &reader->snapshot, import->error));
    TRY(heritage_read(reader->path.data, &reader->heritage, import->error));
    import->box = reader->snapshot.space;
    if (!reader->heritage.scene)
        return SILT_OK;
    const silt_status status = document_parse(
        reader->heritage.scene, (struct origin){reader->path.data}, &reader->scene, import->error);
    return import->materials ? status : SILT_OK; // only their names cannot be done without
}

static silt_status read_frame(struct reader *reader)
{
    TRY(open_frame(reader));
    drop_pieces(reader);
    TRY(warn_of_links(reader));
    TRY(add_columns(reader));
    reader->input.unit = "row";
    for (size_t row = 0; row < reader->snapshot.count; row++)
        TRY(add_row(reader, row));
    reader->input.unit = NULL;
    reader->input.line = 0;
    TRY(rows_finish(&reader->rows));
    if (reader->heritage.bond_ids)
        TRY(add_bonds(reader));
    warn_of_cells(reader);
    note_length_scales(reader);
    return settle_phases(reader);
}

silt_status frame_import(struct import *import)
{
    struct reader reader = {import, .rows = {import, &reader.input}};
    const silt_status status = read_frame(&reader);
    free(reader.list.numbers);
    text_free(&reader.path);
    snapshot_free(&reader.snapshot);
    heritage_free(&reader.heritage);
    tree_free(reader.scene);
    return status;
}
