// What pieces are like to touch: their bounce, and the pair force that mud feels from them.
#include "pieces/internal.h"

static const double MOST_DAMPING_RATIO = 2; // a restitution of 0.05

// Of a spring and dashpot that cannot pull (Schwager and Pöschel, 2008).
static double restitution_of(double ratio)
{
    if (ratio == 1)
        return exp(-2);
    return exp(-2 * ratio * (ratio < 1 ? acos(ratio) : acosh(ratio)) /
               sqrt(fabs(1 - ratio * ratio)));
}

void pieces_convert_restitution(struct description *scene)
{
    struct material *materials = scene->materials.items;
    for (struct material *material = materials; material < materials + scene->materials.count;
         material++) {
        if (!given(material->restitution))
            continue;
        double range[2] = {0, MOST_DAMPING_RATIO};
        for (int halving = 0; halving < 40; halving++) {
            const double middle = (range[0] + range[1]) / 2;
            range[restitution_of(middle) < material->restitution] = middle;
        }
        material->surface.damping_ratio = range[0];
        material->restitution = NAN;
    }
}

// The means over the grains that have a pair force, as they are born. ε is 0 if there are none.
static struct coating usual_mud(const struct plan *plan)
{
    const struct model *model = &plan->model;
    struct coating usual = {0};
    double count = 0;
    FOR_PARTICLES (plan) {
        const struct substance *substance = grain_substance(model, particles, i);
        const double radius = *particles_row(particles, FIELD_RADIUS, i);
        const double epsilon = substance_epsilon(
            substance, given_or(*particles_get(particles, FIELD_WATER, i), 1), radius);
        if (epsilon == 0 || grain_is_of_piece(particles, i))
            continue;
        const double damping = substance_damping(substance, &model->pair, epsilon, radius,
                                                 *particles_row(particles, FIELD_MASS, i));
        usual.epsilon += (epsilon - usual.epsilon) / ++count;
        usual.damping += (damping - usual.damping) / count;
    }
    return usual;
}

// Over the sum of two radii, how far the smallest grain is from the coarsest lining's grains when
// it lies on the face between four of them.
static double patch_range(const struct plan *plan)
{
    const struct rig *rig = &plan->model.pieces.rig;
    const struct provenance_of_piece *origins = plan->workshop->origins.items;
    double smallest = INFINITY;
    double coarsest = 0;
    for (size_t p = 0; p < rig->piece_count; p++) {
        const struct piece_keys *keys = workshop_entry(plan->workshop, origins[p].entry);
        const bool cut = given(keys->cells) || keys->sites.count; // its slivers are not worth it
        const double radius =
            fmax(rig->grains[rig->pieces[p].first_grain].radius, cut ? keys->grain_radius : 0);
        smallest = fmin(smallest, radius);
        coarsest = rig->pieces[p].first_patch ? fmax(coarsest, radius) : coarsest;
    }
    if (plan->model.pieces.harvest_count)
        smallest = 0;
    return coarsest > 0 ? 1.01 * sqrt(1 + 2 * pow(coarsest / (coarsest + smallest), 2)) : 1;
}

silt_status pieces_coat(const struct description *scene, struct plan *plan, silt_error *error)
{
    struct model *model = &plan->model;
    if (!model->needs.pieces)
        return SILT_OK;
    const struct coating mud = usual_mud(plan);
    model->pieces.paired = mud.epsilon > 0 || model->needs.bonds || model->needs.soaking;
    if (!model->pieces.paired)
        model->list_range = 1;
    model->list_range = fmax(model->list_range, patch_range(plan));
    for (size_t entry = 0; entry < scene->pieces.count; entry++) {
        const struct piece_keys *keys = workshop_entry(plan->workshop, entry);
        const struct material *material =
            (const struct material *)scene->materials.items + keys->species;
        struct substance *substance = &model->substances[keys->species];
        if (given(keys->at) && !model->needs.bonds)
            return REJECT(keys->node, error,
                          "no grains can bond, so there will be no fragments; give their material "
                          "a `bonds` block or a preset");
        if (plan->largest_volumes[keys->species] > 0) {
            if (mud.epsilon > 0 && substance->strength_dry == 0)
                return REJECT(document_key(keys->node, "material"), error,
                              "loose grains of '%s' have no pair force, so mud would pass through "
                              "this piece too; give it a material of its own",
                              keys->material);
            continue;
        }
        const bool stress = given(material->cohesion[DRY]);
        const double own = stress ? material->cohesion[DRY] : material->epsilon[DRY];
        substance->is_stress = stress;
        substance->strength_dry = mud.epsilon > 0 ? given_or(own, mud.epsilon) : 0;
        substance->strength_wet = substance->strength_dry;
        substance->damping = mud.damping;
    }
    return SILT_OK;
}
