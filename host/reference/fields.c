// The force fields.
#include <string.h>

#include "geometry/rigid.h"
#include "reference/internal.h"

// One field at the present step.
struct field_now {
    const struct force *force;
    struct force_now now;
    struct pose shape;
    const size_t *rows; // of the nodes
    bool stepped;
};

bool fields_reach(const struct reference *reference, const struct force *force,
                  const struct pose *region, size_t i)
{
    const struct model *model = reference->model;
    if (force->groups &&
        !((uint32_t)*particles_row(&reference->state, FIELD_GROUPS, i) & force->groups))
        return false;
    return force->region < 0 ||
           (obstacle_nearest(&model->toolkit.regions[force->region], region, &model->space,
                             particles_row(&reference->state, FIELD_POSITION, i))
                .distance > 0) == force->outside;
}

static void way_from(const struct reference *reference, const double point[3], size_t i,
                     double way[3])
{
    space_way(&reference->model->space, particles_row(&reference->state, FIELD_POSITION, i), point,
              way);
}

static void add_noise(const struct reference *reference, const struct field_now *field, size_t i,
                      double sum[3])
{
    const struct force_now *now = &field->now;
    double way[3];
    way_from(reference, now->position, i, way);
    for (size_t k = 0; k < field->force->count; k++) {
        const struct wave *wave = &field->force->waves[k];
        const double height = now->numbers[KNOB_AMPLITUDE] *
                              sin(2 * M_PI *
                                  (vector_dot(wave->number, way) / now->numbers[KNOB_SIZE] +
                                   wave->phase + wave->beat * now->clock));
        for (int axis = 0; axis < 3; axis++)
            sum[axis] += height * wave->push[axis];
    }
}

static void add_attractor(const struct reference *reference, const struct field_now *field,
                          size_t i, double mass, double sum[3])
{
    const struct force *force = field->force;
    const struct particles *state = &reference->state;
    const double *numbers = field->now.numbers;
    for (size_t k = 0; k < (force->points || force->sources ? force->count : 1); k++) {
        const size_t row = force->sources ? field->rows[force->sources[k]] : 0;
        if (row == SIZE_MAX)
            continue;
        const double *point = force->points ? force->points + 3 * k : field->now.position;
        double way[3];
        way_from(reference, force->sources ? particles_row(state, FIELD_POSITION, row) : point, i,
                 way);
        const double distance = vector_length(way);
        if (distance <= ATTRACTOR_CORE * *particles_row(state, FIELD_RADIUS, i))
            continue;
        const double attraction =
            numbers[KNOB_STRENGTH] * mass *
            (force->own_masses ? *particles_row(state, FIELD_MASS, row) : numbers[KNOB_MASS]);
        const double size = fabs(attraction) / (distance * distance +
                                                numbers[KNOB_SOFTENING] * numbers[KNOB_SOFTENING]);
        const double pull = fmin(fmax(size, numbers[KNOB_MIN_FORCE]), numbers[KNOB_MAX_FORCE]) *
                            (attraction < 0 ? -1 : 1);
        for (int axis = 0; axis < 3; axis++)
            sum[axis] -= pull * way[axis] / distance;
    }
}

static void add_container(const struct reference *reference, const struct field_now *field,
                          size_t i, double sum[3])
{
    const struct model *model = reference->model;
    const double *numbers = field->now.numbers;
    const struct nearest nearest =
        obstacle_nearest(&model->toolkit.regions[field->force->shape], &field->shape, &model->space,
                         particles_row(&reference->state, FIELD_POSITION, i));
    const double leaving =
        vector_dot(particles_row(&reference->state, FIELD_VELOCITY, i), nearest.normal);
    const double push = numbers[KNOB_STRENGTH] + numbers[KNOB_STIFFNESS] * nearest.distance +
                        numbers[KNOB_DAMPING] * fmax(leaving, 0);
    for (int axis = 0; axis < 3 && nearest.distance > 0; axis++)
        sum[axis] -= push * nearest.normal[axis];
}

// Gives the angular speed as the last step began, now, and as the coming one will end. `drive` is G
// m M / l².
static void speed_up(const struct reference *reference, const struct field_now *field, size_t i,
                     double drive, double speeds[3])
{
    const double *numbers = field->now.numbers;
    const double growth = fmin(drive, numbers[KNOB_MAX_FORCE]);
    double *gained = particles_row(&reference->state, FIELD_SPEED_GAINED, i) + field->force->turn;
    const double most = numbers[KNOB_MAX_SPEED];
    speeds[0] = *gained;
    if (field->stepped)
        *gained = fmax(*gained, fmin(*gained + growth * time_moving(reference, i, 0),
                                     most - numbers[KNOB_SPEED]));
    speeds[1] = *gained;
    speeds[2] = *gained + growth * time_moving(reference, i, 1);
    for (int k = 0; k < 3; k++)
        speeds[k] = fmin(fmax(numbers[KNOB_SPEED] + speeds[k], -most), most);
}

