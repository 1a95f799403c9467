// The hardest impacts that a scene allows, which size its default contacts and its time step.
#pragma once

#include "model/grain.h"
#include "scene/plan.h"

// Maxima over all the particles.
struct extremes {
    double squared_speed;
    double energy_per_mass;  // of an impact between two like grains
    double energy_per_area;  // over R²: what a heavy grain brings to the light ones under it
    double epsilon_per_area; // ε / R², which sets the stiffness of a pair
    double damping;
    double bond_stiffness; // k = bond_stiffness + bond_modulus (R_i + R_j)
    double bond_modulus;
    double compression; // (σ/r)^6 at birth; set by the caller
};

struct extremes impacts_find(const struct plan *plan);
// When the last grain of a material has been born, and has fallen as far as it can.
double impacts_landing_time(const struct plan *plan, int material);

// The a and b of a particle's drag law, on its draggiest axis.
struct drag_rates {
    double linear;
    double quadratic;
};

struct drag_rates impacts_drag(const struct model *model, const struct particles *particles,
                               size_t i);

// contacts.c: fills in every collider's constants, and writes default moduli to the materials.
void contacts_compile(struct description *scene, struct plan *plan, const struct extremes *most);
