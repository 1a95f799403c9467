// Moves grains that overlap apart, and out of colliders, before any force acts on them.
#include "base/memory.h"
#include "base/random.h"
#include "emit/emit.h"
#include "geometry/near_pairs.h"
#include "model/grain.h"

enum {
    MOST_ROUNDS_OF_RELAXING = 1000
};

// In σ. Pairs are pushed toward the first, until none is nearer than the second, where the
// pair energy is zero.
static const double AIM = 1.06;
static const double ENOUGH = 1;
// In radii, from a collider.
static const double CLEAR_OF_COLLIDERS = 0.95;
// The share of its last move that a grain repeats. A crowded lump then swells in a number of rounds
// that follows its width, and not the square of that.
static const double INERTIA = 0.7;

struct relaxation {
    const struct model *model;
    const struct particles *particles;
    size_t first;
    struct pose poses[MOST_OBSTACLES];
    struct near_pairs pairs;
    double *reach;
    double *pushes;
    double *weights;
    double *moves;
    bool crowded;
};

static bool is_movable(const struct relaxation *relaxation, size_t i)
{
    return i >= relaxation->first &&
           !(*particles_get(relaxation->particles, FIELD_STOPPED, i) > 0) &&
           !(*particles_get(relaxation->particles, FIELD_PIECE, i) >= 0);
}

static void push(struct relaxation *relaxation, size_t i, const double direction[3], double depth)
{
    for (int axis = 0; axis < 3; axis++)
        relaxation->pushes[3 * i + axis] += depth * direction[axis];
    relaxation->weights[i]++;
}

static void part(struct relaxation *relaxation, size_t i, size_t j)
{
    const struct space *space = &relaxation->model->space;
    const double *position = relaxation->particles->values[FIELD_POSITION];
    const int movable = is_movable(relaxation, i) + is_movable(relaxation, j);
    if (!movable)
        return;
    const double aim = relaxation->reach[i] + relaxation->reach[j];
    const double distance = space_distance(space, position + 3 * i, position + 3 * j);
    // A little noise parts grains that coincide, and lets those in a line or a plane leave it.
    const uint64_t stream = random_stream(random_stream(relaxation->model->seed, i), j);
    double direction[3];
    for (int axis = 0; axis < 3; axis++) {
        const double delta = position[3 * i + axis] - position[3 * j + axis];
        direction[axis] =
            (space->period[axis] > 0 ? remainder(delta, space->period[axis]) : delta) +
            1e-3 * aim * (random_uniform(stream, (uint64_t)axis) - 0.5);
    }
    const double depth = (aim - distance) / movable / vector_length(direction);
    push(relaxation, i, direction, depth);
    push(relaxation, j, direction, -depth);
    relaxation->crowded |= distance < aim * (ENOUGH / AIM);
}

static void leave_colliders(struct relaxation *relaxation, size_t i)
{
    const struct model *model = relaxation->model;
    const double radius = *particles_row(relaxation->particles, FIELD_RADIUS, i);
    for (int k = 0; k < model->obstacle_count; k++) {
        const struct nearest nearest =
            obstacle_nearest(&model->obstacles[k], &relaxation->poses[k], &model->space,
                             particles_row(relaxation->particles, FIELD_POSITION, i));
        if (nearest.distance < radius)
            push(relaxation, i, nearest.normal, radius - nearest.distance);
        relaxation->crowded |= nearest.distance < CLEAR_OF_COLLIDERS * radius;
    }
}

static void move(struct relaxation *relaxation, size_t i)
{
    const double weight = relaxation->weights[i];
    for (size_t k = 3 * i; k < 3 * i + 3; k++) {
        // A grain that has come free stays where it is.
        relaxation->moves[k] =
            weight > 0 ? INERTIA * relaxation->moves[k] + relaxation->pushes[k] / sqrt(weight) / 2
                       : 0;
        if (is_movable(relaxation, i))
            relaxation->particles->values[FIELD_POSITION][k] += relaxation->moves[k];
        relaxation->pushes[k] = 0;
    }
    relaxation->weights[i] = 0;
}

static silt_status relax(struct relaxation *relaxation, silt_error *error)
{
    const struct model *model = relaxation->model;
    const struct particles *particles = relaxation->particles;
    const struct near_pairs *pairs = &relaxation->pairs;
    for (size_t i = 0; i < particles->count; i++)
        if (substance_is_listed(grain_substance(model, particles, i)))
            relaxation->reach[i] =
                AIM * model->pair.sigma_scale * *particles_row(particles, FIELD_RADIUS, i);
    for (int round = 0; round < MOST_ROUNDS_OF_RELAXING; round++) {
        TRY(near_pairs_find(&relaxation->pairs, &model->space, particles->count,
                            particles->values[FIELD_POSITION], relaxation->reach, error));
        relaxation->crowded = false;
        for (size_t i = 0; i < particles->count; i++) {
            for (size_t k = pairs->first[i]; k < pairs->first[i + 1]; k++)
                part(relaxation, i, pairs->other[k]);
            if (is_movable(relaxation, i))
                leave_colliders(relaxation, i);
        }
        if (!relaxation->crowded)
            break;
        for (size_t i = 0; i < particles->count; i++)
            move(relaxation, i);
    }
    return SILT_OK;
}

silt_status overlap_relax(const struct model *model, double time, const struct particles *particles,
                          size_t first, silt_error *error)
{
    if (!model->relaxes_overlaps || particles->count == first)
        return SILT_OK;
    struct relaxation relaxation = {model, particles, first};
    for (int k = 0; k < model->obstacle_count; k++)
        relaxation.poses[k] = obstacle_pose(&model->obstacles[k], time, 0);
    double *numbers = allocate(particles->count, 8 * sizeof *numbers);
    if (!numbers)
        return FAIL_MEMORY(error);
    relaxation.reach = numbers;
    relaxation.weights = numbers + particles->count;
    relaxation.pushes = numbers + 2 * particles->count;
    relaxation.moves = numbers + 5 * particles->count;
    const silt_status status = relax(&relaxation, error);
    near_pairs_free(&relaxation.pairs);
    free(numbers);
    return status;
}
