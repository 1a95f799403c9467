// Fills a shape with a dense random packing, as the box, sphere and cylinder emitters do.
#include "base/memory.h"
#include "emit/internal.h"
#include "geometry/packing.h"

enum {
    SIZE_SAMPLES = 4096,
    SHRINK_TRIES = 20
};

silt_status fill_check_period(const struct source *source, int axis, double width,
                              silt_error *error)
{
    const double period = source->emission->model->space.period[axis];
    if (period > 0 && width > period * (1 + 1e-9))
        return REJECT(source->emitter->node, error,
                      "the shape is %g wide along %c, where space repeats every %g", width,
                      'x' + axis, period);
    return SILT_OK;
}

static silt_status shape_of(const struct source *source, struct shape *shape, silt_error *error)
{
    const struct emitter *emitter = source->emitter;
    *shape = (struct shape){.axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    for (int axis = 0; axis < 3; axis++) {
        const bool box = emitter->type == EMITTER_BOX;
        shape->center[axis] =
            box ? (emitter->min[axis] + emitter->max[axis]) / 2 : emitter->center[axis];
        shape->half[axis] = (box ? emitter->max[axis] - emitter->min[axis] : emitter->diameter) / 2;
        if (!(shape->half[axis] > 0))
            return REJECT(document_key(emitter->node, "max"), error,
                          "'max' must be above 'min' along %c", 'x' + axis);
    }
    if (emitter->type == EMITTER_SPHERE)
        shape->kind = SHAPE_SPHERE;
    if (emitter->type == EMITTER_CYLINDER) {
        if (!isnormal(vector_length(emitter->axis)))
            return REJECT(document_key(emitter->node, "axis"), error, "an axis needs a direction");
        shape->kind = SHAPE_CYLINDER;
        shape->half[2] = emitter->height / 2;
        for (int axis = 0; axis < 3; axis++)
            shape->axes[2][axis] = emitter->axis[axis] / vector_length(emitter->axis);
        vector_frame(shape->axes[2], shape->axes[0], shape->axes[1]);
    }
    for (int axis = 0; axis < 3; axis++) {
        const double period = source->emission->model->space.period[axis];
        const double width = 2 * shape_half_extent(shape, axis);
        TRY(fill_check_period(source, axis, width, error));
        shape->endless[axis] =
            shape->kind == SHAPE_BOX && period > 0 && width > period * (1 - 1e-9);
    }
    return SILT_OK;
}

static double draw_water(const struct source *source, size_t row)
{
    const double *range = source->emitter->attributes.values[FIELD_WATER];
    return given(range[0]) ? source_draw(source, FIELD_WATER, range, row) : 1;
}

static double draw_radius(const struct source *source, size_t row)
{
    const double(*values)[FIELD_WIDEST] = source->emitter->attributes.values;
    if (given(values[FIELD_RADIUS][0]))
        return source_draw(source, FIELD_RADIUS, values[FIELD_RADIUS], row);
    return source_draw(source, FIELD_GRAIN_RADIUS, values[FIELD_GRAIN_RADIUS], row) *
           draw_water(source, row);
}

// How many grains of the emitter's sizes fill the shape.
static double count_that_fills(const struct source *source, const struct shape *shape)
{
    double radius = 0;
    double volume = 0;
    for (size_t row = 0; row < SIZE_SAMPLES; row++) {
        radius += draw_radius(source, row) / SIZE_SAMPLES;
        volume += ball_volume(draw_radius(source, row)) / SIZE_SAMPLES;
    }
    return fmax(floor(packing_capacity(shape, radius) / volume), 1);
}

// The radius at which `count` equal grains fill the shape, by bisection.
static double radius_that_fills(const struct shape *shape, double count)
{
    double low = 0;
    double high = shape_inner_radius(shape);
    for (int round = 0; round < 60; round++) {
        const double middle = (low + high) / 2;
        *(count * ball_volume(middle) < packing_capacity(shape, middle) ? &low : &high) = middle;
    }
    return low;
}

// A radius of NaN draws them from the attributes. Returns how many found no room in `missing`.
static silt_status pack(const struct source *source, packer *method, const struct shape *shape,
                        double radius, bool *left_out, size_t *missing, silt_error *error)
{
    const struct particles *particles = source->particles;
    for (size_t i = 0; i < particles->count; i++) {
        *particles_row(particles, FIELD_RADIUS, i) =
            given(radius) ? radius : draw_radius(source, i);
        if (particles->values[FIELD_WATER])
            *particles_row(particles, FIELD_WATER, i) = draw_water(source, i);
        left_out[i] = false;
    }
    packing_scatter(shape, random_purpose(source->stream, "position"), particles->count,
                    particles->values[FIELD_POSITION]);
    TRY(method(shape, &source->emission->model->space, particles->count,
               particles->values[FIELD_RADIUS], particles->values[FIELD_POSITION], left_out,
               error));
    *missing = 0;
    for (size_t i = 0; i < particles->count; i++) {
        double normal[3];
        // A mesh can have parts that are too narrow for a grain.
        left_out[i] |= shape->kind == SHAPE_FIELD &&
                       shape_depth(shape, particles_row(particles, FIELD_POSITION, i), normal) <
                           0.9 * *particles_row(particles, FIELD_RADIUS, i);
        *missing += left_out[i];
    }
    return SILT_OK;
}

// Close to jamming, luck decides. No method may give fewer or smaller grains than the first, since
// scenes name particles by their ids.
static silt_status pack_surely(const struct source *source, const struct shape *shape,
                               double radius, bool *left_out, size_t *missing, silt_error *error)
{
    packer *method = source_packer(source);
    TRY(pack(source, method, shape, radius, left_out, missing, error));
    return *missing && method != packing_relax_first
               ? pack(source, packing_relax_first, shape, radius, left_out, missing, error)
               : SILT_OK;
}

static silt_status reject_count(const struct source *source, double fills, silt_error *error)
{
    return REJECT(document_key(source->emitter->node, "count"), error,
                  "this many grains of this size do not fit; about %.0f fill the shape", fills);
}

static silt_status fill(const struct source *source, const struct shape *shape, bool *left_out,
                        silt_error *error)
{
    const bool sized = given(emitter_largest_radius(source->emitter));
    double radius = sized ? NAN : radius_that_fills(shape, (double)source->particles->count);
    size_t missing = 0;
    TRY(pack_surely(source, shape, radius, left_out, &missing, error));
    for (int tries = 0; !sized && missing && tries < SHRINK_TRIES; tries++) {
        radius *= 0.97;
        TRY(pack_surely(source, shape, radius, left_out, &missing, error));
    }
    if (missing && given(source->emitter->count))
        return reject_count(source, (double)(source->particles->count - missing), error);
    const size_t buried = overlap_with_colliders(source->emission->model, source->batch->at,
                                                 source->particles, 1 - 1e-6, left_out);
    if (buried)
        document_warn(source->emission->warnings, source->emitter->node,
                      "%zu of its grains are left out, where a collider is in the way", buried);
    return particles_remove(source->particles, left_out, error);
}

silt_status fill_shape(const struct source *source, const struct shape *shape, silt_error *error)
{
    const struct emitter *emitter = source->emitter;
    const double largest = emitter_largest_radius(emitter);
    if (emitter_streams(emitter))
        return stream_emit(source, shape, error);
    if (!given(largest) && !given(emitter->count))
        return REJECT(emitter->node, error,
                      "give the grains' 'radius' or 'grain_radius', or their 'count'");
    if (largest > shape_inner_radius(shape) * (1 + 1e-12))
        return REJECT(
            emitter->node, error,
            "grains of radius %g do not fit in a shape that is %g across ('radius' is the "
            "size of a grain, not of the shape)",
            largest, 2 * shape_inner_radius(shape));
    const double fills = given(largest) ? count_that_fills(source, shape) : emitter->count;
    if (emitter->count > 1.15 * fills + 8)
        return reject_count(source, fills, error);

    TRY(source_reserve(source, given(emitter->count) ? emitter->count : fills, error));
    TRY(particles_add_field(source->particles, FIELD_RADIUS, 1, error));
    if (given(emitter->attributes.values[FIELD_WATER][0]))
        TRY(particles_add_field(source->particles, FIELD_WATER, 1, error));
    bool *left_out = allocate(source->particles->count, sizeof *left_out);
    const silt_status status = left_out ? fill(source, shape, left_out, error) : FAIL_MEMORY(error);
    free(left_out);
    return status;
}

silt_status fill_emit(const struct source *source, silt_error *error)
{
    struct shape shape;
    TRY(shape_of(source, &shape, error));
    return fill_shape(source, &shape, error);
}
