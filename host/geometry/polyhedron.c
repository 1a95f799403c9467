// A cut shortens the edges that cross its plane, and closes each face between their new ends.
#include "geometry/polyhedron.h"

#include "base/order.h"
#include "base/random.h"
#include "base/sets.h"
#include "base/vector.h"
#include "geometry/mesh_parts.h"

static void note_failure(struct polyhedron *solid)
{
    solid->failed |= solid->vertices.failed || solid->edges.failed;
}

// Whether the triangle across a side continues the plane of the side's own.
static bool continues(const struct mesh *mesh, size_t side, size_t partner, double size)
{
    double normal[3], other[3], arm[3];
    mesh_normal(mesh, side / 3, normal);
    mesh_normal(mesh, partner / 3, other);
    vector_subtract(mesh_corner(mesh, partner / 3, (int)((partner + 2) % 3)),
                    mesh_corner(mesh, side / 3, 0), arm);
    return vector_dot(normal, other) > 1 - 1e-12 && fabs(vector_dot(normal, arm)) < 1e-14 * size;
}

void polyhedron_from_mesh(struct polyhedron *solid, const struct mesh *mesh, uint32_t first_face)
{
    solid->size = mesh_size(mesh);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const double *p = &mesh->vertices[3 * i];
        const struct polyhedron_vertex vertex = {{p[0], p[1], p[2]}, {p[0], p[1], p[2]}};
        list_add(&solid->vertices, &vertex, sizeof vertex);
    }
    uint32_t *partners = mesh_partners(mesh), *faces = sets_create(mesh->triangle_count);
    solid->failed = !partners || !faces;
    const size_t sides = solid->failed ? 0 : 3 * mesh->triangle_count;
    for (size_t k = 0; k < sides; k++)
        if (k < partners[k] && continues(mesh, k, partners[k], solid->size))
            sets_join(faces, k / 3, partners[k] / 3);
    for (size_t k = 0; k < sides; k++) {
        const struct polyhedron_edge edge = {
            {mesh->triangles[k], mesh->triangles[partners[k]]},
            {first_face + sets_find(faces, k / 3), first_face + sets_find(faces, partners[k] / 3)}};
        if (k < partners[k] && edge.faces[0] != edge.faces[1])
            list_add(&solid->edges, &edge, sizeof edge);
    }
    free(partners);
    free(faces);
    note_failure(solid);
}

static struct list copy_list(const struct list *list, size_t size)
{
    void *items = reallocate(NULL, list->count, size);
    if (items && list->count)
        memcpy(items, list->items, list->count * size);
    return items ? (struct list){items, list->count, list->count} : (struct list){.failed = true};
}

void polyhedron_copy(struct polyhedron *solid, const struct polyhedron *other)
{
    *solid = *other;
    solid->vertices = copy_list(&other->vertices, sizeof(struct polyhedron_vertex));
    solid->edges = copy_list(&other->edges, sizeof(struct polyhedron_edge));
    note_failure(solid);
}

void polyhedron_free(struct polyhedron *solid)
{
    free(solid->vertices.items);
    free(solid->edges.items);
    *solid = (struct polyhedron){0};
}

// Where a face's outline passes through the plane.
struct crossing {
    uint32_t face;
    uint32_t vertex;
    bool leaving;
    double along;
};

struct cut {
    const double *normal;
    double offset;
    double moved_offset;
    struct list crossings;
};

static bool is_kept(const struct cut *cut, const struct polyhedron_vertex *vertex)
{
    return vector_dot(cut->normal, vertex->moved) <= cut->moved_offset;
}

// How far along an edge it meets the plane; `fallback` if it lies within `flat` of being parallel.
static double meeting(const double normal[3], double offset, const double inner[3],
                      const double outer[3], double flat, double fallback)
{
    const double below = offset - vector_dot(normal, inner);
    const double above = vector_dot(normal, outer) - offset;
    return below + above > flat ? fmax(0, fmin(1, below / (below + above))) : fallback;
}

static void shorten(struct polyhedron *solid, struct cut *cut, struct polyhedron_edge *edge,
                    int outer_end)
{
    const struct polyhedron_vertex *vertices = solid->vertices.items;
    const struct polyhedron_vertex *inner = &vertices[edge->ends[!outer_end]];
    const struct polyhedron_vertex *outer = &vertices[edge->ends[outer_end]];
    struct polyhedron_vertex vertex;
    const double moved = meeting(cut->normal, cut->moved_offset, inner->moved, outer->moved, 0, 0);
    const double exact = meeting(cut->normal, cut->offset, inner->exact, outer->exact,
                                 POLYHEDRON_TOLERANCE * solid->size, moved);
    for (int axis = 0; axis < 3; axis++) {
        vertex.moved[axis] = inner->moved[axis] + moved * (outer->moved[axis] - inner->moved[axis]);
        vertex.exact[axis] = inner->exact[axis] + exact * (outer->exact[axis] - inner->exact[axis]);
    }
    edge->ends[outer_end] = solid->vertices.count;
    list_add(&solid->vertices, &vertex, sizeof vertex);
    for (int k = 0; k < 2; k++) {
        const struct crossing crossing = {edge->faces[k], edge->ends[outer_end], k != outer_end};
        list_add(&cut->crossings, &crossing, sizeof crossing);
    }
}

