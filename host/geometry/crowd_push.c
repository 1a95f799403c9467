// One round of packing. The pushes act on slightly swollen spheres, so the true ones come clear of
// each other in a finite number of rounds. Every sphere moves at once, by what it sees of the last
// round, so neither the order of the work nor the number of threads leaves a trace.
#include <string.h>

#include "base/parallel.h"
#include "geometry/crowd.h"

static const float SWELLING = 1.012F;
static const float WALL_SCATTER = 0.04F;
static const float LONGEST_MOVE = 0.9F; // along an axis, which then cannot overflow
// The share of its change of velocity that a sphere moves ahead by, as in Nesterov's method. It
// damps the stiff motions, and leaves the soft ones their momentum.
static const float FORESIGHT = 0.28F;

enum {
    VIGIL = 3
};

// Spheres keep slightly different distances from the faces. In an exact plane or line, a crowded
// layer of them could never buckle.
#define SCATTER(row) (0x9e3779b9U * (row)&0xffffU)
#define INSET(radius, scatter) ((radius) * (1 + WALL_SCATTER * 0x1p-16F * (scatter)))

void crowd_confine(const struct crowd *crowd, uint32_t row, union site *site)
{
    double point[3];
    site_point(crowd, site, point);
    if (shape_confine(&crowd->shape, INSET(site->radius, (float)SCATTER(row)) * crowd->length,
                      point))
        site_place(crowd, point, site);
}

static void find_coast(void *context, size_t squad)
{
    const struct crowd *crowd = context;
    // A field's distances are rough, so a sphere may near a face faster than it moves.
    const double margin = 2 * crowd->pace.leash * crowd->skin + WALL_SCATTER;
    const double deepest = shape_inner_radius(&crowd->shape);
    const size_t end = squad_end(crowd, squad) * LANES;
    for (size_t i = squad * SQUAD * LANES; i < end && i < crowd->count; i++) {
        double point[3];
        site_point(crowd, &crowd->sites[i], point);
        const double inset = (crowd->sites[i].radius + margin) * crowd->length;
        if (inset >= deepest || shape_confine(&crowd->shape, inset, point))
            crowd->bundles[i / LANES].coastal |= 1U << i % LANES;
    }
}

void crowd_find_coast(struct crowd *crowd)
{
    if (crowd->shape.kind != SHAPE_BOX)
        parallel_for(crowd->squad_count, find_coast, crowd);
}

// A bundle in the course of its round.
struct turn {
    struct bundle *bundle;
    const words *first; // of its neighbours
    const words *end;
    words own[4];
    words next[4];
    floats way[3];    // that it would go
    ints overlapping; // at the true size
    floats drifted;   // squared
};

// Two spheres that touch at T are pushed by (T² - d²) / 2T² times their separation. For a slight
// overlap that is its depth, and it needs no root.
INLINED void push_apart(const struct crowd *crowd, struct turn *turn)
{
    const floats radius = (floats)turn->own[3];
    floats push[3] = {{0}, {0}, {0}};
    turn->overlapping = (ints){0};
    for (const words *list = turn->first; list < turn->end; list++) {
        words other[4];
        lanes_gather(crowd->sites, (const uint32_t *)list, other);
        const floats x = FLOATS(turn->own[0] - other[0]) * crowd->step[0];
        const floats y = FLOATS(turn->own[1] - other[1]) * crowd->step[1];
        const floats z = FLOATS(turn->own[2] - other[2]) * crowd->step[2];
        const floats squared = x * x + y * y + z * z;
        const floats touching = (radius + (floats)other[3]) * (radius + (floats)other[3]);
        // The smaller sphere gives way: a large one has many more contacts to add up.
        const floats weight = (floats)other[3] * (floats)other[3];
        const floats yield = weight / ((weight + radius * radius) * touching);
        const floats depth = SWELLING * SWELLING * touching - squared;
        const floats share = WHERE(depth > 0, depth * yield);
        turn->overlapping |= squared < touching;
        push[0] += share * x;
        push[1] += share * y;
        push[2] += share * z;
    }
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        const floats old = turn->bundle->velocity[axis];
        const floats velocity = crowd->pace.momentum * old + crowd->pace.push / 2 * push[axis];
        turn->way[axis] = velocity + FORESIGHT * (velocity - old);
        turn->bundle->velocity[axis] = velocity;
    }
}

