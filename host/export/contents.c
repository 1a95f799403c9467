// Reads a frame, and makes from it the table of points that the writers take.
#include "export/internal.h"

static const char *const FIRST_FIELDS[] = {"position", "velocity", "radius", "id", NULL};

static bool is_listed(const char *list, const char *name)
{
    for (; *list; list += *list == ',') {
        const size_t length = strcspn(list, ",");
        if (length == strlen(name) && strncmp(list, name, length) == 0)
            return true;
        list += length;
    }
    return false;
}

static silt_status need_listed(const struct series *series, const struct snapshot *frame,
                               const char *list, silt_error *error)
{
    for (; list && *list; list += *list == ',') {
        const size_t length = strcspn(list, ",");
        char name[256];
        snprintf(name, sizeof name, "%.*s", (int)length, list);
        TRY(series_need(series, frame, name, error));
        list += length;
    }
    return SILT_OK;
}

static bool is_wanted(const struct export_settings *settings, const char *name)
{
    if (is_listed(settings->mesh ? "position" : "position,id", name))
        return true;
    if (settings->fields)
        return is_listed(settings->fields, name);
    return !settings->mesh || is_listed("fragment,water,piece", name);
}

static void choose_columns(struct snapshot *points, const struct export_settings *settings)
{
    size_t kept = 0;
    for (size_t c = 0; c < points->column_count; c++) {
        if (is_wanted(settings, points->columns[c].name)) {
            points->columns[kept++] = points->columns[c];
        } else {
            free(points->columns[c].name);
            free(points->columns[c].values);
        }
    }
    points->column_count = kept;
    struct column *next = points->columns;
    for (const char *const *name = FIRST_FIELDS; *name; name++) {
        const struct column *found = snapshot_column(points, *name);
        if (found) {
            const struct column column = *found;
            memmove(next + 1, next, (size_t)(found - next) * sizeof column);
            *next++ = column;
        }
    }
}

static silt_status make_identifiers(const struct series *series, struct snapshot *points,
                                    silt_error *error)
{
    for (size_t c = 0; c < points->column_count; c++)
        make_identifier(points->columns[c].name);
    for (size_t c = 0; c < points->column_count; c++)
        if (snapshot_column(points, points->columns[c].name) != &points->columns[c])
            return FAIL(error, SILT_BAD_INPUT,
                        "%s has two fields that would both be written as '%s'; choose one with "
                        "--fields",
                        series->path.data, points->columns[c].name);
    return SILT_OK;
}

// One grain stands for a whole piece, but its vertices need their own velocities for motion blur.
static void move_with_pieces(const struct contents *contents, double *velocities)
{
    const struct mesh *mesh = &contents->surface.mesh;
    size_t v = contents->first_piece_vertex;
    for (size_t i = 0; v < mesh->vertex_count; i++) {
        const struct stored_piece *piece = &contents->pieces->items[i];
        for (size_t end = v + piece_mesh(contents->pieces, i)->vertex_count; v < end; v++) {
            double arm[3];
            vector_subtract(&mesh->vertices[3 * v], piece->position, arm);
            vector_cross(piece->spin, arm, &velocities[3 * v]);
            for (int axis = 0; axis < 3; axis++)
                velocities[3 * v + axis] += piece->velocity[axis];
        }
    }
}

// Each vertex takes the values of the grain beside it.
static silt_status move_to_vertices(struct contents *contents, silt_error *error)
{
    struct snapshot *points = &contents->points;
    struct surface *surface = &contents->surface;
    points->count = surface->mesh.vertex_count;
    free(points->columns[0].values);
    points->columns[0].values = surface->mesh.vertices;
    for (struct column *column = points->columns + 1;
         column < points->columns + points->column_count; column++) {
        const size_t width = (size_t)column->width;
        const bool own = width == 1 && strcmp(column->name, "fragment") == 0;
        double *values = allocate(points->count, width * sizeof *values);
        if (!values)
            return FAIL_MEMORY(error);
        for (size_t v = 0; v < points->count; v++)
            memcpy(&values[v * width],
                   own ? &surface->fragments[v] : &column->values[surface->grains[v] * width],
                   width * sizeof *values);
        if (strcmp(column->name, "velocity") == 0)
            move_with_pieces(contents, values);
        free(column->values);
        column->values = values;
    }
    return SILT_OK;
}

silt_status contents_read(struct series *series, size_t index,
                          const struct export_settings *settings, unsigned traits,
                          struct contents *contents, silt_error *error)
{
    struct snapshot *points = &contents->points;
    const char *const mesh_fields[] = {SURFACE_FIELDS, NULL};
    contents->number = series->list.numbers[index];
    TRY(series_read(series, index, index, settings->mesh && !settings->fields ? mesh_fields : NULL,
                    points, error));
    if (settings->mesh)
        TRY(series_need_spheres(series, points, error));
    TRY(need_listed(series, points, settings->fields, error));
    if (settings->mesh || traits & HOLDS_PIECES) {
        TRY(pieces_read(series->path.data, points, contents->pieces, error));
        TRY(surface_mesh_shapes(contents->pieces, settings->detail, error));
    }
    if (traits & HOLDS_PIECES)
        snapshot_drop_pieces(points);
    if (settings->mesh)
        TRY(surface_build(points, settings->detail, &contents->surface, error));
    contents->first_piece_vertex = contents->surface.mesh.vertex_count;
    if (settings->mesh && !(traits & HOLDS_PIECES) && contents->pieces->count)
        TRY(surface_add_pieces(&contents->surface, contents->pieces, error));
    choose_columns(points, settings);
    if (settings->mesh) {
        contents->mesh = &contents->surface.mesh;
        TRY(move_to_vertices(contents, error));
    }
    transform_points(points, settings);
    return make_identifiers(series, points, error);
}

void contents_free(struct contents *contents)
{
    if (contents->mesh) // its vertices are the points' positions
        contents->surface.mesh.vertices = NULL;
    surface_free(&contents->surface);
    snapshot_free(&contents->points);
}
