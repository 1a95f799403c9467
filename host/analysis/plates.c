// Counts the plates, and walks round each that cracks enclose to count its corners.
#include "analysis/plates.h"

#include "analysis/histogram.h"
#include "base/memory.h"

// The arm that follows another round the plate on its left.
static size_t next_arm(const struct network *network, size_t arm)
{
    const size_t twin = network->arms[arm].twin;
    const struct node *node = &network->nodes[network->arms[twin].node];
    return twin > node->first_arm ? twin - 1 : twin + (size_t)node->degree - 1;
}

// Labels the arms round a plate. False if they reach the outside, go round a period, or are the
// outer edge of a set of cracks, which runs clockwise.
static bool walk_outline(const struct network *network, size_t first, size_t *outlines)
{
    double x = 0, y = 0, area = 0;
    bool open = false;
    for (size_t k = first; !outlines[k]; k = next_arm(network, k)) {
        const struct arm *arm = &network->arms[k];
        outlines[k] = first + 1;
        open |= network->nodes[arm->node].mouth;
        area += arm->area + (x * arm->shift.y - y * arm->shift.x) / 2;
        x += arm->shift.x;
        y += arm->shift.y;
    }
    return !open && x == 0 && y == 0 && area > DIAMETER * DIAMETER;
}

// A dead end has the same plate on both sides, and is no part of its border.
static bool is_border(const struct network *network, const size_t *outlines, size_t arm)
{
    return !network->arms[arm].inner && outlines[network->arms[arm].twin] != outlines[arm];
}

static size_t count_corners(const struct network *network, const size_t *outlines, size_t first)
{
    const struct arm *arms = network->arms;
    size_t corners = 0, arm = first;
    do {
        if (is_border(network, outlines, arm)) {
            size_t next = next_arm(network, arm);
            while (!is_border(network, outlines, next))
                next = next_arm(network, next);
            corners += network_angle(arms[next].heading, arms[arms[arm].twin].heading) <= STRAIGHT;
        }
        arm = next_arm(network, arm);
    } while (arm != first);
    return corners;
}

static void report_sides(const struct network *network, size_t *outlines, tree *report)
{
    struct histogram histogram = {0};
    for (int bin = 0; bin < HISTOGRAM_BINS; bin++)
        histogram.labels[bin] = bin;
    double enclosed = 0, total = 0;
    for (size_t arm = 0; arm < network->arm_count; arm++) {
        if (outlines[arm] || !walk_outline(network, arm, outlines))
            continue;
        const size_t sides = count_corners(network, outlines, arm);
        histogram_count(&histogram, sides);
        total += (double)sides;
        enclosed++;
    }
    tree_add_number(report, "enclosed", enclosed);
    if (enclosed > 0)
        tree_add_number(report, "mean_sides", total / enclosed);
    histogram_report(&histogram, "sides", report);
}

// Lines can cut off a few pixels at a mouth, and those are all band.
static uint8_t remove_sliver(const struct region *plate)
{
    return plate->area < 4 * DIAMETER * DIAMETER ? OUTSIDE : 0;
}

silt_status plates_report(struct plan *plan, const struct network *network, double area,
                          tree *report, silt_error *error)
{
    const size_t count = plan_sift(plan, (struct match){LINE | OUTSIDE, 0}, 4, remove_sliver);
    size_t *outlines = plan->failed ? NULL : allocate(network->arm_count, sizeof *outlines);
    if (!outlines)
        return FAIL_MEMORY(error);
    tree_add_number(report, "count", (double)count);
    if (count)
        tree_add_number(report, "mean_area", area / (double)count);
    report_sides(network, outlines, report);
    free(outlines);
    return SILT_OK;
}
