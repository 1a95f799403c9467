// Writes points or a mesh as one USD prim with time samples. USD keeps an attribute's samples
// together, so each attribute gathers in a scratch file until the last frame.
#include "export/usd_pieces.h"

struct track {
    char declaration[256];
    FILE *samples;
};

struct layer {
    struct list tracks;
    int64_t first;
    int64_t last;
    double fps;
    bool any_points;
    struct usd_pieces pieces;
};

// Begins an attribute's sample for the layer's last frame.
static silt_status open_sample(struct output *output, const char *declaration, FILE **file,
                               silt_error *error)
{
    struct layer *layer = output->state;
    size_t k = 0;
    while (k < layer->tracks.count &&
           strcmp(((struct track *)layer->tracks.items)[k].declaration, declaration) != 0)
        k++;
    if (k == layer->tracks.count)
        list_add(&layer->tracks, &(struct track){0}, sizeof(struct track));
    if (layer->tracks.failed)
        return FAIL_MEMORY(error);
    struct track *track = (struct track *)layer->tracks.items + k;
    snprintf(track->declaration, sizeof track->declaration, "%s", declaration);
    if (!track->samples)
        TRY(draft_scratch(&output->draft, &track->samples, error));
    *file = track->samples;
    fprintf(*file, "        %lld: ", (long long)layer->last);
    return SILT_OK;
}

static silt_status close_sample(const struct output *output, FILE *file, silt_error *error)
{
    fputs(",\n", file);
    return draft_check(&output->draft, file, error);
}

// Writes `width` components of a column for each point, from `first` on and round to the start.
static silt_status add_array(struct output *output, const char *declaration,
                             const struct column *column, size_t count, int first, int width,
                             double factor, silt_error *error)
{
    FILE *file = NULL;
    TRY(open_sample(output, declaration, &file, error));
    fputc('[', file);
    for (size_t i = 0; i < count; i++) {
        const double *values = &column->values[i * (size_t)column->width];
        fputs(i ? ", " : "", file);
        for (int k = 0; k < width; k++) {
            fputs(k ? ", " : (width > 1 ? "(" : ""), file);
            put_value(file, column, factor * values[(first + k) % column->width]);
        }
        fputs(width > 1 ? ")" : "", file);
    }
    fputc(']', file);
    return close_sample(output, file, error);
}

static silt_status add_primvars(struct output *output, const struct column *column, size_t count,
                                silt_error *error)
{
    const char *type = column->single ? "float" : "double";
    if (column->integer)
        type = column->single ? "int" : "int64";
    const bool triple = column->width == 3 && (column->single || !column->integer);
    for (int k = 0; k < (triple ? 1 : column->width); k++) {
        char declaration[256];
        snprintf(declaration, sizeof declaration, "%s%s[] primvars:%.160s", type, triple ? "3" : "",
                 triple ? column->name : column_label(column, k).text);
        TRY(add_array(output, declaration, column, count, k, triple ? 3 : 1, 1, error));
    }
    return SILT_OK;
}

static silt_status add_column(struct output *output, const struct column *column, size_t count,
                              silt_error *error)
{
    static const struct {
        const char *field;
        const char *declaration;
        int width;
        int first; // USD's quaternions start with w
        double factor;
        bool on_mesh;
    } OWN[] = {
        {"position", "point3f[] points", 3, 0, 1, true},
        {"velocity", "vector3f[] velocities", 3, 0, 1, true},
        {"radius", "float[] widths", 1, 0, 2, false},
        {"id", "int64[] ids", 1, 0, 1, false},
        {"orient", "quatf[] primvars:orient", 4, 3, 1, true},
    };
    for (size_t k = 0; k < LENGTH(OWN); k++)
        if (strcmp(column->name, OWN[k].field) == 0 && column->width == OWN[k].width &&
            (OWN[k].on_mesh || !output->settings->mesh))
            return add_array(output, OWN[k].declaration, column, count, OWN[k].first, column->width,
                             OWN[k].factor, error);
    return add_primvars(output, column, count, error);
}

static silt_status add_extent(struct output *output, const struct contents *contents,
                              silt_error *error)
{
    const struct snapshot *points = &contents->points;
    const struct column *radius = contents->mesh ? NULL : snapshot_column(points, "radius");
    double corners[6] = {0};
    for (size_t k = 0; k < 3 * points->count; k++) {
        const double reach = radius ? radius->values[k / 3] : 0;
        const double x = points->columns->values[k];
        corners[k % 3] = fmin(k < 3 ? INFINITY : corners[k % 3], x - reach);
        corners[3 + k % 3] = fmax(k < 3 ? -INFINITY : corners[3 + k % 3], x + reach);
    }
    const struct column extent = {.width = 3, .single = true, .values = corners};
    return add_array(output, "float3[] extent", &extent, 2, 0, 3, 1, error);
}

