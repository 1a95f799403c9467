// Sorts a crowd into cells, and lists each sphere's neighbours. The sizes in one packing are drawn
// evenly from a range, so most are near the largest and one grid is enough.
#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "geometry/crowd.h"

enum {
    CELLS_TO_A_RANGE = 4, // along a row
    WORD_BITS = 24        // candidates at a time
};

static double extent_of(const struct crowd *crowd, int axis)
{
    return ldexp(crowd->unit[axis], crowd->wraps[axis] ? 32 : 31);
}

static size_t cell_count(const struct crowd *crowd)
{
    return (size_t)crowd->cells[0] * crowd->cells[1] * crowd->cells[2];
}

// Rows run along the longest axis. The shortest comes next, so that three planes fit in a cache.
static void order_axes(struct crowd *crowd)
{
    int longest = 0;
    for (int axis = 1; axis < 3; axis++)
        longest = extent_of(crowd, axis) > extent_of(crowd, longest) ? axis : longest;
    const int a = (longest + 1) % 3;
    const int b = (longest + 2) % 3;
    crowd->axes[0] = longest;
    crowd->axes[1] = extent_of(crowd, a) < extent_of(crowd, b) ? a : b;
    crowd->axes[2] = a + b - crowd->axes[1];
}

static silt_status plan_cells(struct crowd *crowd, silt_error *error)
{
    order_axes(crowd);
    const double range = 2.0001 * (1 + crowd->skin) * crowd->length;
    // Spheres may be far apart, and a mesh may fill little of its box.
    const double most = fmin(16 * (double)crowd->count + 4096, 0x1p31);
    double width = fmax(range, cbrt(shape_volume(&crowd->shape, 0) / (double)crowd->count));
    double cells[3] = {INFINITY, 1, 1};
    while (cells[0] * cells[1] * cells[2] > most) {
        for (int k = 0; k < 3; k++)
            cells[k] = fmax(
                floor(extent_of(crowd, crowd->axes[k]) / width * (k ? 1 : CELLS_TO_A_RANGE)), 1);
        width *= 1.1;
    }
    for (int k = 0; k < 3; k++)
        crowd->cells[k] = (uint32_t)cells[k];
    crowd->cells_in_range = (uint32_t)ceil(range * cells[0] / extent_of(crowd, crowd->axes[0]));
    free(crowd->cell_starts);
    crowd->cell_starts = memory_in_large_pages((cell_count(crowd) + 1) * sizeof(uint32_t));
    return crowd->cell_starts ? SILT_OK : FAIL_MEMORY(error);
}

INLINED uint32_t cell_along(const struct crowd *crowd, const union site *site, int k)
{
    const int axis = crowd->axes[k];
    const uint32_t share = ((uint32_t)site->at[axis] << !crowd->wraps[axis]) + 0x80000000U;
    return (uint32_t)((uint64_t)share * crowd->cells[k] >> 32);
}

static void find_keys(void *context, size_t squad)
{
    const struct crowd crowd = *(struct crowd *)context;
    const size_t end = squad_end(&crowd, squad) * LANES;
    for (size_t i = squad * SQUAD * LANES; i < end && i < crowd.count; i++) {
        const union site *site = &crowd.sites[i];
        const uint32_t row =
            cell_along(&crowd, site, 2) * crowd.cells[1] + cell_along(&crowd, site, 1);
        crowd.keys[i] = row * crowd.cells[0] + cell_along(&crowd, site, 0);
    }
}

static void find_order(const struct crowd *crowd)
{
    uint32_t *starts = crowd->cell_starts;
    const size_t cells = cell_count(crowd);
    memset(starts, 0, (cells + 1) * sizeof *starts);
    for (size_t i = 0; i < crowd->count; i++)
        starts[crowd->keys[i]]++;
    uint32_t sum = 0;
    for (size_t cell = 0; cell <= cells; cell++)
        starts[cell] = sum += starts[cell];
    for (size_t i = crowd->count; i-- > 0;)
        crowd->order[--starts[crowd->keys[i]]] = (uint32_t)i;
}

static void reorder(void *context, size_t squad)
{
    const struct crowd crowd = *(struct crowd *)context;
    for (size_t i = squad * SQUAD * LANES; i < squad_end(&crowd, squad) * LANES; i++) {
        const size_t from = i < crowd.count ? crowd.order[i] : i;
        const struct bundle *old = &crowd.bundles[from / LANES];
        struct bundle *new = &crowd.next_bundles[i / LANES];
        crowd.next_sites[i] = crowd.sites[from];
        new->row[i % LANES] = old->row[from % LANES];
        for (int axis = 0; axis < 3; axis++)
            new->velocity[axis][i % LANES] = old->velocity[axis][from % LANES];
    }
}

