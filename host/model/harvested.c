// Adds harvested pieces to the model's rig, and passes assemblies through checkpoints.
#include "model/harvested.h"

#include "base/memory.h"

#define NOT_THESE_PIECES "the checkpoint's pieces do not belong to this scene"

void piece_weigh_grains(const struct piece_grain *grains, size_t count, double *mass,
                        struct matrix *spread)
{
    for (const struct piece_grain *grain = grains; grain < grains + count; grain++) {
        *mass += grain->mass;
        for (int k = 0; k < 9; k++)
            spread->at[k / 3][k % 3] +=
                grain->mass * (grain->place[k / 3] * grain->place[k % 3] +
                               (k / 3 == k % 3 ? grain->radius * grain->radius / 5 : 0));
    }
}

silt_status harvested_list(const struct model *model, const struct rig *rig,
                           struct harvested **grains, size_t *count, silt_error *error)
{
    const struct rig *first = &model->pieces.rig;
    *count = rig->grain_count - first->grain_count;
    *grains = allocate(*count, sizeof **grains);
    if (!*grains)
        return FAIL_MEMORY(error);
    for (size_t p = first->piece_count; p < rig->piece_count; p++) {
        const struct piece *piece = &rig->pieces[p];
        for (size_t k = piece->first_grain; k < piece->first_grain + piece->grain_count; k++)
            (*grains)[k - first->grain_count] =
                (struct harvested){piece->harvest, (double)p, rig->grains[k]};
    }
    return SILT_OK;
}

static void *lengthen(struct shelf *shelf, const void *items, size_t count, size_t more,
                      size_t size)
{
    void *longer = shelf_keep(shelf, allocate(count + more, size));
    if (longer && count)
        memcpy(longer, items, count * size);
    return longer;
}

static silt_status extend(const struct model *model, const struct harvested *rows, size_t count,
                          struct shelf *shelf, struct rig *rig, silt_error *error)
{
    const size_t more = (size_t)rows[count - 1].piece + 1 - rig->piece_count;
    struct piece *pieces = lengthen(shelf, rig->pieces, rig->piece_count, more, sizeof *pieces);
    struct piece_shape *shapes =
        lengthen(shelf, rig->shapes, rig->shape_count, more, sizeof *shapes);
    struct piece_grain *grains =
        lengthen(shelf, rig->grains, rig->grain_count, count, sizeof *grains);
    if (!pieces || !shapes || !grains)
        return FAIL_MEMORY(error);
    rig->pieces = pieces;
    rig->shapes = shapes;
    rig->grains = grains;
    size_t number = 0; // within its harvest
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (; end < count && rows[end].piece == rows[first].piece; end++)
            grains[rig->grain_count + end - first] = rows[end].grain;
        const struct harvest *harvest = &model->pieces.harvests[(size_t)rows[first].harvest];
        number = first > 0 && rows[first - 1].harvest == rows[first].harvest ? number + 1 : 0;
        struct piece *piece = &pieces[rig->piece_count++];
        *piece = (struct piece){shelf_print(shelf, "%s/%zu", harvest->name, number),
                                (uint32_t)rig->shape_count,
                                harvest->species,
                                matrix_diagonal((const double[3]){1, 1, 1}),
                                .largest_scale = 1,
                                .first_grain = rig->grain_count,
                                .grain_count = end - first,
                                .harvest = (int)rows[first].harvest,
                                .porous = harvest->porous,
                                .path = -1};
        if (!piece->name)
            return FAIL_MEMORY(error);
        piece_weigh_grains(grains + piece->first_grain, piece->grain_count, &piece->mass,
                           &piece->spread);
        shapes[rig->shape_count++] = (struct piece_shape){{0}, rig->grain_count, end - first};
        rig->grain_count += end - first;
    }
    return SILT_OK;
}

// They may have come from a file.
static bool are_sound(const struct model *model, const struct harvested *grains, size_t count)
{
    double piece = (double)model->pieces.rig.piece_count - 1;
    for (const struct harvested *row = grains; row < grains + count; row++) {
        if (!(row->piece == piece + 1 || (row->piece == piece && row > grains)) ||
            !(row->harvest >= 0 && row->harvest < (double)model->pieces.harvest_count) ||
            !(row->grain.radius > 0 && row->grain.mass > 0))
            return false;
        piece = row->piece;
    }
    return true;
}

silt_status harvested_assemble(const struct model *model, const struct harvested *grains,
                               size_t count, struct assembly *assembly, silt_error *error)
{
    struct rig rig = model->pieces.rig;
    if (!are_sound(model, grains, count))
        return FAIL(error, SILT_BAD_INPUT, NOT_THESE_PIECES);
    struct shelf *shelf = shelf_create();
    silt_status status = shelf ? SILT_OK : FAIL_MEMORY(error);
    if (status == SILT_OK && count)
        status = extend(model, grains, count, shelf, &rig, error);
    if (status == SILT_OK)
        status = assembly_create(&rig, shelf, assembly, error);
    shelf_release(shelf);
    return status;
}

#define WIDTH(type) (sizeof(type) / sizeof(double))

static bool store_rows(struct extras *extras, const char *name, const void *rows, size_t count,
                       size_t width)
{
    double *values = extras_add(extras, name, count, width);
    if (values && count)
        memcpy(values, rows, count * width * sizeof(double));
    return values;
}

