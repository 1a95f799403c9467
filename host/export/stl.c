// Writes a mesh as STL.
#include "export/internal.h"

static void put_vector(FILE *file, const char *keyword, const double vector[3], bool ascii)
{
    if (ascii)
        fprintf(file, "%s %.8e %.8e %.8e\n", keyword, (float)vector[0], (float)vector[1],
                (float)vector[2]);
    for (int axis = 0; axis < 3 && !ascii; axis++)
        put_float(file, vector[axis]);
}

static void put_facet(FILE *file, const struct mesh *mesh, size_t triangle, bool ascii)
{
    double normal[3];
    triangle_normal(mesh, triangle, normal);
    if (vector_length(normal) > 0)
        vector_normalize(normal);
    put_vector(file, "facet normal", normal, ascii);
    if (ascii)
        fputs("outer loop\n", file);
    for (size_t k = 3 * triangle; k < 3 * triangle + 3; k++)
        put_vector(file, "vertex", &mesh->vertices[3 * (size_t)mesh->triangles[k]], ascii);
    if (ascii)
        fputs("endloop\nendfacet\n", file);
    else
        put_bytes(file, 0, 2);
}

static silt_status write_stl(struct output *output, const struct contents *contents,
                             silt_error *error)
{
    (void)error;
    FILE *file = output->draft.file;
    const bool ascii = output->settings->ascii;
    // Readers take a file that starts with "solid" for text.
    fprintf(file, ascii ? "solid %s\n" : "%-80s", "silt");
    if (!ascii)
        put_bytes(file, contents->mesh->triangle_count, 4);
    for (size_t t = 0; t < contents->mesh->triangle_count; t++)
        put_facet(file, contents->mesh, t, ascii);
    if (ascii)
        fputs("endsolid silt\n", file);
    return SILT_OK;
}

const struct format STL_FORMAT = {HOLDS_MESH | ONLY_SINGLE, write_stl};
