// The pair force: U = ε [(σ/r)^12 - (σ/r)^6], and damping along the line of centres.
#include "reference/internal.h"

enum {
    BATCH = 64
};

struct partner {
    size_t index;
    double delta[3];
};

// The constants of a model's pair law.
struct law {
    struct pair_law pair;
    bool damped;
    double force_at_cutoff;  // over ε/σ
    double energy_at_cutoff; // over ε
};

// Returns the repulsion between two grains over their distance, and adds to the energy.
static double repulsion(const struct law *law, const struct grain *a, const struct grain *b,
                        const double delta[3], const double *velocity_a, const double *velocity_b,
                        double *energy)
{
    const double touching = a->radius + b->radius;
    const double sigma = law->pair.sigma_scale * touching;
    const double cutoff = law->pair.cutoff * sigma;
    const double epsilon = a->root_epsilon * b->root_epsilon;
    const double squared = vector_dot(delta, delta);
    const double inverse_squared = 1 / squared;
    const double ratio2 = sigma * sigma * inverse_squared;
    const double ratio6 = ratio2 * ratio2 * ratio2;
    double force = epsilon * (12 * ratio6 * ratio6 - 6 * ratio6) * inverse_squared;
    *energy += epsilon * (ratio6 * ratio6 - ratio6);
    if (!law->pair.shifted && !law->damped)
        return force;

    const double distance = sqrt(squared);
    if (law->pair.shifted) {
        const double shift = epsilon * law->force_at_cutoff / sigma;
        force -= shift * distance * inverse_squared;
        *energy += (distance - cutoff) * shift - epsilon * law->energy_at_cutoff;
    }
    if (law->damped) {
        const double fade = distance <= touching ? 1 : (cutoff - distance) / (cutoff - touching);
        const double parting = vector_dot(velocity_a, delta) - vector_dot(velocity_b, delta);
        force -= a->root_damping * b->root_damping * fade * parting * inverse_squared;
    }
    return force;
}

// Keeps the listed grains that are within the cutoff. As a loop of its own it needs no branch.
static size_t select_partners(const struct reference *reference, size_t i, size_t begin, size_t end,
                              struct partner partners[BATCH])
{
    const struct model *model = reference->model;
    const struct grain *grains = reference->grains;
    const double range = model->pair.cutoff * model->pair.sigma_scale;
    const bool of_piece = grain_is_of_piece(&reference->state, i);
    size_t count = 0;
    for (size_t k = begin; k < end; k++) {
        const size_t j = reference->pairs.other[k];
        double delta[3];
        space_separation(&model->space, grains[i].position, grains[j].position, delta);
        const double squared = vector_dot(delta, delta);
        const double cutoff = range * (grains[i].radius + grains[j].radius);
        partners[count] = (struct partner){j, {delta[0], delta[1], delta[2]}};
        count += (size_t)((squared < cutoff * cutoff) & (squared > 0) &
                          !(of_piece && grain_is_of_piece(&reference->state, j)));
    }
    return count;
}

double pair_add_forces(struct reference *reference)
{
    const struct pair_law *pair = &reference->model->pair;
    const struct law law = {*pair, model_uses(reference->model, FIELD_DAMPING),
                            12 * pow(pair->cutoff, -13) - 6 * pow(pair->cutoff, -7),
                            pow(pair->cutoff, -12) - pow(pair->cutoff, -6)};
    const double *velocities = reference->state.values[FIELD_VELOCITY];

    double energy = 0;
    for (size_t i = 0; i < reference->state.count; i++) {
        const size_t end = reference->pairs.first[i + 1];

        for (size_t begin = reference->pairs.first[i]; begin < end; begin += BATCH) {
            struct partner partners[BATCH];
            const size_t count = select_partners(
                reference, i, begin, begin + BATCH < end ? begin + BATCH : end, partners);
            for (const struct partner *partner = partners; partner < partners + count; partner++) {
                const size_t j = partner->index;
                const double force =
                    repulsion(&law, &reference->grains[i], &reference->grains[j], partner->delta,
                              velocities + 3 * i, velocities + 3 * j, &energy);
                add_push(&reference->state, i, j, force, partner->delta);
            }
        }
    }
    return energy;
}
