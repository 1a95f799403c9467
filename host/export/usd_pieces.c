// A piece's transform is split into a translation, a rotation and the rest. USD would otherwise
// blend matrices number by number, and a turning piece would shrink between frames.
#include "export/usd_pieces.h"

#include <errno.h>
#include <unistd.h>

#include "base/order.h"

static const double SAME = 1e-6; // of a matrix's size: more than a float's rounding

struct pose {
    double position[3];
    double orient[4]; // w first
    struct matrix stretch;
    bool visible;
};

struct frame_poses {
    int64_t number;
    size_t first; // in the scratch file
    size_t count;
};

// Shapes keep their own axes under --up, and are scaled by --scale.
static struct pose pose_of(const struct stored_piece *piece, const struct export_settings *settings)
{
    struct pose pose;
    memset(&pose, 0, sizeof pose);
    pose.visible = piece->row != NO_ROW;
    double turn[4];
    turn_compose(piece->orient, NO_TURN, turn);
    pose.stretch = matrix_multiply(matrix_transpose(matrix_of_turn(turn)), piece->matrix);
    const double *p = piece->position;
    const bool y_up = is_y_up(settings);
    if (y_up)
        turn_compose((const double[4]){-M_SQRT1_2, 0, 0, M_SQRT1_2}, turn, turn);
    pose.position[0] = settings->scale * p[0];
    pose.position[1] = settings->scale * (y_up ? p[2] : p[1]);
    pose.position[2] = settings->scale * (y_up ? -p[1] : p[2]);
    for (int k = 0; k < 4; k++)
        pose.orient[k] = turn[(k + 3) % 4];
    return pose;
}

silt_status usd_pieces_add(struct usd_pieces *gathered, const struct output *output,
                           const struct contents *contents, silt_error *error)
{
    const struct stored_pieces *pieces = contents->pieces;
    struct frame_poses frame = {contents->number, 0, pieces->count};
    if (gathered->frames.count) {
        const struct frame_poses *last =
            (const struct frame_poses *)gathered->frames.items + gathered->frames.count - 1;
        frame.first = last->first + last->count;
    }
    list_add(&gathered->frames, &frame, sizeof frame);
    if (gathered->frames.failed)
        return FAIL_MEMORY(error);
    if (pieces->count == 0)
        return SILT_OK;
    gathered->single = contents->points.columns->single;
    if (!gathered->poses)
        TRY(draft_scratch(&output->draft, &gathered->poses, error));
    for (size_t i = 0; i < pieces->count; i++) {
        const struct pose pose = pose_of(&pieces->items[i], output->settings);
        fwrite(&pose, sizeof pose, 1, gathered->poses);
    }
    fflush(gathered->poses);
    return draft_check(&output->draft, gathered->poses, error);
}

static void put_numbers(FILE *file, const double *values, int count, bool single)
{
    for (int k = 0; k < count; k++) {
        fputs(k ? ", " : "(", file);
        put_value(file, &(struct column){.single = single}, values[k]);
    }
    fputc(')', file);
}

static void put_points(FILE *file, const char *declaration, const double *points, size_t count,
                       double scale)
{
    fprintf(file, "                %s = [", declaration);
    for (const double *p = points; p < points + 3 * count; p += 3) {
        fputs(p > points ? ", " : "", file);
        put_numbers(file, (const double[3]){scale * p[0], scale * p[1], scale * p[2]}, 3, true);
    }
    fputs("]\n", file);
}

static void put_shape(FILE *file, size_t index, const struct mesh *mesh, double scale)
{
    fprintf(file,
            "        def Xform \"shape_%zu\"\n        {\n            def Mesh \"mesh\"\n"
            "            {\n                uniform token subdivisionScheme = \"none\"\n",
            index);
    double bounds[6];
    mesh_bounds(mesh, bounds, bounds + 3);
    put_points(file, "float3[] extent", bounds, 2, scale);
    put_points(file, "point3f[] points", mesh->vertices, mesh->vertex_count, scale);
    fputs("                int[] faceVertexCounts = [", file);
    for (size_t t = 0; t < mesh->triangle_count; t++)
        fputs(t ? ",3" : "3", file);
    fputs("]\n                int[] faceVertexIndices = [", file);
    for (size_t k = 0; k < 3 * mesh->triangle_count; k++)
        fprintf(file, k ? ",%u" : "%u", mesh->triangles[k]);
    fputs("]\n            }\n        }\n", file);
}

enum attribute {
    ATTRIBUTE_TRANSLATE,
    ATTRIBUTE_ORIENT,
    ATTRIBUTE_STRETCH,
    ATTRIBUTE_VISIBILITY,
    ATTRIBUTE_COUNT
};

static const char *const DECLARATIONS[] = {"double3 xformOp:translate", "quatd xformOp:orient",
                                           "matrix4d xformOp:transform", "token visibility"};

static void put_attribute_value(FILE *file, enum attribute attribute, const struct pose *pose,
                                bool single)
{
    if (attribute == ATTRIBUTE_TRANSLATE)
        put_numbers(file, pose->position, 3, single);
    else if (attribute == ATTRIBUTE_ORIENT)
        put_numbers(file, pose->orient, 4, single);
    else if (attribute == ATTRIBUTE_VISIBILITY)
        fputs(pose->visible ? "\"inherited\"" : "\"invisible\"", file);
    if (attribute != ATTRIBUTE_STRETCH)
        return;
    fputc('(', file);
    const double(*at)[3] = pose->stretch.at;
    for (int k = 0; k < 3; k++) { // USD's vectors are rows
        put_numbers(file, (const double[4]){at[0][k], at[1][k], at[2][k], 0}, 4, single);
        fputs(", ", file);
    }
    fputs("(0, 0, 0, 1))", file);
}

