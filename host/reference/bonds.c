// Bonds: they form as grains set, act as damped springs, and break. Erosion weighs them.
#include "base/memory.h"
#include "common/hash.h"
#include "reference/internal.h"

static double separation(const struct reference *reference, const struct bond *bond,
                         double delta[3])
{
    space_separation(&reference->model->space, reference->grains[bond->rows[0]].position,
                     reference->grains[bond->rows[1]].position, delta);
    return vector_length(delta);
}

static double touching(const struct reference *reference, const struct bond *bond)
{
    return reference->grains[bond->rows[0]].radius + reference->grains[bond->rows[1]].radius;
}

static bool is_setting(const struct particles *state, size_t i)
{
    return *particles_row(state, FIELD_PHASE, i) == PHASE_SETTING;
}

silt_status bonds_form(struct reference *reference, silt_error *error)
{
    struct particles *state = &reference->state;
    for (uint32_t i = 0; i < state->count; i++) {
        for (size_t k = reference->pairs.first[i];
             k < reference->pairs.first[i + 1] && grain_is_set(state, i); k++) {
            const uint32_t j = reference->pairs.other[k];
            if (!grain_is_set(state, j) || !(is_setting(state, i) || is_setting(state, j)))
                continue;
            struct bond bond = {{i < j ? i : j, i < j ? j : i}};
            double delta[3];
            bond.ratio = separation(reference, &bond, delta) / touching(reference, &bond);
            if (bond.ratio > 0 &&
                bond.ratio <= grain_substance(reference->model, state, i)->bonds.reach &&
                bond.ratio <= grain_substance(reference->model, state, j)->bonds.reach)
                TRY(particles_add_bond(state, bond, error));
        }
    }
    return SILT_OK;
}

#define MEAN(name) BOND_MEAN(reference->model, &reference->state, bond, name)

static bool is_sound(const struct reference *reference, const struct bond *bond, double strain)
{
    const struct particles *state = &reference->state;
    const uint32_t seed = (uint32_t)reference->model->seed;
    const uint32_t first = (uint32_t)*particles_row(state, FIELD_ID, bond->rows[0]);
    const uint32_t second = (uint32_t)*particles_row(state, FIELD_ID, bond->rows[1]);
    const double luck = PAIR_BITS(GRAIN_BITS(seed, first), GRAIN_BITS(seed, second)) * 0x1p-23 - 1;
    const double strength = bond_strength(reference->model, state, bond);
    return grain_is_set(state, bond->rows[0]) && grain_is_set(state, bond->rows[1]) &&
           strength > 0 && strength >= MEAN(threshold) &&
           strain <= MEAN(break_strain) * strength * (1 + MEAN(scatter) * luck);
}

// False if it breaks instead.
static bool pull(const struct reference *reference, const struct bond *bond)
{
    const struct particles *state = &reference->state;
    const size_t i = bond->rows[0];
    const size_t j = bond->rows[1];
    double delta[3];
    const double distance = separation(reference, bond, delta);
    const double rest = bond->ratio * touching(reference, bond);
    if (distance == 0 || !is_sound(reference, bond, distance / rest - 1))
        return false;
    const double stiffness = MEAN(stiffness) + MEAN(modulus) * touching(reference, bond);
    const double mass =
        1 / (1 / *particles_row(state, FIELD_MASS, i) + 1 / *particles_row(state, FIELD_MASS, j));
    const double damping = MEAN(damping) + 2 * MEAN(damping_ratio) * sqrt(stiffness * mass);
    const double parting = (vector_dot(particles_row(state, FIELD_VELOCITY, i), delta) -
                            vector_dot(particles_row(state, FIELD_VELOCITY, j), delta)) /
                           distance;
    add_push(state, i, j, (stiffness * (rest - distance) - damping * parting) / distance, delta);
    return true;
}

void bonds_add_forces(struct reference *reference)
{
    struct particles *state = &reference->state;
    size_t kept = 0;
    for (size_t k = 0; k < state->bond_count; k++)
        if (pull(reference, &state->bonds[k]))
            state->bonds[kept++] = state->bonds[k];
    state->bond_count = kept;
}

silt_status bonds_erode(struct reference *reference, silt_error *error)
{
    const struct model *model = reference->model;
    const struct particles *state = &reference->state;
    double *hold = allocate(state->count, sizeof *hold);
    if (!hold)
        return FAIL_MEMORY(error);
    for (const struct bond *bond = state->bonds; bond < state->bonds + state->bond_count; bond++)
        for (int end = 0; end < 2; end++)
            hold[bond->rows[end]] += bond_strength(model, state, bond);
    for (size_t i = 0; i < state->count; i++)
        if (grain_is_set(state, i) && *particles_row(state, FIELD_EXPOSED, i) > AT_SURFACE &&
            hold[i] < model_least_hold(model, grain_substance(model, state, i)))
            *particles_row(state, FIELD_PHASE, i) = PHASE_DUST;
    free(hold);
    return motion_evaluate(reference, false, error);
}
