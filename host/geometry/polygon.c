// Joins each hole to its outline by a bridge, and then cuts off ears, the fattest first.
#include "geometry/polygon.h"

#include "base/order.h"
#include "base/vector.h"

enum corner_state {
    CORNER_UNSORTED,
    CORNER_OF_OUTLINE,
    CORNER_OF_HOLE,
    CORNER_GONE
};

struct corner {
    double x, y;
    double quality; // as an ear; not positive if it is none
    struct corner *previous, *next;
    uint32_t vertex;
    enum corner_state state;
};

struct polygon {
    struct corner *corners;
    size_t count;
    double noise;
};

static int by_start(const void *a, const void *b)
{
    const struct polygon_side *first = a, *second = b;
    return first->from != second->from ? COMPARE(first->from, second->from)
                                       : COMPARE(first->to, second->to);
}

static void join(struct corner *from, struct corner *to)
{
    from->next = to;
    to->previous = from;
}

static void link_corners(struct polygon *polygon, struct polygon_side *sides)
{
    qsort(sides, polygon->count, sizeof *sides, by_start);
    for (size_t k = 0; k < polygon->count; k++) {
        size_t low = 0;
        for (size_t high = polygon->count - 1; low < high;) {
            const size_t middle = (low + high) / 2;
            if (sides[middle].from < sides[k].to)
                low = middle + 1;
            else
                high = middle;
        }
        while (low + 1 < polygon->count && polygon->corners[low].previous)
            low++;
        polygon->corners[k].vertex = sides[k].from;
        join(&polygon->corners[k], &polygon->corners[low]);
    }
}

// Views it from the side on which its outlines run anticlockwise.
static void flatten(struct polygon *polygon, const struct polygon_side *sides)
{
    double normal[3] = {0, 0, 0}, across[3], up[3], arms[2][3], area[3];
    for (size_t k = 0; k < polygon->count; k++) {
        vector_subtract(sides[k].start, sides[0].start, arms[0]);
        vector_subtract(sides[polygon->corners[k].next - polygon->corners].start, sides[0].start,
                        arms[1]);
        vector_cross(arms[0], arms[1], area);
        for (int axis = 0; axis < 3; axis++)
            normal[axis] += area[axis];
    }
    if (vector_length(normal) == 0)
        normal[2] = 1;
    vector_normalize(normal);
    vector_frame(normal, across, up);
    for (size_t k = 0; k < polygon->count; k++) {
        vector_subtract(sides[k].start, sides[0].start, arms[0]);
        polygon->corners[k].x = vector_dot(arms[0], across);
        polygon->corners[k].y = vector_dot(arms[0], up);
    }
}

