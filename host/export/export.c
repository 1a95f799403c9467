// Chooses the format, and takes the frames through it into one file or into one each.
#include <float.h>
#include <locale.h>

#include "export/internal.h"

static const char *const EXTENSIONS[] = {".ply",  ".csv", ".xyz", ".extxyz", ".geo", ".usda",
                                         ".h5md", ".h5",  ".obj", ".stl",    NULL};
static const struct format *const FORMATS[] = {&PLY_FORMAT, &CSV_FORMAT, &XYZ_FORMAT,  &XYZ_FORMAT,
                                               &GEO_FORMAT, &USD_FORMAT, &H5MD_FORMAT, &H5MD_FORMAT,
                                               &OBJ_FORMAT, &STL_FORMAT};

struct job {
    struct series *series;
    const struct export_settings *settings;
    const struct format *format;
    struct list ids;
    struct stored_pieces pieces;
    locale_t plain;
    tree *contents; // the report's list
    bool warned;
};

static silt_status find_format(const char *output, const struct format **format, silt_error *error)
{
    int index = 0;
    TRY(path_format(output, EXTENSIONS, "exports", &index, error));
    *format = FORMATS[index];
    return SILT_OK;
}

static const char *find_conflict(const struct export_settings *settings,
                                 const struct format *format)
{
    if (settings->mesh && !(format->traits & HOLDS_MESH))
        return "this format holds points; a --mesh goes to .ply, .obj, .stl or .usda";
    if (!settings->mesh && !(format->traits & HOLDS_POINTS))
        return "this format holds a surface, so add --mesh";
    if (!settings->mesh && !isnan(settings->detail))
        return "--detail is for a --mesh";
    if (settings->fields && !(format->traits & HOLDS_FIELDS))
        return "this format holds no --fields; .ply and .usda do";
    if (settings->ascii && format == &H5MD_FORMAT)
        return "this format has no --ascii form";
    return NULL;
}

silt_status export_prepare(struct export_settings *settings, const char *output, silt_error *error)
{
    const struct format *format = NULL;
    TRY(find_format(output, &format, error));
    const char *conflict = find_conflict(settings, format);
    if (conflict)
        return FAIL(error, SILT_BAD_INPUT, "%s: %s", output, conflict);
    if (strcmp(settings->up, "z") != 0 && !is_y_up(settings))
        return FAIL(error, SILT_BAD_INPUT, "--up takes y or z, not '%s'", settings->up);
    const bool all = format == &H5MD_FORMAT;
    if (settings->frames.stride == 0)
        settings->frames = (struct frame_range){all ? INT64_MIN : -1, -1, 1, all};
    return SILT_OK;
}

static silt_status merge_ids(struct job *job, const struct snapshot *frame, silt_error *error)
{
    const double *old = job->ids.items;
    const double *ids = snapshot_column(frame, "id")->values;
    for (size_t row = 0; row < frame->count; row++)
        if (!(ids[row] > (row ? ids[row - 1] : -1)))
            return FAIL(error, SILT_BAD_INPUT, "%s: the ids do not ascend from 0, at row %zu",
                        job->series->path.data, row);
    struct list merged = {0};
    for (size_t k = 0, row = 0; k < job->ids.count || row < frame->count;) {
        const double id =
            fmin(k < job->ids.count ? old[k] : INFINITY, row < frame->count ? ids[row] : INFINITY);
        list_add(&merged, &id, sizeof id);
        k += k < job->ids.count && old[k] == id;
        row += row < frame->count && ids[row] == id;
    }
    free(job->ids.items);
    job->ids = merged;
    return merged.failed ? FAIL_MEMORY(error) : SILT_OK;
}

// Refuses a series with nothing in it, before any file is made.
static silt_status survey(struct job *job, silt_error *error)
{
    const bool needs_ids = job->format->traits & NEEDS_IDS;
    size_t particles = 0;
    for (size_t i = 0; i < job->series->list.count && (needs_ids || particles == 0); i++) {
        struct snapshot frame = {0};
        silt_status status =
            series_read(job->series, i, 0, (const char *const[]){"id", NULL}, &frame, error);
        if (status == SILT_OK && needs_ids)
            status = merge_ids(job, &frame, error);
        particles += frame.count;
        snapshot_free(&frame);
        TRY(status);
    }
    return particles ? SILT_OK : series_refuse_empty(job->series, error);
}

