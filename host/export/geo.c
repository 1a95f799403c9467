// Writes points in Houdini's JSON geometry format, where a map is a list of names and values.
#include "export/internal.h"

static const char *const NAMES[] = {"position", "P", "velocity", "v", "radius", "pscale", NULL};
// These tell Houdini how an attribute follows a transform.
static const char *const MEANINGS[] = {"position", "point",      "velocity", "vector",
                                       "targetv",  "vector",     "force",    "vector",
                                       "orient",   "quaternion", NULL};

static void put_definition(FILE *file, const struct column *column)
{
    fprintf(file, "[\"scope\",\"public\",\"type\",\"numeric\",\"name\",\"%s\",\"options\",{",
            column_alias(column, NAMES));
    const char *meaning =
        column->integer ? "nonarithmetic_integer" : column_alias(column, MEANINGS);
    if (meaning != column->name)
        fprintf(file, "\"type\":{\"type\":\"string\",\"value\":\"%s\"}", meaning);
    fputs("}]", file);
}

static void put_attribute(FILE *file, const struct column *column, size_t count)
{
    const char *storage = column->single ? "fpreal32" : "fpreal64";
    if (column->integer)
        storage = column_is_int32(column, count) ? "int32" : "int64";
    const bool scalar = column->width == 1;
    fputs("\n[", file);
    put_definition(file, column);
    fprintf(file,
            ",\n[\"size\",%d,\"storage\",\"%s\","
            "\"defaults\",[\"size\",1,\"storage\",\"fpreal64\",\"values\",[0]],"
            "\"values\",[\"size\",%d,\"storage\",\"%s\",%s",
            column->width, storage, column->width, storage,
            scalar ? "\"arrays\",[[" : "\"tuples\",[");
    for (size_t i = 0; i < count; i++) {
        fputs(i ? "," : "", file);
        fputs(scalar ? "" : "[", file);
        put_tuple(file, column, i, ",");
        fputs(scalar ? "" : "]", file);
    }
    fputs(scalar ? "]]]]]" : "]]]]", file);
}

static silt_status write_geo(struct output *output, const struct contents *contents,
                             silt_error *error)
{
    FILE *file = output->draft.file;
    const struct snapshot *points = &contents->points;
    fprintf(file,
            "[\n\"fileversion\",\"13.0.288\",\n\"pointcount\",%zu,\n\"vertexcount\",0,\n"
            "\"primitivecount\",0,\n\"info\",{\"software\":\"silt %s\",\"time\":%.17g},\n"
            "\"topology\",[\"pointref\",[\"indices\",[]]],\n\"attributes\",[\"pointattributes\",[",
            points->count, SILT_VERSION, points->time);
    for (size_t c = 0; c < points->column_count; c++) {
        const struct column *column = &points->columns[c];
        for (size_t k = 0; k < points->count * (size_t)column->width; k++)
            if (!isfinite(column->single ? (float)column->values[k] : column->values[k]))
                return FAIL(error, SILT_BAD_INPUT,
                            "%s: the %s in row %zu is not finite, which JSON cannot hold",
                            output->series->path.data, column->name, k / (size_t)column->width);
        fputs(c ? "," : "", file);
        put_attribute(file, column, points->count);
    }
    fputs("\n]],\n\"primitives\",[]\n]\n", file);
    return SILT_OK;
}

const struct format GEO_FORMAT = {HOLDS_POINTS | HOLDS_FIELDS, write_geo};
