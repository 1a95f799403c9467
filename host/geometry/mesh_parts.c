// Pairs the triangles at each edge, and walks from pair to pair.
#include "geometry/mesh_parts.h"

#include "base/memory.h"
#include "base/order.h"
#include "base/vector.h"

// One side of one triangle. It runs from the corner at `place` in the mesh's triangles to the next.
struct side {
    uint64_t edge; // its two vertices, the lower first
    uint32_t place;
    bool rising; // it starts at the lower
};

static int by_edge(const void *a, const void *b)
{
    const struct side *first = a, *second = b;
    return first->edge != second->edge ? COMPARE(first->edge, second->edge)
                                       : COMPARE(first->place, second->place);
}

static struct side *list_sides(const struct mesh *mesh)
{
    const size_t count = 3 * mesh->triangle_count;
    struct side *sides = allocate(count, sizeof *sides);
    if (!sides)
        return NULL;
    for (size_t k = 0; k < count; k++) {
        const uint64_t from = mesh->triangles[k], to = mesh->triangles[k % 3 < 2 ? k + 1 : k - 2];
        sides[k] = (struct side){from < to ? from << 32 | to : to << 32 | from, k, from < to};
    }
    qsort(sides, count, sizeof *sides, by_edge);
    return sides;
}

// `consistent` is whether every edge has as many sides rising as falling.
static size_t count_open(const struct side *sides, size_t count, bool *consistent)
{
    size_t open = 0;
    long excess = 0;
    *consistent = true;
    for (size_t k = 0; k < count; k++) {
        excess += sides[k].rising ? 1 : -1;
        if (k + 1 < count && sides[k + 1].edge == sides[k].edge)
            continue;
        open += excess % 2 != 0;
        *consistent &= excess == 0;
        excess = 0;
    }
    return open;
}

silt_status mesh_open_edges(const struct mesh *mesh, size_t *count, silt_error *error)
{
    struct side *sides = list_sides(mesh);
    if (!sides)
        return FAIL_MEMORY(error);
    bool consistent = false;
    *count = count_open(sides, 3 * mesh->triangle_count, &consistent);
    free(sides);
    return SILT_OK;
}

// Where parts touch, an edge has four sides or more. A consistent winding says which may pair.
// Beyond that they pair in order, since files list one part after another.
static void pair_sides(const struct side *sides, size_t count, bool consistent, uint32_t *partners)
{
    for (size_t pair = 0, rising = 0, falling = 0; pair < count / 2; pair++) {
        size_t a = 2 * pair, b = a + 1;
        if (consistent) {
            while (!sides[rising].rising)
                rising++;
            while (sides[falling].rising)
                falling++;
            a = rising++;
            b = falling++;
        }
        partners[sides[a].place] = sides[b].place;
        partners[sides[b].place] = sides[a].place;
    }
}

uint32_t *mesh_partners(const struct mesh *mesh)
{
    struct side *sides = list_sides(mesh);
    uint32_t *partners = sides ? allocate(3 * mesh->triangle_count, sizeof *partners) : NULL;
    if (partners) {
        bool consistent = false;
        count_open(sides, 3 * mesh->triangle_count, &consistent);
        pair_sides(sides, 3 * mesh->triangle_count, consistent, partners);
    }
    free(sides);
    return partners;
}

static double cone_volume(const struct mesh *mesh, size_t triangle, const double apex[3])
{
    double arms[3][3], normal[3];
    for (int corner = 0; corner < 3; corner++)
        for (int axis = 0; axis < 3; axis++)
            arms[corner][axis] = mesh_corner(mesh, triangle, corner)[axis] - apex[axis];
    vector_cross(arms[0], arms[1], normal);
    return vector_dot(normal, arms[2]) / 6;
}

static const uint32_t NO_PART = UINT32_MAX;

// Winds a part like its first triangle, and then turns it inside out if its volume is negative.
static void add_part(const struct mesh *mesh, const uint32_t *partners, uint32_t first,
                     uint32_t *queue, struct mesh_parts *parts)
{
    struct mesh_part part = {.winding = 1};
    size_t size = 0;
    queue[size++] = first;
    parts->part[first] = parts->count;
    for (size_t next = 0; next < size; next++) {
        const size_t triangle = queue[next];
        const double volume = cone_volume(mesh, triangle, mesh_corner(mesh, first, 0));
        part.volume += parts->inward[triangle] ? -volume : volume;
        if (parts->inward[triangle])
            part.winding = 0;
        for (size_t k = 3 * triangle; k < 3 * triangle + 3; k++) {
            const uint32_t other = partners[k] / 3;
            const bool clash = mesh->triangles[k] == mesh->triangles[partners[k]];
            const bool inward = parts->inward[triangle] != clash;
            if (parts->part[other] == NO_PART) {
                parts->part[other] = parts->count;
                parts->inward[other] = inward;
                queue[size++] = other;
            }
            part.tangled |= parts->inward[other] != inward;
        }
    }
    if (part.volume < 0) {
        part.volume = -part.volume;
        part.winding = -part.winding;
        for (size_t k = 0; k < size; k++)
            parts->inward[queue[k]] = !parts->inward[queue[k]];
    }
    parts->items[parts->count++] = part;
}

static silt_status walk(const struct mesh *mesh, const struct side *sides, bool consistent,
                        struct mesh_parts *parts, silt_error *error)
{
    const size_t count = mesh->triangle_count;
    uint32_t *partners = allocate(3 * count, sizeof *partners);
    uint32_t *queue = allocate(count, sizeof *queue);
    parts->items = allocate(count / 2, sizeof *parts->items);
    parts->part = allocate(count, sizeof *parts->part);
    parts->inward = allocate(count, sizeof *parts->inward);
    const bool ready = partners && queue && parts->items && parts->part && parts->inward;
    if (ready) {
        pair_sides(sides, 3 * count, consistent, partners);
        for (size_t t = 0; t < count; t++)
            parts->part[t] = NO_PART;
        for (size_t t = 0; t < count; t++)
            if (parts->part[t] == NO_PART)
                add_part(mesh, partners, t, queue, parts);
    }
    free(partners);
    free(queue);
    return ready ? SILT_OK : FAIL_MEMORY(error);
}

silt_status mesh_parts_find(const struct mesh *mesh, struct mesh_parts *parts, silt_error *error)
{
    struct side *sides = list_sides(mesh);
    if (!sides)
        return FAIL_MEMORY(error);
    silt_status status = SILT_OK;
    bool consistent = false;
    if (count_open(sides, 3 * mesh->triangle_count, &consistent) == 0)
        status = walk(mesh, sides, consistent, parts, error);
    free(sides);
    return status;
}

void mesh_parts_free(struct mesh_parts *parts)
{
    free(parts->items);
    free(parts->part);
    free(parts->inward);
    *parts = (struct mesh_parts){0};
}
