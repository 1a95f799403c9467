// Water: exposure, exchange, evaporation and rain, and all that follows from the new value.
#include "base/memory.h"
#include "common/hash.h"
#include "reference/internal.h"

// What a grain's surroundings add up to.
struct soaking {
    double cover[3][2]; // shares of the sky, toward each end of each axis
    double inflow;      // of r³ w, per unit time
};

// 1 for two that touch, falling to 0 at SOAK_RANGE times that distance.
static double closeness(double distance, double touching)
{
    return fmin(fmax((SOAK_RANGE - distance / touching) * 5, 0), 1);
}

static void add_cover(struct soaking *soaking, const double toward[3], double weight)
{
    for (int axis = 0; axis < 3; axis++)
        soaking->cover[axis][toward[axis] > 0] += weight * toward[axis] * toward[axis];
}

static void soak_from(const struct reference *reference, size_t i, size_t j,
                      struct soaking *soaking)
{
    const struct particles *state = &reference->state;
    const struct grain *grains = reference->grains;
    double toward[3];
    space_separation(&reference->model->space, grains[j].position, grains[i].position, toward);
    const double distance = vector_length(toward);
    const double close = closeness(distance, grains[i].radius + grains[j].radius);
    if (close == 0 || distance == 0)
        return;
    const double sine = fmin(grains[j].radius / distance, 1);
    add_cover(soaking, toward, close * (1 - sqrt(1 - sine * sine)) / (2 * distance * distance));

    const struct substance *own = grain_substance(reference->model, state, i);
    const struct substance *other = grain_substance(reference->model, state, j);
    const double difference = substance_wetness(other, *particles_row(state, FIELD_WATER, j)) -
                              substance_wetness(own, *particles_row(state, FIELD_WATER, i));
    const double smaller = fmin(*particles_row(state, FIELD_GRAIN_RADIUS, i),
                                *particles_row(state, FIELD_GRAIN_RADIUS, j));
    soaking->inflow += close * fmin(own->exchange, other->exchange) * smaller * smaller * smaller *
                       (fmin(own->water_max, other->water_max) - 1) * difference;
}

static void shelter(const struct reference *reference, int index, struct soaking *soakings)
{
    const struct model *model = reference->model;
    const struct pose pose = model_pose(model, index, reference->step);
    for (size_t i = 0; i < reference->state.count; i++) {
        const struct grain *grain = &reference->grains[i];
        const struct nearest nearest =
            obstacle_nearest(&model->obstacles[index], &pose, &model->space, grain->position);
        const double toward[3] = {-nearest.normal[0], -nearest.normal[1], -nearest.normal[2]};
        add_cover(&soakings[i], toward,
                  COLLIDER_COVER * closeness(nearest.distance + grain->radius, 2 * grain->radius));
    }
}

silt_status water_soak(struct reference *reference, silt_error *error)
{
    const struct model *model = reference->model;
    const struct particles *state = &reference->state;
    struct soaking *soakings = allocate(state->count, sizeof *soakings);
    if (!soakings)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < state->count; i++) {
        for (size_t k = reference->pairs.first[i]; k < reference->pairs.first[i + 1]; k++) {
            const size_t j = reference->pairs.other[k];
            soak_from(reference, i, j, &soakings[i]);
            soak_from(reference, j, i, &soakings[j]);
        }
    }
    for (int index = 0; index < model->obstacle_count; index++)
        shelter(reference, index, soakings);
    for (size_t i = 0; i < state->count; i++) {
        if (!grain_is_listed(model, state, i))
            continue;
        double exposed = 0;
        for (int side = 0; side < 6; side++)
            exposed += fmax(1 - soakings[i].cover[side / 2][side % 2] / FULL_COVER, 0);
        *particles_row(state, FIELD_EXPOSED, i) = fmin(exposed, 1);
        *particles_row(state, FIELD_WATER, i) +=
            soakings[i].inflow * SOAK_STEPS * model->dt /
            pow(*particles_row(state, FIELD_GRAIN_RADIUS, i), 3);
    }
    free(soakings);
    return SILT_OK;
}

void water_step(struct reference *reference)
{
    const struct model *model = reference->model;
    const struct particles *state = &reference->state;
    for (size_t i = 0; i < state->count; i++) {
        const struct substance *substance = grain_substance(model, state, i);
        const uint32_t id = (uint32_t)*particles_row(state, FIELD_ID, i);
        const double scatter = GRAIN_BITS((uint32_t)model->seed, id) * 0x1p-23 - 1;
        const double open = 1 - substance->exposure * (1 - *particles_get(state, FIELD_EXPOSED, i));
        const double weather =
            model_weather(model, (int)(substance - model->substances), reference->step);
        double *water = particles_row(state, FIELD_WATER, i);
        *water *= exp(weather * open * (1 + substance->drying_scatter * scatter));
        *water = fmin(fmax(*water, 1), substance->water_max);

        double *phase = particles_row(state, FIELD_PHASE, i);
        if (*phase != PHASE_DUST && *water >= substance->bonds.set_below)
            *phase = PHASE_WET;
        else if (*phase == PHASE_WET)
            *phase = PHASE_SETTING;
        const struct coating coating = grain_coating(model, state, i, *water);
        particles_set(state, FIELD_RADIUS, i, coating.radius);
        particles_set(state, FIELD_MASS, i, coating.mass);
        particles_set(state, FIELD_EPSILON, i, coating.epsilon);
        particles_set(state, FIELD_DAMPING, i, coating.damping);
    }
}
