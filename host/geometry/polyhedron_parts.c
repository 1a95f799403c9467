// Fills a polyhedron's faces with triangles, and sorts them into connected parts.
#include "geometry/polyhedron.h"

#include "base/order.h"
#include "base/sets.h"
#include "geometry/mass.h"
#include "geometry/polygon.h"
#include "geometry/triangle.h"

static const double NOISE = 1e-13; // of the solid's size

struct face_side {
    uint32_t face;
    struct polygon_side side;
};

struct filling {
    const struct polyhedron *solid;
    const struct polyhedron_vertex *vertices;
    struct list triangles; // of uint32_t[3]
    struct list faces;     // of each triangle
    // For each vertex: the sets that make one part and one point, and its number in its part's
    // mesh.
    uint32_t *shells, *points, *places;
};

static int by_face(const void *a, const void *b)
{
    return COMPARE(((const struct face_side *)a)->face, ((const struct face_side *)b)->face);
}

static bool fill_faces(struct filling *filling)
{
    const struct polyhedron_edge *edges = filling->solid->edges.items;
    const size_t count = 2 * filling->solid->edges.count;
    struct face_side *sorted = allocate(count, sizeof *sorted);
    struct polygon_side *sides = allocate(count, sizeof *sides);
    const bool ready = sorted && sides;
    for (size_t k = 0; ready && k < count; k++) {
        const uint32_t from = edges[k / 2].ends[k % 2], to = edges[k / 2].ends[1 - k % 2];
        sorted[k] = (struct face_side){edges[k / 2].faces[k % 2],
                                       {from, to, filling->vertices[from].moved}};
    }
    if (ready)
        qsort(sorted, count, sizeof *sorted, by_face);
    for (size_t begin = 0, end = 0; ready && begin < count; begin = end) {
        for (; end < count && sorted[end].face == sorted[begin].face; end++)
            sides[end - begin] = sorted[end].side;
        polygon_fill(sides, end - begin, NOISE * filling->solid->size, &filling->triangles);
        while (filling->faces.count < filling->triangles.count && !filling->faces.failed)
            list_add(&filling->faces, &sorted[begin].face, sizeof sorted->face);
    }
    free(sorted);
    free(sides);
    return ready && !filling->triangles.failed && !filling->faces.failed;
}

static const uint32_t *corners_of(const struct filling *filling, size_t t)
{
    return (const uint32_t *)filling->triangles.items + 3 * t;
}

static uint32_t shell_of(struct filling *filling, size_t t)
{
    return sets_find(filling->shells, corners_of(filling, t)[0]);
}

static struct triangle moved_triangle(const struct filling *filling, size_t t)
{
    struct triangle triangle;
    for (int k = 0; k < 3; k++)
        memcpy(triangle.corners[k], filling->vertices[corners_of(filling, t)[k]].moved,
               sizeof triangle.corners[k]);
    return triangle;
}

static void join_vertices(struct filling *filling)
{
    for (size_t k = 0; k < 3 * filling->triangles.count; k++) {
        const uint32_t a = corners_of(filling, k / 3)[k % 3];
        const uint32_t b = corners_of(filling, k / 3)[(k + 1) % 3];
        sets_join(filling->shells, a, b);
        if (vector_distance(filling->vertices[a].exact, filling->vertices[b].exact) <
            POLYHEDRON_TOLERANCE * filling->solid->size)
            sets_join(filling->points, a, b);
    }
}

