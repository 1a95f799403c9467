// A hashed cell list with one grid for each factor of two in size. A sphere searches its own grid
// and the coarser ones, so 27 cells of each are always enough.
#include "geometry/near_pairs.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/vector.h"

enum {
    GRID_COUNT = 12
};

struct grid {
    double largest_reach; // 0 if the grid is empty
    double cells_per_length[3];
    int64_t cells[3]; // round a periodic axis; 0 along an open one
};

struct entry {
    double position[3];
    double reach;
    uint64_t row; // tells apart the rows of cells that share a bucket
    uint32_t index;
};

struct search {
    const struct space *space;
    double largest_reach;
    struct grid grids[GRID_COUNT];
    size_t mask;
    uint32_t *bucket_start;
    struct entry *entries;
    struct near_pairs *pairs;
    size_t found;
};

static int grid_of(const struct search *search, double reach)
{
    const int halvings = ilogb(search->largest_reach / reach);
    return halvings < GRID_COUNT ? halvings : GRID_COUNT - 1;
}

static void plan_grids(struct search *search, size_t count, const double *reach)
{
    for (size_t i = 0; i < count; i++)
        search->largest_reach = fmax(search->largest_reach, reach[i]);
    for (size_t i = 0; i < count; i++) {
        if (reach[i] > 0) {
            struct grid *grid = &search->grids[grid_of(search, reach[i])];
            grid->largest_reach = fmax(grid->largest_reach, reach[i]);
        }
    }
    for (struct grid *grid = search->grids; grid < search->grids + GRID_COUNT; grid++) {
        const double width = 2.000001 * grid->largest_reach;
        for (int axis = 0; axis < 3 && width > 0; axis++) {
            const double period = search->space->period[axis];
            grid->cells[axis] = period > 0 ? (int64_t)fmin(fmax(period / width, 1), 0x1p50) : 0;
            grid->cells_per_length[axis] =
                period > 0 ? (double)grid->cells[axis] / period : 1 / width;
        }
    }
}

static int64_t cell_of(const struct search *search, int level, int axis, const double position[3])
{
    const struct grid *grid = &search->grids[level];
    double cell = (position[axis] - search->space->origin[axis]) * grid->cells_per_length[axis];
    const double lowest = grid->cells[axis] ? 0 : -0x1p60;
    const double highest = grid->cells[axis] ? (double)(grid->cells[axis] - 1) : 0x1p60;
    cell = cell > lowest ? cell : lowest;
    return (int64_t)floor(cell < highest ? cell : highest);
}

// The distinct cells at and beside a position along one axis.
static int cells_around(const struct search *search, int level, int axis, const double position[3],
                        int64_t out[3])
{
    const int64_t cells = search->grids[level].cells[axis];
    if (cells && cells <= 3) {
        for (int k = 0; k < 3; k++)
            out[k] = k;
        return (int)cells;
    }
    const int64_t cell = cell_of(search, level, axis, position);
    out[0] = cells && cell == 0 ? cells - 1 : cell - 1;
    out[1] = cell;
    out[2] = cells && cell == cells - 1 ? 0 : cell + 1;
    return 3;
}

static uint64_t row_of(int level, int64_t y, int64_t z)
{
    return random_mix((uint64_t)level + ((uint64_t)y << 4) + ((uint64_t)z << 34));
}

static struct entry make_entry(const struct search *search, size_t i, const double *position,
                               const double *reach)
{
    struct entry entry = {.reach = reach[i], .index = (uint32_t)i};
    for (int axis = 0; axis < 3; axis++)
        entry.position[axis] = space_wrap(search->space, axis, position[3 * i + axis]);
    return entry;
}

// Sets the entry's row, and returns its bucket.
static size_t locate(const struct search *search, struct entry *entry)
{
    const int level = grid_of(search, entry->reach);
    entry->row = row_of(level, cell_of(search, level, 1, entry->position),
                        cell_of(search, level, 2, entry->position));
    return (entry->row + (uint64_t)cell_of(search, level, 0, entry->position)) & search->mask;
}

static void sort_into_buckets(struct search *search, size_t count, const double *position,
                              const double *reach)
{
    for (size_t i = 0; i < count; i++) {
        struct entry entry = make_entry(search, i, position, reach);
        if (entry.reach > 0)
            search->bucket_start[locate(search, &entry)]++;
    }
    for (size_t bucket = 0; bucket <= search->mask; bucket++)
        search->bucket_start[bucket + 1] += search->bucket_start[bucket];
    for (size_t i = count; i-- > 0;) {
        struct entry entry = make_entry(search, i, position, reach);
        if (entry.reach > 0) {
            const size_t bucket = locate(search, &entry);
            search->entries[--search->bucket_start[bucket]] = entry;
        }
    }
}

