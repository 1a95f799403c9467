// Groups forks into junctions, and counts the angles between the arms of each.
#include "analysis/junctions.h"

#include "analysis/histogram.h"
#include "base/sets.h"

static const double BIN_DEGREES = 15;

// An arm that leaves a junction.
struct spoke {
    uint32_t junction;
    double heading;
};

struct tally {
    double t_like;
    double y_like;
    double crossings;
    struct histogram angles;
};

static int round_each_junction(const void *a, const void *b)
{
    const struct spoke *first = a, *second = b;
    if (first->junction != second->junction)
        return first->junction > second->junction ? 1 : -1;
    return (first->heading > second->heading) - (first->heading < second->heading);
}

static size_t list_spokes(const struct network *network, uint32_t *junctions, struct spoke *spokes)
{
    const struct arm *arms = network->arms;
    for (size_t k = 0; k < network->arm_count; k++)
        if (arms[k].inner)
            sets_join(junctions, (uint32_t)arms[k].node, (uint32_t)arms[arms[k].twin].node);
    size_t count = 0;
    for (size_t k = 0; k < network->arm_count; k++)
        if (!arms[k].inner && !network->nodes[arms[k].node].mouth)
            spokes[count++] =
                (struct spoke){sets_find(junctions, (uint32_t)arms[k].node), arms[k].heading};
    qsort(spokes, count, sizeof *spokes, round_each_junction);
    return count;
}

static void count_junction(const struct spoke *spokes, size_t count, struct tally *tally)
{
    double widest = 0;
    for (size_t k = 0; k < count; k++) {
        const double angle = network_angle(spokes[k].heading, spokes[(k + 1) % count].heading);
        widest = fmax(widest, angle);
        histogram_count(&tally->angles, (size_t)lround(angle * 180 / M_PI / BIN_DEGREES));
    }
    if (count > 3)
        tally->crossings++;
    else if (widest > STRAIGHT)
        tally->t_like++;
    else
        tally->y_like++;
}

static void report_spokes(const struct spoke *spokes, size_t count, tree *report)
{
    struct tally tally = {0};
    for (int bin = 0; bin < HISTOGRAM_BINS; bin++)
        tally.angles.labels[bin] = bin * BIN_DEGREES;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && spokes[end].junction == spokes[first].junction)
            end++;
        if (end - first >= 3)
            count_junction(spokes + first, end - first, &tally);
    }
    tree_add_number(report, "count", tally.t_like + tally.y_like + tally.crossings);
    tree_add_number(report, "t_like", tally.t_like);
    tree_add_number(report, "y_like", tally.y_like);
    tree_add_number(report, "crossings", tally.crossings);
    histogram_report(&tally.angles, "degrees", report);
}

silt_status junctions_report(const struct network *network, tree *report, silt_error *error)
{
    uint32_t *junctions = sets_create(network->node_count);
    struct spoke *spokes = allocate(network->arm_count, sizeof *spokes);
    const silt_status status = junctions && spokes ? SILT_OK : FAIL_MEMORY(error);
    if (status == SILT_OK)
        report_spokes(spokes, list_spokes(network, junctions, spokes), report);
    free(junctions);
    free(spokes);
    return status;
}
