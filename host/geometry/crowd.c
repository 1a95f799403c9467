// Packs spheres by pushing them apart, round after round. The numbers here were tuned for the least
// work on layers and boxes of equal and of mixed sizes.
#include "geometry/crowd.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/vector.h"
#include "geometry/packing.h"

static const float CLEARANCE = 1.00001F; // of a radius, for the rounding of distances

enum {
    ROUNDS = 600,
    OPENING_ROUNDS = 14, // in which the overlaps are deep and the moves long
    OLDEST_LIST = 60     // in rounds
};

struct count {
    double overlapping; // shares of the spheres
    double straining;
    bool strayed;
};

static float ramp(int round, int first, int last, float from, float to)
{
    return from + (to - from) * fminf(fmaxf((float)(round - first) / (float)(last - first), 0), 1);
}

// While most spheres overlap, a few pairs that the list lacks do no harm.
static silt_status relist(struct crowd *crowd, int round, double overlapping, silt_error *error)
{
    crowd->skin = crowd->mean_radius * ramp(round, 0, OPENING_ROUNDS, 0.4F, 0.25F);
    crowd->pace.leash = overlapping > 0.5 && round < 4 * OPENING_ROUNDS ? 2 : 0.98F;
    TRY(crowd_list(crowd, error));
    crowd_find_coast(crowd);
    return SILT_OK;
}

// Only the spheres round the last overlaps need move. The longer those hold out, the more must
// help.
static int halo_for(const struct crowd *crowd, int quiet_rounds, double overlapping)
{
    const int halo = 1 + quiet_rounds / 8;
    const double width = 2 * halo + 1;
    const double rows = fmin(width, crowd->cells[1]) * fmin(width, crowd->cells[2]);
    return overlapping * rows * width < 0.25 ? halo : 0;
}

// The first push is too hard for the tightest spots, which ring until it has eased.
static struct count take_round(struct crowd *crowd, int round, int halo)
{
    crowd->pace.push = ramp(round, 25, 85, 1.05F, 0.65F);
    crowd->pace.momentum = ramp(round, 0, OPENING_ROUNDS, 0.5F, 0.93F);
    crowd->pace.drowsy = crowd->pace.halo > 0;
    crowd->pace.halo = halo;
    crowd_push(crowd);
    struct count count = {0};
    for (const struct squad *squad = crowd->squads; squad < crowd->squads + crowd->squad_count;
         squad++) {
        count.overlapping += squad->overlapping / (double)crowd->count;
        count.straining += squad->straining / (double)crowd->count;
        count.strayed |= squad->strayed;
    }
    return count;
}

static void accept_round(struct crowd *crowd)
{
    const struct crowd old = *crowd;
    crowd->sites = old.next_sites;
    crowd->next_sites = old.sites;
    crowd->woken = old.next_woken;
    crowd->next_woken = old.woken;
}

// Of every two spheres that still overlap, leaves out one.
static void leave_out_overlaps(const struct crowd *crowd, bool *left_out)
{
    for (size_t i = 0; i < crowd->count; i++) {
        const size_t b = i / LANES;
        const struct bundle *bundle = &crowd->bundles[b];
        const uint32_t row = bundle->row[i % LANES];
        for (uint32_t k = b % SQUAD ? bundle[-1].end : 0; k < bundle->end; k++) {
            const size_t j = crowd->squads[b / SQUAD].list[k][i % LANES] / 2;
            if (j >= i || left_out[crowd->bundles[j / LANES].row[j % LANES]])
                continue;
            double way[3];
            site_point(crowd, &(union site){.whole = crowd->sites[i].whole - crowd->sites[j].whole},
                       way);
            left_out[row] |= vector_length(way) <
                             crowd->length * (crowd->sites[i].radius + crowd->sites[j].radius);
        }
    }
}

static silt_status relax(struct crowd *crowd, bool *left_out, silt_error *error)
{
    TRY(relist(crowd, 0, 1, error));
    bool complete = true; // the list
    int listed = 0;
    int quiet_rounds = 0;
    int halo = 0;
    for (int round = 0; round < ROUNDS; round++) {
        const struct count count = take_round(crowd, round, halo);
        if (count.overlapping == 0 && complete)
            return SILT_OK;
        accept_round(crowd);
        quiet_rounds = count.overlapping < 0.01 ? quiet_rounds + 1 : 0;
        halo = quiet_rounds ? halo_for(crowd, quiet_rounds, count.overlapping) : 0;
        complete = !count.strayed;
        if (count.straining > 0.7 * count.overlapping + 0.025 || round - listed >= OLDEST_LIST ||
            (count.overlapping == 0 && !complete)) {
            TRY(relist(crowd, round, count.overlapping, error));
            listed = round;
            complete = true;
        }
    }
    TRY(relist(crowd, ROUNDS, 0, error));
    leave_out_overlaps(crowd, left_out);
    return SILT_OK;
}

// The caller's arrays.
struct exchange {
    struct crowd *crowd;
    const struct shape *shape;
    const struct space *space;
    const double *radius;
    double *position;
};

