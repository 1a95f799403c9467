// Copies a state out of a back end, and finds its fragments.
#include "model/state.h"

#include "base/memory.h"
#include "model/harvested.h"

static silt_status keep_bond(const struct bond *bond, void *particles, silt_error *error)
{
    return particles_add_bond(particles, *bond, error);
}

silt_status state_read(struct backend *backend, const struct model *model, const bool *fields,
                       struct particles *particles, silt_error *error)
{
    particles->count = backend->count;
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (!model_stores(model, field) || (fields && !fields[field]))
            continue;
        TRY(particles_add_field(particles, field, model->width[field], error));
        if (particles->count)
            TRY(backend->operations->read(backend, field, 0, particles->count,
                                          particles->values[field], error));
    }
    if (fields)
        return SILT_OK;
    TRY(state_read_extras(backend, &particles->extras, error));
    TRY(backend->operations->read_pieces(backend, &particles->assembly, error));
    return backend->operations->visit_bonds(backend, keep_bond, particles, error);
}

silt_status state_read_extras(struct backend *backend, struct extras *extras, silt_error *error)
{
    return backend->operations->read_extras
               ? backend->operations->read_extras(backend, extras, error)
               : SILT_OK;
}

silt_status state_store_pieces(struct backend *backend, const struct model *model,
                               struct extras *extras, silt_error *error)
{
    struct assembly assembly = {0};
    silt_status status = backend->operations->read_pieces(backend, &assembly, error);
    if (status == SILT_OK && model->needs.pieces)
        status = assembly_store(model, &assembly, extras, error);
    assembly_free(&assembly);
    return status;
}

static int32_t find_root(int32_t *parents, int32_t row)
{
    if (parents[row] < 0)
        parents[row] = row;
    while (parents[row] != row)
        row = parents[row] = parents[parents[row]];
    return row;
}

struct joining {
    int32_t *parents;
    bond_visitor *visit;
    void *context;
};

// A parent always comes before its child.
static silt_status join_ends(const struct bond *bond, void *context, silt_error *error)
{
    const struct joining *joining = context;
    int32_t *parents = joining->parents;
    const int32_t a = find_root(parents, (int32_t)bond->rows[0]);
    const int32_t b = find_root(parents, (int32_t)bond->rows[1]);
    parents[a > b ? a : b] = a > b ? b : a;
    return joining->visit ? joining->visit(bond, joining->context, error) : SILT_OK;
}

// Where a row holds its own number it gets its id, and where it holds an earlier one, that one's.
static silt_status name_rows(struct backend *backend, int32_t *rows, silt_error *error)
{
    double ids[STATE_CHUNK];
    for (size_t i = 0; i < backend->count; i++) {
        const size_t left = backend->count - i;
        if (i % STATE_CHUNK == 0)
            TRY(backend->operations->read(backend, FIELD_ID, i,
                                          left < STATE_CHUNK ? left : STATE_CHUNK, ids, error));
        if (rows[i] >= 0)
            rows[i] = (size_t)rows[i] == i ? (int32_t)ids[i % STATE_CHUNK] : rows[rows[i]];
    }
    return SILT_OK;
}

silt_status state_label_fragments(struct backend *backend, int32_t **labels, bond_visitor *visit,
                                  void *context, silt_error *error)
{
    *labels = allocate(backend->count, sizeof **labels);
    if (!*labels)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < backend->count; i++)
        (*labels)[i] = -1;
    TRY(backend->operations->visit_bonds(backend, join_ends,
                                         &(struct joining){*labels, visit, context}, error));
    return name_rows(backend, *labels, error);
}

silt_status state_read_ids(struct backend *backend, int32_t **ids, silt_error *error)
{
    *ids = allocate(backend->count, sizeof **ids);
    if (!*ids)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < backend->count; i++)
        (*ids)[i] = (int32_t)i;
    return name_rows(backend, *ids, error);
}

silt_status state_find_nodes(struct backend *backend, const struct model *model, int32_t **ids,
                             silt_error *error)
{
    *ids = allocate(model->toolkit.node_count, sizeof **ids);
    if (!*ids)
        return FAIL_MEMORY(error);
    for (size_t node = 0; node < model->toolkit.node_count; node++)
        (*ids)[node] = -1;
    for (size_t first = 0; first < backend->count && model->toolkit.node_count;
         first += STATE_CHUNK) {
        const size_t count =
            backend->count - first < STATE_CHUNK ? backend->count - first : STATE_CHUNK;
        double rows[2][STATE_CHUNK];
        TRY(backend->operations->read(backend, FIELD_ID, first, count, rows[0], error));
        TRY(backend->operations->read(backend, FIELD_NODE, first, count, rows[1], error));
        for (size_t i = 0; i < count; i++)
            if (rows[1][i] > 0)
                (*ids)[(size_t)rows[1][i] - 1] = (int32_t)rows[0][i];
    }
    return SILT_OK;
}
