// Writes a mesh as Wavefront OBJ, with an object for each fragment and each piece.
#include "export/internal.h"

struct pen {
    FILE *file;
    const struct contents *contents;
    size_t vertex;
    size_t triangle;
};

// The vertices up to `end`, and their faces.
static void put_object(struct pen *pen, size_t end)
{
    const struct mesh *mesh = pen->contents->mesh;
    for (; pen->vertex < end; pen->vertex++) {
        fputs("v ", pen->file);
        put_tuple(pen->file, pen->contents->points.columns, pen->vertex, " ");
        fputc('\n', pen->file);
    }
    for (; pen->triangle < mesh->triangle_count && mesh->triangles[3 * pen->triangle] < end;
         pen->triangle++) {
        const uint32_t *corners = &mesh->triangles[3 * pen->triangle];
        fprintf(pen->file, "f %u %u %u\n", corners[0] + 1, corners[1] + 1, corners[2] + 1);
    }
}

static silt_status write_obj(struct output *output, const struct contents *contents,
                             silt_error *error)
{
    (void)error;
    struct pen pen = {output->draft.file, contents};
    const double *fragments = contents->surface.fragments;
    fprintf(pen.file, "# silt: step %lld, time %.17g\n", (long long)contents->points.step,
            contents->points.time);
    for (size_t end = 0; end < contents->first_piece_vertex;) {
        const double fragment = fragments[end];
        if (fragment < 0)
            fputs("o loose\n", pen.file);
        else
            fprintf(pen.file, "o fragment_%.0f\n", fragment);
        while (end < contents->first_piece_vertex && fragments[end] == fragment)
            end++;
        put_object(&pen, end);
    }
    for (size_t i = 0; i < contents->pieces->count; i++) {
        const size_t count = piece_mesh(contents->pieces, i)->vertex_count;
        if (count == 0)
            continue;
        fputs("o ", pen.file);
        for (const char *next = contents->pieces->items[i].name; *next; next++)
            fputc((unsigned char)*next <= ' ' || strchr("#\\", *next) ? '_' : *next, pen.file);
        fputc('\n', pen.file);
        put_object(&pen, pen.vertex + count);
    }
    return SILT_OK;
}

const struct format OBJ_FORMAT = {HOLDS_MESH, write_obj};
