// Emits all of a scene's particles ahead of time, and settles which fields they need.
#include <string.h>

#include "base/memory.h"
#include "model/grain.h"
#include "pieces/pieces.h"
#include "scene/stages.h"

// A stream gives its pool `copies` times.
static void note_volumes(const struct particles *particles, double copies, struct plan *plan)
{
    double volumes[MOST_MATERIALS] = {0};
    double counts[MOST_MATERIALS] = {0};
    for (size_t i = 0; i < particles->count; i++) {
        const int m = (int)*particles_row(particles, FIELD_SPECIES, i);
        volumes[m] += ball_volume(*particles_row(particles, FIELD_RADIUS, i));
        counts[m]++;
    }
    for (int m = 0; m < MOST_MATERIALS; m++) {
        if (copies * volumes[m] > plan->largest_volumes[m]) {
            plan->largest_volumes[m] = copies * volumes[m];
            plan->grain_diameters[m] = cbrt(volumes[m] / counts[m] / ball_volume(0.5));
        }
    }
}

// Joins all that is born at time 0 into the first batch.
static silt_status emit_drop(const struct emission *emission, size_t index, size_t drop,
                             struct plan *plan, silt_error *error)
{
    struct emitter *emitter = (struct emitter *)emission->scene->emitters.items + index;
    struct batch *first = plan->batches;
    struct batch *batch = &plan->batches[plan->batch_count++];
    TRY(emit_batch(emission, index, drop, batch, error));
    TRY(groups_assign(emitter, &plan->model, &batch->particles, error));
    emitter->row_count = batch->particles.count;
    const double flowed =
        track_integral(&emitter->stream.rate, emitter->at, emitter->at + emitter->stream.duration);
    note_volumes(&batch->particles, flowed > 0 ? flowed / (double)batch->particles.count : 1, plan);
    if (batch->streamed)
        batch->lasts = given_or(emitter->stream.duration, 0);
    if (batch->at > 0 || batch->streamed)
        return SILT_OK;
    emitter->first_row = first->particles.count;
    const struct assembly pieces = workshop_assembly(plan->workshop);
    if (batch->clear)
        TRY(pieces_displace(&pieces, &plan->model.space, &batch->particles, &(size_t){0}, error));
    size_t skipped = 0;
    TRY(batch_join(batch, &plan->model, first->particles.count, &first->particles, &skipped,
                   error));
    emitter->row_count -= skipped;
    if (skipped && (given(emitter->count) || emitter->type == EMITTER_CLUMP))
        document_warn(plan->warnings, emitter->node,
                      "%zu of its grains are left out, where earlier ones are in the way", skipped);
    first->clear &= batch->clear;
    plan->batch_count--;
    *batch = (struct batch){0};
    return SILT_OK;
}

static int compare_times(const void *first, const void *second)
{
    const struct batch *a = first;
    const struct batch *b = second;
    return a->at != b->at ? COMPARE(a->at, b->at) : batch_compare_sources(a, b);
}

silt_status population_emit(const struct description *scene, struct plan *plan, silt_error *error)
{
    const struct emitter *emitters = scene->emitters.items;
    size_t batches = 1;
    for (size_t i = 0; i < scene->emitters.count; i++)
        batches += emitter_drops(&emitters[i]);
    plan->batches = allocate(batches, sizeof *plan->batches);
    if (!plan->batches)
        return FAIL_MEMORY(error);
    plan->batches[plan->batch_count++].clear = true;
    const struct emission emission = {scene, &plan->model, plan->warnings, &plan->room};
    for (size_t i = 0; i < scene->emitters.count; i++)
        for (size_t drop = 0; drop < emitter_drops(&emitters[i]); drop++)
            TRY(emit_drop(&emission, i, drop, plan, error));
    qsort(plan->batches + 1, plan->batch_count - 1, sizeof *plan->batches, compare_times);
    return batches_foresee_lifts(plan->batches, plan->batch_count, &plan->model, error);
}

