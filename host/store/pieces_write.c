// Lays out /pieces, /shapes and /constraints. docs/formats.md is the specification.
#include "store/pieces_write.h"

#include "base/memory.h"

enum {
    WIDEST_ROW = 16
};

// A dataset with one row for each piece, shape or constraint.
struct table {
    const char *name;
    const char *description;
    bool integer;
    hsize_t sizes[2]; // of a row; 0 for an axis that it lacks
};

typedef void row_maker(const struct assembly *assembly, size_t index, int table, double *row);

enum {
    PIECE_SHAPE,
    PIECE_SPECIES,
    PIECE_POSITION,
    PIECE_ORIENT,
    PIECE_MATRIX,
    PIECE_TRANSFORM,
    PIECE_VELOCITY,
    PIECE_SPIN,
    PIECE_MASS,
    PIECE_ACTIVE,
    PIECE_BODY
};

static const struct table PIECE_TABLES[] = {
    [PIECE_SHAPE] = {"shape", "The piece's row in /shapes.", true},
    [PIECE_SPECIES] = {"species", "Its material, numbered in the scene's order.", true},
    [PIECE_POSITION] = {"position", "Its centre of mass, not wrapped.", false, {3}},
    [PIECE_ORIENT] = {"orient", "Its rotation, as a quaternion (x, y, z, w).", false, {4}},
    [PIECE_MATRIX] = {"matrix", "A vertex is at position + matrix @ vertex.", false, {3, 3}},
    [PIECE_TRANSFORM] = {"transform", "Both in one, for column vectors.", false, {4, 4}},
    [PIECE_VELOCITY] = {"velocity", "Of its centre of mass.", false, {3}},
    [PIECE_SPIN] = {"angular_velocity", "In the world, in radians per unit time.", false, {3}},
    [PIECE_MASS] = {"mass", "It follows the scale."},
    [PIECE_ACTIVE] = {"active", "1, or 0 while it follows its keyframes.", true},
    [PIECE_BODY] = {"body", "The same for pieces that are glued together; -1 if to the world.",
                    true},
};

static void make_piece_row(const struct assembly *assembly, size_t index, int table, double *row)
{
    const struct piece *piece = &assembly->rig.pieces[index];
    const struct piece_state *state = &assembly->pieces[index];
    if (table == PIECE_MATRIX || table == PIECE_TRANSFORM) {
        const struct matrix matrix = assembly_matrix(assembly, index);
        const int width = table == PIECE_MATRIX ? 3 : 4;
        for (int axis = 0; axis < 3; axis++) {
            memcpy(&row[width * axis], matrix.at[axis], sizeof matrix.at[axis]);
            row[width * axis + 3] = state->position[axis];
        }
        memcpy(&row[12], (const double[4]){0, 0, 0, 1}, sizeof(double[4]));
        return;
    }
    const double *const sources[] = {[PIECE_SHAPE] = &(double){piece->shape},
                                     [PIECE_SPECIES] = &(double){piece->species},
                                     [PIECE_POSITION] = state->position,
                                     [PIECE_ORIENT] = state->orient,
                                     [PIECE_VELOCITY] = state->velocity,
                                     [PIECE_SPIN] = state->spin,
                                     [PIECE_MASS] = &state->mass,
                                     [PIECE_ACTIVE] = &state->active,
                                     [PIECE_BODY] = &state->body};
    const hsize_t width = PIECE_TABLES[table].sizes[0];
    memcpy(row, sources[table], (width ? width : 1) * sizeof *row);
}

// The readings come first.
enum {
    LINK_KIND = READING_COUNT,
    LINK_BROKEN,
    LINK_ACTIVE,
    LINK_ANCHOR_KIND,
    LINK_ANCHOR_INDEX,
    LINK_ANCHOR_POSITION
};

