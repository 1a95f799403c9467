// Makes pictures and exports of the results on disk.
#include <math.h>

#include "api/settings.h"
#include "api/simulation.h"
#include "export/export.h"
#include "render/render.h"

// clang-format off
#define SHARED_SETTINGS \
    {"frame", SETTING_FRAME, AT(frames), "a whole number"}, \
    {"frames", SETTING_FRAMES, AT(frames), "all, FIRST:LAST or FIRST:LAST:STRIDE"}, \
    {"detail", SETTING_NUMBERS, AT(detail), "a number from 0.25 to 4", 1, 0.25, 4}

#define AT(member) offsetof(struct render_settings, member)
static const struct setting RENDER_SETTINGS[] = {
    SHARED_SETTINGS,
    {"sheet", SETTING_WHOLE, AT(sheet), "a whole number from 1 to 400", 1, 1, 400},
    {"fps", SETTING_NUMBERS, AT(fps), "a number from 0.01 to 1000", 1, 0.01, 1000},
    {"surface", SETTING_FLAG, AT(surface), "true or false"},
    {"links", SETTING_FLAG, AT(links), "true or false"},
    {"ellipsoids", SETTING_TEXT, AT(ellipsoids), "dragshape or X,Y,Z"},
    {"hide-colliders", SETTING_FLAG, AT(hide_colliders), "true or false"},
    {"color", SETTING_TEXT, AT(color), "a field"},
    {"range", SETTING_NUMBERS, AT(range), "two numbers, LOW,HIGH", 2, -INFINITY, INFINITY},
    {"view", SETTING_TEXT, AT(view), "a view"},
    {"eye", SETTING_NUMBERS, AT(eye), "three numbers, X,Y,Z", 3, -INFINITY, INFINITY},
    {"target", SETTING_NUMBERS, AT(target), "three numbers, X,Y,Z", 3, -INFINITY, INFINITY},
    {"fov", SETTING_NUMBERS, AT(fov), "an angle from 0 to 150", 1, 0, 150},
    {"zoom", SETTING_NUMBERS, AT(zoom), "a number from 0.01 to 1000", 1, 0.01, 1000},
    {"size", SETTING_WHOLE, AT(size), "WIDTHxHEIGHT, each from 64 to 8192", 2, 64, 8192},
    {"samples", SETTING_WHOLE, AT(samples), "a whole number from 1 to 1024", 1, 1, 1024},
    {0},
};
#undef AT

#define AT(member) offsetof(struct export_settings, member)
static const struct setting EXPORT_SETTINGS[] = {
    SHARED_SETTINGS,
    {"mesh", SETTING_FLAG, AT(mesh), "true or false"},
    {"fields", SETTING_TEXT, AT(fields), "names, with commas between"},
    {"up", SETTING_TEXT, AT(up), "y or z"},
    {"scale", SETTING_NUMBERS, AT(scale), "a number from 1e-12 to 1e12", 1, 1e-12, 1e12},
    {"ascii", SETTING_FLAG, AT(ascii), "true or false"},
    {0},
};
#undef AT
// clang-format on

// Opens the series, and starts the report with its frames and an empty list of files.
static silt_status begin(struct series *series, const char *path, struct frame_range range,
                         const silt_options *options, tree *report, silt_error *error)
{
    TRY(options_read(options, &series->options, error));
    series->files = tree_add(report, "files", SILT_LIST);
    return series_open(series, path, range, error);
}

static silt_status end(struct series *series, tree *root, silt_status status, silt_report **report,
                       silt_error *error)
{
    tree *frames = tree_add(root, "frames", SILT_LIST);
    for (size_t i = 0; i < series->list.count && status == SILT_OK; i++)
        tree_add_number(frames, NULL, (double)series->list.numbers[i]);
    series_close(series);
    tree *unwanted = NULL;
    status = tree_finish(root, status, report ? report : &unwanted, error);
    tree_free(unwanted);
    return status;
}

silt_status silt_results_render(const char *path, const char *output, const char *const *settings,
                                const silt_options *options, silt_report **report,
                                silt_error *error)
{
    struct render_settings values = RENDER_DEFAULTS;
    struct series series = {0};
    tree *root = tree_create(SILT_MAP);
    silt_status status = settings_read(RENDER_SETTINGS, settings, &values, error);
    if (status == SILT_OK)
        status = render_prepare(&values, output, error);
    if (status == SILT_OK)
        status = begin(&series, path, values.frames, options, root, error);
    if (status == SILT_OK)
        status = render_series(&series, &values, output, root, error);
    return end(&series, root, status, report, error);
}

silt_status silt_results_export(const char *path, const char *output, const char *const *settings,
                                const silt_options *options, silt_report **report,
                                silt_error *error)
{
    struct export_settings values = EXPORT_DEFAULTS;
    struct series series = {0};
    tree *root = tree_create(SILT_MAP);
    silt_status status = settings_read(EXPORT_SETTINGS, settings, &values, error);
    if (status == SILT_OK)
        status = export_prepare(&values, output, error);
    if (status == SILT_OK)
        status = begin(&series, path, values.frames, options, root, error);
    if (status == SILT_OK)
        status = export_series(&series, &values, output, root, error);
    return end(&series, root, status, report, error);
}