// Goes as far as the leash and the flat faces allow. Without a leash, a sphere that has come free
// would fly deep into one that is not on its list, and the next list would set off more of them.
INLINED void step_forward(const struct crowd *crowd, struct turn *turn)
{
    const floats radius = (floats)turn->own[3];
    const floats drift[3] = {turn->bundle->drift[0] + turn->way[0],
                             turn->bundle->drift[1] + turn->way[1],
                             turn->bundle->drift[2] + turn->way[2]};
    const floats squared = drift[0] * drift[0] + drift[1] * drift[1] + drift[2] * drift[2];
    const float leash = crowd->pace.leash * crowd->skin;
    const floats back = // a little more than 1 - leash / drift
        WHERE(squared > leash * leash, (squared - leash * leash) / (squared + leash * leash));
    const floats inset = WHERE((radius > 0) & -(crowd->shape.kind != SHAPE_FIELD),
                               INSET(radius, FLOATS(SCATTER(turn->bundle->row))));
    const floats longest = (floats){0} + LONGEST_MOVE;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        floats way = turn->way[axis] - back * drift[axis];
        way = (floats)CHOOSE(way < longest, way, longest);
        way = (floats)CHOOSE(way > -longest, way, -longest);
        ints next = (ints)(turn->own[axis] + (words)TRUNCATED(way * crowd->per_step[axis]));
        if (!crowd->wraps[axis]) {
            ints limit = 0x3fffffff - TRUNCATED(inset * crowd->per_step[axis]);
            limit &= limit > 0;
            next = CHOOSE(next < limit, next, limit);
            next = CHOOSE(next > -limit, next, -limit);
        }
        turn->next[axis] = (words)next;
    }
    turn->next[3] = turn->own[3];
}

INLINED void meet_coast(const struct crowd *crowd, struct turn *turn, union site *sites)
{
    lanes_store(turn->next, sites);
    for (unsigned bits = turn->bundle->coastal; bits; bits &= bits - 1)
        crowd_confine(crowd, turn->bundle->row[__builtin_ctz(bits)], &sites[__builtin_ctz(bits)]);
    bundle_read(sites, 0, turn->next);
}

// Whatever held a sphere back has taken that much of its velocity.
INLINED void note_move(const struct crowd *crowd, struct turn *turn)
{
    struct bundle *bundle = turn->bundle;
    turn->drifted = (floats){0};
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        const floats move = FLOATS(turn->next[axis] - turn->own[axis]) * crowd->step[axis];
        bundle->velocity[axis] += (move - turn->way[axis]) * (1 / (1 + FORESIGHT));
        bundle->drift[axis] += move;
        turn->drifted += bundle->drift[axis] * bundle->drift[axis];
    }
}

// A bundle falls asleep in a round in which it overlaps nothing, and does not move in that round.
// So every overlap has an end that is awake.
WIDE static void push_squad(void *context, size_t index)
{
    const struct crowd *crowd = context;
    struct squad *squad = &crowd->squads[index];
    ints overlapping = {0};
    ints straining = {0};
    ints strayed = {0};
    const float skin = crowd->skin;
    struct turn turn = {.end = squad->list};
    for (size_t b = index * SQUAD; b < squad_end(crowd, index); b++) {
        struct bundle *bundle = turn.bundle = &crowd->bundles[b];
        union site *sites = crowd->next_sites + b * LANES;
        turn.first = turn.end;
        turn.end = squad->list + bundle->end;
        if (atomic_load_explicit(&crowd->woken[b], memory_order_relaxed) || !crowd->pace.drowsy)
            bundle->vigil = VIGIL;
        atomic_store_explicit(&crowd->woken[b], false, memory_order_relaxed);
        if (!bundle->vigil)
            continue;
        bundle_read(crowd->sites, b, turn.own);
        push_apart(crowd, &turn);
        if (bundle->vigil == 1 && !lanes_any(&turn.overlapping)) {
            bundle->vigil = 0;
            memset(bundle->velocity, 0, sizeof bundle->velocity);
            lanes_store(turn.own, sites);
            continue;
        }
        bundle->vigil -= bundle->vigil > 1;
        step_forward(crowd, &turn);
        if (bundle->coastal)
            meet_coast(crowd, &turn, sites);
        note_move(crowd, &turn);
        for (int lane = 0; crowd->pace.halo && lane < LANES; lane++)
            if (turn.overlapping[lane])
                crowd_wake(crowd, b * LANES + (size_t)lane);
        overlapping -= turn.overlapping;
        straining -= turn.drifted > 0.96F * skin * skin;
        strayed |= turn.drifted > 0.998F * skin * skin;
        lanes_store(turn.next, sites);
    }
    squad->overlapping = lanes_sum(&overlapping);
    squad->straining = lanes_sum(&straining);
    squad->strayed |= lanes_any(&strayed);
}

void crowd_push(struct crowd *crowd)
{
    parallel_for(crowd->squad_count, push_squad, crowd);
}
