// Adds a batch to the particles that are there already, clear of them.
#include "base/memory.h"
#include "emit/internal.h"
#include "geometry/near_pairs.h"

enum {
    LIFTS_PER_WIDTH = 16
};

// Marks those from `first` on that overlap one before it, and counts the overlaps.
static silt_status mark_overlaps(const struct particles *particles, size_t first,
                                 const struct space *space, bool *marks, size_t *count,
                                 silt_error *error)
{
    struct near_pairs pairs = {0};
    const silt_status status =
        near_pairs_find(&pairs, space, particles->count, particles->values[FIELD_POSITION],
                        particles->values[FIELD_RADIUS], error);
    *count = 0;
    for (size_t i = 0; i < particles->count && status == SILT_OK; i++) {
        for (size_t k = pairs.first[i]; k < pairs.first[i + 1]; k++) {
            const size_t j = pairs.other[k];
            if ((i < first) == (j < first))
                continue;
            ++*count;
            if (marks)
                marks[i < first ? j : i] = true;
        }
    }
    near_pairs_free(&pairs);
    return status;
}

static silt_status give_way(struct particles *particles, size_t first, const struct space *space,
                            silt_error *error)
{
    size_t count = 0;
    bool *removed = allocate(particles->count, sizeof *removed);
    silt_status status = removed ? mark_overlaps(particles, first, space, removed, &count, error)
                                 : FAIL_MEMORY(error);
    if (status == SILT_OK)
        status = particles_remove(particles, removed, error);
    free(removed);
    return status;
}

// A batch on its way up. `spheres` holds its grains, and then the others that are near.
struct ascent {
    const struct model *model;
    const struct batch *batch;
    const struct particles *others;
    struct particles spheres;
    double center[3];
    double radius;
};

static void bound(const struct particles *own, double center[3], double *radius)
{
    for (size_t k = 0; k < 3 * own->count; k++)
        center[k % 3] += own->values[FIELD_POSITION][k] / (double)own->count;
    for (size_t i = 0; i < own->count; i++)
        *radius = fmax(*radius, vector_distance(particles_row(own, FIELD_POSITION, i), center) +
                                    *particles_row(own, FIELD_RADIUS, i));
}

static void copy_sphere(const struct particles *from, size_t i, const double shift[3],
                        const struct particles *to, size_t row)
{
    for (int axis = 0; axis < 3; axis++)
        particles_row(to, FIELD_POSITION, row)[axis] =
            particles_row(from, FIELD_POSITION, i)[axis] + shift[axis];
    *particles_row(to, FIELD_RADIUS, row) = *particles_row(from, FIELD_RADIUS, i);
}

static silt_status is_clear(struct ascent *ascent, const double shift[3], bool *clear,
                            silt_error *error)
{
    const struct particles *own = &ascent->batch->particles;
    const struct particles *others = ascent->others;
    struct particles *spheres = &ascent->spheres;
    for (spheres->count = 0; spheres->count < own->count; spheres->count++)
        copy_sphere(own, spheres->count, shift, spheres, spheres->count);
    *clear = overlap_with_colliders(ascent->model, ascent->batch->at, spheres, 1 - 1e-6, NULL) == 0;
    const double center[3] = {ascent->center[0] + shift[0], ascent->center[1] + shift[1],
                              ascent->center[2] + shift[2]};
    for (size_t i = 0; i < others->count && *clear; i++)
        if (space_distance(&ascent->model->space, particles_row(others, FIELD_POSITION, i),
                           center) < ascent->radius + *particles_row(others, FIELD_RADIUS, i))
            copy_sphere(others, i, (const double[3]){0, 0, 0}, spheres, spheres->count++);
    size_t overlaps = 0;
    if (spheres->count > own->count)
        TRY(mark_overlaps(spheres, own->count, &ascent->model->space, NULL, &overlaps, error));
    *clear &= overlaps == 0;
    return SILT_OK;
}

// The lift past which nothing more could be cleared.
static double highest_lift(const struct ascent *ascent, const double up[3])
{
    const struct model *model = ascent->model;
    const double start = vector_dot(ascent->center, up);
    double top = start;
    for (size_t i = 0; i < ascent->others->count; i++)
        top = fmax(top, vector_dot(particles_row(ascent->others, FIELD_POSITION, i), up) +
                            *particles_row(ascent->others, FIELD_RADIUS, i));
    for (const struct obstacle *obstacle = model->obstacles;
         obstacle < model->obstacles + model->obstacle_count; obstacle++) {
        const struct pose pose = obstacle_pose(obstacle, ascent->batch->at, 0);
        const double local[3] = {vector_dot(up, pose.axes[0]), vector_dot(up, pose.axes[1]),
                                 vector_dot(up, pose.axes[2])};
        if (!obstacle_is_plane(obstacle))
            top = fmax(top, vector_dot(pose.origin, up) + solid_extent(&obstacle->solid, local));
        else if (local[2] > 0.1) // not a wall or a ceiling
            top = fmax(
                top,
                start +
                    (ascent->radius -
                     obstacle_nearest(obstacle, &pose, &model->space, ascent->center).distance) /
                        local[2]);
    }
    return top - start + 1.25 * ascent->radius;
}