static const struct table CONSTRAINT_TABLES[] = {
    [READING_FORCE] = {"force", "The size of the force that it carries."},
    [READING_DISTANCE] = {"distance", "Between its anchors."},
    [READING_TORQUE] = {"torque", "The size of the torque that it carries."},
    [READING_ANGLE] = {"angle", "Between its anchors, in degrees."},
    [READING_IMPACT] = {"impact", "The impulses on its glue, decayed."},
    [LINK_KIND] = {"kind", "0 glue, 1 hard or 2 spring: as it is now, or was last.", true},
    [LINK_BROKEN] = {"broken", "1 once it has broken, even if another kind has taken over.", true},
    [LINK_ACTIVE] = {"active", "1, or 0 once it is ignored.", true},
    [LINK_ANCHOR_KIND] = {"anchor_kind",
                          "0 world, 1 offset in a piece, 2 point of a piece, 3 particle, 4 joint.",
                          true,
                          {2}},
    [LINK_ANCHOR_INDEX] = {"anchor_index",
                           "The piece's row, the particle's id or the joint's number; else -1.",
                           true,
                           {2}},
    [LINK_ANCHOR_POSITION] = {"anchor_position", "In the world, not wrapped.", false, {2, 3}},
};

static void make_constraint_row(const struct assembly *assembly, size_t index, int table,
                                double *row)
{
    const struct constraint_anchor *anchors = assembly->rig.constraints[index].anchors;
    const struct constraint_state *state = &assembly->constraints[index];
    if (table < READING_COUNT)
        *row = state->readings[table];
    else if (table == LINK_KIND)
        *row = assembly_kind(assembly, index);
    else if (table == LINK_BROKEN)
        *row = state->broken;
    else if (table == LINK_ACTIVE)
        *row = state->law >= 0;
    else if (table == LINK_ANCHOR_POSITION)
        memcpy(row, state->anchors, sizeof state->anchors);
    else
        for (int end = 0; end < 2; end++)
            row[end] = table == LINK_ANCHOR_KIND ? (int)anchors[end].kind : anchors[end].index;
}

// For each of a shape's lists: the table of its lengths, and then all shapes' lists end to end.
enum {
    SHAPE_VERTICES,
    SHAPE_TRIANGLES,
    SHAPE_GRAINS
};

static const struct table SHAPE_TABLES[] = {
    {"vertex_count", "How many rows of vertices each shape has, one shape after another.", true},
    {"triangle_count", "The same for triangles.", true},
    {"grain_count", "The same for grains.", true},
};

static const struct table SHAPE_LISTS[] = {
    {"vertices", "From the shape's centre of mass.", false, {3}},
    {"triangles", "Anticlockwise from outside. Each shape numbers its vertices from 0.", true, {3}},
    {"grains", "x, y, z and radius: the shape of a fragment, which has no triangles.", false, {4}},
};

static size_t list_length(const struct piece_shape *shape, int list)
{
    if (list == SHAPE_GRAINS)
        return shape->mesh.triangle_count ? 0 : shape->grain_count;
    return list == SHAPE_VERTICES ? shape->mesh.vertex_count : shape->mesh.triangle_count;
}

static void make_shape_row(const struct assembly *assembly, size_t index, int table, double *row)
{
    *row = (double)list_length(&assembly->rig.shapes[index], table);
}

static size_t row_width(const struct table *table)
{
    return (table->sizes[0] ? table->sizes[0] : 1) * (table->sizes[1] ? table->sizes[1] : 1);
}

// Frees the values.
static void write_table(struct image *image, hid_t group, const struct table *table, hid_t real,
                        size_t count, double *values)
{
    image->failed |= !values;
    if (!values)
        return;
    const hid_t dataset = image_add_dataset(
        image, group, table->name, table->integer ? H5T_STD_I32LE : real,
        1 + (table->sizes[0] > 0) + (table->sizes[1] > 0),
        (const hsize_t[]){count, table->sizes[0], table->sizes[1]}, H5T_NATIVE_DOUBLE, values);
    image_set_text(image, dataset, "description", table->description);
    image_close(image, dataset);
    free(values);
}

static void write_tables(struct image *image, hid_t group, const struct assembly *assembly,
                         hid_t real, const struct table *tables, size_t table_count,
                         row_maker *make_row, size_t count)
{
    for (size_t table = 0; table < table_count; table++) {
        const size_t width = row_width(&tables[table]);
        double *values = allocate(count * width + WIDEST_ROW, sizeof *values);
        for (size_t i = 0; values && i < count; i++)
            make_row(assembly, i, (int)table, &values[i * width]);
        write_table(image, group, &tables[table], real, count, values);
    }
}

