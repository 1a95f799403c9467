// Reads /pieces, /shapes and /constraints, and checks every index in them.
#include "store/pieces.h"

#include <stddef.h>

#include "base/memory.h"
#include "store/reading.h"

struct request {
    const struct snapshot *snapshot;
    struct stored_pieces *pieces;
    hid_t file;
    silt_status status; // the first failure, after which nothing more is read
};

static bool need(struct request *request, bool met, silt_status status)
{
    if (!met && request->status == SILT_OK)
        request->status = status;
    return request->status == SILT_OK;
}

static size_t count_of(struct request *request, const char *path)
{
    const hssize_t count = reading_size(request->file, path);
    return need(request, count >= 0 && count < INT32_MAX, SILT_BAD_INPUT) ? (size_t)count : 0;
}

static void *make_room(struct request *request, size_t count, size_t size)
{
    void *items = allocate(count, size);
    need(request, items, SILT_NO_MEMORY);
    return items;
}

// Exactly so many finite numbers. Free them even if the request fails.
static double *read_numbers(struct request *request, const char *path, size_t count)
{
    if (!need(request, reading_size(request->file, path) == (hssize_t)count, SILT_BAD_INPUT))
        return NULL;
    double *values = make_room(request, count, sizeof *values);
    bool good =
        values && reading_values(request->file, path, H5T_NATIVE_DOUBLE, (hssize_t)count, values);
    for (size_t k = 0; good && k < count; k++)
        good = isfinite(values[k]);
    need(request, good, SILT_BAD_INPUT);
    return values;
}

static size_t as_index(struct request *request, double value, size_t limit)
{
    return need(request, value >= 0 && value < (double)limit, SILT_BAD_INPUT) ? (size_t)value : 0;
}

// One of the shapes' lists, all end to end.
struct shape_list {
    double *lengths;
    double *values;
    const double *next;
};

static struct shape_list read_list(struct request *request, const char *lengths, const char *values,
                                   size_t count, size_t width)
{
    struct shape_list list = {read_numbers(request, lengths, count)};
    size_t total = 0;
    for (size_t s = 0; s < count && request->status == SILT_OK; s++)
        total += as_index(request, list.lengths[s], INT32_MAX);
    list.next = list.values = read_numbers(request, values, total * width);
    return list;
}

static void fill_shape(struct request *request, const struct shape_list lists[3], size_t s,
                       struct stored_shape *shape)
{
    struct mesh *mesh = &shape->mesh;
    const silt_status status =
        mesh_allocate(mesh, (size_t)lists[0].lengths[s], (size_t)lists[1].lengths[s], NULL);
    shape->grain_count = (size_t)lists[2].lengths[s];
    shape->grains = make_room(request, shape->grain_count, sizeof(double[4]));
    if (!need(request, status == SILT_OK, status))
        return;
    memcpy(mesh->vertices, lists[0].next, mesh->vertex_count * sizeof(double[3]));
    for (size_t k = 0; k < 3 * mesh->triangle_count; k++)
        mesh->triangles[k] = as_index(request, lists[1].next[k], mesh->vertex_count);
    memcpy(shape->grains, lists[2].next, shape->grain_count * sizeof(double[4]));
    for (size_t i = 0; i < shape->grain_count; i++)
        need(request, shape->grains[4 * i + 3] > 0, SILT_BAD_INPUT);
}

static void read_shapes(struct request *request, size_t count)
{
    struct stored_pieces *pieces = request->pieces;
    if (count <= pieces->shape_count)
        return;
    struct stored_shape *shapes = reallocate(pieces->shapes, count, sizeof *shapes);
    pieces->shapes = shapes ? shapes : pieces->shapes;
    need(request, shapes, SILT_NO_MEMORY);
    struct shape_list lists[3] = {
        read_list(request, "/shapes/vertex_count", "/shapes/vertices", count, 3),
        read_list(request, "/shapes/triangle_count", "/shapes/triangles", count, 3),
        read_list(request, "/shapes/grain_count", "/shapes/grains", count, 4)};
    const bool read = lists[0].lengths && lists[1].lengths && lists[2].lengths;
    for (size_t s = 0; read && s < count && request->status == SILT_OK; s++) {
        if (s == pieces->shape_count) {
            pieces->shapes[pieces->shape_count++] = (struct stored_shape){0};
            fill_shape(request, lists, s, &pieces->shapes[s]);
        }
        for (int k = 0; k < 3; k++)
            lists[k].next += (size_t)lists[k].lengths[s] * (k < 2 ? 3 : 4);
    }
    for (int k = 0; k < 3; k++) {
        free(lists[k].lengths);
        free(lists[k].values);
    }
}

static void read_names(struct request *request)
{
    struct stored_pieces *pieces = request->pieces;
    const hid_t dataset = H5Dopen2(request->file, "/pieces/name", H5P_DEFAULT);
    const hid_t type = H5Tcopy(dataset);
    const size_t width = H5Tget_size(type) + 1; // with room for an ending
    const bool fixed = H5Tget_class(type) == H5T_STRING && H5Tis_variable_str(type) == 0 &&
                       H5Tset_size(type, width) >= 0;
    H5Dclose(dataset);
    if (need(request, fixed && (double)width * (double)pieces->count < 1e10, SILT_BAD_INPUT))
        pieces->names = make_room(request, pieces->count, width);
    if (request->status == SILT_OK)
        need(request,
             reading_values(request->file, "/pieces/name", type, (hssize_t)pieces->count,
                            pieces->names),
             SILT_BAD_INPUT);
    H5Tclose(type);
    for (size_t i = 0; i < pieces->count && request->status == SILT_OK; i++) {
        pieces->items[i].name = &pieces->names[i * width];
        pieces->names[(i + 1) * width - 1] = 0;
    }
}