static silt_status rise(struct ascent *ascent, double shift[3], bool *clear, silt_error *error)
{
    TRY(particles_add_field(&ascent->spheres, FIELD_POSITION, 3, error));
    TRY(particles_add_field(&ascent->spheres, FIELD_RADIUS, 1, error));
    double up[3];
    model_up(ascent->model, up);
    bound(&ascent->batch->particles, ascent->center, &ascent->radius);
    const double highest = highest_lift(ascent, up);
    // The strides lengthen, so that a clump that starts deep in something is soon out.
    double lift = 0;
    for (;;) {
        for (int axis = 0; axis < 3; axis++)
            shift[axis] = lift * up[axis];
        TRY(is_clear(ascent, shift, clear, error));
        if (*clear || !(lift < highest))
            return SILT_OK;
        lift = fmin(lift + fmax(2 * ascent->radius, lift) / LIFTS_PER_WIDTH, highest);
    }
}

silt_status batch_lift(struct batch *batch, const struct model *model,
                       const struct particles *others, bool *clear, silt_error *error)
{
    const struct particles *own = &batch->particles;
    struct ascent ascent = {model, batch, others, {own->count + others->count}};
    double shift[3] = {0, 0, 0};
    const silt_status status = rise(&ascent, shift, clear, error);
    particles_free(&ascent.spheres);
    for (size_t k = 0; k < 3 * own->count && status == SILT_OK && *clear; k++) {
        own->values[FIELD_POSITION][k] += shift[k % 3];
        if (own->values[FIELD_REST])
            own->values[FIELD_REST][k] += shift[k % 3];
    }
    return status;
}

// Each starts on top of any earlier one that has not yet fallen out of its way.
silt_status batches_foresee_lifts(struct batch *batches, size_t count, const struct model *model,
                                  silt_error *error)
{
    double(*balls)[4] = allocate(count, sizeof *balls); // the centre and radius
    if (!balls)
        return FAIL_MEMORY(error);
    double up[3];
    model_up(model, up);
    for (size_t i = 0; i < count; i++) {
        if (batches[i].lifts)
            bound(&batches[i].particles, balls[i], &balls[i][3]);
        for (size_t j = 0; j < i && batches[i].lifts; j++) {
            const double reach = 0.8 * (balls[i][3] + balls[j][3]); // a lump does not fill its ball
            const double above = vector_dot(balls[j], up) - vector_dot(balls[i], up);
            const double aside = pow(vector_distance(balls[i], balls[j]), 2) - above * above;
            const double fallen =
                vector_length(model->gravity) * pow(batches[i].at - batches[j].at, 2) / 2;
            if (batches[j].lifts && aside < reach * reach)
                batches[i].likely_lift =
                    fmax(batches[i].likely_lift,
                         above + batches[j].likely_lift - fallen + sqrt(reach * reach - aside));
        }
    }
    free(balls);
    return SILT_OK;
}

silt_status batch_join(struct batch *batch, const struct model *model, size_t first_id,
                       struct particles *particles, size_t *skipped, silt_error *error)
{
    const size_t first = particles->count;
    const size_t offered = batch->particles.count;
    if (first == 0) {
        TRY(extras_copy(&particles->extras, &batch->particles.extras, error));
        TRY(assembly_copy(&particles->assembly, &batch->particles.assembly, error));
        particles_free(particles);
        *particles = batch->particles;
        batch->particles = (struct particles){0};
    } else {
        bool lifted = false;
        if (batch->lifts)
            TRY(batch_lift(batch, model, particles, &lifted, error));
        TRY(particles_append(particles, &batch->particles, error));
        particles_free(&batch->particles);
        if (batch->clear && !lifted)
            TRY(give_way(particles, first, &model->space, error));
    }
    *skipped = first + offered - particles->count;
    TRY(particles_add_field(particles, FIELD_ID, 1, error));
    for (size_t i = first; i < particles->count; i++)
        *particles_row(particles, FIELD_ID, i) = (double)(first_id + i - first);
    return SILT_OK;
}
