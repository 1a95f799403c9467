// The hardest impacts that a scene allows, which size its default contacts and its time step.
#pragma once

#include "scene/plan.h"

// Maxima over all the particles.
struct extremes {
    double squared_speed;
    double energy_per_mass;  // of an impact between two like grains
    double energy_per_area;  // over R²: what a heavy grain brings to the light ones under it
    double epsilon_per_area; // ε / R², which sets the stiffness of a pair
    double damping;
    double compression; // (σ/r)^6 at birth; set by the caller
};

// Visits row `i` of each batch's `particles`.
#define FOR_PARTICLES(plan)                                                                        \
    for (const struct batch *batch = (plan)->batches;                                              \
         batch < (plan)->batches + (plan)->batch_count; batch++)                                   \
        for (const struct particles *particles = &batch->particles; particles; particles = NULL)   \
            for (size_t i = 0; i < particles->count; i++)

struct extremes impacts_find(const struct plan *plan);

// The a and b of a particle's drag law, on its draggiest axis.
struct drag_rates {
    double linear;
    double quadratic;
};

struct drag_rates impacts_drag(const struct model *model, const struct particles *particles,
                               size_t i);

// contacts.c: fills in every plane's constants, and writes default moduli to the materials.
void contacts_compile(struct description *scene, struct plan *plan, const struct extremes *most);
