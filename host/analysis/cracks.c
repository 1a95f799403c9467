// From grains to a plan, to bands along its gaps, to lines, to a network and its measures.
#include "analysis/cracks.h"

#include <stdlib.h>

#include "analysis/gaps.h"
#include "analysis/junctions.h"
#include "analysis/plates.h"
#include "analysis/projection.h"
#include "analysis/skeleton.h"

// Bare ground that is wider than this, in pixels, is not a crack. Thick layers open wider ones.
static double widest_crack(const struct grains *grains, const struct heap *heap)
{
    return DIAMETER * fmax(8, fmin(2 * heap->thickness, heap->spread / 4) / grains->diameter);
}

static silt_status report_plan(struct plan *plan, double widest, struct network *network,
                               tree *report, silt_error *error)
{
    gaps_find(plan, widest);
    skeleton_find(plan);
    network_trace(plan, network);
    if (plan->failed)
        return FAIL_MEMORY(error);
    const double pixel_area = plan->pitch[0] * plan->pitch[1];
    const double area = pixel_area * (double)plan_count(plan, (struct match){OUTSIDE, 0});
    const double length = sqrt(pixel_area) * network->length;
    tree_add_number(report, "layer_area", area);
    tree_add_number(report, "length", length);
    if (length == 0)
        return SILT_OK;
    tree_add_number(report, "spacing", area / length);
    TRY(junctions_report(network, tree_add(report, "junctions", SILT_MAP), error));
    return plates_report(plan, network, area, tree_add(report, "plates", SILT_MAP), error);
}

silt_status cracks_report(const struct grains *grains, const struct links *links,
                          const struct heap *heap, tree *report, silt_error *error)
{
    if (!grains->radius) {
        tree_add_text(report, "note", "not measured: the frame has no radius field");
        return SILT_OK;
    }
    const double widest = widest_crack(grains, heap);
    struct plan plan = {0};
    struct network network = {0};
    struct fabric fabric = {0};
    silt_status status = fabric_find(grains, links, &fabric, error);
    tree_add_text(report, "seen_in", fabric.count ? "bonds" : "grains");
    if (status == SILT_OK)
        status =
            projection_draw(grains, &fabric, heap->center[2], widest + 2 * DIAMETER, &plan, error);
    if (status == SILT_OK && plan.flags)
        status = report_plan(&plan, widest, &network, report, error);
    else
        tree_add_text(report, "note", "not measured: the grains are too scattered to be a layer");
    network_free(&network);
    free(plan.flags);
    free(fabric.rows);
    return status;
}
