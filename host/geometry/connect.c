// Finds each point's nearest others in a k-d tree, and filters them.
#include "geometry/connect.h"

#include "base/list.h"
#include "base/order.h"
#include "base/random.h"
#include "base/vector.h"

// The tree is implicit: the middle of a range splits the rest along its axis.
struct node {
    double position[3];
    uint32_t index;
    int axis;
};

struct candidate {
    double distance;
    uint32_t index;
};

struct search {
    const struct connect_rule *rule;
    const struct connect_points *points;
    struct node *nodes;
    uint32_t self;
    double point[3]; // the copy of it that is searched round
    double range;
    struct candidate *found; // a heap, with the farthest first
    size_t count;
    size_t limit;
    struct list links; // of uint32_t[2]
};

static bool precedes(const struct node *a, const struct node *b, int axis)
{
    return a->position[axis] != b->position[axis] ? a->position[axis] < b->position[axis]
                                                  : a->index < b->index;
}

static void swap_nodes(struct node *a, struct node *b)
{
    const struct node first = *a;
    *a = *b;
    *b = first;
}

static int longest_axis(const struct node *nodes, size_t count)
{
    double longest = 0;
    int result = 0;
    for (int axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t k = 0; k < count; k++) {
            low = nodes[k].position[axis] < low ? nodes[k].position[axis] : low;
            high = nodes[k].position[axis] > high ? nodes[k].position[axis] : high;
        }
        if (high - low > longest) {
            longest = high - low;
            result = axis;
        }
    }
    return result;
}

static void build(struct node *nodes, size_t count)
{
    if (count < 2)
        return;
    const int axis = longest_axis(nodes, count);
    const size_t middle = count / 2;
    for (size_t begin = 0, end = count; begin + 1 < end;) {
        swap_nodes(&nodes[begin + random_stream(begin, end) % (end - begin)], &nodes[end - 1]);
        size_t split = begin;
        for (size_t k = begin; k + 1 < end; k++)
            if (precedes(&nodes[k], &nodes[end - 1], axis))
                swap_nodes(&nodes[k], &nodes[split++]);
        swap_nodes(&nodes[split], &nodes[end - 1]);
        if (split <= middle)
            begin = split + (split < middle);
        if (split >= middle)
            end = split;
    }
    nodes[middle].axis = axis;
    build(nodes, middle);
    build(nodes + middle + 1, count - middle - 1);
}

static int by_distance(const void *a, const void *b)
{
    const struct candidate *first = a, *second = b;
    return first->distance != second->distance ? COMPARE(first->distance, second->distance)
                                               : COMPARE(first->index, second->index);
}

static void offer(struct search *search, struct candidate candidate)
{
    struct candidate *heap = search->found;
    size_t place = 0;
    if (search->count < search->limit) {
        for (place = search->count++; place && by_distance(&heap[(place - 1) / 2], &candidate) < 0;
             place = (place - 1) / 2)
            heap[place] = heap[(place - 1) / 2];
    } else if (by_distance(&candidate, &heap[0]) < 0) {
        for (size_t child = 1; child < search->count; place = child, child = 2 * child + 1) {
            child += child + 1 < search->count && by_distance(&heap[child], &heap[child + 1]) < 0;
            if (by_distance(&heap[child], &candidate) < 0)
                break;
            heap[place] = heap[child];
        }
    } else {
        return;
    }
    heap[place] = candidate;
    if (search->count == search->limit)
        search->range = heap[0].distance;
}

static bool is_nearest_copy(const struct search *search, const struct node *node)
{
    for (int axis = 0; axis < 3; axis++) {
        const double half = search->points->space.period[axis] / 2;
        const double way = node->position[axis] - search->point[axis];
        if (half > 0 && (way < -half || way >= half))
            return false;
    }
    return true;
}

static void visit(struct search *search, const struct node *nodes, size_t count)
{
    if (count == 0)
        return;
    const double *point = search->point;
    const struct node *node = &nodes[count / 2];
    const double distance = vector_distance(point, node->position);
    if (distance <= search->range && node->index != search->self && is_nearest_copy(search, node))
        offer(search, (struct candidate){distance, node->index});
    const double beyond = point[node->axis] - node->position[node->axis];
    const struct node *halves[2] = {nodes, node + 1};
    const size_t counts[2] = {count / 2, (count - 1) / 2};
    const int own = beyond > 0;
    visit(search, halves[own], counts[own]);
    if (fabs(beyond) <= search->range)
        visit(search, halves[!own], counts[!own]);
}