static void read_member(struct request *request, const char *path, size_t offset, size_t width)
{
    struct stored_pieces *pieces = request->pieces;
    double *values = read_numbers(request, path, pieces->count * width);
    for (size_t i = 0; i < pieces->count && request->status == SILT_OK; i++)
        memcpy((char *)&pieces->items[i] + offset, &values[i * width], width * sizeof *values);
    free(values);
}

static void read_items(struct request *request, size_t shape_count)
{
    const struct snapshot *snapshot = request->snapshot;
    struct stored_pieces *pieces = request->pieces;
    pieces->count = count_of(request, "/pieces/shape");
    pieces->items = make_room(request, pieces->count, sizeof *pieces->items);
    read_names(request);
    read_member(request, "/pieces/position", offsetof(struct stored_piece, position), 3);
    read_member(request, "/pieces/orient", offsetof(struct stored_piece, orient), 4);
    read_member(request, "/pieces/matrix", offsetof(struct stored_piece, matrix), 9);
    read_member(request, "/pieces/velocity", offsetof(struct stored_piece, velocity), 3);
    read_member(request, "/pieces/angular_velocity", offsetof(struct stored_piece, spin), 3);
    double *shapes = read_numbers(request, "/pieces/shape", pieces->count);
    for (size_t i = 0; i < pieces->count && request->status == SILT_OK; i++) {
        struct stored_piece *piece = &pieces->items[i];
        piece->shape = as_index(request, shapes[i], shape_count);
        piece->row = NO_ROW;
        for (int axis = 0; axis < 3; axis++)
            piece->position[axis] = space_wrap(&snapshot->space, axis, piece->position[axis]);
    }
    free(shapes);
    const double *owners = snapshot_pieces(snapshot);
    for (size_t row = snapshot->count; owners && row-- > 0 && request->status == SILT_OK;) {
        const size_t owner = owners[row] >= 0 ? as_index(request, owners[row], pieces->count) : 0;
        if (owners[row] >= 0 && request->status == SILT_OK)
            pieces->items[owner].row = row;
    }
}

static void read_constraints(struct request *request)
{
    struct stored_pieces *pieces = request->pieces;
    const size_t count = pieces->constraint_count = count_of(request, "/constraints/kind");
    pieces->constraints = make_room(request, count, sizeof *pieces->constraints);
    double *kinds = read_numbers(request, "/constraints/kind", count);
    double *active = read_numbers(request, "/constraints/active", count);
    double *anchors = read_numbers(request, "/constraints/anchor_kind", 2 * count);
    double *indices = read_numbers(request, "/constraints/anchor_index", 2 * count);
    double *positions = read_numbers(request, "/constraints/anchor_position", 6 * count);
    for (size_t k = 0; k < 2 * count && request->status == SILT_OK; k++) {
        struct stored_constraint *constraint = &pieces->constraints[k / 2];
        constraint->kind = as_index(request, kinds[k / 2], CONSTRAINT_SPRING + 1);
        constraint->active = active[k / 2] != 0;
        const bool on_piece = anchors[k] == ANCHOR_OFFSET || anchors[k] == ANCHOR_POINT;
        constraint->pieces[k % 2] =
            on_piece ? (int)as_index(request, indices[k], pieces->count) : -1;
        for (int axis = 0; axis < 3; axis++)
            constraint->anchors[k % 2][axis] =
                space_wrap(&request->snapshot->space, axis, positions[3 * k + axis]);
    }
    double *const lists[] = {kinds, active, anchors, indices, positions};
    for (size_t k = 0; k < LENGTH(lists); k++)
        free(lists[k]);
}

static silt_status read_all(hid_t file, int version, void *context)
{
    (void)version;
    struct request *request = context;
    request->file = file;
    if (H5Lexists(file, "/pieces", H5P_DEFAULT) <= 0)
        return SILT_OK;
    const size_t shape_count = count_of(request, "/shapes/vertex_count");
    read_shapes(request, shape_count);
    read_items(request, shape_count);
    read_constraints(request);
    return request->status;
}

static void forget_all_but_shapes(struct stored_pieces *pieces)
{
    free(pieces->items);
    free(pieces->constraints);
    free(pieces->names);
    *pieces = (struct stored_pieces){pieces->shape_count, pieces->shapes};
}

silt_status pieces_read(const char *path, const struct snapshot *snapshot,
                        struct stored_pieces *pieces, silt_error *error)
{
    forget_all_but_shapes(pieces);
    return reading_open(path, read_all, &(struct request){snapshot, pieces}, error);
}

void pieces_free(struct stored_pieces *pieces)
{
    forget_all_but_shapes(pieces);
    for (size_t s = 0; s < pieces->shape_count; s++) {
        mesh_free(&pieces->shapes[s].mesh);
        free(pieces->shapes[s].grains);
    }
    free(pieces->shapes);
    *pieces = (struct stored_pieces){0};
}
