// Chooses frames, reads them in turn, and names the files that are made from them.
#include "store/series.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "base/draft.h"
#include "base/files.h"
#include "base/memory.h"

silt_status series_open(struct series *series, const char *path, struct frame_range range,
                        silt_error *error)
{
    struct frame_list *list = &series->list;
    size_t first = 0;
    size_t last = 0;
    series->range = range;
    TRY(frame_list_read(path, list, error));
    if (range.first != INT64_MIN)
        TRY(frame_list_find(list, range.first, &first, error));
    TRY(frame_list_find(list, range.last, &last, error));
    if (first > last)
        return FAIL(error, SILT_BAD_INPUT, "--frames starts at frame %lld, after its end at %lld",
                    (long long)list->numbers[first], (long long)list->numbers[last]);
    list->count = 0;
    for (size_t i = first; i <= last; i += (size_t)range.stride)
        list->numbers[list->count++] = list->numbers[i];
    return SILT_OK;
}

void series_thin(struct series *series, size_t count)
{
    struct frame_list *list = &series->list;
    if (count >= list->count)
        return;
    const size_t last = list->count - 1;
    for (size_t k = 0; k < count; k++)
        list->numbers[k] = list->numbers[count > 1 ? (k * last + count / 2) / (count - 1) : last];
    list->count = count;
}

void series_close(struct series *series)
{
    free(series->list.numbers);
    text_free(&series->path);
}

silt_status series_read(struct series *series, size_t index, size_t done, const char *const *names,
                        struct snapshot *snapshot, silt_error *error)
{
    const silt_progress progress = {(int64_t)done, (int64_t)series->list.count, 0, (int64_t)done};
    if (series->options.progress && !series->options.progress(&progress, series->options.context))
        return FAIL(error, SILT_STOPPED, "stopped after %zu of %zu frames", done,
                    series->list.count);
    TRY(frame_list_path(&series->list, index, &series->path, error));
    return snapshot_read(series->path.data, names, snapshot, error);
}

silt_status series_need(const struct series *series, const struct snapshot *snapshot,
                        const char *name, silt_error *error)
{
    if (snapshot_column(snapshot, name))
        return SILT_OK;
    struct snapshot whole = {0};
    struct text hint = {0};
    snapshot_read(series->path.data, NULL, &whole, NULL);
    const char **names = allocate(whole.column_count + 1, sizeof *names);
    for (size_t i = 0; names && i < whole.column_count; i++)
        names[i] = whole.columns[i].name;
    if (names)
        text_add_choices(&hint, names);
    error_set(error, "%s has no field '%s'; choose from %s, or add it to the scene's output.fields",
              series->path.data, name, text_string(&hint));
    free(names);
    text_free(&hint);
    snapshot_free(&whole);
    return SILT_BAD_INPUT;
}

// The outer radius is the grain's times its water.
static silt_status derive_radius(const struct series *series, struct snapshot *snapshot,
                                 silt_error *error)
{
    const struct column *grain = snapshot_column(snapshot, "grain_radius");
    const struct column *water = snapshot_column(snapshot, "water");
    if (!grain || !water)
        return FAIL(error, SILT_BAD_INPUT,
                    "%s has no field 'radius', so its grains have no size; add it to the scene's "
                    "output.fields",
                    series->path.data);
    double *values = allocate(snapshot->count, sizeof *values);
    for (size_t i = 0; values && i < snapshot->count; i++)
        values[i] = grain->values[i] * water->values[i];
    return snapshot_add(snapshot, "radius", values) ? SILT_OK : FAIL_MEMORY(error);
}

silt_status series_need_spheres(const struct series *series, struct snapshot *snapshot,
                                silt_error *error)
{
    if (!snapshot_column(snapshot, "radius"))
        TRY(derive_radius(series, snapshot, error));
    const double *position = snapshot_column(snapshot, "position")->values;
    const double *radius = snapshot_column(snapshot, "radius")->values;
    for (size_t i = 0; i < snapshot->count; i++, position += 3)
        if (!(radius[i] > 0 && isfinite(radius[i] + position[0] + position[1] + position[2])))
            return FAIL(error, SILT_BAD_INPUT,
                        "%s: the particle in row %zu needs a finite position and a radius above 0",
                        series->path.data, i);
    return SILT_OK;
}

silt_status series_refuse_empty(const struct series *series, silt_error *error)
{
    if (series->list.count == 1)
        return FAIL(error, SILT_BAD_INPUT, "%s has no particles; choose another frame",
                    series->path.data);
    return FAIL(error, SILT_BAD_INPUT, "none of the %zu chosen frames of %s has any particles",
                series->list.count, series->list.path);
}

silt_status series_name(const struct series *series, size_t index, const char *output,
                        const char *extension, struct text *path, silt_error *error)
{
    path->length = 0;
    text_append(path, output, (size_t)(path_extension(output) - output));
    if (series->range.given)
        text_add(path, "_%06lld", (long long)series->list.numbers[index]);
    text_add(path, "%s", extension);
    return path->failed ? FAIL_MEMORY(error) : SILT_OK;
}

silt_status series_guard(const struct series *series, const char *output, silt_error *error)
{
    const char *slash = strrchr(output, '/');
    const char *name = slash ? slash + 1 : output;
    struct text folder = {0};
    struct text index = {0};
    text_add(&folder, "%.*s.", (int)(name - output), output);
    text_add(&index, "%s/" OBSERVABLES_NAME, text_string(&folder));
    struct stat found;
    const bool in_run = stat(text_string(&index), &found) == 0 ||
                        file_is_same(text_string(&folder), series->list.path);
    const bool reserved = strcmp(name, OBSERVABLES_NAME) == 0 ||
                          strcmp(name, CHECKPOINT_NAME) == 0 ||
                          !fnmatch("frame_[0-9]*.h5", name, 0);
    text_free(&folder);
    text_free(&index);
    if ((in_run && reserved) || file_is_same(output, series->list.path))
        return FAIL(error, SILT_BAD_INPUT, "%s is the name of a run's own file; choose another",
                    output);
    return SILT_OK;
}

void series_warn(const struct series *series, const char *message)
{
    if (series->options.warning)
        series->options.warning(message, series->options.context);
}