static bool is_same(enum attribute attribute, const struct pose *a, const struct pose *b)
{
    if (attribute == ATTRIBUTE_VISIBILITY)
        return a->visible == b->visible;
    double size = 0, change = 0;
    for (int k = 0; k < 9; k++) {
        size = fmax(size, fabs(a->stretch.at[k / 3][k % 3]));
        change = fmax(change, fabs(a->stretch.at[k / 3][k % 3] - b->stretch.at[k / 3][k % 3]));
    }
    return attribute == ATTRIBUTE_STRETCH && change <= SAME * size;
}

static void put_attribute(FILE *file, enum attribute attribute, const struct list *frames,
                          const struct pose *poses, bool single)
{
    size_t changed = 1;
    while (changed < frames->count && is_same(attribute, poses, &poses[changed]))
        changed++;
    const bool constant = changed == frames->count;
    fprintf(file, "            %s%s = ", DECLARATIONS[attribute], constant ? "" : ".timeSamples");
    if (constant)
        put_attribute_value(file, attribute, poses, single);
    for (size_t f = 0; !constant && f < frames->count; f++) {
        fprintf(file, "%s\n                %lld: ", f ? "," : "{",
                (long long)((const struct frame_poses *)frames->items)[f].number);
        put_attribute_value(file, attribute, &poses[f], single);
    }
    fputs(constant ? "\n" : ",\n            }\n", file);
}

// Before a piece exists, it waits unseen where it will appear.
static bool read_poses(const struct usd_pieces *gathered, size_t piece, struct pose *poses)
{
    const struct frame_poses *frames = gathered->frames.items;
    for (size_t f = gathered->frames.count; f-- > 0;) {
        if (piece >= frames[f].count) {
            poses[f] = poses[f + 1];
            poses[f].visible = false;
        } else if (pread(fileno(gathered->poses), &poses[f], sizeof *poses,
                         (off_t)((frames[f].first + piece) * sizeof *poses)) != sizeof *poses) {
            return false;
        }
    }
    return true;
}

struct prim {
    struct text name;
    size_t piece;
};

static int by_piece(const void *a, const void *b)
{
    return COMPARE(((const struct prim *)a)->piece, ((const struct prim *)b)->piece);
}

static int by_name(const void *a, const void *b)
{
    const int order = strcmp(text_string(&((const struct prim *)a)->name),
                             text_string(&((const struct prim *)b)->name));
    return order ? order : by_piece(a, b);
}

// Of names that become the same identifier, the later ones get their piece's number too.
static bool name_prims(const struct stored_pieces *pieces, struct prim *prims)
{
    for (size_t i = 0; i < pieces->count; i++) {
        const char *name = pieces->items[i].name;
        prims[i].piece = i;
        text_add(&prims[i].name, "%s%s", strchr("0123456789", *name) ? "_" : "", name);
        if (prims[i].name.failed)
            return false;
        make_identifier(prims[i].name.data);
    }
    for (bool clash = true; clash;) {
        clash = false;
        qsort(prims, pieces->count, sizeof *prims, by_name);
        for (size_t i = pieces->count; i-- > 1;) {
            if (strcmp(prims[i].name.data, prims[i - 1].name.data) != 0)
                continue;
            text_add(&prims[i].name, "_%zu", prims[i].piece);
            if (prims[i].name.failed)
                return false;
            clash = true;
        }
    }
    qsort(prims, pieces->count, sizeof *prims, by_piece);
    return true;
}

static silt_status put_pieces(const struct usd_pieces *gathered, const struct output *output,
                              const struct stored_pieces *pieces, const struct prim *prims,
                              struct pose *poses, silt_error *error)
{
    FILE *file = output->draft.file;
    fputs("    class Scope \"shapes\"\n    {\n", file);
    for (size_t s = 0; s < pieces->shape_count; s++)
        put_shape(file, s, &pieces->shapes[s].mesh, output->settings->scale);
    fputs("    }\n\n    def Xform \"pieces\"\n    {\n", file);
    for (size_t i = 0; i < pieces->count; i++) {
        if (!read_poses(gathered, i, poses))
            return FAIL(error, SILT_WRITE_ERROR, "cannot write %s: %s", output->draft.path,
                        strerror(errno));
        fprintf(file,
                "        def Xform \"%s\" (\n            instanceable = true\n"
                "            prepend references = </silt/shapes/shape_%u>\n        )\n        {\n",
                prims[i].name.data, pieces->items[i].shape);
        for (int attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
            put_attribute(file, attribute, &gathered->frames, poses, gathered->single);
        fputs("            uniform token[] xformOpOrder = [\"xformOp:translate\", "
              "\"xformOp:orient\", \"xformOp:transform\"]\n        }\n",
              file);
    }
    fputs("    }\n", file);
    return SILT_OK;
}

silt_status usd_pieces_write(const struct usd_pieces *gathered, const struct output *output,
                             const struct stored_pieces *pieces, silt_error *error)
{
    struct prim *prims = allocate(pieces->count, sizeof *prims);
    struct pose *poses = allocate(gathered->frames.count + 1, sizeof *poses);
    const silt_status status = prims && poses && name_prims(pieces, prims)
                                   ? put_pieces(gathered, output, pieces, prims, poses, error)
                                   : FAIL_MEMORY(error);
    for (size_t i = 0; prims && i < pieces->count; i++)
        text_free(&prims[i].name);
    free(prims);
    free(poses);
    return status;
}

void usd_pieces_free(struct usd_pieces *gathered)
{
    if (gathered->poses)
        fclose(gathered->poses);
    free(gathered->frames.items);
}
