// The emitters that read a file: of particles, or of a mesh to fill.
#include "base/number.h"
#include "emit/internal.h"
#include "import/import.h"
#include "scene/meshes.h"
#include "scene/stages.h"

static const double CELLS_ACROSS = 128;

static void convert_row(const struct file_keys *file, enum field field, double scale, bool oriented,
                        double *row)
{
    if (field == FIELD_ORIENT && file->up == UP_Y) { // a quarter turn about x, after its own
        const double q[4] = {row[3] + row[0], row[1] - row[2], row[2] + row[1], row[3] - row[0]};
        for (int k = 0; k < 4; k++)
            row[k] = q[k] * M_SQRT1_2;
    } else if (field == FIELD_DRAGSHAPE && !oriented) { // the grain's axes are the world's
        file_to_scene(file, 1, row);
        row[1] = fabs(row[1]);
    } else if (FIELDS[field].width == 3 && field != FIELD_DRAGSHAPE) {
        file_to_scene(file, scale, row);
    } else {
        row[0] *= scale;
    }
}

static void convert(const struct source *source)
{
    const struct file_keys *file = &source->emitter->file;
    const struct particles *particles = source->particles;
    const bool oriented = particles->values[FIELD_ORIENT] ||
                          given(source->emitter->attributes.values[FIELD_ORIENT][0]);
    for (int field = 0; field < FIELD_COUNT && (file->scale != 1 || file->up != UP_Z); field++) {
        const double scale = pow(file->scale, FIELDS[field].dimension.length);
        for (size_t i = 0; i < particles->count && particles->values[field]; i++)
            convert_row(file, field, scale, oriented, particles_row(particles, field, i));
    }
}

static silt_status check_range(const struct source *source, silt_error *error)
{
    const struct particles *particles = source->particles;
    for (int field = 0; field < FIELD_COUNT; field++)
        for (size_t k = 0; k < particles->count * (size_t)particles->width[field]; k++)
            if (isinf(particles->values[field][k]))
                return REJECT(document_key(source->emitter->node, "scale"), error,
                              "the %s of row %zu is out of range", FIELDS[field].name,
                              k / (size_t)particles->width[field] + 1);
    return SILT_OK;
}

// Particles that were packed in a periodic box have holes or overlaps in any other.
static void compare_boxes(const struct source *source, struct space box)
{
    const struct file_keys *file = &source->emitter->file;
    file_to_scene(file, file->scale, box.origin);
    file_to_scene(file, file->scale, box.period);
    struct text spans = {0};
    for (int axis = 0; axis < 3; axis++) {
        const double period = fabs(box.period[axis]);
        const double low = box.origin[axis] + fmin(box.period[axis], 0);
        if (period > 0 &&
            fabs(source->emission->model->space.period[axis] - period) > 1e-5 * period)
            text_add(&spans, "%s%c from %s to %s", spans.length ? ", " : "", 'x' + axis,
                     number_format(low).digits, number_format(low + period).digits);
    }
    if (spans.length)
        document_warn(source->emission->warnings, document_key(source->emitter->node, "path"),
                      "the file's box is periodic (%s), and the scene's `domain` does not match it",
                      spans.data);
    text_free(&spans);
}

// A preset would otherwise scale to all that the earlier run left, and be another mud.
static void inherit_length_scales(const struct source *source, const struct import *import)
{
    const struct items *materials = &source->emission->scene->materials;
    for (size_t k = 0; k < materials->count; k++) {
        struct material *material = (struct material *)materials->items +
                                    (import->materials ? k : (size_t)source->emitter->species);
        if (import->length_scales[k] > 0 && material->preset >= 0 && !given(material->length_scale))
            material->length_scale = import->length_scales[k] * source->emitter->file.scale;
    }
}

