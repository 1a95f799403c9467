// The first method of packing, on one thread and in doubles. Resuming emits the scene again, and
// its step, moduli and links follow from the grains, so this must keep its bits.
#include "geometry/packing.h"

#include <string.h>

#include "base/memory.h"
#include "base/vector.h"
#include "geometry/near_pairs.h"

static const double WALL_SCATTER = 0.04;
static const double SWELLING = 1.012;
static const double SKIN = 0.35; // in radii
static const double PUSH = 0.7;  // the share of an overlap undone in a round
static const double MOMENTUM = 0.85;

enum {
    ROUNDS = 600
};

struct packing {
    const struct shape *shape;
    const struct space *space;
    size_t count;
    const double *radius;
    double *position;
    double *move;
    double *drift; // since the pairs were listed
    double *reach;
    struct near_pairs *pairs;
};

// Spheres keep slightly different distances from the faces. In an exact plane or line, a crowded
// layer of them could never buckle.
static void confine(const struct packing *packing, size_t i, double point[3])
{
    const double scatter = (double)(i * 0x9e3779b9U & 0xffffU) * 0x1p-16;
    shape_confine(packing->shape, packing->radius[i] * (1 + WALL_SCATTER * scatter), point);
}

static silt_status list_pairs(struct packing *packing, silt_error *error)
{
    memset(packing->drift, 0, 3 * packing->count * sizeof *packing->drift);
    return near_pairs_find(packing->pairs, packing->space, packing->count, packing->position,
                           packing->reach, error);
}

// Adds each overlap's push to the moves. True if any two spheres overlap at their true size.
static bool push_apart(struct packing *packing)
{
    bool overlapping = false;
    const double *radius = packing->radius;
    for (size_t i = 0; i < packing->count; i++) {
        for (size_t k = packing->pairs->first[i]; k < packing->pairs->first[i + 1]; k++) {
            const size_t j = packing->pairs->other[k];
            double delta[3];
            space_separation(packing->space, packing->position + 3 * i, packing->position + 3 * j,
                             delta);
            const double touching = radius[i] + radius[j];
            const double squared = vector_dot(delta, delta);
            if (squared >= SWELLING * SWELLING * touching * touching)
                continue;
            overlapping |= squared < touching * touching;
            // The smaller sphere gives way: a large one has many more contacts to add up.
            const double weight_i = radius[i] * radius[i];
            const double weight_j = radius[j] * radius[j];
            const double distance = sqrt(squared) + 1e-12 * touching;
            const double push =
                PUSH * (SWELLING * touching - distance) / (distance * (weight_i + weight_j));
            for (int axis = 0; axis < 3; axis++) {
                packing->move[3 * i + axis] += push * weight_j * delta[axis];
                packing->move[3 * j + axis] -= push * weight_i * delta[axis];
            }
        }
    }
    return overlapping;
}

// Moves every sphere. Returns the longest drift, in skins.
static double apply_moves(struct packing *packing)
{
    double longest = 0;
    for (size_t i = 0; i < packing->count; i++) {
        double *position = packing->position + 3 * i;
        double *move = packing->move + 3 * i;
        double *drift = packing->drift + 3 * i;
        double next[3] = {position[0] + move[0], position[1] + move[1], position[2] + move[2]};
        confine(packing, i, next);
        for (int axis = 0; axis < 3; axis++) {
            drift[axis] += next[axis] - position[axis];
            move[axis] = MOMENTUM * (next[axis] - position[axis]);
            position[axis] = packing->shape->endless[axis]
                                 ? space_wrap(packing->space, axis, next[axis])
                                 : next[axis];
        }
        const double skin = SKIN * packing->radius[i];
        const double squared = vector_dot(drift, drift) / (skin * skin);
        longest = squared > longest ? squared : longest;
    }
    return sqrt(longest);
}

// Of every two spheres that still overlap, leaves out the later.
static void leave_out_overlaps(const struct packing *packing, bool *left_out)
{
    for (size_t i = 0; i < packing->count; i++) {
        for (size_t k = packing->pairs->first[i]; k < packing->pairs->first[i + 1]; k++) {
            const size_t j = packing->pairs->other[k];
            const double distance = space_distance(packing->space, packing->position + 3 * i,
                                                   packing->position + 3 * j);
            if (!left_out[i] && !left_out[j] && distance < packing->radius[i] + packing->radius[j])
                left_out[i > j ? i : j] = true;
        }
    }
}

static silt_status relax(struct packing *packing, bool *left_out, silt_error *error)
{
    for (size_t i = 0; i < packing->count; i++) {
        confine(packing, i, packing->position + 3 * i);
        packing->reach[i] = (1 + SKIN) * packing->radius[i];
    }
    TRY(list_pairs(packing, error));
    double drift = 0;
    for (int round = 0; round < ROUNDS; round++) {
        const bool overlapping = push_apart(packing);
        // Past a drift of one skin the list may lack a pair. That only matters for the verdict.
        if (!overlapping && drift <= 1)
            return SILT_OK;
        drift = apply_moves(packing);
        if (drift > (overlapping ? 4 : 1)) {
            TRY(list_pairs(packing, error));
            drift = 0;
        }
    }
    TRY(list_pairs(packing, error));
    leave_out_overlaps(packing, left_out);
    return SILT_OK;
}

silt_status packing_relax_first(const struct shape *shape, const struct space *space, size_t count,
                                const double *radius, double *position, bool *left_out,
                                silt_error *error)
{
    if (count == 0)
        return SILT_OK;
    struct packing packing = {.shape = shape, .space = space, .count = count, .radius = radius};
    struct near_pairs pairs = {0};
    packing.pairs = &pairs;
    packing.position = position;
    packing.move = allocate(3 * count, sizeof *packing.move);
    packing.drift = allocate(3 * count, sizeof *packing.drift);
    packing.reach = allocate(count, sizeof *packing.reach);
    const silt_status status = packing.move && packing.drift && packing.reach
                                   ? relax(&packing, left_out, error)
                                   : FAIL_MEMORY(error);
    free(packing.move);
    free(packing.drift);
    free(packing.reach);
    near_pairs_free(&pairs);
    return status;
}
