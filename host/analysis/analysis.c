// Reads a frame and takes each measure of it.
#include "analysis/analysis.h"

#include "store/snapshot.h"

static void report_heap(const struct snapshot *snapshot, tree *heap)
{
    const double *position = snapshot_column(snapshot, "position")->values;
    const struct column *radius = snapshot_column(snapshot, "radius");
    double bottom = INFINITY, top = -INFINITY;
    for (size_t i = 0; i < snapshot->count; i++) {
        bottom = fmin(bottom, position[3 * i + 2] - (radius ? radius->values[i] : 0));
        top = fmax(top, position[3 * i + 2] + (radius ? radius->values[i] : 0));
    }
    tree_add_number(heap, "floor", bottom);
    tree_add_number(heap, "max_height", top - bottom);
}

silt_status analysis_report(const char *path, tree *report, silt_error *error)
{
    static const char *const names[] = {"position", "radius", NULL};
    struct snapshot snapshot = {0};
    const silt_status status = snapshot_read(path, names, &snapshot, error);
    tree_add_number(report, "step", (double)snapshot.step);
    tree_add_number(report, "time", snapshot.time);
    tree_add_number(report, "particles", (double)snapshot.count);
    if (status == SILT_OK && snapshot.count)
        report_heap(&snapshot, tree_add(report, "heap", SILT_MAP));
    snapshot_free(&snapshot);
    return status;
}