static void take_in(void *context, size_t squad)
{
    const struct exchange *exchange = context;
    const struct crowd *crowd = exchange->crowd;
    for (size_t i = squad * SQUAD * LANES; i < squad_end(crowd, squad) * LANES; i++) {
        if (i % LANES == 0)
            crowd->bundles[i / LANES] = (struct bundle){0};
        if (i >= crowd->count)
            continue;
        double offset[3];
        double point[3];
        vector_subtract(exchange->position + 3 * i, exchange->shape->center, offset);
        for (int axis = 0; axis < 3; axis++)
            point[axis] = vector_dot(offset, exchange->shape->axes[axis]);
        site_place(crowd, point, &crowd->sites[i]);
        crowd->sites[i].radius = CLEARANCE * (float)(exchange->radius[i] / crowd->length);
        crowd->bundles[i / LANES].row[i % LANES] = (uint32_t)i;
        crowd_confine(crowd, (uint32_t)i, &crowd->sites[i]);
    }
}

static void hand_back(void *context, size_t squad)
{
    const struct exchange *exchange = context;
    const struct crowd *crowd = exchange->crowd;
    const size_t end = squad_end(crowd, squad) * LANES;
    for (size_t i = squad * SQUAD * LANES; i < end && i < crowd->count; i++) {
        double *position =
            exchange->position + 3 * (size_t)crowd->bundles[i / LANES].row[i % LANES];
        double point[3];
        site_point(crowd, &crowd->sites[i], point);
        shape_to_world(exchange->shape, point, position);
        for (int axis = 0; axis < 3; axis++)
            if (crowd->shape.endless[axis])
                position[axis] = space_wrap(exchange->space, axis, position[axis]);
    }
}

// Spheres that are wholly inside a shape meet their periodic copies only if it is endless. Those in
// a field may stick out a little.
static void choose_units(struct crowd *crowd, const struct space *space)
{
    struct shape *shape = &crowd->shape;
    for (int axis = 0; axis < 3; axis++) {
        const double period = space->period[axis];
        shape->center[axis] = 0;
        for (int k = 0; k < 3; k++)
            shape->axes[axis][k] = axis == k;
        crowd->wraps[axis] = shape->endless[axis] || (shape->kind == SHAPE_FIELD && period > 0 &&
                                                      2 * shape->half[axis] > period);
        crowd->unit[axis] = crowd->wraps[axis] ? 0x1p-32 * period
                                               : 0x1p-30 * fmax(shape->half[axis], crowd->length);
        crowd->step[axis] = (floats){0} + (float)(crowd->unit[axis] / crowd->length);
        crowd->per_step[axis] = 1 / crowd->step[axis];
    }
}

static silt_status pack(struct exchange *exchange, bool *left_out, silt_error *error)
{
    struct crowd *crowd = exchange->crowd;
    const size_t sites = (crowd->bundle_count + 1) * LANES;
    crowd->sites = memory_in_large_pages(sites * sizeof *crowd->sites);
    crowd->next_sites = memory_in_large_pages(sites * sizeof *crowd->sites);
    crowd->bundles = memory_in_large_pages(crowd->bundle_count * sizeof *crowd->bundles);
    crowd->next_bundles = memory_in_large_pages(crowd->bundle_count * sizeof *crowd->bundles);
    crowd->keys = memory_in_large_pages(crowd->count * sizeof *crowd->keys);
    crowd->order = memory_in_large_pages(crowd->count * sizeof *crowd->order);
    crowd->squads = allocate(crowd->squad_count, sizeof *crowd->squads);
    crowd->woken = allocate(crowd->bundle_count + 1, sizeof *crowd->woken);
    crowd->next_woken = allocate(crowd->bundle_count + 1, sizeof *crowd->woken);
    if (!crowd->woken || !crowd->next_woken || !crowd->sites || !crowd->next_sites ||
        !crowd->bundles || !crowd->next_bundles || !crowd->keys || !crowd->order || !crowd->squads)
        return FAIL_MEMORY(error);
    double sum = 0;
    for (size_t i = 0; i < crowd->count; i++) {
        crowd->length = exchange->radius[i] > crowd->length ? exchange->radius[i] : crowd->length;
        sum += exchange->radius[i];
    }
    crowd->mean_radius = (float)(sum / (double)crowd->count / crowd->length);
    for (size_t i = crowd->count; i < sites; i++)
        crowd->sites[i] = crowd->next_sites[i] = (union site){.radius = NAN};
    choose_units(crowd, exchange->space);
    parallel_for(crowd->squad_count, take_in, exchange);
    TRY(relax(crowd, left_out, error));
    parallel_for(crowd->squad_count, hand_back, exchange);
    return SILT_OK;
}

silt_status packing_relax(const struct shape *shape, const struct space *space, size_t count,
                          const double *radius, double *position, bool *left_out, silt_error *error)
{
    if (count == 0)
        return SILT_OK;
    struct crowd crowd = {*shape, .count = count, .bundle_count = divide_up(count, LANES),
                          .squad_count = divide_up(count, (size_t)LANES * SQUAD)};
    struct exchange exchange = {&crowd, shape, space, radius};
    exchange.position = position;
    const silt_status status = pack(&exchange, left_out, error);
    for (size_t squad = 0; squad < crowd.squad_count && crowd.squads; squad++)
        free(crowd.squads[squad].list);
    void *arrays[] = {crowd.sites, crowd.next_sites, crowd.bundles, crowd.next_bundles,
                      crowd.keys,  crowd.order,      crowd.squads,  crowd.cell_starts,
                      crowd.woken, crowd.next_woken};
    for (size_t k = 0; k < LENGTH(arrays); k++)
        free(arrays[k]);
    return status;
}
