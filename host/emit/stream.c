// Makes a stream's pool: the rows that its births copy in turn. Its size never depends on how long
// the run is, so that a run can be lengthened.
#include <string.h>

#include "base/memory.h"
#include "emit/internal.h"
#include "geometry/near_pairs.h"

enum {
    FREE_POOL = 1 << 16,
    PAIRED_POOL = 1 << 12,
    LARGEST_POOL = 1 << 20,
    MOST_TRIES = 1000,
    MOST_REDRAWS = 60
};

silt_status stream_check(const struct source *source, silt_error *error)
{
    static const char *const own[] = {"duration", "inherit_velocity", "velocity_spread",
                                      "translate"};
    static const char *const barred[] = {"count", "temperature", "age"};
    static const char *const instead[] = {"give its 'duration'", "give 'velocity_spread'",
                                          "its particles start at 0"};
    const struct emitter *emitter = source->emitter;
    const bool streams = emitter_streams(emitter);
    for (size_t k = 0; k < LENGTH(own) && !streams && emitter->type < EMITTER_CHAIN; k++)
        if (tree_find(emitter->node, own[k]))
            return REJECT(tree_find(emitter->node, own[k]), error,
                          "this is for a stream; give a 'rate' too");
    for (size_t k = 0; k < LENGTH(barred) && streams; k++)
        if (tree_find(emitter->node, barred[k]))
            return REJECT(tree_find(emitter->node, barred[k]), error, "a stream has no '%s'; %s",
                          barred[k], instead[k]);
    for (size_t i = 0; i < emitter->points.count && streams; i++) {
        const tree *age = tree_find(((const struct point *)emitter->points.items)[i].node, "age");
        if (age)
            return REJECT(age, error, "a stream's particles start at an age of 0");
    }
    if (streams && emitter->type == EMITTER_POINTS && emitter->points.count == 0)
        return REJECT(document_key(emitter->node, "points"), error,
                      "a stream needs a point to flow from");
    if (streams && emitter->type != EMITTER_POINTS && !given(emitter_largest_radius(emitter)))
        return REJECT(emitter->node, error, "give the particles' 'radius' or 'grain_radius'");
    return SILT_OK;
}

static bool is_paired(const struct material *material)
{
    return material->preset >= 0 || material->epsilon[DRY] > 0 || material->cohesion[DRY] > 0;
}

// The velocity with which newborn grains clear their source. From rest, they have gravity.
static void find_flow(const struct source *source, const double velocity[3], double radius,
                      double flow[3])
{
    const double *gravity = source->emission->model->gravity;
    const bool launched = given(velocity[0]) && vector_length(velocity) > 0;
    const double time = vector_length(gravity) > 0 ? sqrt(radius / vector_length(gravity)) : 0;
    for (int axis = 0; axis < 3; axis++)
        flow[axis] = launched ? velocity[axis] : gravity[axis] * time;
}

// Grains that touch need enough rows that a place is clear before its row comes round again.
static double usual_pool_size(const struct source *source)
{
    if (!is_paired(source->material))
        return FREE_POOL;
    const double radius = given_or(emitter_largest_radius(source->emitter), 0);
    double flow[3];
    find_flow(source, source->emitter->attributes.values[FIELD_VELOCITY], radius, flow);
    const double wanted =
        16 * radius * track_largest(&source->emitter->stream.rate) / vector_length(flow);
    return isfinite(wanted) ? fmin(fmax(ceil(wanted), PAIRED_POOL), LARGEST_POOL) : PAIRED_POOL;
}

// A short stream needs only a row for each birth, and as many again to keep its ends apart.
double stream_pool_size(const struct source *source)
{
    const struct stream_keys *keys = &source->emitter->stream;
    return fmin(usual_pool_size(source),
                2 * ceil(track_largest(&keys->rate) * given_or(keys->duration, INFINITY)) + 1);
}

static void draw_place(const struct source *source, const struct shape *shape, size_t row,
                       uint64_t round)
{
    const uint64_t stream =
        random_stream(random_stream(random_purpose(source->stream, "position"), round), row);
    double *position = particles_row(source->particles, FIELD_POSITION, row);
    for (uint64_t k = 0; k < MOST_TRIES; k++) {
        double local[3];
        for (int axis = 0; axis < 3; axis++)
            local[axis] = shape->half[axis] * (2 * random_uniform(stream, 3 * k + axis) - 1);
        shape_to_world(shape, local, position);
        if (!shape_confine(shape, 0, position))
            return;
    }
}

// The pool as it would lie once it had all flowed out: a column that repeats along z.
struct column {
    double axes[3][3];
    double step; // along the flow, from one birth to the next
    struct space space;
    double *positions;
    bool *loose; // not yet known to be clear of the others
    bool *clashing;
};