static void check_precision(struct job *job, const struct contents *contents)
{
    const struct snapshot *points = &contents->points;
    const bool single = job->format->traits & ONLY_SINGLE || points->columns->single;
    if (job->warned || !single || !contents->mesh || contents->mesh->triangle_count == 0)
        return;
    double area = 0;
    double farthest = 0;
    for (size_t t = 0; t < contents->mesh->triangle_count; t++) {
        double normal[3];
        triangle_normal(contents->mesh, t, normal);
        area += vector_length(normal) / (double)contents->mesh->triangle_count;
    }
    for (size_t k = 0; k < 3 * points->count; k++)
        farthest = fmax(farthest, fabs(points->columns->values[k]));
    job->warned = farthest * FLT_EPSILON > 0.01 * sqrt(area);
    if (job->warned)
        series_warn(job->series,
                    "the mesh is so far from the origin that single precision may join its "
                    "vertices; .ply and .obj keep a run's output.precision: double");
}

static void describe(const struct job *job, const struct contents *contents)
{
    tree *entry = tree_add(job->contents, NULL, SILT_MAP);
    tree_add_number(entry, "points", (double)contents->points.count);
    if (contents->pieces->count)
        tree_add_number(entry, "pieces", (double)contents->pieces->count);
    if (!contents->mesh)
        return;
    tree_add_number(entry, "triangles", (double)contents->mesh->triangle_count);
    tree_add_number(entry, "shells", (double)contents->surface.shell_count);
    tree_add_number(entry, "volume", contents->surface.volume * pow(job->settings->scale, 3));
}

static silt_status add_frame(struct job *job, struct output *output, size_t index,
                             silt_error *error)
{
    struct contents contents = {.pieces = &job->pieces};
    silt_status status =
        contents_read(job->series, index, job->settings, job->format->traits, &contents, error);
    if (status == SILT_OK) {
        check_precision(job, &contents);
        describe(job, &contents);
        const locale_t previous = uselocale(job->plain);
        status = job->format->write(output, &contents, error);
        uselocale(previous);
        output->written++;
    }
    contents_free(&contents);
    return status == SILT_OK ? draft_check(&output->draft, output->draft.file, error) : status;
}

static silt_status make_file(struct job *job, const char *path, size_t first, size_t end,
                             silt_error *error)
{
    TRY(series_guard(job->series, path, error));
    struct output output = {job->settings, job->series, &job->ids, &job->pieces};
    silt_status status = draft_open(&output.draft, path, error);
    for (size_t i = first; i < end && status == SILT_OK; i++)
        status = add_frame(job, &output, i, error);
    if (output.state) {
        const locale_t previous = uselocale(job->plain);
        status = job->format->finish(&output, status, error);
        uselocale(previous);
    }
    tree_add_text(job->series->files, NULL, path);
    return draft_finish(&output.draft, status, error);
}

static silt_status make_files(struct job *job, const char *output, struct text *path,
                              silt_error *error)
{
    TRY(find_format(output, &job->format, error));
    TRY(survey(job, error));
    if (job->format->traits & HOLDS_FRAMES)
        return make_file(job, output, 0, job->series->list.count, error);
    for (size_t i = 0; i < job->series->list.count; i++) {
        TRY(series_name(job->series, i, output, path_extension(output), path, error));
        TRY(make_file(job, path->data, i, i + 1, error));
    }
    return SILT_OK;
}

silt_status export_series(struct series *series, const struct export_settings *settings,
                          const char *output, tree *report, silt_error *error)
{
    struct job job = {series, settings, .plain = newlocale(LC_ALL_MASK, "C", (locale_t)0),
                      .contents = tree_add(report, "contents", SILT_LIST)};
    if (!job.plain)
        return FAIL_MEMORY(error);
    struct text path = {0};
    const silt_status status = make_files(&job, output, &path, error);
    text_free(&path);
    free(job.ids.items);
    pieces_free(&job.pieces);
    freelocale(job.plain);
    return status;
}
