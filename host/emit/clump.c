// The clump emitter: lumps of Perlin noise, each with its own size, water and grains.
#include "base/memory.h"
#include "emit/internal.h"
#include "geometry/noise.h"
#include "geometry/packing.h"

static const double USUAL_DIAMETER = 0.15;
static const double USUAL_COUNT = 3000;
static const double USUAL_SPREAD = 0.7; // in diameters
static const double SIZE_SCATTER = 0.2; // of grains that are given no size

enum {
    SAMPLES = 33, // along each side of the shape's grid
    TRIAL_GRAINS = 1000,
    GROWTH_TRIES = 30
};

struct clump {
    const struct source *source;
    struct shape shape;
    double unit_scale; // at which it has the volume of a ball of radius 1
    double mixing;
    double diameter; // NaN until it is known
    bool *left_out;
};

// The clump's own number from 0 to 1.
static double own_share(const struct source *source, const char *purpose)
{
    return random_uniform(random_purpose(random_purpose(source->stream, "clump"), purpose), 0);
}

static double within(const double range[2], double share)
{
    return range[0] + (range[1] - range[0]) * share;
}

#define DRAW(source, key) within((source)->emitter->clump.key, own_share(source, #key))

// The surface is at the distance 1 + noise from the centre, in each direction.
static void make_shape(struct clump *clump, float *distances)
{
    const double roughness = DRAW(clump->source, noise);
    const uint64_t stream = random_purpose(clump->source->stream, "shape");
    const double half = 1.15 + 0.6 * roughness;
    const struct solid grid = {SOLID_GRID, .half_size = {half, half, half},
                               .cell = 2 * half / (SAMPLES - 1),
                               .samples = {SAMPLES, SAMPLES, SAMPLES}, .distances = distances};
    for (size_t i = 0; i < solid_sample_count(&grid); i++) {
        const size_t index[3] = {i % SAMPLES, i / SAMPLES % SAMPLES, i / SAMPLES / SAMPLES};
        double point[3];
        for (int axis = 0; axis < 3; axis++)
            point[axis] = (double)index[axis] * grid.cell - half;
        const double distance = vector_length(point);
        for (int axis = 0; axis < 3; axis++)
            point[axis] *= 0.8 / fmax(distance, 0.1);
        distances[i] =
            (float)(distance - 1 - 0.6 * roughness * tanh(noise_at(stream, point) / 0.6));
    }
    clump->shape = shape_from_grid(&grid);
    clump->unit_scale = cbrt(ball_volume(1) / clump->shape.field.volume);
}

// From 0 to 1: the patch that a grain is in, blended with chance.
static double grain_share(const struct clump *clump, enum field field, size_t i)
{
    const uint64_t stream = random_purpose(clump->source->stream, FIELDS[field].name);
    const double noise =
        noise_at(stream, particles_row(clump->source->particles, FIELD_POSITION, i));
    return within((const double[2]){0.5 + 0.5 * tanh(3 * noise), random_uniform(stream, i + 3)},
                  clump->mixing);
}

// Each clump takes half of an attribute's range for its own.
static double grain_value(const struct clump *clump, enum field field, size_t i)
{
    const double *range = clump->source->emitter->attributes.values[field];
    if (!(range[0] < range[1]))
        return range[0];
    return within(
        range, (own_share(clump->source, FIELDS[field].name) + grain_share(clump, field, i)) / 2);
}

// Scatters grains through the shape at a scale of 1, and sizes them. Those with no size get
// about 1.
static silt_status scatter(struct clump *clump, double count, double *mean_volume,
                           silt_error *error)
{
    struct particles *particles = clump->source->particles;
    TRY(source_reserve(clump->source, count, error));
    TRY(particles_add_field(particles, FIELD_RADIUS, 1, error));
    if (given(clump->source->emitter->attributes.values[FIELD_WATER][0]))
        TRY(particles_add_field(particles, FIELD_WATER, 1, error));
    packing_scatter(&clump->shape, random_purpose(clump->source->stream, "position"),
                    particles->count, particles->values[FIELD_POSITION]);
    *mean_volume = 0;
    for (size_t i = 0; i < particles->count; i++) {
        const double water = given_or(grain_value(clump, FIELD_WATER, i), 1);
        double radius = given_or(grain_value(clump, FIELD_RADIUS, i),
                                 water * grain_value(clump, FIELD_GRAIN_RADIUS, i));
        if (!given(radius))
            radius =
                water * (1 + SIZE_SCATTER * (2 * grain_share(clump, FIELD_GRAIN_RADIUS, i) - 1));
        *particles_row(particles, FIELD_RADIUS, i) = radius;
        if (particles->values[FIELD_WATER])
            *particles_row(particles, FIELD_WATER, i) = water;
        *mean_volume += ball_volume(radius) / count;
    }
    return SILT_OK;
}

static double count_that_fills(const struct clump *clump, double diameter, double grain_volume)
{
    struct shape shape = clump->shape;
    shape_set_scale(&shape, clump->unit_scale * diameter / 2);
    return packing_capacity(&shape, cbrt(grain_volume / ball_volume(1))) / grain_volume;
}

// By bisection.
static double diameter_that_holds(const struct clump *clump, double count, double grain_volume)
{
    double low = 0;
    double high = 4 * cbrt(count * grain_volume);
    for (int round = 0; round < 50; round++) {
        const double middle = (low + high) / 2;
        *(count_that_fills(clump, middle, grain_volume) < count ? &low : &high) = middle;
    }
    return high;
}

static void scale_field(const struct particles *particles, enum field field, double factor)
{
    for (size_t k = 0; k < particles->count * (size_t)particles->width[field]; k++)
        particles->values[field][k] *= factor;
}