static void write_names(struct image *image, hid_t group, const struct rig *rig)
{
    size_t width = 1;
    for (size_t i = 0; i < rig->piece_count; i++)
        if (strlen(rig->pieces[i].name) >= width)
            width = strlen(rig->pieces[i].name) + 1;
    char *names = allocate(rig->piece_count, width);
    image->failed |= !names;
    if (!names)
        return;
    for (size_t i = 0; i < rig->piece_count; i++)
        memcpy(&names[i * width], rig->pieces[i].name, strlen(rig->pieces[i].name) + 1);
    const hid_t type = H5Tcopy(H5T_C_S1);
    image->failed |= H5Tset_size(type, width) < 0 || H5Tset_cset(type, H5T_CSET_UTF8) < 0;
    const hid_t dataset =
        image_add_dataset(image, group, "name", type, 1, &(hsize_t){rig->piece_count}, type, names);
    image_set_text(image, dataset, "description", "Each piece's own.");
    image_close(image, dataset);
    H5Tclose(type);
    free(names);
}

static double list_value(const struct rig *rig, const struct piece_shape *shape, int list, size_t k)
{
    if (list != SHAPE_GRAINS)
        return list == SHAPE_VERTICES ? shape->mesh.vertices[k] : shape->mesh.triangles[k];
    const struct piece_grain *grain = &rig->grains[shape->first_grain + k / 4];
    return k % 4 < 3 ? grain->place[k % 4] : grain->radius;
}

static size_t total_length(const struct rig *rig, int list)
{
    size_t count = 0;
    for (size_t s = 0; s < rig->shape_count; s++)
        count += list_length(&rig->shapes[s], list);
    return count;
}

static void write_lists(struct image *image, hid_t group, const struct rig *rig, hid_t real)
{
    for (int list = 0; list < (int)LENGTH(SHAPE_LISTS); list++) {
        const size_t count = total_length(rig, list), width = row_width(&SHAPE_LISTS[list]);
        double *values = allocate(count, width * sizeof *values), *next = values;
        for (size_t s = 0; values && s < rig->shape_count; s++)
            for (size_t k = 0; k < width * list_length(&rig->shapes[s], list); k++)
                *next++ = list_value(rig, &rig->shapes[s], list, k);
        write_table(image, group, &SHAPE_LISTS[list], real, count, values);
    }
}

void pieces_write(struct image *image, const struct assembly *assembly, hid_t real)
{
    const struct rig *rig = &assembly->rig;
    const hid_t pieces = image_add_group(image, image->file, "pieces");
    write_names(image, pieces, rig);
    write_tables(image, pieces, assembly, real, PIECE_TABLES, LENGTH(PIECE_TABLES), make_piece_row,
                 rig->piece_count);
    image_close(image, pieces);
    const hid_t shapes = image_add_group(image, image->file, "shapes");
    write_tables(image, shapes, assembly, real, SHAPE_TABLES, LENGTH(SHAPE_TABLES), make_shape_row,
                 rig->shape_count);
    write_lists(image, shapes, rig, real);
    image_close(image, shapes);
    const hid_t constraints = image_add_group(image, image->file, "constraints");
    write_tables(image, constraints, assembly, real, CONSTRAINT_TABLES, LENGTH(CONSTRAINT_TABLES),
                 make_constraint_row, rig->constraint_count);
    image_close(image, constraints);
}

static double table_bytes(const struct table *tables, size_t table_count, size_t rows,
                          int real_bytes)
{
    double bytes = 0;
    for (size_t k = 0; k < table_count; k++) // HDF5's own structures take about 500
        bytes +=
            500 + (double)(rows * row_width(&tables[k])) * (tables[k].integer ? 4 : real_bytes);
    return bytes;
}

double pieces_estimate_bytes(const struct rig *rig, int real_bytes)
{
    double bytes = 16 * (double)rig->piece_count +
                   table_bytes(PIECE_TABLES, LENGTH(PIECE_TABLES), rig->piece_count, real_bytes) +
                   table_bytes(SHAPE_TABLES, LENGTH(SHAPE_TABLES), rig->shape_count, real_bytes) +
                   table_bytes(CONSTRAINT_TABLES, LENGTH(CONSTRAINT_TABLES), rig->constraint_count,
                               real_bytes);
    for (int list = 0; list < (int)LENGTH(SHAPE_LISTS); list++)
        bytes += table_bytes(&SHAPE_LISTS[list], 1, total_length(rig, list), real_bytes);
    return bytes;
}