// A shell of negative volume belongs to the smallest shell round it.
static bool adopt_cavities(struct filling *filling)
{
    const size_t count = filling->solid->vertices.count;
    struct shell {
        double volume;
        int winding;
    } *shells = allocate(count, sizeof *shells);
    if (!shells)
        return false;
    for (size_t t = 0; t < filling->triangles.count; t++) {
        struct triangle arms = moved_triangle(filling, t);
        const uint32_t shell = shell_of(filling, t);
        double normal[3];
        for (int k = 0; k < 3; k++)
            vector_subtract(arms.corners[k], filling->vertices[shell].moved, arms.corners[k]);
        vector_cross(arms.corners[0], arms.corners[1], normal);
        shells[shell].volume += vector_dot(normal, arms.corners[2]) / 6;
    }
    uint32_t *owners = filling->places;
    for (size_t cavity = 0; cavity < count; cavity++) {
        owners[cavity] = cavity;
        if (shells[cavity].volume >= 0)
            continue;
        for (size_t t = 0; t < filling->triangles.count; t++) {
            const struct triangle triangle = moved_triangle(filling, t);
            shells[shell_of(filling, t)].winding +=
                triangle_crossing(&triangle, filling->vertices[cavity].moved);
        }
        double least = INFINITY;
        for (size_t k = 0; k < count; k++) {
            if (shells[k].winding > 0 && shells[k].volume > 0 && shells[k].volume < least) {
                least = shells[k].volume;
                owners[cavity] = k;
            }
            shells[k].winding = 0;
        }
    }
    for (size_t k = 0; k < count; k++)
        sets_join(filling->shells, k, owners[k]);
    free(shells);
    return true;
}

static void add_triangle(struct filling *filling, size_t t, struct list *vertices,
                         struct list *triangles, struct list *faces)
{
    uint32_t corners[3];
    for (int k = 0; k < 3; k++)
        corners[k] = sets_find(filling->points, corners_of(filling, t)[k]);
    if (corners[0] == corners[1] || corners[1] == corners[2] || corners[2] == corners[0])
        return;
    for (int k = 0; k < 3; k++) {
        uint32_t *place = &filling->places[corners[k]];
        if (*place == UINT32_MAX) {
            *place = vertices->count;
            list_add(vertices, filling->vertices[corners[k]].exact, sizeof(double[3]));
        }
        corners[k] = *place;
    }
    list_add(triangles, corners, sizeof corners);
    list_add(faces, (const uint32_t *)filling->faces.items + t, sizeof(uint32_t));
}

static void add_part(struct filling *filling, uint32_t shell, struct list *parts)
{
    struct list vertices = {0}, triangles = {0}, faces = {0};
    for (size_t t = 0; t < filling->triangles.count; t++)
        if (shell_of(filling, t) == shell)
            add_triangle(filling, t, &vertices, &triangles, &faces);
    struct polyhedron_part part = {
        {vertices.count, triangles.count, vertices.items, triangles.items}, faces.items};
    parts->failed |= vertices.failed || triangles.failed || faces.failed;
    const size_t before = parts->count;
    if (!parts->failed) {
        const struct mass mass = mesh_mass_of_parts(&part.mesh);
        if (2 * mass.volume > mass.area * POLYHEDRON_TOLERANCE * filling->solid->size)
            list_add(parts, &part, sizeof part);
    }
    if (parts->count == before) {
        mesh_free(&part.mesh);
        free(part.faces);
    }
}

void polyhedron_parts(const struct polyhedron *solid, struct list *parts)
{
    const size_t count = solid->vertices.count;
    struct filling filling = {solid, solid->vertices.items, .shells = sets_create(count),
                              .points = sets_create(count),
                              .places = allocate(count, sizeof *filling.places)};
    bool ready = !solid->failed && filling.shells && filling.points && filling.places &&
                 fill_faces(&filling);
    if (ready) {
        join_vertices(&filling);
        ready = adopt_cavities(&filling);
    }
    if (ready) {
        // Vertices that no triangle uses are sets of one, and are passed over.
        bool *used = allocate(count, sizeof *used);
        memset(filling.places, 0xff, count * sizeof *filling.places);
        for (size_t t = 0; used && t < filling.triangles.count; t++)
            used[shell_of(&filling, t)] = true;
        for (size_t shell = 0; used && shell < count; shell++)
            if (used[shell])
                add_part(&filling, shell, parts);
        ready = used;
        free(used);
    }
    parts->failed |= !ready;
    free(filling.triangles.items);
    free(filling.faces.items);
    free(filling.shells);
    free(filling.points);
    free(filling.places);
}
