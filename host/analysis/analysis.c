// Reads a frame and takes each measure of it.
#include "analysis/analysis.h"

#include "analysis/cracks.h"
#include "analysis/fragments.h"

static silt_status report_frame(const struct snapshot *snapshot, const struct grains *grains,
                                const struct links *links, tree *report, silt_error *error)
{
    tree_add_number(report, "step", (double)snapshot->step);
    tree_add_number(report, "time", snapshot->time);
    tree_add_number(report, "particles", (double)grains->count);
    if (grains->count == 0) {
        tree_add_text(report, "note",
                      snapshot_pieces(snapshot) ? "not measured: the frame has no mud"
                                                : "not measured: the frame has no particles");
        return SILT_OK;
    }
    if (grains->radius)
        tree_add_number(report, "mean_diameter", grains->diameter);
    struct heap heap;
    TRY(heap_measure(grains, snapshot, &heap, error));
    heap_report(grains, &heap, tree_add(report, "heap", SILT_MAP));
    TRY(fragments_report(grains, tree_add(report, "fragments", SILT_MAP), error));
    return cracks_report(grains, links, &heap, tree_add(report, "cracks", SILT_MAP), error);
}

silt_status analysis_report(const char *path, tree *report, silt_error *error)
{
    static const char *const names[] = {"id", "position", "radius", "fragment", "piece", NULL};
    struct snapshot snapshot = {0};
    struct grains grains = {0};
    struct links links = {0};
    silt_status status = snapshot_read(path, names, &snapshot, error);
    const size_t all = snapshot.count;
    if (status == SILT_OK)
        snapshot_drop_pieces(&snapshot);
    if (snapshot.count < all)
        tree_add_number(report, "piece_grains_left_out", (double)(all - snapshot.count));
    if (status == SILT_OK)
        status = grains_gather(&snapshot, path, &grains, error);
    if (status == SILT_OK)
        status = links_read(path, &snapshot, &links, error);
    if (status == SILT_OK)
        status = report_frame(&snapshot, &grains, &links, report, error);
    links_free(&links);
    grains_free(&grains);
    snapshot_free(&snapshot);
    return status;
}
