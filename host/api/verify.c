// Compares a device with the reference. Runs diverge by chaos, so at each of several points both
// start afresh from the device's state, and go only a short way.
#include <string.h>

#include "api/simulation.h"
#include "base/memory.h"

enum {
    POINTS = 4,
    STEPS = 20
};

// The root mean square of the difference, over that of the quantity.
static const struct {
    const char *name;
    double tolerance;
} ERRORS[] = {{"force_error", 1e-4},
              {"velocity_error", 1e-3},
              {"position_error", 1e-3},
              {"count_error", 1e-3}};

enum side {
    DEVICE,
    REFERENCE
};

struct trial {
    silt_simulation *sides[2];
    struct particles before[2];
    struct particles after[2];
    double count_error;
};

// The root mean square of a - b over the first `count` rows; b may be NULL.
static double spread(const struct particles *a, const struct particles *b, enum field field,
                     size_t count)
{
    double sum = 0;
    for (size_t k = 0; k < 3 * count && a->values[field]; k++) {
        const double difference = a->values[field][k] - (b ? b->values[field][k] : 0);
        sum += difference * difference;
    }
    return count ? sqrt(sum / (double)count) : 0;
}

// In a crystal or a heap at rest, the forces cancel. The error is then measured against one of
// them: the weight, or a pair's ε/σ.
static void typical_scales(const struct model *model, const struct particles *particles,
                           double *force, double *acceleration)
{
    *force = *acceleration = 0;
    for (size_t i = 0; i < particles->count; i++) {
        const double mass = *particles_row(particles, FIELD_MASS, i);
        const double radius = *particles_row(particles, FIELD_RADIUS, i);
        const double own =
            mass * vector_length(model->gravity) +
            *particles_get(particles, FIELD_EPSILON, i) / (2 * radius * model->pair.sigma_scale);
        *force += own / (double)particles->count;
        *acceleration += own / mass / (double)particles->count;
    }
}

// A piece's springs are as stiff as the step allows, and act on the rounding of its orientation: a
// part in 10⁸ of its size. This is the force that they would give for a part in 5,000.
static double piece_force_scale(const struct model *model, const struct rig *rig, size_t count)
{
    double sum = 0;
    for (size_t k = 0; k < rig->grain_count; k++)
        sum += pow(rig->grains[k].mass * vector_length(rig->grains[k].place), 2);
    return sum > 0 ? 2e-4 * sqrt(sum / (double)count) / (model->dt * model->dt) : 0;
}

static double relative(double difference, double size, double least)
{
    return difference == 0 ? 0 : difference / fmax(size, least);
}

static void measure(const struct model *model, const struct trial *trial, double errors[3])
{
    const struct particles *before = trial->before;
    const struct particles *after = trial->after;
    const size_t count = before[DEVICE].count;
    const double time = STEPS * model->dt;
    double force = 0;
    double acceleration = 0;
    typical_scales(model, &before[REFERENCE], &force, &acceleration);
    force += piece_force_scale(model, &before[REFERENCE].assembly.rig, count);
    const double speed =
        fmax(spread(&before[REFERENCE], NULL, FIELD_VELOCITY, count), acceleration * time);
    errors[0] = relative(model_uses(model, FIELD_FORCE)
                             ? spread(&before[DEVICE], &before[REFERENCE], FIELD_FORCE, count)
                             : 0,
                         spread(&before[REFERENCE], NULL, FIELD_FORCE, count), force);
    errors[1] = relative(spread(&after[DEVICE], &after[REFERENCE], FIELD_VELOCITY, count),
                         spread(&after[REFERENCE], NULL, FIELD_VELOCITY, count), speed);
    errors[2] = relative(spread(&after[DEVICE], &after[REFERENCE], FIELD_POSITION, count),
                         spread(&after[REFERENCE], &before[REFERENCE], FIELD_POSITION, count),
                         fmax(acceleration * time * time / 2, 1e-3 * model->census.typical_radius));
}