static int by_face(const void *a, const void *b)
{
    const struct crossing *first = a, *second = b;
    if (first->face != second->face)
        return COMPARE(first->face, second->face);
    if (first->leaving != second->leaving)
        return COMPARE(first->leaving, second->leaving);
    return first->along != second->along ? COMPARE(first->along, second->along)
                                         : COMPARE(first->vertex, second->vertex);
}

// One face's crossings are in a line, along which entries and exits alternate.
static void sort_along_line(const struct polyhedron_vertex *vertices, struct crossing *crossings,
                            size_t count)
{
    double longest = 0;
    int best = 0;
    for (size_t k = 1; k < count; k++) {
        for (int axis = 0; axis < 3; axis++) {
            const double gap = fabs(vertices[crossings[k].vertex].moved[axis] -
                                    vertices[crossings[0].vertex].moved[axis]);
            best = gap > longest ? axis : best;
            longest = fmax(longest, gap);
        }
    }
    for (size_t k = 0; k < count; k++)
        crossings[k].along = vertices[crossings[k].vertex].moved[best];
    qsort(crossings, count, sizeof *crossings, by_face);
}

static void close_faces(struct polyhedron *solid, struct list *list, uint32_t new_face)
{
    struct crossing *crossings = list->items;
    list_sort(list, sizeof *crossings, by_face);
    for (size_t begin = 0, end = 0; begin < list->count; begin = end) {
        while (end < list->count && crossings[end].face == crossings[begin].face)
            end++;
        const size_t pairs = (end - begin) / 2;
        if (pairs > 1)
            sort_along_line(solid->vertices.items, crossings + begin, end - begin);
        for (size_t k = begin; k < begin + pairs; k++) {
            const struct polyhedron_edge edge = {{crossings[k + pairs].vertex, crossings[k].vertex},
                                                 {crossings[k].face, new_face}};
            list_add(&solid->edges, &edge, sizeof edge);
        }
    }
}

static void drop_unused_vertices(struct polyhedron *solid)
{
    struct polyhedron_vertex *vertices = solid->vertices.items;
    struct polyhedron_edge *edges = solid->edges.items;
    uint32_t *places = allocate(solid->vertices.count, sizeof *places), kept = 0;
    if (!places) {
        solid->failed = true;
        return;
    }
    for (size_t k = 0; k < solid->edges.count; k++)
        places[edges[k].ends[0]] = places[edges[k].ends[1]] = 1;
    for (size_t i = 0; i < solid->vertices.count; i++) {
        if (places[i]) {
            vertices[kept] = vertices[i];
            places[i] = kept++;
        }
    }
    solid->vertices.count = kept;
    for (size_t k = 0; k < solid->edges.count; k++)
        for (int end = 0; end < 2; end++)
            edges[k].ends[end] = places[edges[k].ends[end]];
    free(places);
}

void polyhedron_cut(struct polyhedron *solid, const double normal[3], double offset, uint32_t face)
{
    if (solid->failed)
        return;
    const double shift = (0.2 + 0.2 * random_uniform(0, face)) * POLYHEDRON_TOLERANCE * solid->size;
    struct cut cut = {normal, offset, offset - shift};
    struct polyhedron_edge *edges = solid->edges.items;
    const size_t count = solid->edges.count;
    solid->edges.count = 0;
    for (size_t k = 0; k < count; k++) {
        const struct polyhedron_vertex *vertices = solid->vertices.items;
        const bool first = is_kept(&cut, &vertices[edges[k].ends[0]]);
        const bool second = is_kept(&cut, &vertices[edges[k].ends[1]]);
        if (first != second)
            shorten(solid, &cut, &edges[k], first);
        if (first || second)
            edges[solid->edges.count++] = edges[k];
    }
    const bool changed = solid->edges.count < count || cut.crossings.count > 0;
    solid->failed = cut.crossings.failed || solid->vertices.failed;
    if (changed && !solid->failed) {
        close_faces(solid, &cut.crossings, face);
        drop_unused_vertices(solid);
        note_failure(solid);
    }
    free(cut.crossings.items);
}
