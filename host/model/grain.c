// Applies the laws of water and of bond strength to rows.
#include "model/grain.h"

bool grain_is_listed(const struct model *model, const struct particles *particles, size_t i)
{
    if (grain_is_of_piece(particles, i) || grain_tie(particles, i) >= 0)
        return true;
    if (!model->needs.drying)
        return *particles_get(particles, FIELD_EPSILON, i) > 0;
    return substance_is_listed(grain_substance(model, particles, i));
}

double grain_fineness(const struct model *model, const struct particles *particles, size_t i)
{
    if (grain_is_of_piece(particles, i) || grain_tie(particles, i) >= 0)
        return INFINITY;
    if (!grain_is_listed(model, particles, i))
        return -1;
    return *particles_row(
        particles, particles->values[FIELD_GRAIN_RADIUS] ? FIELD_GRAIN_RADIUS : FIELD_RADIUS, i);
}

struct coating grain_coating(const struct model *model, const struct particles *particles, size_t i,
                             double water)
{
    const struct substance *substance = grain_substance(model, particles, i);
    struct coating coating = {*particles_row(particles, FIELD_GRAIN_RADIUS, i) * water,
                              *particles_row(particles, FIELD_MASS, i)};
    if (substance->mass_follows_water)
        coating.mass = *particles_row(particles, FIELD_BIRTH_MASS, i) *
                       exp(*particles_row(particles, FIELD_BIRTH_WATER, i) - water);
    coating.epsilon = substance_epsilon(substance, water, coating.radius);
    if (*particles_row(particles, FIELD_PHASE, i) == PHASE_DUST)
        coating.epsilon *= model->erosion.dust_cohesion;
    coating.damping =
        substance_damping(substance, &model->pair, coating.epsilon, coating.radius, coating.mass);
    return coating;
}

int grain_extremes(const struct model *model, const struct particles *particles, size_t i,
                   struct coating extremes[3])
{
    int count = 0;
    extremes[count++] = (struct coating){
        *particles_row(particles, FIELD_RADIUS, i), *particles_row(particles, FIELD_MASS, i),
        *particles_get(particles, FIELD_EPSILON, i), *particles_get(particles, FIELD_DAMPING, i)};
    if (model->needs.drying)
        extremes[count++] = grain_coating(model, particles, i, 1);
    if (model->needs.swelling)
        extremes[count++] =
            grain_coating(model, particles, i, grain_substance(model, particles, i)->water_max);
    return count;
}

double grain_largest_radius(const struct model *model, const struct particles *particles, size_t i)
{
    const double radius = *particles_row(particles, FIELD_RADIUS, i);
    if (grain_is_of_piece(particles, i)) {
        const struct rig *rig = &particles->assembly.rig;
        return rig->grains[(size_t)*particles_row(particles, FIELD_PIECE_GRAIN, i)].radius *
               rig->pieces[(size_t)*particles_row(particles, FIELD_PIECE, i)].largest_scale;
    }
    if (!model->needs.swelling)
        return radius;
    return fmax(radius, *particles_row(particles, FIELD_GRAIN_RADIUS, i) *
                            grain_substance(model, particles, i)->water_max);
}

double bond_strength(const struct model *model, const struct particles *particles,
                     const struct bond *bond)
{
    double water[2];
    double cell[2];
    double dryness = 1;
    for (int end = 0; end < 2; end++) {
        const size_t i = bond->rows[end];
        water[end] = *particles_row(particles, FIELD_WATER, i);
        cell[end] = *particles_get(particles, FIELD_CELL, i);
        dryness -= substance_wetness(grain_substance(model, particles, i), water[end]) / 2;
    }
    const bool parted = cell[0] != cell[1] && cell[0] >= 0 && cell[1] >= 0;
    return BOND_MEAN(model, particles, bond, strength) *
           exp(-BOND_MEAN(model, particles, bond, mismatch) * fabs(water[0] - water[1])) *
           (1 + (BOND_MEAN(model, particles, bond, hardening) - 1) * dryness) *
           (parted ? model->fracture.strength : 1);
}

double bond_strain(const struct model *model, const struct particles *particles,
                   const struct bond *bond)
{
    const double rest = bond->ratio * (*particles_row(particles, FIELD_RADIUS, bond->rows[0]) +
                                       *particles_row(particles, FIELD_RADIUS, bond->rows[1]));
    return space_distance(&model->space, particles_row(particles, FIELD_POSITION, bond->rows[0]),
                          particles_row(particles, FIELD_POSITION, bond->rows[1])) /
               rest -
           1;
}