// Keeps the rows whose ids are in all four sets. A particle that dies on one side may, by rounding,
// die a step later on the other.
static silt_status keep_common(struct trial *trial, silt_error *error)
{
    struct particles *const sets[4] = {&trial->before[DEVICE], &trial->before[REFERENCE],
                                       &trial->after[DEVICE], &trial->after[REFERENCE]};
    const size_t counts[2] = {sets[2]->count, sets[3]->count};
    for (int round = 0; round < 7; round++) { // each learns from the one before, twice round
        struct particles *set = sets[(round + 1) % 4];
        const struct particles *other = sets[round % 4];
        bool *missing = allocate(set->count, sizeof *missing);
        if (!missing)
            return FAIL_MEMORY(error);
        for (size_t i = 0, j = 0; i < set->count; i++) {
            while (j < other->count && other->values[FIELD_ID][j] < set->values[FIELD_ID][i])
                j++;
            missing[i] =
                j == other->count || other->values[FIELD_ID][j] != set->values[FIELD_ID][i];
        }
        const silt_status status = particles_remove(set, missing, error);
        free(missing);
        TRY(status);
    }
    trial->count_error =
        fmax(fabs((double)counts[0] - (double)counts[1]) - 1, 0) / fmax((double)counts[1], 1);
    return SILT_OK;
}

static silt_status run_trial(silt_simulation *simulation, struct trial *trial, silt_error *error)
{
    for (int side = DEVICE; side <= REFERENCE; side++) {
        silt_options options = SILT_OPTIONS_INIT;
        options.device = side == DEVICE ? simulation->device : "reference";
        options.kernels = side == DEVICE ? simulation->backend->kernels : NULL;
        TRY(silt_simulation_copy(simulation, &options, &trial->sides[side], error));
        TRY(simulation_read(trial->sides[side], &trial->before[side], error));
        // With none of the events that come between steps.
        struct backend *backend = trial->sides[side]->backend;
        TRY(backend->operations->advance(backend, STEPS, error));
        TRY(simulation_read(trial->sides[side], &trial->after[side], error));
    }
    return model_is_transient(&simulation->plan.model) ? keep_common(trial, error) : SILT_OK;
}

static silt_status compare_here(silt_simulation *simulation, tree *points, bool *passed,
                                silt_error *error)
{
    struct trial trial = {0};
    const silt_status status = run_trial(simulation, &trial, error);
    if (status == SILT_OK) {
        double errors[LENGTH(ERRORS)] = {[3] = trial.count_error};
        measure(&simulation->plan.model, &trial, errors);
        tree *point = tree_add(points, NULL, SILT_MAP);
        tree_add_number(point, "step", (double)simulation->step);
        tree_add_number(point, "particles", (double)simulation->backend->count);
        for (size_t k = 0; k < LENGTH(ERRORS); k++) {
            tree_add_number(point, ERRORS[k].name, errors[k]);
            *passed &= errors[k] <= ERRORS[k].tolerance;
        }
    }
    for (int side = DEVICE; side <= REFERENCE; side++) {
        silt_simulation_free(trial.sides[side]);
        particles_free(&trial.before[side]);
        particles_free(&trial.after[side]);
    }
    return status;
}

static silt_status verify(silt_simulation *simulation, tree *root, silt_error *error)
{
    if (strcmp(simulation->device, "reference") == 0)
        return FAIL(error, SILT_BAD_INPUT,
                    "verifying compares an OpenCL device with the reference; choose one");
    tree_add_text(root, "device", simulation->backend->device_name);
    tree_add_text(root, "kernels", simulation->backend->kernels);
    tree *points = tree_add(root, "points", SILT_LIST);
    const int64_t first = simulation->step;
    const int64_t length = simulation->plan.model.schedule.steps - first;
    struct pace pace = {0};
    bool passed = true;
    for (int point = 0; point < POINTS; point++) {
        const int64_t step = first + length * point / (POINTS - 1);
        if (point > 0 && step <= simulation->step)
            continue;
        TRY(simulation_step_to(simulation, step, &pace, error));
        TRY(compare_here(simulation, points, &passed, error));
    }
    tree *tolerances = tree_add(root, "tolerances", SILT_MAP);
    for (size_t k = 0; k < LENGTH(ERRORS); k++)
        tree_add_number(tolerances, ERRORS[k].name, ERRORS[k].tolerance);
    tree_add_boolean(root, "passed", passed);
    return SILT_OK;
}

silt_status silt_simulation_verify(silt_simulation *simulation, silt_report **report,
                                   silt_error *error)
{
    tree *root = tree_create(SILT_MAP);
    return tree_finish(root, verify(simulation, root, error), report, error);
}
