// Births from the streams, and deaths.
#include <string.h>

#include "base/memory.h"
#include "common/hash.h"
#include "reference/internal.h"

// The arrays that have an item for each row.
struct beside {
    void **items;
    size_t size;
};

enum {
    BESIDE_COUNT = 3
};

static struct beside beside(struct reference *reference, int k)
{
    const struct beside arrays[BESIDE_COUNT] = {
        {(void **)&reference->kick, 3 * sizeof(double)},
        {(void **)&reference->residue, 3 * sizeof(double)},
        {(void **)&reference->guides,
         model_has_guides(reference->model) ? sizeof(struct guide) : 0}};
    return arrays[k];
}

silt_status lives_make_room(struct reference *reference, size_t first, silt_error *error)
{
    const size_t count = reference->state.count;
    for (int k = 0; k < BESIDE_COUNT; k++) {
        const struct beside array = beside(reference, k);
        if (array.size == 0)
            continue;
        char *items = reallocate(*array.items, count, array.size);
        if (!items)
            return FAIL_MEMORY(error);
        memset(items + first * array.size, 0, (count - first) * array.size);
        *array.items = items;
    }
    return SILT_OK;
}

// Uniform in the unit ball.
static void draw_spread(uint32_t draw, double point[3])
{
    double random[5];
    for (uint32_t part = 0; part < 5; part++)
        random[part] = BIRTH_BITS(draw, part) * 0x1p-24;
    const double radius = fmax(random[0], fmax(random[1], random[2]));
    const double z = 2 * random[3] - 1;
    point[0] = radius * sqrt(1 - z * z) * cos(2 * M_PI * random[4]);
    point[1] = radius * sqrt(1 - z * z) * sin(2 * M_PI * random[4]);
    point[2] = radius * z;
}

static void fill_row(const struct particles *state, size_t i, const struct stream *stream,
                     const struct births *births, int64_t number)
{
    const size_t source = (size_t)(births->first + number) % stream->pool.count;
    for (int field = 0; field < FIELD_COUNT; field++)
        if (stream->pool.values[field])
            memcpy(particles_row(state, field, i), particles_row(&stream->pool, field, source),
                   (size_t)state->width[field] * sizeof(double));
    const double later = (double)number * births->spacing;
    *particles_row(state, FIELD_AGE, i) = -(births->delay + later);
    double spread[3];
    draw_spread(stream->seed + (uint32_t)(births->first + number), spread);
    for (int axis = 0; axis < 3; axis++) {
        const double moved = births->place[axis] + later * births->velocity[axis];
        particles_row(state, FIELD_POSITION, i)[axis] += moved;
        if (state->values[FIELD_REST])
            particles_row(state, FIELD_REST, i)[axis] += moved;
        particles_row(state, FIELD_VELOCITY, i)[axis] +=
            stream->spread * spread[axis] + stream->inherited * births->velocity[axis];
    }
}

silt_status lives_give_birth(struct reference *reference, silt_error *error)
{
    const struct model *model = reference->model;
    struct particles *state = &reference->state;
    const size_t first = state->count;
    int64_t id = backend_born(&reference->backend, model, reference->step);
    const int64_t end = backend_born(&reference->backend, model, reference->step + 1);
    if (end <= id)
        return SILT_OK;
    TRY(backend_check_births(end, error));
    TRY(particles_resize(state, first + (size_t)(end - id), error));
    size_t i = first;
    for (size_t k = 0; k < model->toolkit.stream_count; k++) {
        const struct stream *stream = &model->toolkit.streams[k];
        const struct births births = stream_births(stream, reference->step, model->dt);
        for (int64_t number = 0; number < births.count; number++, i++) {
            fill_row(state, i, stream, &births, number);
            *particles_row(state, FIELD_ID, i) = (double)id++;
        }
    }
    reference->backend.count = state->count;
    TRY(lives_make_room(reference, first, error));
    TRY(neighbors_start(reference, error));
    return motion_evaluate_newborn(reference, first, error);
}

void lives_find_blocked(const struct reference *reference, size_t first, bool *blocked)
{
    const struct model *model = reference->model;
    const struct particles *state = &reference->state;
    if (!model_uses(model, FIELD_EPSILON))
        return;
    for (size_t i = 0; i < state->count; i++) {
        for (size_t k = reference->pairs.first[i]; k < reference->pairs.first[i + 1]; k++) {
            const size_t j = reference->pairs.other[k];
            const size_t younger = i > j ? i : j;
            blocked[younger] |=
                younger >= first &&
                space_distance(&model->space, particles_row(state, FIELD_POSITION, i),
                               particles_row(state, FIELD_POSITION, j)) <
                    BIRTH_CLEARANCE * (*particles_row(state, FIELD_RADIUS, i) +
                                       *particles_row(state, FIELD_RADIUS, j));
        }
    }
    pieces_bar_births(reference, first, blocked);
    for (int k = 0; k < model->obstacle_count; k++) {
        const struct pose pose = model_pose(model, k, reference->step);
        for (size_t i = first; i < state->count; i++)
            blocked[i] |=
                grain_is_listed(model, state, i) &&
                obstacle_nearest(&model->obstacles[k], &pose, &model->space,
                                 particles_row(state, FIELD_POSITION, i))
                        .distance < BIRTH_CLEARANCE * *particles_row(state, FIELD_RADIUS, i);
    }
}

static void mark(bool *dying, size_t *count)
{
    *count += !*dying;
    *dying = true;
}

silt_status lives_reap(struct reference *reference, bool *blocked, silt_error *error)
{
    const struct model *model = reference->model;
    struct particles *state = &reference->state;
    size_t *removed = reference->backend.tally->removed;
    bool *dying = blocked;
    for (size_t i = 0; i < state->count; i++) {
        const double life = *particles_get(state, FIELD_LIFE, i);
        const bool expired = life >= 0 && !grain_is_of_piece(state, i) &&
                             *particles_row(state, FIELD_AGE, i) > life * LIFE_MARGIN;
        removed[expired ? REMOVAL_AGE : REMOVAL_BLOCKED] += dying[i] |= expired;
    }
    for (const struct force *force = model->toolkit.forces;
         force < model->toolkit.forces + model->toolkit.force_count; force++) {
        if (force->kind != FORCE_KILL || !force_at(force, reference->step, model->dt).active)
            continue;
        const struct pose region =
            force->region < 0
                ? (struct pose){0}
                : model_pose(model, model->obstacle_count + force->region, reference->step);
        for (size_t i = 0; i < state->count; i++)
            if (!grain_is_of_piece(state, i) && fields_reach(reference, force, &region, i))
                mark(&dying[i], &removed[REMOVAL_REGION]);
    }
    size_t kept = 0;
    for (size_t i = 0; i < state->count; i++) {
        for (int k = 0; k < BESIDE_COUNT && kept < i && !dying[i]; k++) {
            const struct beside array = beside(reference, k);
            if (array.size)
                memcpy((char *)*array.items + kept * array.size,
                       (char *)*array.items + i * array.size, array.size);
        }
        kept += !dying[i];
    }
    if (kept == state->count)
        return SILT_OK;
    TRY(particles_remove(state, dying, error));
    reference->backend.count = state->count;
    return neighbors_start(reference, error);
}
