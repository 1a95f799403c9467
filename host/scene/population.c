// Emits all of a scene's particles ahead of time, and settles which fields they need.
#include "base/memory.h"
#include "scene/stages.h"

// Joins all that is born at time 0 into the first batch.
static silt_status emit_batches(const struct description *scene, struct plan *plan,
                                silt_error *error)
{
    plan->batches = allocate(scene->emitters.count + 1, sizeof *plan->batches);
    if (!plan->batches)
        return FAIL_MEMORY(error);
    struct batch *first = &plan->batches[plan->batch_count++];
    first->clear = true;
    const struct emission emission = {scene, &plan->model, plan->warnings};
    for (size_t i = 0; i < scene->emitters.count; i++) {
        struct batch *batch = &plan->batches[plan->batch_count++];
        TRY(emit_batch(&emission, i, batch, error));
        if (batch->at > 0)
            continue;
        size_t skipped = 0;
        TRY(batch_join(batch, &plan->model.space, &first->particles, &skipped, error));
        if (skipped && given(((const struct emitter *)scene->emitters.items)[i].count))
            document_warn(plan->warnings, ((const struct emitter *)scene->emitters.items)[i].node,
                          "%zu of its grains are left out, where earlier ones are in the way",
                          skipped);
        first->clear &= batch->clear;
        plan->batch_count--;
        *batch = (struct batch){0};
    }
    return SILT_OK;
}

static void choose_fields(struct description *scene, struct plan *plan)
{
    struct model *model = &plan->model;
    struct name_set *asked = &scene->output.fields;
    bool used[FIELD_COUNT] = {
        [FIELD_ID] = true,     [FIELD_POSITION] = true, [FIELD_VELOCITY] = true,
        [FIELD_RADIUS] = true, [FIELD_MASS] = true,     [FIELD_SPECIES] = true};
    for (size_t i = 0; i < plan->batch_count; i++)
        for (int field = 0; field < FIELD_COUNT; field++)
            used[field] |= plan->batches[i].particles.values[field] != NULL;
    used[FIELD_GRAIN_RADIUS] = used[FIELD_WATER];
    used[FIELD_SHEAR] = model->plane_count > 0;
    used[FIELD_FORCE] = used[FIELD_EPSILON] || used[FIELD_SHEAR];

    for (int field = 0; field < FIELD_COUNT; field++) {
        const bool written = field == FIELD_ID || field == FIELD_POSITION ||
                             (asked->present ? asked->bits >> field & 1
                                             : used[field] && FIELDS[field].traits & TRAIT_USUAL);
        model->output.fields[field] = written;
        asked->bits |= (uint64_t)written << field;
        if (used[field] || written)
            model->width[field] =
                field == FIELD_SHEAR ? 2 * model->plane_count : FIELDS[field].width;
    }
    asked->present = true;
    model->output.double_precision = scene->output.precision == PRECISION_DOUBLE;
}

// Gives a batch exactly the model's fields.
static silt_status conform(const struct model *model, struct particles *particles,
                           silt_error *error)
{
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (model_uses(model, field))
            TRY(particles_add_field(particles, field, model->width[field], error));
        else
            particles_drop_field(particles, field);
    }
    for (size_t i = 0; i < particles->count && model_uses(model, FIELD_REST); i++)
        for (int axis = 0; axis < 3; axis++)
            particles_row(particles, FIELD_REST, i)[axis] =
                particles_row(particles, FIELD_POSITION, i)[axis];
    particles_apply_fallbacks(particles);
    return SILT_OK;
}

static void widen(struct range *range, double value)
{
    range->low = range->high > 0 ? fmin(range->low, value) : value;
    range->high = fmax(range->high, value);
}

static void note_place(struct model *model, const double point[3])
{
    for (int axis = 0; axis < 3; axis++)
        model->census.farthest =
            fmax(model->census.farthest, fabs(point[axis] - model->space.origin[axis]));
}

static void take_census(struct plan *plan)
{
    struct census *census = &plan->model.census;
    struct range radius = {0, 0};
    struct range mass = {0, 0};
    for (const struct batch *batch = plan->batches; batch < plan->batches + plan->batch_count;
         batch++) {
        const struct particles *particles = &batch->particles;
        census->count += (double)particles->count;
        for (size_t i = 0; i < particles->count; i++) {
            widen(&radius, *particles_row(particles, FIELD_RADIUS, i));
            widen(&mass, *particles_row(particles, FIELD_MASS, i));
            note_place(&plan->model, particles_row(particles, FIELD_POSITION, i));
            census->quadratic_drag |= *particles_get(particles, FIELD_AIRRESIST, i) > 0 &&
                                      *particles_get(particles, FIELD_DRAGEXP, i) > 1;
            if (*particles_get(particles, FIELD_EPSILON, i) > 0) {
                widen(&census->paired_radius, *particles_row(particles, FIELD_RADIUS, i));
                widen(&census->paired_epsilon, *particles_row(particles, FIELD_EPSILON, i));
            }
        }
    }
    for (int p = 0; p < plan->model.plane_count; p++)
        note_place(&plan->model, plan->model.planes[p].point);
    census->typical_radius = sqrt(radius.low) * sqrt(radius.high);
    census->typical_mass = sqrt(mass.low) * sqrt(mass.high);
}

static silt_status check_census(const struct description *scene, const struct model *model,
                                silt_error *error)
{
    const tree *emitters = document_key(scene->node, "emitters");
    if (model->census.count > MOST_PARTICLES)
        return REJECT(emitters, error, "%.0f particles are more than the limit of %d",
                      model->census.count, MOST_PARTICLES);
    if (model->census.count > 0 && model->census.farthest > 1e12 * model->census.typical_radius)
        return REJECT(emitters, error,
                      "the scene reaches %g from the origin, over 10^12 times the grains' radius, "
                      "where not even a double can place them",
                      model->census.farthest);
    const double cutoff =
        2 * model->census.paired_radius.high * model->pair.sigma_scale * model->pair.cutoff;
    for (int axis = 0; axis < 3; axis++) {
        const double period = model->space.period[axis];
        if (period > 0 && period < 2 * cutoff * (1 - 1e-12))
            return REJECT(scene->domain.node, error,
                          "the period along %c is %g, but must be at least twice the longest pair "
                          "cutoff: %g",
                          'x' + axis, period, 2 * cutoff);
    }
    return SILT_OK;
}

silt_status population_compile(struct description *scene, struct plan *plan, silt_error *error)
{
    TRY(emit_batches(scene, plan, error));
    choose_fields(scene, plan);
    for (size_t i = 0; i < plan->batch_count; i++)
        TRY(conform(&plan->model, &plan->batches[i].particles, error));
    take_census(plan);
    if (plan->model.census.count == 0)
        document_warn(plan->warnings, document_key(scene->node, "emitters"),
                      "the scene has no particles");
    if (plan->model.census.paired_radius.high > 0 &&
        plan->model.census.farthest > 2e8 * plan->model.census.paired_radius.high)
        document_warn(plan->warnings, document_key(scene->node, "emitters"),
                      "the scene reaches over 10^8 grain diameters from the origin, so a device "
                      "will be slower and less precise");
    return check_census(scene, &plan->model, error);
}
