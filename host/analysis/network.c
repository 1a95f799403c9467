// Traces the lines of a plan from node to node.
#include "analysis/network.h"

#include "analysis/line.h"
#include "base/memory.h"

static void find_nodes(struct plan *plan, const struct pixels *line, struct network *network)
{
    size_t count = 0;
    for (size_t i = 0; i < line->count; i++)
        count += line_is_node(plan, line->items[i]);
    network->nodes = allocate(count, sizeof *network->nodes);
    for (size_t i = 0; network->nodes && i < line->count; i++) {
        const struct pixel place = line->items[i];
        if (!line_is_node(plan, place))
            continue;
        const int degree = line_degree(plan, place);
        network->nodes[network->node_count++] =
            (struct node){place, network->arm_count, degree, line_is_mouth(plan, place)};
        network->arm_count += (size_t)degree;
    }
    network->arms = allocate(network->arm_count, sizeof *network->arms);
    plan->failed |= !network->nodes || !network->arms;
}

// Nodes are in the order of the plan's pixels.
static const struct node *node_at(const struct plan *plan, const struct network *network,
                                  struct pixel place)
{
    size_t first = 0;
    for (size_t end = network->node_count; end - first > 1;) {
        const size_t middle = (first + end) / 2;
        if (plan_at(plan, network->nodes[middle].place) <= plan_at(plan, place))
            first = middle;
        else
            end = middle;
    }
    return &network->nodes[first];
}

static size_t arm_toward(const struct plan *plan, const struct node *node, int direction)
{
    size_t arm = node->first_arm;
    for (int before = 0; before < direction; before++)
        arm += line_links(plan, node->place) >> before & 1;
    return arm;
}

static double swept_area(const struct pixels *path)
{
    const struct pixel *items = path->items;
    double area = 0;
    for (size_t k = 1; k < path->count; k++)
        area += (double)(items[k].x - items[0].x) * (items[k].y - items[k - 1].y) -
                (double)(items[k].y - items[0].y) * (items[k].x - items[k - 1].x);
    return area / 2;
}

static void mark_seen(struct plan *plan, const struct pixels *path)
{
    for (size_t k = 0; k < path->count; k++)
        *plan_at(plan, path->items[k]) |= SEEN;
}

static bool is_fork(const struct node *node)
{
    return node->degree > 2 && !node->mouth;
}

static void trace_arm(struct plan *plan, struct network *network, size_t from, int direction,
                      struct pixels *path)
{
    const struct node *start = &network->nodes[from];
    const int back = line_follow(plan, start->place, direction, path);
    if (back < 0)
        return;
    mark_seen(plan, path);
    const struct pixel last = path->items[path->count - 1];
    const struct node *end = node_at(plan, network, last);
    const size_t index = arm_toward(plan, start, direction);
    struct arm *arm = &network->arms[index];
    *arm = (struct arm){.node = from,
                        .twin = arm_toward(plan, end, back),
                        .shift = {last.x - start->place.x, last.y - start->place.y},
                        .area = swept_area(path),
                        .heading = line_heading(plan, path)};
    if (arm->twin < index) {
        arm->inner = network->arms[arm->twin].inner;
        return;
    }
    const double length = line_length(plan, path);
    network->length += length;
    arm->inner =
        is_fork(start) && is_fork(end) &&
        length < line_clearance(plan, start->place) + line_clearance(plan, last) + WIDENING;
}

// A crack that closes on itself, or round a period, may have no node.
static void trace_rings(struct plan *plan, const struct pixels *line, struct network *network,
                        struct pixels *path)
{
    for (size_t i = 0; i < line->count && !plan->failed; i++) {
        const struct pixel start = line->items[i];
        if (*plan_at(plan, start) & SEEN || line_is_node(plan, start) ||
            line_follow(plan, start, line_first(line_links(plan, start)), path) < 0)
            continue;
        mark_seen(plan, path);
        network->length += line_length(plan, path);
    }
}

void network_trace(struct plan *plan, struct network *network)
{
    struct pixels line = {0}, path = {0};
    plan_list(plan, (struct match){LINE, LINE}, &line);
    find_nodes(plan, &line, network);
    for (size_t k = 0; k < network->node_count && !plan->failed; k++)
        for (unsigned links = line_links(plan, network->nodes[k].place); links; links &= links - 1)
            trace_arm(plan, network, k, line_first(links), &path);
    trace_rings(plan, &line, network, &path);
    plan_clear(plan, SEEN);
    free(line.items);
    free(path.items);
}

void network_free(struct network *network)
{
    free(network->nodes);
    free(network->arms);
}