// Any two of the diameter, the count and the grains' size give the third.
static silt_status size_up(struct clump *clump, silt_error *error)
{
    const struct source *source = clump->source;
    const double largest = emitter_largest_radius(source->emitter);
    const double asked = round(DRAW(source, count));
    double count = given_or(asked, USUAL_COUNT);
    double volume = 0;
    if (2 * largest > clump->diameter)
        return REJECT(document_key(source->emitter->node, "diameter"), error,
                      "grains of radius %g do not fit in a clump that is %g across ('radius' is "
                      "the size of a grain)",
                      largest, clump->diameter);
    if (!given(asked) && given(largest) && given(clump->diameter)) {
        TRY(scatter(clump, TRIAL_GRAINS, &volume, error));
        count = fmax(round(count_that_fills(clump, clump->diameter, volume)), 1);
    }
    TRY(scatter(clump, count, &volume, error));
    const double needed = diameter_that_holds(clump, count, volume);
    if (!given(largest)) {
        clump->diameter = given_or(clump->diameter, USUAL_DIAMETER);
        scale_field(source->particles, FIELD_RADIUS, clump->diameter / needed);
    } else if (!given(asked) || !given(clump->diameter)) {
        clump->diameter = needed;
    } else if (needed > clump->diameter) {
        return REJECT(document_key(source->emitter->node, "count"), error,
                      "%.0f grains of this size do not fit in a clump that is %g across; about "
                      "%.0f do. Leave out 'count' or 'diameter', and it will follow from the other",
                      count, clump->diameter, count_that_fills(clump, clump->diameter, volume));
    }
    return SILT_OK;
}

// A small clump, which is mostly surface, may have to grow a little.
static silt_status pack(struct clump *clump, silt_error *error)
{
    struct particles *particles = clump->source->particles;
    clump->left_out = allocate(particles->count, sizeof *clump->left_out);
    if (!clump->left_out)
        return FAIL_MEMORY(error);
    double growth = clump->unit_scale * clump->diameter / 2;
    for (int tries = 0; tries < GROWTH_TRIES && growth != 0; tries++) {
        shape_set_scale(&clump->shape, clump->shape.field.scale * growth);
        scale_field(particles, FIELD_POSITION, growth);
        for (size_t i = 0; i < particles->count; i++)
            clump->left_out[i] = false;
        TRY(source_packer(clump->source)(
            &clump->shape, &(struct space){0}, particles->count, particles->values[FIELD_RADIUS],
            particles->values[FIELD_POSITION], clump->left_out, error));
        growth = 0;
        for (size_t i = 0; i < particles->count; i++)
            growth = clump->left_out[i] ? 1.03 : growth;
    }
    return particles_remove(particles, clump->left_out, error);
}

// From its lowest point to its highest, along a direction.
static struct range span_along(const struct particles *particles, const double direction[3])
{
    struct range span = {INFINITY, -INFINITY};
    for (size_t i = 0; i < particles->count; i++) {
        const double middle = vector_dot(particles_row(particles, FIELD_POSITION, i), direction);
        span.low = fmin(span.low, middle - *particles_row(particles, FIELD_RADIUS, i));
        span.high = fmax(span.high, middle + *particles_row(particles, FIELD_RADIUS, i));
    }
    return span;
}

static silt_status place(const struct clump *clump, silt_error *error)
{
    const struct source *source = clump->source;
    const struct clump_keys *keys = &source->emitter->clump;
    const struct model *model = source->emission->model;
    double axes[3][3];
    model_up(model, axes[2]);
    vector_frame(axes[2], axes[0], axes[1]);
    const double spread =
        given_or(keys->spread, keys->drops > 1 ? USUAL_SPREAD * clump->diameter : 0);
    const double aside = spread * sqrt(own_share(source, "spread"));
    const double angle = 2 * M_PI * own_share(source, "angle");
    const double rise = given_or(DRAW(source, drop_height), clump->diameter) -
                        span_along(source->particles, axes[2]).low;
    for (int axis = 0; axis < 3; axis++) {
        const struct range span = span_along(source->particles, clump->shape.axes[axis]);
        TRY(fill_check_period(source, axis, span.high - span.low, error));
        const double shift = source->emitter->center[axis] + rise * axes[2][axis] +
                             aside * (cos(angle) * axes[0][axis] + sin(angle) * axes[1][axis]);
        for (size_t i = 0; i < source->particles->count; i++)
            particles_row(source->particles, FIELD_POSITION, i)[axis] += shift;
    }

    struct batch *batch = source->batch;
    batch->lifts = true;
    bool clear = false;
    TRY(batch_lift(batch, model, &(struct particles){0}, &clear, error));
    if (!clear)
        return REJECT(
            source->emitter->node, error,
            "clump %zu, which is %.3g across, does not fit: a collider is in its way, there and "
            "higher up. Make it smaller, or change 'drop_height', 'center' or 'spread'",
            batch->drop + 1, clump->diameter);
    return SILT_OK;
}

static silt_status make(struct clump *clump, float *distances, silt_error *error)
{
    make_shape(clump, distances);
    TRY(size_up(clump, error));
    TRY(pack(clump, error));
    return place(clump, error);
}

silt_status clump_emit(const struct source *source, silt_error *error)
{
    struct clump clump = {source, .mixing = DRAW(source, mixing),
                          .diameter = DRAW(source, diameter)};
    float *distances = allocate((size_t)SAMPLES * SAMPLES * SAMPLES, sizeof *distances);
    const silt_status status = distances ? make(&clump, distances, error) : FAIL_MEMORY(error);
    free(distances);
    free(clump.left_out);
    return status;
}
