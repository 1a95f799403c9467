// Measures one frame of the results on disk.
#include <stdlib.h>

#include "analysis/analysis.h"
#include "store/folder.h"

static silt_status analyze_listed(const struct frame_list *list, int64_t frame, struct text *path,
                                  tree *report, silt_error *error)
{
    size_t index = 0;
    TRY(frame_list_find(list, frame, &index, error));
    TRY(frame_list_path(list, index, path, error));
    tree_add_number(report, "frame", (double)list->numbers[index]);
    return analysis_report(path->data, report, error);
}

silt_status silt_results_analyze(const char *path, int64_t frame, silt_report **report,
                                 silt_error *error)
{
    struct frame_list list = {0};
    struct text frame_path = {0};
    tree *root = tree_create(SILT_MAP);
    silt_status status = frame_list_read(path, &list, error);
    if (status == SILT_OK)
        status = analyze_listed(&list, frame, &frame_path, root, error);
    text_free(&frame_path);
    free(list.numbers);
    return tree_finish(root, status, report, error);
}
