// Writes points or a mesh as PLY.
#include "export/internal.h"

enum type {
    TYPE_INT,
    TYPE_FLOAT,
    TYPE_DOUBLE // also for integers past 32 bits, which PLY lacks
};

static void put_header(FILE *file, const struct contents *contents, bool ascii, enum type *types)
{
    static const char *const names[] = {"int", "float", "double"};
    const struct snapshot *points = &contents->points;
    fprintf(file, "ply\nformat %s 1.0\ncomment silt: step %lld, time %.17g\nelement vertex %zu\n",
            ascii ? "ascii" : "binary_little_endian", (long long)points->step, points->time,
            points->count);
    for (size_t c = 0; c < points->column_count; c++) {
        const struct column *column = &points->columns[c];
        types[c] = column->single && !column->integer ? TYPE_FLOAT : TYPE_DOUBLE;
        if (column_is_int32(column, points->count))
            types[c] = TYPE_INT;
        for (int k = 0; k < column->width; k++)
            fprintf(file, "property %s %s\n", names[types[c]], column_label(column, k).text);
    }
    if (contents->mesh)
        fprintf(file, "element face %zu\nproperty list uchar int vertex_indices\n",
                contents->mesh->triangle_count);
    fputs("end_header\n", file);
}

static void put_binary_row(FILE *file, const struct snapshot *points, size_t row,
                           const enum type *types)
{
    for (size_t c = 0; c < points->column_count; c++) {
        const size_t width = (size_t)points->columns[c].width;
        for (size_t k = 0; k < width; k++) {
            const double value = points->columns[c].values[row * width + k];
            if (types[c] == TYPE_INT)
                put_bytes(file, (uint64_t)(int64_t)value, 4);
            else
                (types[c] == TYPE_FLOAT ? put_float : put_double)(file, value);
        }
    }
}

static void put_face(FILE *file, const uint32_t corners[3], bool ascii)
{
    if (ascii) {
        fprintf(file, "3 %u %u %u\n", corners[0], corners[1], corners[2]);
        return;
    }
    put_bytes(file, 3, 1);
    for (int k = 0; k < 3; k++)
        put_bytes(file, corners[k], 4);
}

static silt_status write_ply(struct output *output, const struct contents *contents,
                             silt_error *error)
{
    FILE *file = output->draft.file;
    const bool ascii = output->settings->ascii;
    enum type *types = allocate(contents->points.column_count, sizeof *types);
    if (!types)
        return FAIL_MEMORY(error);
    put_header(file, contents, ascii, types);
    for (size_t i = 0; i < contents->points.count; i++) {
        if (ascii)
            put_row(file, &contents->points, i, " ");
        else
            put_binary_row(file, &contents->points, i, types);
    }
    for (size_t t = 0; contents->mesh && t < contents->mesh->triangle_count; t++)
        put_face(file, &contents->mesh->triangles[3 * t], ascii);
    free(types);
    return SILT_OK;
}

const struct format PLY_FORMAT = {HOLDS_POINTS | HOLDS_MESH | HOLDS_FIELDS, write_ply};