static silt_status add_faces(struct output *output, const struct mesh *mesh, silt_error *error)
{
    FILE *file = NULL;
    TRY(open_sample(output, "int[] faceVertexCounts", &file, error));
    fputc('[', file);
    for (size_t t = 0; t < mesh->triangle_count; t++)
        fputs(t ? ",3" : "3", file);
    fputc(']', file);
    TRY(close_sample(output, file, error));
    TRY(open_sample(output, "int[] faceVertexIndices", &file, error));
    fputc('[', file);
    for (size_t k = 0; k < 3 * mesh->triangle_count; k++)
        fprintf(file, k ? ",%u" : "%u", mesh->triangles[k]);
    fputc(']', file);
    return close_sample(output, file, error);
}

static silt_status write_usd(struct output *output, const struct contents *contents,
                             silt_error *error)
{
    const struct snapshot *points = &contents->points;
    struct layer *layer = output->state ? output->state : allocate(1, sizeof *layer);
    if (!layer)
        return FAIL_MEMORY(error);
    output->state = layer;
    layer->first = output->series->list.numbers[0];
    layer->last = contents->number;
    layer->fps = points->fps > 0 && isfinite(points->fps) ? points->fps : 24;
    FILE *file = NULL;
    TRY(open_sample(output, "custom double silt:time", &file, error));
    put_value(file, &(struct column){0}, points->time);
    TRY(close_sample(output, file, error));
    TRY(add_extent(output, contents, error));
    if (contents->mesh)
        TRY(add_faces(output, contents->mesh, error));
    for (size_t c = 0; c < points->column_count; c++)
        TRY(add_column(output, &points->columns[c], points->count, error));
    layer->any_points |= points->count > 0;
    return usd_pieces_add(&layer->pieces, output, contents, error);
}

static silt_status put_track(const struct output *output, const struct track *track,
                             silt_error *error)
{
    FILE *file = output->draft.file;
    const char *declaration = track->declaration;
    const bool varies = strstr(declaration, " primvars:") || strstr(declaration, " widths");
    fprintf(file, "    %s%s\n    %s.timeSamples = {\n", declaration,
            varies ? " (interpolation = \"vertex\")" : "",
            strncmp(declaration, "custom ", 7) == 0 ? declaration + 7 : declaration);
    rewind(track->samples);
    char bytes[1 << 14];
    for (size_t count = 0; (count = fread(bytes, 1, sizeof bytes, track->samples)) > 0;)
        fwrite(bytes, 1, count, file);
    fputs("    }\n", file);
    return draft_check(&output->draft, track->samples, error);
}

static silt_status put_mud(const struct output *output, const char *name, silt_error *error)
{
    const struct layer *layer = output->state;
    const bool mesh = output->settings->mesh;
    fprintf(output->draft.file, "def %s \"%s\"\n{\n%s", mesh ? "Mesh" : "Points", name,
            mesh ? "    uniform token subdivisionScheme = \"none\"\n" : "");
    for (size_t k = 0; k < layer->tracks.count; k++)
        TRY(put_track(output, (const struct track *)layer->tracks.items + k, error));
    fputs("}\n", output->draft.file);
    return SILT_OK;
}

static silt_status put_layer(const struct output *output, silt_error *error)
{
    const struct layer *layer = output->state;
    FILE *file = output->draft.file;
    fprintf(file,
            "#usda 1.0\n(\n    defaultPrim = \"silt\"\n    upAxis = \"%c\"\n    metersPerUnit = 1\n"
            "    startTimeCode = %lld\n    endTimeCode = %lld\n    timeCodesPerSecond = %.17g\n"
            "    framesPerSecond = %.17g\n)\n\n",
            is_y_up(output->settings) ? 'Y' : 'Z', (long long)layer->first, (long long)layer->last,
            layer->fps, layer->fps);
    if (output->pieces->count == 0)
        return put_mud(output, "silt", error);
    fputs("def Xform \"silt\"\n{\n", file);
    if (layer->any_points)
        TRY(put_mud(output, "particles", error));
    TRY(usd_pieces_write(&layer->pieces, output, output->pieces, error));
    fputs("}\n", file);
    return SILT_OK;
}

static silt_status finish_usd(struct output *output, silt_status status, silt_error *error)
{
    struct layer *layer = output->state;
    if (status == SILT_OK)
        status = put_layer(output, error);
    const struct track *tracks = layer->tracks.items;
    for (size_t k = 0; k < layer->tracks.count; k++)
        if (tracks[k].samples)
            fclose(tracks[k].samples);
    usd_pieces_free(&layer->pieces);
    free(layer->tracks.items);
    free(layer);
    return status;
}

const struct format USD_FORMAT = {HOLDS_POINTS | HOLDS_MESH | HOLDS_FIELDS | HOLDS_FRAMES |
                                      ONLY_SINGLE | HOLDS_PIECES,
                                  write_usd, finish_usd};
