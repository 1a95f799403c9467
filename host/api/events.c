// What happens between steps: births, then the fracture, then erosion. All but erosion to dust take
// the state to the host and back.
#include "api/simulation.h"
#include "base/memory.h"
#include "model/fracture.h"
#include "pieces/pieces.h"

static silt_status load(silt_simulation *simulation, struct particles *particles, silt_error *error)
{
    return simulation->backend->operations->load(simulation->backend, particles, simulation->step,
                                                 error);
}

static int64_t next_birth(const silt_simulation *simulation)
{
    const struct plan *plan = &simulation->plan;
    return simulation->next_batch < plan->batch_count ? plan->batches[simulation->next_batch].step
                                                      : INT64_MAX;
}

// The first at or after a step.
static int64_t next_erosion(const struct erosion *erosion, int64_t step)
{
    if (erosion->rounds == 0)
        return INT64_MAX;
    const int64_t round = step > erosion->first_step
                              ? (step - erosion->first_step - 1) / erosion->steps_apart + 1
                              : 0;
    return round < erosion->rounds ? erosion->first_step + round * erosion->steps_apart : INT64_MAX;
}

int64_t events_next_step(const silt_simulation *simulation)
{
    const struct model *model = &simulation->plan.model;
    int64_t next = next_erosion(&model->erosion, simulation->step + 1);
    if (next_birth(simulation) < next)
        next = next_birth(simulation);
    for (size_t k = 0; k < model->pieces.harvest_count; k++) {
        const int64_t step = (int64_t)piece_harvest_step(&model->pieces.harvests[k], model->dt);
        next = step > simulation->step && step < next ? step : next;
    }
    return model->fracture.cells && !simulation->sites && model->fracture.step < next
               ? model->fracture.step
               : next;
}

// Where the others would be by now could not be known when the scene was checked.
static silt_status check_newcomers(const silt_simulation *simulation, struct batch *batch,
                                   const struct particles *particles, size_t first_new,
                                   silt_error *error)
{
    struct closest closest;
    TRY(overlap_find(&simulation->plan.model, particles, first_new, &closest, error));
    silt_error note;
    const enum overlap overlap = overlap_describe(&simulation->plan.model, &closest, &note);
    error_set(&note, "emitters.%zu, at step %lld: %s", batch->emitter, (long long)simulation->step,
              note.message);
    batch->crowded |= overlap != OVERLAP_SLIGHT;
    if (overlap == OVERLAP_TOTAL)
        return FAIL(error, SILT_UNSTABLE, "%s", note.message);
    if (overlap == OVERLAP_DEEP)
        simulation_warn(simulation, note.message);
    return SILT_OK;
}

static silt_status give_birth(silt_simulation *simulation, struct particles *particles,
                              silt_error *error)
{
    TRY(simulation_read(simulation, particles, error));
    while (next_birth(simulation) <= simulation->step) {
        struct batch *batch = &simulation->plan.batches[simulation->next_batch++];
        const size_t first_new = particles->count;
        size_t skipped = 0;
        size_t displaced = 0;
        if (batch->clear && !batch->lifts)
            TRY(pieces_displace(&particles->assembly, &simulation->plan.model.space,
                                &batch->particles, &displaced, error));
        const int64_t first_id =
            backend_born(simulation->backend, &simulation->plan.model, simulation->step);
        TRY(batch_join(batch, &simulation->plan.model, (size_t)first_id, particles, &skipped,
                       error));
        simulation->tally.emitted += particles->count - first_new;
        skipped += displaced;
        if (first_new > 0 && !batch->clear) {
            TRY(overlap_relax(&simulation->plan.model, batch->at, particles, first_new, error));
            TRY(check_newcomers(simulation, batch, particles, first_new, error));
        }
        if (skipped) {
            silt_error warning;
            error_set(&warning,
                      "emitters.%zu: %zu of its grains are left out, where others are in the way",
                      batch->emitter, skipped);
            simulation_warn(simulation, warning.message);
        }
    }
    return load(simulation, particles, error);
}

static silt_status fracture(silt_simulation *simulation, struct particles *particles,
                            silt_error *error)
{
    const struct model *model = &simulation->plan.model;
    simulation->sites = allocate(3 * model->fracture.cells, sizeof *simulation->sites);
    if (!simulation->sites)
        return FAIL_MEMORY(error);
    TRY(simulation_read(simulation, particles, error));
    TRY(fracture_apply(model, particles, simulation->sites, error));
    return load(simulation, particles, error);
}

static silt_status harvest(silt_simulation *simulation, size_t index, struct particles *particles,
                           silt_error *error)
{
    TRY(simulation_read(simulation, particles, error));
    const size_t before = particles->assembly.rig.piece_count;
    size_t endless = 0;
    TRY(pieces_harvest(&simulation->plan.model, index, particles, &endless, error));
    if (endless) {
        silt_error warning;
        error_set(&warning,
                  "%zu of the fragments for '%s' close round the periodic box, so they stay mud",
                  endless, simulation->plan.model.pieces.harvests[index].name);
        simulation_warn(simulation, warning.message);
    } else if (particles->assembly.rig.piece_count == before) {
        silt_error warning;
        error_set(&warning, "'%s' has no pieces: at step %lld no fragment is large enough",
                  simulation->plan.model.pieces.harvests[index].name, (long long)simulation->step);
        simulation_warn(simulation, warning.message);
    }
    return load(simulation, particles, error);
}

static silt_status remove_dust(silt_simulation *simulation, struct particles *particles,
                               silt_error *error)
{
    TRY(simulation_read(simulation, particles, error));
    bool *dust = allocate(particles->count, sizeof *dust);
    if (!dust)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < particles->count; i++) {
        dust[i] = *particles_row(particles, FIELD_PHASE, i) == PHASE_DUST;
        simulation->eroded += dust[i];
    }
    const silt_status status = particles_remove(particles, dust, error);
    free(dust);
    TRY(status);
    return load(simulation, particles, error);
}

static silt_status apply(silt_simulation *simulation, struct particles *particles,
                         silt_error *error)
{
    const struct model *model = &simulation->plan.model;
    struct backend *backend = simulation->backend;
    if (next_birth(simulation) <= simulation->step)
        TRY(give_birth(simulation, particles, error));
    if (model->fracture.cells && model->fracture.step == simulation->step)
        TRY(fracture(simulation, particles, error));
    for (size_t k = 0; k < model->pieces.harvest_count; k++)
        if (piece_harvest_step(&model->pieces.harvests[k], model->dt) == (double)simulation->step)
            TRY(harvest(simulation, k, particles, error));
    if (next_erosion(&model->erosion, simulation->step) != simulation->step)
        return SILT_OK;
    struct totals totals;
    TRY(backend->operations->erode(backend, error));
    TRY(backend->operations->total(backend, &totals, error));
    return model->erosion.remove && totals.dust_count > 0
               ? remove_dust(simulation, particles, error)
               : SILT_OK;
}

silt_status events_apply(silt_simulation *simulation, silt_error *error)
{
    struct particles particles = {0};
    const silt_status status = apply(simulation, &particles, error);
    particles_free(&particles);
    return status;
}