// An emitter of one material has this among its attributes.
static silt_status give_preset_water(const struct source *source, silt_error *error)
{
    struct particles *particles = source->particles;
    if (particles->values[FIELD_WATER] || given(source->emitter->attributes.values[FIELD_WATER][0]))
        return SILT_OK;
    for (size_t i = 0; i < particles->count; i++) {
        double range[2];
        if (!presets_birth_water(source_material(source, i), range))
            continue;
        TRY(particles_add_field(particles, FIELD_WATER, 1, error));
        *particles_row(particles, FIELD_WATER, i) = source_draw(source, FIELD_WATER, range, i);
    }
    return SILT_OK;
}

silt_status file_emit(const struct source *source, silt_error *error)
{
    const struct description *scene = source->emission->scene;
    struct emitter *emitter = (struct emitter *)scene->emitters.items + source->batch->emitter;
    const char *names[MOST_MATERIALS + 1] = {0};
    for (size_t m = 0; m < scene->materials.count; m++)
        names[m] = material_name((const struct material *)scene->materials.items + m);
    silt_error cause;
    struct import import = {emitter->file.path,
                            emitter->frame,
                            emitter->material ? NULL : names,
                            .particles = source->particles,
                            .warnings = source->emission->warnings,
                            .error = &cause};
    for (int axis = 0; axis < 3; axis++)
        import.period[emitter->file.up == UP_Y && axis ? 3 - axis : axis] =
            source->emission->model->space.period[axis] / emitter->file.scale;
    const silt_status status = import_read(&import);
    if (status != SILT_OK)
        document_complain(document_key(emitter->node, "path"), error, "%s", cause.message);
    TRY(status);
    // The resolved scene then reads the same frame, even once more have been written.
    if (import.has_frames)
        emitter->frame = import.frame;
    if (import.several_species && emitter->material && !tree_find(emitter->node, "material"))
        document_warn(source->emission->warnings, emitter->node,
                      "the file has several species, and all become the scene's one material; name "
                      "it in `material` if that is meant");
    inherit_length_scales(source, &import);
    compare_boxes(source, import.box);
    if (import.box_tilted && model_is_periodic(source->emission->model))
        document_warn(source->emission->warnings, document_key(emitter->node, "path"),
                      "the file's box is tilted, and a scene's domain cannot be");
    TRY(source_reserve(source, (double)source->particles->count, error));
    convert(source);
    TRY(check_range(source, error));
    return emitter->material ? SILT_OK : give_preset_water(source, error);
}

static silt_status fill_mesh(const struct source *source, struct mesh *mesh, struct solid *grid,
                             silt_error *error)
{
    const struct emitter *emitter = source->emitter;
    double size = 0;
    bool closed = false;
    TRY(meshes_read(emitter->node, &emitter->file, mesh, &size, error));
    const double cell = size / CELLS_ACROSS;
    TRY(meshes_sample(emitter->node, mesh, cell, cell, cell, grid, &closed, error));
    if (!closed) {
        size_t edges = 0;
        TRY(mesh_open_edges(mesh, &edges, error));
        return REJECT(
            document_key(emitter->node, "path"), error,
            "the mesh is not closed (%zu of its edges are open), so it has no inside to fill",
            edges);
    }
    double low[3];
    double high[3];
    mesh_bounds(mesh, low, high);
    struct shape shape = shape_from_grid(grid);
    if (shape.field.depth < cell / 2)
        return REJECT(document_key(emitter->node, "path"), error,
                      "the mesh is too thin to fill: under 1/%.0f of its length everywhere",
                      CELLS_ACROSS);
    for (int axis = 0; axis < 3; axis++) {
        shape.center[axis] += emitter->origin[axis];
        TRY(fill_check_period(source, axis, high[axis] - low[axis], error));
    }
    return fill_shape(source, &shape, error);
}

silt_status mesh_emit(const struct source *source, silt_error *error)
{
    struct mesh mesh = {0};
    struct solid grid = {0};
    const silt_status status = fill_mesh(source, &mesh, &grid, error);
    mesh_free(&mesh);
    free((void *)grid.distances);
    return status;
}