static silt_status find_clashes(const struct particles *pool, struct column *column, size_t *count,
                                silt_error *error)
{
    for (size_t i = 0; i < pool->count; i++)
        for (int axis = 0; axis < 3; axis++)
            column->positions[3 * i + axis] =
                vector_dot(particles_row(pool, FIELD_POSITION, i), column->axes[axis]) -
                (axis == 2 ? column->step * (double)i : 0);
    struct near_pairs pairs = {0};
    const silt_status status = near_pairs_find(
        &pairs, &column->space, pool->count, column->positions, pool->values[FIELD_RADIUS], error);
    memset(column->clashing, 0, pool->count * sizeof *column->clashing);
    for (size_t i = 0; i < pool->count && status == SILT_OK; i++) {
        for (size_t k = pairs.first[i]; k < pairs.first[i + 1]; k++) {
            const size_t j = pairs.other[k];
            const bool first_yields = column->loose[i] && (!column->loose[j] || i > j);
            column->clashing[first_yields ? i : j] = true;
        }
    }
    near_pairs_free(&pairs);
    *count = 0;
    for (size_t i = 0; i < pool->count; i++)
        *count += column->loose[i] = column->clashing[i];
    return status;
}

static silt_status settle_clashes(const struct source *source, const struct shape *shape,
                                  struct column *column, silt_error *error)
{
    const struct particles *pool = source->particles;
    size_t clashes = 0;
    for (size_t i = 0; i < pool->count; i++)
        column->loose[i] = true;
    TRY(find_clashes(pool, column, &clashes, error));
    for (uint64_t round = 1; round < MOST_REDRAWS && clashes && shape; round++) {
        for (size_t i = 0; i < pool->count; i++)
            if (column->loose[i])
                draw_place(source, shape, i, round);
        TRY(find_clashes(pool, column, &clashes, error));
    }
    if (clashes > pool->count / 100)
        document_warn(source->emission->warnings, document_key(source->emitter->node, "rate"),
                      "at this rate, up to %.0f %% of the grains find no room and are left out; "
                      "widen the source, or give them more speed",
                      100 * (double)clashes / (double)pool->count);
    return SILT_OK;
}

// Places each grain clear of where the earlier ones will be by its birth, at the highest rate.
static silt_status space_out(const struct source *source, const struct shape *shape,
                             silt_error *error)
{
    const struct particles *pool = source->particles;
    struct column column = {0};
    double radius = 0;
    for (size_t i = 0; i < pool->count; i++)
        radius = fmax(radius, *particles_row(pool, FIELD_RADIUS, i));
    find_flow(source, particles_row(pool, FIELD_VELOCITY, 0), radius, column.axes[2]);
    column.step = vector_length(column.axes[2]) / track_largest(&source->emitter->stream.rate);
    column.space.period[2] = column.step * (double)pool->count;
    if (!isfinite(column.step) || column.space.period[2] < 4 * radius)
        return SILT_OK;
    vector_normalize(column.axes[2]);
    vector_frame(column.axes[2], column.axes[0], column.axes[1]);
    column.positions = allocate(3 * pool->count, sizeof *column.positions);
    column.loose = allocate(pool->count, sizeof *column.loose);
    column.clashing = allocate(pool->count, sizeof *column.clashing);
    const silt_status status = column.positions && column.loose && column.clashing
                                   ? settle_clashes(source, shape, &column, error)
                                   : FAIL_MEMORY(error);
    free(column.positions);
    free(column.loose);
    free(column.clashing);
    return status;
}

silt_status stream_emit(const struct source *source, const struct shape *shape, silt_error *error)
{
    struct batch *batch = source->batch;
    const struct track *translate = &source->emitter->stream.translate;
    batch->streamed = batch->clear = true;
    double up[3];
    model_up(source->emission->model, up);
    for (size_t k = 0; k < translate->count; k++)
        batch->likely_lift = fmax(batch->likely_lift, vector_dot(translate->keys[k].value, up));
    if (shape)
        TRY(source_reserve(source, stream_pool_size(source), error));
    for (size_t i = 0; i < source->particles->count && shape; i++)
        draw_place(source, shape, i, 0);
    TRY(grains_complete(source, error));
    if (translate->count == 0 &&
        overlap_with_colliders(source->emission->model, batch->at, source->particles, 0.5, NULL))
        document_warn(
            source->emission->warnings, source->emitter->node,
            "some of its particles are born over half a radius deep in a collider, and will be %s",
            is_paired(source->material) ? "left out" : "thrown out");
    return is_paired(source->material) ? space_out(source, shape, error) : SILT_OK;
}