static void add_orbit(const struct reference *reference, const struct field_now *field, size_t i,
                      double mass)
{
    const struct force_now *now = &field->now;
    double *shift = reference->guides[i].shift;
    double way[3];
    double speeds[3];
    double round[3];
    way_from(reference, now->position, i, way);
    if (*particles_get(&reference->state, FIELD_STOPPED, i) != 0 || vector_length(way) == 0)
        return;
    speed_up(reference, field, i,
             now->numbers[KNOB_STRENGTH] * mass * now->numbers[KNOB_MASS] / vector_dot(way, way),
             speeds);
    vector_cross(now->vector, way, round);
    double turn[4] = {0, 0, 0, 1};
    turn_orientation(turn, now->vector, (speeds[1] + speeds[2]) / 2 * time_moving(reference, i, 1));
    double turned[3];
    turn_vector(turn, (const double[3]){way[0] + shift[0], way[1] + shift[1], way[2] + shift[2]},
                turned);
    for (int axis = 0; axis < 3; axis++) {
        particles_row(&reference->state, FIELD_CARRIED, i)[axis] += speeds[1] * round[axis];
        shift[axis] = turned[axis] - way[axis];
    }
}

static void apply(const struct reference *reference, const struct field_now *field, size_t i)
{
    const struct force *force = field->force;
    const struct force_now *now = &field->now;
    const struct particles *state = &reference->state;
    struct guide *guide = &reference->guides[i];
    const bool is_rate = force->kind == FORCE_WIND && reference->model->drag_ignores_mass;
    const double share = is_rate ? 1 : grain_piece_share(state, i);
    const double mass = force->ignore_mass ? 1 : *particles_row(state, FIELD_MASS, i) / share;
    const double weight = force->ignore_mass ? *particles_row(state, FIELD_MASS, i) : share;
    double sum[3] = {0, 0, 0};
    double speeds[3];
    switch (force->kind) {
    case FORCE_WIND:
        add_noise(reference, field, i, sum);
        guide->airresist += weight * now->numbers[KNOB_STRENGTH];
        for (int axis = 0; axis < 3; axis++)
            guide->targetv[axis] +=
                weight * now->numbers[KNOB_STRENGTH] * (now->vector[axis] + sum[axis]);
        return;
    case FORCE_ORBIT:
        add_orbit(reference, field, i, mass);
        return;
    case FORCE_SPIN:
        speed_up(reference, field, i, now->numbers[KNOB_STRENGTH] * mass, speeds);
        if (field->stepped)
            turn_orientation(particles_row(state, FIELD_ORIENT, i), now->vector,
                             (speeds[0] + speeds[1]) / 2 * time_moving(reference, i, 0));
        return;
    case FORCE_ALIGN:
        memcpy(guide->aim, now->vector, sizeof guide->aim);
        return;
    case FORCE_ATTRACTOR:
        add_attractor(reference, field, i, mass, sum);
        break;
    case FORCE_CURL_NOISE:
        add_noise(reference, field, i, sum);
        break;
    case FORCE_CONTAINER:
        add_container(reference, field, i, sum);
        break;
    default:
        memcpy(sum, now->vector, sizeof sum);
    }
    for (int axis = 0; axis < 3; axis++)
        particles_row(state, FIELD_FORCE, i)[axis] += weight * sum[axis];
}

// Until the fields are summed, the guide's targetv is Σ a v.
static void begin_guide(const struct reference *reference, size_t i)
{
    const struct particles *state = &reference->state;
    struct guide *guide = &reference->guides[i];
    *guide = (struct guide){*particles_get(state, FIELD_AIRRESIST, i)};
    for (int axis = 0; axis < 3; axis++) {
        guide->targetv[axis] = guide->airresist * particles_get(state, FIELD_TARGETV, i)[axis];
        guide->was_carried[axis] = particles_get(state, FIELD_CARRIED, i)[axis];
        if (state->values[FIELD_CARRIED])
            particles_row(state, FIELD_CARRIED, i)[axis] = 0;
    }
}

void fields_evaluate(struct reference *reference, const size_t *rows, size_t first, bool stepped)
{
    const struct model *model = reference->model;
    const struct particles *state = &reference->state;
    for (size_t i = first; i < state->count; i++)
        begin_guide(reference, i);
    for (size_t k = 0; k < model->toolkit.force_count; k++) {
        const struct force *force = &model->toolkit.forces[k];
        struct field_now field = {force, force_at(force, reference->step, model->dt), .rows = rows,
                                  .stepped = stepped};
        if (force->kind == FORCE_KILL || !field.now.active)
            continue;
        if (force->kind == FORCE_CONTAINER)
            field.shape = model_pose(model, model->obstacle_count + force->shape, reference->step);
        const struct pose region =
            force->region < 0
                ? (struct pose){0}
                : model_pose(model, model->obstacle_count + force->region, reference->step);
        for (size_t i = first; i < state->count; i++)
            if (fields_reach(reference, force, &region, i))
                apply(reference, &field, i);
    }
    for (size_t i = first; i < state->count; i++) {
        struct guide *guide = &reference->guides[i];
        for (int axis = 0; axis < 3; axis++) {
            guide->targetv[axis] =
                guide->airresist > 0 ? guide->targetv[axis] / guide->airresist : 0;
            particles_row(state, FIELD_VELOCITY, i)[axis] +=
                particles_get(state, FIELD_CARRIED, i)[axis] - guide->was_carried[axis];
        }
    }
}