// Stores a value, adding its field only once one is not zero.
static silt_status store(struct particles *particles, enum field field, size_t i, double value,
                         silt_error *error)
{
    if (!(value > 0))
        return SILT_OK;
    TRY(particles_add_field(particles, field, 1, error));
    *particles_row(particles, field, i) = value;
    return SILT_OK;
}

static double own_or(const struct particles *particles, enum field field, size_t i, double fallback)
{
    return particles->values[field] ? given_or(*particles_row(particles, field, i), fallback)
                                    : fallback;
}

static silt_status apply_substance(const struct model *model, struct particles *particles, size_t i,
                                   silt_error *error)
{
    const struct substance *substance = grain_substance(model, particles, i);
    const double water = given_or(*particles_get(particles, FIELD_WATER, i), 1);
    const double radius = *particles_row(particles, FIELD_RADIUS, i);
    const double mass = *particles_row(particles, FIELD_MASS, i);
    // A grain from a frame has a past.
    const double phase = own_or(particles, FIELD_PHASE, i,
                                water < substance->bonds.set_below ? PHASE_SETTING : PHASE_WET);
    const double epsilon = substance_epsilon(substance, water, radius) *
                           (phase == PHASE_DUST ? model->erosion.dust_cohesion : 1);
    TRY(store(particles, FIELD_VISCOSITY, i,
              (substance->viscosity +
               substance->viscous_rate * own_or(particles, FIELD_BIRTH_MASS, i, mass)) *
                  own_or(particles, FIELD_BIRTH_WATER, i, water),
              error));
    TRY(store(particles, FIELD_EPSILON, i, epsilon, error));
    TRY(store(particles, FIELD_PHASE, i, phase, error));
    return store(particles, FIELD_DAMPING, i,
                 substance_damping(substance, &model->pair, epsilon, radius, mass), error);
}

// What grains may come to need, whatever they have at birth.
static void add_drying_fields(const struct description *scene, const struct plan *plan,
                              bool used[FIELD_COUNT])
{
    const struct model *model = &plan->model;
    used[FIELD_WATER] = used[FIELD_BIRTH_WATER] = used[FIELD_PHASE] = true;
    used[FIELD_EXPOSED] = model->needs.soaking;
    used[FIELD_FRAGMENT] = model->needs.bonds;
    used[FIELD_DAMPING] |= model->needs.bonds; // bonds read the velocities that pair damping does
    used[FIELD_CELL] = used[FIELD_CELL_OFFSET] = model->fracture.cells > 0;
    bool sticky_collider = false;
    for (size_t i = 0; i < scene->colliders.count; i++)
        sticky_collider |=
            surface_is_sticky(&((const struct collider *)scene->colliders.items)[i].surface);
    for (int m = 0; m < model->material_count; m++) {
        const struct substance *substance = &model->substances[m];
        const bool sticky =
            sticky_collider ||
            surface_is_sticky(&((const struct material *)scene->materials.items)[m].surface);
        used[FIELD_GRIP] |= sticky && substance->bonds.set_below > 1 && model->obstacle_count > 0;
        used[FIELD_BIRTH_MASS] |= substance->mass_follows_water;
        used[FIELD_EPSILON] |= substance_is_listed(substance);
        used[FIELD_DAMPING] |=
            substance_is_listed(substance) && substance->damping + substance->damping_ratio > 0;
    }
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
    if (model->needs.drying)
        add_drying_fields(scene, plan, used);
    used[FIELD_GRAIN_RADIUS] = used[FIELD_WATER];
    used[FIELD_FORCE] = used[FIELD_EPSILON] || model->obstacle_count > 0;
    bool hidden[FIELD_COUNT] = {0};
    toolkit_add_fields(plan, used, hidden);

    for (int field = 0; field < FIELD_COUNT; field++) {
        const bool written = field == FIELD_ID || field == FIELD_POSITION ||
                             (field == FIELD_PIECE && used[field]) ||
                             (asked->present ? asked->bits >> field & 1
                                             : used[field] && FIELDS[field].traits & TRAIT_USUAL);
        model->output.fields[field] = written;
        asked->bits |= (uint64_t)written << field;
        if (used[field] || hidden[field] || written)
            model->width[field] = FIELDS[field].width;
    }
    model->width[FIELD_SPEED_GAINED] = model->toolkit.turn_count;
    if (model_uses(model, FIELD_LIFE)) // even if only the frames ask for it
        model->width[FIELD_AGE] = 1;
    asked->present = true;
    for (int k = 0; k < BOND_OUTPUTS && model->needs.bonds; k++)
        model->output.bonds[k] = scene->output.bonds.bits >> k & (k == BOND_PAIRS ? UINT64_MAX : 1);
    model->output.double_precision = scene->output.precision == PRECISION_DOUBLE;
}

