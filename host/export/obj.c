// Writes a mesh as Wavefront OBJ, with an object for each fragment.
#include "export/internal.h"

static silt_status write_obj(struct output *output, const struct contents *contents,
                             silt_error *error)
{
    (void)error;
    FILE *file = output->draft.file;
    const struct mesh *mesh = contents->mesh;
    const double *fragments = contents->surface.fragments;
    fprintf(file, "# silt: step %lld, time %.17g\n", (long long)contents->points.step,
            contents->points.time);
    const uint32_t *corners = mesh->triangles;
    for (size_t v = 0; v < mesh->vertex_count;) {
        const double fragment = fragments[v];
        if (fragment < 0)
            fputs("o loose\n", file);
        else
            fprintf(file, "o fragment_%.0f\n", fragment);
        for (; v < mesh->vertex_count && fragments[v] == fragment; v++) {
            fputs("v ", file);
            put_tuple(file, contents->points.columns, v, " ");
            fputc('\n', file);
        }
        for (; corners < mesh->triangles + 3 * mesh->triangle_count && *corners < v; corners += 3)
            fprintf(file, "f %u %u %u\n", corners[0] + 1, corners[1] + 1, corners[2] + 1);
    }
    return SILT_OK;
}

const struct format OBJ_FORMAT = {HOLDS_MESH, write_obj};