// Pairs `self` with the spheres of one row in a run of buckets, from index `lowest` up.
static bool scan_buckets(struct search *search, const struct entry *self, uint64_t row,
                         uint32_t lowest, size_t first_bucket, size_t buckets)
{
    const uint32_t begin = search->bucket_start[first_bucket];
    const uint32_t end = search->bucket_start[first_bucket + buckets];
    struct near_pairs *pairs = search->pairs;
    if (search->found + (end - begin) > pairs->capacity) {
        const size_t capacity = pairs->capacity * 3 / 2 + (end - begin) + 1024;
        uint32_t *other = reallocate(pairs->other, capacity, sizeof *other);
        if (!other)
            return false;
        pairs->other = other;
        pairs->capacity = capacity;
    }
    size_t found = search->found;
    for (const struct entry *entry = search->entries + begin; entry < search->entries + end;
         entry++) {
        double delta[3];
        space_separation(search->space, self->position, entry->position, delta);
        const double range = self->reach + entry->reach;
        // Written without branches, which would be mispredicted half of the time.
        pairs->other[found] = entry->index;
        found += (size_t)((vector_dot(delta, delta) < range * range) & (entry->row == row) &
                          (entry->index >= lowest));
    }
    search->found = found;
    return true;
}

static bool scan_row(struct search *search, const struct entry *self, uint64_t row, uint32_t lowest,
                     const int64_t x[3], int x_count)
{
    size_t buckets[3];
    for (int k = 0; k < 3; k++)
        buckets[k] = (row + (uint64_t)x[k]) & search->mask;
    if (x_count == 3 && buckets[1] == buckets[0] + 1 && buckets[2] == buckets[0] + 2)
        return scan_buckets(search, self, row, lowest, buckets[0], 3);
    for (int k = 0; k < x_count && k < 3; k++) {
        const bool seen =
            (k > 0 && buckets[k] == buckets[0]) || (k > 1 && buckets[k] == buckets[1]);
        if (!seen && !scan_buckets(search, self, row, lowest, buckets[k], 1))
            return false;
    }
    return true;
}

static bool find_partners(struct search *search, const struct entry *self)
{
    const int own = grid_of(search, self->reach);
    for (int level = 0; level <= own; level++) {
        if (search->grids[level].largest_reach == 0)
            continue;
        int64_t cells[3][3];
        int counts[3];
        for (int axis = 0; axis < 3; axis++)
            counts[axis] = cells_around(search, level, axis, self->position, cells[axis]);
        const uint32_t lowest = level == own ? self->index + 1 : 0;
        for (int z = 0; z < counts[2]; z++)
            for (int y = 0; y < counts[1]; y++)
                if (!scan_row(search, self, row_of(level, cells[1][y], cells[2][z]), lowest,
                              cells[0], counts[0]))
                    return false;
    }
    return true;
}

silt_status near_pairs_find(struct near_pairs *pairs, const struct space *space, size_t count,
                            const double *position, const double *reach, silt_error *error)
{
    struct search search = {.space = space, .pairs = pairs, .mask = 15};
    while (search.mask < count)
        search.mask = 2 * search.mask + 1;
    free(pairs->first);
    pairs->first = allocate(count + 1, sizeof *pairs->first);
    search.bucket_start = allocate(search.mask + 2, sizeof *search.bucket_start);
    search.entries = allocate(count, sizeof *search.entries);
    bool fits = pairs->first && search.bucket_start && search.entries;
    if (fits) {
        plan_grids(&search, count, reach);
        sort_into_buckets(&search, count, position, reach);
    }
    for (size_t i = 0; i < count && fits; i++) {
        const struct entry self = make_entry(&search, i, position, reach);
        fits = self.reach <= 0 || find_partners(&search, &self);
        pairs->first[i + 1] = search.found;
    }
    free(search.bucket_start);
    free(search.entries);
    return fits ? SILT_OK : FAIL_MEMORY(error);
}

void near_pairs_free(struct near_pairs *pairs)
{
    free(pairs->first);
    free(pairs->other);
    *pairs = (struct near_pairs){0};
}