// Twice the area: positive if c is to the left of a → b.
static double turn(const struct corner *a, const struct corner *b, const struct corner *c)
{
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static double squared_gap(const struct corner *a, const struct corner *b)
{
    return (b->x - a->x) * (b->x - a->x) + (b->y - a->y) * (b->y - a->y);
}

// A bridge's ends are there twice, and so is a point where an outline touches itself.
static bool coincide(const struct polygon *polygon, const struct corner *a, const struct corner *b)
{
    return squared_gap(a, b) <= polygon->noise * polygon->noise;
}

// 1 on the left, -1 on the right, and 0 on the line.
static int side_of(const struct polygon *polygon, const struct corner *a, const struct corner *b,
                   const struct corner *c)
{
    const double area = turn(a, b, c);
    return fabs(area) <= polygon->noise * (fabs(b->x - a->x) + fabs(b->y - a->y))
               ? 0
               : COMPARE(area, 0);
}

static void mark_loop(struct corner *first, enum corner_state state)
{
    for (struct corner *corner = first; corner->state != state; corner = corner->next)
        corner->state = state;
}

static void tell_holes(struct polygon *polygon)
{
    for (struct corner *first = polygon->corners; first < polygon->corners + polygon->count;
         first++) {
        if (first->state != CORNER_UNSORTED)
            continue;
        double area = 0;
        for (const struct corner *corner = first->next; corner != first; corner = corner->next)
            area += turn(first, corner, corner->next);
        mark_loop(first, area < 0 ? CORNER_OF_HOLE : CORNER_OF_OUTLINE);
    }
}

static bool opens_towards(const struct polygon *polygon, const struct corner *corner,
                          const struct corner *target)
{
    const bool before = side_of(polygon, corner->previous, corner, target) > 0;
    const bool after = side_of(polygon, corner, corner->next, target) > 0;
    return turn(corner->previous, corner, corner->next) > 0 ? before && after : before || after;
}

// Where loops touch, each corner must turn so that no other's side starts within it.
static void untangle(struct polygon *polygon)
{
    for (struct corner *a = polygon->corners; a < polygon->corners + polygon->count; a++) {
        for (struct corner *b = polygon->corners; b < a; b++) {
            if (coincide(polygon, a, b) && opens_towards(polygon, a, b->next)) {
                struct corner *next = a->next;
                join(a, b->next);
                join(b, next);
            }
        }
    }
}

static bool in_sight(const struct polygon *polygon, const struct corner *a, const struct corner *b)
{
    if (!opens_towards(polygon, a, b) || !opens_towards(polygon, b, a))
        return false;
    for (const struct corner *c = polygon->corners; c < polygon->corners + polygon->count; c++) {
        const struct corner *d = c->next;
        if (coincide(polygon, c, a) || coincide(polygon, c, b) || coincide(polygon, d, a) ||
            coincide(polygon, d, b))
            continue;
        if (side_of(polygon, a, b, c) != side_of(polygon, a, b, d) &&
            side_of(polygon, c, d, a) != side_of(polygon, c, d, b))
            return false;
    }
    return true;
}

// The rightmost corner of all the holes always sees a corner of an outline.
static bool bridge_a_hole(struct polygon *polygon)
{
    struct corner *end = polygon->corners + polygon->count, *inner = NULL, *outer = NULL;
    for (struct corner *corner = polygon->corners; corner < end; corner++)
        if (corner->state == CORNER_OF_HOLE && (!inner || corner->x > inner->x))
            inner = corner;
    if (!inner)
        return false;
    for (struct corner *corner = polygon->corners; corner < end; corner++)
        if (corner->state == CORNER_OF_OUTLINE &&
            (!outer || squared_gap(inner, corner) < squared_gap(inner, outer)) &&
            in_sight(polygon, inner, corner))
            outer = corner;
    mark_loop(inner, CORNER_OF_OUTLINE);
    if (!outer)
        return true;
    end[0] = *inner;
    end[1] = *outer;
    join(inner->previous, &end[0]);
    join(&end[0], &end[1]);
    join(&end[1], outer->next);
    join(outer, inner);
    polygon->count += 2;
    return true;
}

static void judge_ear(const struct polygon *polygon, struct corner *b)
{
    const struct corner *a = b->previous, *c = b->next;
    b->quality = 0;
    if (side_of(polygon, c, a, b) <= 0)
        return;
    for (const struct corner *other = c->next; other != a; other = other->next)
        if (side_of(polygon, c, a, other) >= 0 && side_of(polygon, a, b, other) >= 0 &&
            side_of(polygon, b, c, other) >= 0 && !coincide(polygon, other, a) &&
            !coincide(polygon, other, b) && !coincide(polygon, other, c))
            return;
    b->quality = turn(a, b, c) / (squared_gap(a, b) + squared_gap(b, c) + squared_gap(c, a));
}

static struct corner *best_ear(const struct polygon *polygon, struct corner *first, bool afresh)
{
    struct corner *best = first, *corner = first;
    do {
        if (afresh)
            judge_ear(polygon, corner);
        if (corner->quality > best->quality)
            best = corner;
        corner = corner->next;
    } while (corner != first);
    return best;
}

static struct corner *flattest(struct corner *first)
{
    struct corner *best = first;
    for (struct corner *corner = first->next; corner != first; corner = corner->next)
        if (fabs(turn(corner->previous, corner, corner->next)) <
            fabs(turn(best->previous, best, best->next)))
            best = corner;
    return best;
}

static void fill_loop(const struct polygon *polygon, struct corner *first, struct list *triangles)
{
    while (first->next->next != first) {
        struct corner *ear = best_ear(polygon, first, false);
        if (!(ear->quality > 0))
            ear = best_ear(polygon, first, true);
        if (!(ear->quality > 0))
            ear = flattest(first);
        const uint32_t triangle[3] = {ear->previous->vertex, ear->vertex, ear->next->vertex};
        list_add(triangles, triangle, sizeof triangle);
        ear->state = CORNER_GONE;
        first = ear->next;
        join(ear->previous, first);
        judge_ear(polygon, first);
        judge_ear(polygon, first->previous);
    }
    mark_loop(first, CORNER_GONE);
}

void polygon_fill(struct polygon_side *sides, size_t count, double noise, struct list *triangles)
{
    if (count < 3)
        return;
    // A hole has at least two corners, and its bridge adds two.
    struct polygon polygon = {allocate(2 * count, sizeof *polygon.corners), count, noise};
    if (!polygon.corners) {
        triangles->failed = true;
        return;
    }
    link_corners(&polygon, sides);
    flatten(&polygon, sides);
    untangle(&polygon);
    tell_holes(&polygon);
    while (bridge_a_hole(&polygon))
        continue;
    for (size_t k = 0; k < polygon.count; k++)
        if (polygon.corners[k].state != CORNER_GONE)
            fill_loop(&polygon, &polygon.corners[k], triangles);
    free(polygon.corners);
}
