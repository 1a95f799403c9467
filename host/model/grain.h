// The model's laws, as they apply to rows of particles.
#pragma once

#include "model/model.h"
#include "model/particles.h"

static inline const struct substance *grain_substance(const struct model *model,
                                                      const struct particles *particles, size_t i)
{
    return &model->substances[(int)*particles_row(particles, FIELD_SPECIES, i)];
}

static inline bool grain_is_set(const struct particles *particles, size_t i)
{
    const double phase = *particles_get(particles, FIELD_PHASE, i);
    return phase == PHASE_SETTING || phase == PHASE_SET;
}

// Whether it needs to know its neighbours.
bool grain_is_listed(const struct model *model, const struct particles *particles, size_t i);
// Its dry radius, or -1 if it has no pair force. It is infinite if it is of a piece, or tied to
// one.
double grain_fineness(const struct model *model, const struct particles *particles, size_t i);

// What follows from a grain's water.
struct coating {
    double radius;
    double mass;
    double epsilon;
    double damping;
};

struct coating grain_coating(const struct model *model, const struct particles *particles, size_t i,
                             double water);
// A grain as it is, and as dry and as wet as it can become. Returns how many of those there are.
int grain_extremes(const struct model *model, const struct particles *particles, size_t i,
                   struct coating extremes[3]);
double grain_largest_radius(const struct model *model, const struct particles *particles, size_t i);

// C_ij. It reads the water, species and cell.
double bond_strength(const struct model *model, const struct particles *particles,
                     const struct bond *bond);
// The stretch over the rest length. It reads the position and radius.
double bond_strain(const struct model *model, const struct particles *particles,
                   const struct bond *bond);

// A bond between two materials has the mean of their constants.
#define BOND_MEAN(model, particles, bond, name)                                                    \
    ((grain_substance(model, particles, (bond)->rows[0])->bonds.name +                             \
      grain_substance(model, particles, (bond)->rows[1])->bonds.name) /                            \
     2)