// What lies out of range would be filtered out, and comes after all that does not.
static void find_candidates(struct search *search, uint32_t self, double range)
{
    search->self = self;
    search->range = range;
    search->count = 0;
    const struct space *space = &search->points->space;
    const int copies = vector_length(space->period) > 0 ? 27 : 1;
    for (int copy = 0; copy < copies; copy++) {
        bool in_range = true;
        for (int axis = 0, left = copy; axis < 3; axis++, left /= 3) {
            const double period = space->period[axis];
            const int shift = left % 3 == 2 ? -1 : left % 3;
            search->point[axis] =
                space_wrap(space, axis, search->points->position[3 * (size_t)self + axis]) +
                shift * period;
            in_range &=
                shift == 0 || (period > 0 && fabs(search->point[axis] - space->origin[axis] -
                                                  period / 2) <= period / 2 + search->range);
        }
        if (in_range)
            visit(search, search->nodes, search->points->count);
    }
}

static void add_link(struct search *search, uint32_t a, uint32_t b)
{
    const uint32_t pair[2] = {a < b ? a : b, a < b ? b : a};
    list_add(&search->links, pair, sizeof pair);
}

static void link_adjacent(struct search *search, uint32_t i, double largest_radius)
{
    const double *radius = search->points->radius, scale = search->rule->search_radius;
    const bool uniform = search->rule->uniform_radius;
    // With no limit on candidates, the larger of two points is sure to find the smaller.
    const bool own_size = uniform || !search->rule->max_search_points;
    find_candidates(search, i, scale * (radius[i] + (own_size ? radius[i] : largest_radius)));
    for (const struct candidate *other = search->found; other < search->found + search->count;
         other++)
        if (other->distance <= scale * (radius[i] + radius[uniform ? i : other->index]))
            add_link(search, i, other->index);
}

static uint32_t piece_of(const struct connect_points *points, uint32_t i)
{
    return points->piece ? points->piece[i] : i;
}

static bool faces(const struct connect_points *points, size_t i, size_t j)
{
    double offset[3];
    space_way(&points->space, &points->position[3 * j], &points->position[3 * i], offset);
    return !points->normal || vector_dot(&points->normal[3 * i], offset) >= 0;
}

static void link_pieces(struct search *search, uint32_t i)
{
    const struct connect_points *points = search->points;
    const struct connect_rule *rule = search->rule;
    struct candidate *found = search->found;
    find_candidates(search, i, rule->search_radius);
    qsort(found, search->count, sizeof *found, by_distance);
    const size_t most = rule->max_connections ? rule->max_connections : SIZE_MAX;
    size_t linked = 0; // those linked so far are moved to the front
    for (size_t k = 0; k < search->count && linked < most; k++) {
        const uint32_t j = found[k].index, piece = piece_of(points, j);
        bool wanted = piece != piece_of(points, i) && faces(points, i, j);
        for (size_t earlier = 0; wanted && earlier < linked; earlier++)
            wanted = piece_of(points, found[earlier].index) != piece;
        if (!wanted)
            continue;
        found[linked++] = found[k];
        if (rule->mode == CONNECT_SURFACE_POINTS)
            add_link(search, piece_of(points, i), piece);
        else
            add_link(search, i, j);
    }
}

static int by_ends(const void *a, const void *b)
{
    const uint32_t *first = a, *second = b;
    return first[0] != second[0] ? COMPARE(first[0], second[0]) : COMPARE(first[1], second[1]);
}

static void link_all(struct search *search)
{
    const struct connect_points *points = search->points;
    const bool adjacent = search->rule->mode == CONNECT_ADJACENT_POINTS;
    double largest_radius = 0;
    for (size_t i = 0; i < points->count; i++) {
        for (int axis = 0; axis < 3; axis++)
            search->nodes[i].position[axis] =
                space_wrap(&points->space, axis, points->position[3 * i + axis]);
        search->nodes[i].index = i;
        if (adjacent)
            largest_radius = fmax(largest_radius, points->radius[i]);
    }
    build(search->nodes, points->count);
    for (size_t k = 0; k < points->count && !search->links.failed; k++) {
        if (adjacent)
            link_adjacent(search, search->nodes[k].index, largest_radius);
        else
            link_pieces(search, search->nodes[k].index);
    }
}

silt_status connect_neighbors(const struct connect_rule *rule, const struct connect_points *points,
                              struct connections *connections, silt_error *error)
{
    struct search search = {rule, points, .limit = points->count};
    if (rule->max_search_points && rule->max_search_points < points->count)
        search.limit = rule->max_search_points;
    search.nodes = allocate(points->count, sizeof *search.nodes);
    search.found = allocate(search.limit, sizeof *search.found);
    const bool ready = search.nodes && search.found;
    if (ready)
        link_all(&search);
    free(search.nodes);
    free(search.found);
    *connections = (struct connections){0, search.links.items};
    if (!ready || search.links.failed)
        return FAIL_MEMORY(error);
    uint32_t(*pairs)[2] = connections->pairs;
    list_sort(&search.links, sizeof *pairs, by_ends);
    for (size_t k = 0; k < search.links.count; k++)
        if (k == 0 || by_ends(pairs[k], pairs[connections->count - 1]) != 0)
            memmove(pairs[connections->count++], pairs[k], sizeof *pairs);
    return SILT_OK;
}
