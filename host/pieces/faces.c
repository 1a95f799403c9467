// Finds the particles that meet pieces on their true faces, and the step that those contacts need.
#include "model/grain.h"
#include "pieces/internal.h"

static const double MOST_REBOUND = 2; // times the scene's top speed

// As against a collider, it stops the fastest impact within R/2 and bears a weight within R/100.
static double needed_frequency(const struct plan *plan, double squared_speed, double radius)
{
    const double load = 100 * vector_length(plan->model.gravity) + 10 * plan->driven_acceleration;
    return sqrt(fmax(4 * squared_speed / radius, load) / radius);
}

double faces_compile(struct plan *plan, double squared_speed)
{
    struct piecework *pieces = &plan->model.pieces;
    double ratio = 0.5;
    pieces->coarsest_sieve = -INFINITY;
    for (size_t p = 0; p < pieces->rig.piece_count; p++) {
        pieces->coarsest_sieve = fmax(pieces->coarsest_sieve, piece_sieve(&pieces->rig, p));
        ratio = fmax(ratio, pieces->contacts[pieces->rig.pieces[p].species].damping_ratio);
    }
    for (size_t k = 0; k < pieces->harvest_count; k++) {
        pieces->coarsest_sieve =
            fmax(pieces->coarsest_sieve, pieces->harvests[k].porous ? -INFINITY : 0);
        ratio = fmax(ratio, pieces->contacts[pieces->harvests[k].species].damping_ratio);
    }
    double radius = INFINITY;
    FOR_PARTICLES (plan) {
        const double fineness = grain_fineness(&plan->model, particles, i);
        if (fineness < pieces->coarsest_sieve)
            radius =
                fmin(radius, fineness > 0 ? fineness : *particles_row(particles, FIELD_RADIUS, i));
    }
    pieces->faced = isfinite(radius);
    pieces->rebound_speed = squared_speed > 0 ? MOST_REBOUND * sqrt(squared_speed) : INFINITY;
    return pieces->faced ? needed_frequency(plan, squared_speed, radius) * 2 * ratio / FACE_PHASE
                         : 0;
}