// Gives a batch exactly the model's fields.
static silt_status conform(const struct model *model, struct particles *particles,
                           silt_error *error)
{
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (model_stores(model, field))
            TRY(particles_add_field(particles, field, model->width[field], error));
        else
            particles_drop_field(particles, field);
    }
    static const enum field copies[][2] = {{FIELD_REST, FIELD_POSITION},
                                           {FIELD_BIRTH_WATER, FIELD_WATER},
                                           {FIELD_BIRTH_MASS, FIELD_MASS}};
    for (size_t k = 0; k < LENGTH(copies); k++) {
        double *to = particles->values[copies[k][0]];
        const double *from = particles->values[copies[k][1]];
        for (size_t i = 0; to && from && i < particles->count * (size_t)model->width[copies[k][0]];
             i++)
            to[i] = given_or(to[i], from[i]);
    }
    // Until it is measured, so that erosion does not take a newborn lump for all surface.
    for (size_t i = 0; i < particles->count && model->needs.soaking; i++)
        *particles_row(particles, FIELD_EXPOSED, i) =
            !substance_is_listed(grain_substance(model, particles, i));
    particles_apply_fallbacks(particles);
    return SILT_OK;
}

static void widen(struct range *range, double value)
{
    range->low = fmin(range->low, value);
    range->high = fmax(range->high, value);
}

static void note_paired(struct model *model, const struct particles *particles, size_t i)
{
    struct census *census = &model->census;
    widen(&census->paired_radius, grain_largest_radius(model, particles, i));
    struct coating states[3];
    for (int k = grain_extremes(model, particles, i, states) - 1; k >= 0; k--)
        widen(&census->paired_epsilon, states[k].epsilon);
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
    struct range radius = {INFINITY, 0};
    struct range mass = radius;
    const bool windy = toolkit_has(&plan->model.toolkit, FORCES(WIND));
    census->paired_radius = census->paired_epsilon = radius;
    for (const struct batch *batch = plan->batches; batch < plan->batches + plan->batch_count;
         batch++) {
        const struct particles *particles = &batch->particles;
        census->count += (double)particles->count;
        for (size_t i = 0; i < particles->count; i++) {
            widen(&radius, *particles_row(particles, FIELD_RADIUS, i));
            widen(&mass, *particles_row(particles, FIELD_MASS, i));
            note_place(&plan->model, particles_row(particles, FIELD_POSITION, i));
            census->quadratic_drag |=
                (windy || *particles_get(particles, FIELD_AIRRESIST, i) > 0) &&
                *particles_get(particles, FIELD_DRAGEXP, i) > 1;
            if (grain_is_listed(&plan->model, particles, i))
                note_paired(&plan->model, particles, i);
        }
    }
    for (int k = 0; k < model_solid_count(&plan->model); k++)
        note_place(&plan->model, obstacle_pose(model_solid(&plan->model, k), 0, 0).origin);
    for (size_t k = 0; k < plan->model.toolkit.force_count; k++)
        note_place(&plan->model, force_at(&plan->model.toolkit.forces[k], 0, 0).position);
    if (census->count == 0)
        return;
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
    const double cutoff = 2 * model->census.paired_radius.high * model->list_range;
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
    for (struct batch *batch = plan->batches; batch < plan->batches + plan->batch_count; batch++)
        for (size_t i = 0; i < batch->particles.count; i++)
            TRY(apply_substance(&plan->model, &batch->particles, i, error));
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
