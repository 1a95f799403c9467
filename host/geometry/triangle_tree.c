// Splits boxes across the middle of their faces' centres, and searches them depth first.
#include "geometry/triangle_tree.h"

#include "base/memory.h"

enum {
    LEAF_FACES = 4,
    MOST_UNEVEN_DEPTH = 64 // below this, boxes split by count, which bounds the recursion
};

struct tree_box {
    double low[3];
    double high[3];
    uint32_t first; // a leaf's first face, or else the first of two children
    uint32_t count; // 0 unless it is a leaf
};

static void include(struct tree_box *box, int axis, double x)
{
    box->low[axis] = x < box->low[axis] ? x : box->low[axis];
    box->high[axis] = x > box->high[axis] ? x : box->high[axis];
}

static double center(const struct face *face, int axis)
{
    const double(*corners)[3] = face->triangle.corners;
    return (corners[0][axis] + corners[1][axis] + corners[2][axis]) / 3;
}

static const struct tree_box NOTHING = {{INFINITY, INFINITY, INFINITY},
                                        {-INFINITY, -INFINITY, -INFINITY}};

// Returns how many faces it moved to the front: some, but not all.
static size_t partition(struct face *faces, size_t count)
{
    struct tree_box centers = NOTHING;
    int longest = 0;
    for (int axis = 0; axis < 3; axis++) {
        for (size_t k = 0; k < count; k++)
            include(&centers, axis, center(&faces[k], axis));
        if (centers.high[axis] - centers.low[axis] > centers.high[longest] - centers.low[longest])
            longest = axis;
    }
    const double middle = (centers.low[longest] + centers.high[longest]) / 2;
    size_t front = 0;
    for (size_t k = 0; k < count; k++) {
        if (center(&faces[k], longest) < middle) {
            const struct face moved = faces[k];
            faces[k] = faces[front];
            faces[front++] = moved;
        }
    }
    return front > 0 && front < count ? front : count / 2;
}

static void fill(struct triangle_tree *hierarchy, struct tree_box *box, size_t first, size_t count,
                 int depth, size_t *used)
{
    struct face *faces = &hierarchy->faces[first];
    *box = NOTHING;
    for (size_t k = 0; k < count; k++)
        for (int corner = 0; corner < 3; corner++)
            for (int axis = 0; axis < 3; axis++)
                include(box, axis, faces[k].triangle.corners[corner][axis]);
    if (count <= LEAF_FACES) {
        box->first = first;
        box->count = count;
        return;
    }
    const size_t front = depth < MOST_UNEVEN_DEPTH ? partition(faces, count) : count / 2;
    box->first = *used;
    *used += 2;
    fill(hierarchy, &hierarchy->boxes[box->first], first, front, depth + 1, used);
    fill(hierarchy, &hierarchy->boxes[box->first + 1], first + front, count - front, depth + 1,
         used);
}

silt_status triangle_tree_build(struct triangle_tree *hierarchy, silt_error *error)
{
    hierarchy->boxes = allocate(2 * hierarchy->count, sizeof *hierarchy->boxes);
    if (!hierarchy->boxes)
        return FAIL_MEMORY(error);
    size_t used = 1;
    fill(hierarchy, hierarchy->boxes, 0, hierarchy->count, 0, &used);
    return SILT_OK;
}

void triangle_tree_free(struct triangle_tree *hierarchy)
{
    free(hierarchy->faces);
    free(hierarchy->boxes);
    *hierarchy = (struct triangle_tree){0};
}

struct search {
    const struct triangle_tree *hierarchy;
    const double *point;
    double squared;
    const struct face *nearest;
};

static double squared_distance(const struct tree_box *box, const double point[3])
{
    double gap[3];
    for (int axis = 0; axis < 3; axis++) {
        const double above = point[axis] > box->low[axis] ? point[axis] : box->low[axis];
        gap[axis] = point[axis] - (above < box->high[axis] ? above : box->high[axis]);
    }
    return vector_dot(gap, gap);
}

static void search_box(struct search *search, const struct tree_box *box)
{
    if (box->count == 0) {
        const struct tree_box *children = &search->hierarchy->boxes[box->first];
        const double squared[2] = {squared_distance(&children[0], search->point),
                                   squared_distance(&children[1], search->point)};
        const int nearer = squared[1] < squared[0];
        if (squared[nearer] < search->squared)
            search_box(search, &children[nearer]);
        if (squared[!nearer] < search->squared)
            search_box(search, &children[!nearer]);
    }
    for (size_t k = box->first; k < box->first + box->count; k++) {
        const struct face *face = &search->hierarchy->faces[k];
        double offset[3];
        const double squared = triangle_nearest(&face->triangle, search->point, offset);
        if (squared < search->squared) {
            search->squared = squared;
            search->nearest = face;
        }
    }
}

const struct face *triangle_tree_nearest(const struct triangle_tree *hierarchy,
                                         const double point[3], double *squared)
{
    struct search search = {hierarchy, point, *squared, NULL};
    if (hierarchy->count)
        search_box(&search, hierarchy->boxes);
    *squared = search.squared;
    return search.nearest;
}

static void cross_box(const struct triangle_tree *hierarchy, const struct tree_box *box,
                      const double point[3], crossing_visitor *visit, void *context)
{
    if (point[0] < box->low[0] || point[0] > box->high[0] || point[1] < box->low[1] ||
        point[1] > box->high[1] || point[2] > box->high[2])
        return;
    if (box->count == 0) {
        cross_box(hierarchy, &hierarchy->boxes[box->first], point, visit, context);
        cross_box(hierarchy, &hierarchy->boxes[box->first + 1], point, visit, context);
    }
    for (size_t k = box->first; k < box->first + box->count; k++) {
        const int crossing = triangle_crossing(&hierarchy->faces[k].triangle, point);
        if (crossing)
            visit(context, hierarchy->faces[k].label, crossing);
    }
}

void triangle_tree_cross(const struct triangle_tree *hierarchy, const double point[3],
                         crossing_visitor *visit, void *context)
{
    if (hierarchy->count)
        cross_box(hierarchy, hierarchy->boxes, point, visit, context);
}

static void visit_box(const struct triangle_tree *hierarchy, const struct tree_box *box,
                      const double point[3], double range, near_visitor *visit, void *context)
{
    for (int axis = 0; axis < 3; axis++)
        if (point[axis] < box->low[axis] - range || point[axis] > box->high[axis] + range)
            return;
    for (size_t k = 0; k < 2 && box->count == 0; k++)
        visit_box(hierarchy, &hierarchy->boxes[box->first + k], point, range, visit, context);
    for (size_t k = box->first; k < box->first + box->count; k++) {
        double offset[3];
        const double squared = triangle_nearest(&hierarchy->faces[k].triangle, point, offset);
        if (squared < range * range)
            visit(context, &hierarchy->faces[k], sqrt(squared));
    }
}

void triangle_tree_within(const struct triangle_tree *hierarchy, const double point[3],
                          double range, near_visitor *visit, void *context)
{
    if (hierarchy->count)
        visit_box(hierarchy, hierarchy->boxes, point, range, visit, context);
}