// One bundle's search.
struct search {
    const struct crowd *crowd;
    struct squad *squad;
    uint32_t first; // the bundle's first sphere
    words at[3];
    floats reach; // with both skins; NaN in the lanes that are in another row of cells
    ints ends;    // of each lane's neighbours in the squad's list
    uint32_t end; // no less than any of those
};

static bool make_room(struct squad *squad, size_t needed)
{
    const size_t capacity = needed + needed / 4 + 16 * (size_t)SQUAD * !squad->capacity;
    words *list = reallocate(squad->list, capacity, sizeof *list);
    squad->starved |= !list;
    if (list) {
        squad->list = list;
        squad->capacity = capacity;
    }
    return list;
}

// Tries each candidate against all lanes, and then takes each lane's lowest bit until none is left.
INLINED void try_candidates(struct search *search, uint32_t first, uint32_t count)
{
    const floats *step = search->crowd->step;
    ints near = {0};
    for (const union site *site = search->crowd->sites + first + count;
         site-- > search->crowd->sites + first;) {
        const floats x = FLOATS(search->at[0] - (uint32_t)site->at[0]) * step[0];
        const floats y = FLOATS(search->at[1] - (uint32_t)site->at[1]) * step[1];
        const floats z = FLOATS(search->at[2] - (uint32_t)site->at[2]) * step[2];
        const floats range = search->reach + site->radius;
        near += near - (x * x + y * y + z * z < range * range);
    }
    const words own = (words){0, 1, 2, 3, 4, 5, 6, 7} + (search->first - first);
    near &= ~((ints)(((words){0} + 1) << (own & 31)) & (own < count));
    struct squad *squad = search->squad;
    if (search->end + count >= squad->capacity && !make_room(squad, search->end + count + 1))
        return;
    uint32_t *list = (uint32_t *)squad->list;
    for (; lanes_any(&near); near &= near - 1, search->end++) {
        // A power of two, as a float, has its exponent plus 127 from bit 23 up.
        const words index = ((words)FLOATS(near & -near) >> 22) + 2 * (first - 127);
        const ints place = search->ends * LANES + (ints){0, 1, 2, 3, 4, 5, 6, 7};
#pragma GCC unroll 8
        for (int lane = 0; lane < LANES; lane++)
            list[place[lane]] = index[lane];
        search->ends -= near != 0;
    }
}

// The distinct cells from `low` to `high` along an axis, as up to two spans with exclusive ends.
INLINED int find_spans(const struct crowd *crowd, int k, int64_t low, int64_t high,
                       uint32_t spans[2][2])
{
    const int64_t cells = crowd->cells[k];
    const bool wraps = crowd->wraps[crowd->axes[k]];
    const bool whole = wraps && high - low + 1 >= cells;
    spans[0][0] = whole || low < 0 ? 0 : (uint32_t)low;
    spans[0][1] = (uint32_t)(whole || high >= cells ? cells : high + 1);
    spans[1][0] = low < 0 ? (uint32_t)(low + cells) : 0;
    spans[1][1] = (uint32_t)(low < 0 ? cells : high + 1 - cells);
    return 1 + (wraps && !whole && (low < 0 || high >= cells));
}

INLINED int cells_beside(const struct crowd *crowd, int k, int64_t cell, uint32_t beside[3])
{
    uint32_t spans[2][2];
    int count = 0;
    for (int s = find_spans(crowd, k, cell - 1, cell + 1, spans) - 1; s >= 0; s--)
        for (uint32_t other = spans[s][0]; other < spans[s][1]; other++)
            beside[count++] = other;
    return count;
}

// The rows of cells at and beside one, by their first cells.
struct rows {
    uint32_t end; // of the spheres in the middle one
    int count;
    uint32_t firsts[9];
};

static void find_rows(const struct crowd *crowd, const union site *site, struct rows *rows)
{
    const uint32_t y = cell_along(crowd, site, 1);
    const uint32_t z = cell_along(crowd, site, 2);
    uint32_t ys[3];
    uint32_t zs[3];
    const int y_count = cells_beside(crowd, 1, y, ys);
    rows->count = y_count * cells_beside(crowd, 2, z, zs);
    for (int k = 0; k < rows->count; k++)
        rows->firsts[k] = (zs[k / y_count] * crowd->cells[1] + ys[k % y_count]) * crowd->cells[0];
    rows->end = crowd->cell_starts[(size_t)(z * crowd->cells[1] + y + 1) * crowd->cells[0]];
}