silt_status assembly_store(const struct model *model, const struct assembly *assembly,
                           struct extras *extras, silt_error *error)
{
    const struct rig *rig = &assembly->rig;
    struct harvested *grains = NULL;
    size_t count = 0;
    const bool stored =
        harvested_list(model, rig, &grains, &count, error) == SILT_OK &&
        store_rows(extras, "harvested_grains", grains, count, WIDTH(struct harvested)) &&
        store_rows(extras, "pieces", assembly->pieces, rig->piece_count,
                   WIDTH(struct piece_state)) &&
        store_rows(extras, "constraints", assembly->constraints, rig->constraint_count,
                   WIDTH(struct constraint_state)) &&
        store_rows(extras, "friction_springs", assembly->springs, assembly->spring_count,
                   WIDTH(struct friction_spring));
    free(grains);
    return stored ? SILT_OK : FAIL_MEMORY(error);
}

static bool numbers(double value, double least, size_t end)
{
    return value >= least && value < (double)end;
}

// Whether every number that stands for a row of the rig is in it.
static bool fits_rig(const struct particles *particles)
{
    const struct assembly *assembly = &particles->assembly;
    const struct rig *rig = &assembly->rig;
    bool fits = true;
    for (size_t k = 0; k < rig->constraint_count; k++)
        fits &= numbers(assembly->constraints[k].law, -1, rig->law_count) &&
                vector_length(assembly->constraints[k].laps) < 0x1p30 &&
                assembly->constraints[k].held_for >= 0;
    for (size_t k = 0; k < assembly->spring_count; k++) {
        const struct friction_spring *spring = &assembly->springs[k];
        fits &= numbers(spring->grain, k ? spring[-1].grain : 0, rig->grain_count) &&
                (k < SPRINGS_A_GRAIN || spring->grain >= spring[-SPRINGS_A_GRAIN].grain + 1);
    }
    for (size_t i = 0; i < particles->count; i++)
        fits &= numbers(*particles_row(particles, FIELD_PIECE, i), -1, rig->piece_count) &&
                (grain_is_of_piece(particles, i)
                     ? numbers(*particles_row(particles, FIELD_PIECE_GRAIN, i), 0, rig->grain_count)
                     : numbers(grain_tie(particles, i), -1, rig->tie_count));
    return fits;
}

// The first release's rows are narrower. It joined nothing across a periodic face, so the
// constraints that `connect` now adds there, which come last, are left out.
static bool restore_constraints(const struct extra *rows, struct assembly *assembly)
{
    const struct rig *rig = &assembly->rig;
    const bool first_release =
        rows->width * sizeof(double) == offsetof(struct constraint_state, laps);
    if (rows->rows > rig->constraint_count ||
        !(first_release || rows->width == WIDTH(struct constraint_state)))
        return false;
    for (size_t k = 0; k < rig->constraint_count; k++) {
        struct constraint_state *state = &assembly->constraints[k];
        *state = (struct constraint_state){-1, .start = {0, 0, 0, 1}, .held_for = INFINITY};
        if (k < rows->rows)
            memcpy(state, rows->values + k * rows->width, rows->width * sizeof(double));
        else if (!first_release || vector_length(rig->constraints[k].laps) == 0)
            return false;
    }
    return true;
}

silt_status assembly_restore(const struct model *model, struct particles *particles,
                             silt_error *error)
{
    if (!model->needs.pieces)
        return SILT_OK;
    struct assembly *assembly = &particles->assembly;
    const struct extra *grains = extras_find(&particles->extras, "harvested_grains");
    const struct extra *pieces = extras_find(&particles->extras, "pieces");
    const struct extra *constraints = extras_find(&particles->extras, "constraints");
    const struct extra *springs = extras_find(&particles->extras, "friction_springs");
    if (!grains || grains->width != WIDTH(struct harvested) || !pieces ||
        pieces->width != WIDTH(struct piece_state) || !constraints || !springs ||
        springs->width != WIDTH(struct friction_spring))
        return FAIL(error, SILT_BAD_INPUT, NOT_THESE_PIECES);
    TRY(harvested_assemble(model, (const struct harvested *)grains->values, grains->rows, assembly,
                           error));
    if (pieces->rows != assembly->rig.piece_count || !restore_constraints(constraints, assembly))
        return FAIL(error, SILT_BAD_INPUT, NOT_THESE_PIECES);
    assembly->springs = allocate(springs->rows, sizeof *assembly->springs);
    if (!assembly->springs)
        return FAIL_MEMORY(error);
    assembly->spring_count = springs->rows;
    memcpy(assembly->pieces, pieces->values, pieces->rows * sizeof *assembly->pieces);
    memcpy(assembly->springs, springs->values, springs->rows * sizeof *assembly->springs);
    return fits_rig(particles) ? SILT_OK : FAIL(error, SILT_BAD_INPUT, NOT_THESE_PIECES);
}

void cache_rig(struct cache *cache, const struct model *model, struct assembly *assembly)
{
    struct harvested *grains = NULL;
    size_t count = 0;
    if (!model->needs.pieces || cache->failed)
        return;
    if (cache->way != CACHE_RESTORE)
        cache->failed = harvested_list(model, &assembly->rig, &grains, &count, NULL) != SILT_OK;
    CACHE_MEMBER(cache, count);
    CACHE_ARRAY(cache, grains, count);
    if (cache_restores(cache)) {
        assembly_free(assembly);
        cache->failed = harvested_assemble(model, grains, count, assembly, NULL) != SILT_OK;
    }
    free(grains);
}
