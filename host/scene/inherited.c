// Fits what grains bring from an earlier run to the materials that they have now.
#include "model/grain.h"
#include "scene/document.h"
#include "scene/stages.h"

// A phase that is not given is left to the grain's water.
static void settle_phase(const struct model *model, const struct particles *particles, size_t i)
{
    const double set_below = grain_substance(model, particles, i)->bonds.set_below;
    double *phase = particles_row(particles, FIELD_PHASE, i);
    const double water = given_or(*particles_get(particles, FIELD_WATER, i), 1);
    if (!(set_below > 1) || (*phase == PHASE_SET && water >= set_below))
        *phase = NAN;
}

static size_t dissolve_bonds(const struct model *model, struct particles *particles)
{
    const size_t count = particles->bond_count;
    particles->bond_count = 0;
    for (size_t k = 0; k < count; k++) {
        const struct bond bond = particles->bonds[k];
        bool holds = true;
        for (int end = 0; end < 2; end++)
            holds &= *particles_get(particles, FIELD_PHASE, bond.rows[end]) == PHASE_SET &&
                     substance_bonds(grain_substance(model, particles, bond.rows[end]));
        if (holds)
            particles->bonds[particles->bond_count++] = bond;
    }
    return count - particles->bond_count;
}

// m = m_b exp(w_b - w)
static silt_status recover_birth_masses(const struct model *model, struct particles *particles,
                                        silt_error *error)
{
    for (size_t i = 0; i < particles->count && particles->values[FIELD_BIRTH_WATER]; i++) {
        if (!grain_substance(model, particles, i)->mass_follows_water)
            continue;
        TRY(particles_add_field(particles, FIELD_BIRTH_MASS, 1, error));
        *particles_row(particles, FIELD_BIRTH_MASS, i) =
            *particles_row(particles, FIELD_MASS, i) *
            exp(*particles_get(particles, FIELD_WATER, i) -
                *particles_row(particles, FIELD_BIRTH_WATER, i));
    }
    return SILT_OK;
}

silt_status inherited_settle(const struct description *scene, struct plan *plan, silt_error *error)
{
    const struct model *model = &plan->model;
    size_t dissolved = 0;
    for (struct batch *batch = plan->batches; batch < plan->batches + plan->batch_count; batch++) {
        struct particles *particles = &batch->particles;
        if (!model->needs.drying) {
            particles_drop_field(particles, FIELD_PHASE);
            particles_drop_field(particles, FIELD_BIRTH_WATER);
        }
        if (!(scene->output.fields.bits >> FIELD_REST & 1))
            particles_drop_field(particles, FIELD_REST);
        for (size_t i = 0; i < particles->count && particles->values[FIELD_PHASE]; i++)
            settle_phase(model, particles, i);
        dissolved += dissolve_bonds(model, particles);
        TRY(recover_birth_masses(model, particles, error));
    }
    if (dissolved)
        document_warn(plan->warnings, document_key(scene->node, "emitters"),
                      "%zu imported bonds dissolve, since their grains' material has no `bonds` "
                      "here, or does not set at their water",
                      dissolved);
    return SILT_OK;
}