// For the spheres from `first` to `last`, which are in one row.
INLINED void search_rows(struct search *search, const struct rows *rows, size_t first, size_t last)
{
    const struct crowd *crowd = search->crowd;
    uint32_t spans[2][2];
    const int span_count = find_spans(
        crowd, 0, (int64_t)cell_along(crowd, &crowd->sites[first], 0) - crowd->cells_in_range,
        (int64_t)cell_along(crowd, &crowd->sites[last], 0) + crowd->cells_in_range, spans);
    for (int s = 0; s < span_count; s++) {
        for (int k = 0; k < rows->count; k++) {
            const uint32_t *starts = crowd->cell_starts + rows->firsts[k];
            const uint32_t end = starts[spans[s][1]];
            for (uint32_t i = starts[spans[s][0]]; i < end; i += WORD_BITS)
                try_candidates(search, i, end - i < WORD_BITS ? end - i : WORD_BITS);
        }
    }
}

// Fills the shorter lanes up with a site that is no sphere.
INLINED void close_bundle(struct search *search, uint32_t start)
{
    search->end = start;
    for (int lane = 0; lane < LANES; lane++)
        if ((uint32_t)search->ends[lane] > search->end)
            search->end = (uint32_t)search->ends[lane];
    const words nobody = (words){0} + 2 * (uint32_t)search->crowd->count;
    words *list = search->squad->list;
    for (uint32_t k = start; k < search->end; k++)
        list[k] = (words)CHOOSE(search->ends > (int32_t)k, list[k], nobody);
}

WIDE static void list_squad(void *context, size_t squad)
{
    const struct crowd *crowd = context;
    struct search search = {crowd, &crowd->squads[squad]};
    struct rows rows = {0};
    search.squad->strayed = false;
    for (size_t b = squad * SQUAD; b < squad_end(crowd, squad); b++) {
        words own[4];
        bundle_read(crowd->sites, b, own);
        memcpy(search.at, own, sizeof search.at);
        const uint32_t start = search.end;
        search.first = (uint32_t)(b * LANES);
        search.ends = (ints){0} + (int32_t)start;
        const words index = (words){0, 1, 2, 3, 4, 5, 6, 7} + search.first;
        for (uint32_t i = search.first; i < search.first + LANES && i < crowd->count;) {
            if (i >= rows.end)
                find_rows(crowd, &crowd->sites[i], &rows);
            const uint32_t end = rows.end < search.first + LANES ? rows.end : search.first + LANES;
            search.reach =
                (floats)((ints)((floats)own[3] + 2 * crowd->skin) | (index < i) | (index >= end));
            search_rows(&search, &rows, i, end - 1);
            i = end;
        }
        close_bundle(&search, start);
        crowd->bundles[b].end = search.end;
        crowd->bundles[b].coastal = 0;
        crowd->bundles[b].vigil = 1;
        memset(crowd->bundles[b].drift, 0, sizeof crowd->bundles[b].drift);
    }
}

silt_status crowd_list(struct crowd *crowd, silt_error *error)
{
    TRY(plan_cells(crowd, error));
    parallel_for(crowd->squad_count, find_keys, crowd);
    find_order(crowd);
    parallel_for(crowd->squad_count, reorder, crowd);
    const struct crowd old = *crowd;
    crowd->sites = old.next_sites;
    crowd->next_sites = old.sites;
    crowd->bundles = old.next_bundles;
    crowd->next_bundles = old.bundles;
    parallel_for(crowd->squad_count, list_squad, crowd);
    for (size_t squad = 0; squad < crowd->squad_count; squad++)
        if (crowd->squads[squad].starved)
            return FAIL_MEMORY(error);
    return SILT_OK;
}

static void wake_row(const struct crowd *crowd, uint32_t row, uint32_t spans[2][2], int span_count)
{
    const uint32_t *starts = crowd->cell_starts + (size_t)row * crowd->cells[0];
    for (int s = 0; s < span_count; s++)
        for (size_t b = starts[spans[s][0]] / LANES; b * LANES < starts[spans[s][1]]; b++)
            atomic_store_explicit(&crowd->next_woken[b], true, memory_order_relaxed);
}

void crowd_wake(const struct crowd *crowd, size_t sphere)
{
    uint32_t spans[3][2][2];
    int counts[3];
    for (int k = 0; k < 3; k++) {
        const int64_t cell = cell_along(crowd, &crowd->sites[sphere], k);
        const int64_t halo = (int64_t)crowd->pace.halo * (k ? 1 : CELLS_TO_A_RANGE);
        counts[k] = find_spans(crowd, k, cell - halo, cell + halo, spans[k]);
    }
    for (int s = 0; s < counts[1] * counts[2]; s++) {
        const uint32_t *ys = spans[1][s % counts[1]];
        const uint32_t *zs = spans[2][s / counts[1]];
        for (uint32_t z = zs[0]; z < zs[1]; z++)
            for (uint32_t y = ys[0]; y < ys[1]; y++)
                wake_row(crowd, z * crowd->cells[1] + y, spans[0], counts[0]);
    }
}
