// Operations on a whole plan, each in time that follows its area.
#include "analysis/plan.h"

#include "base/memory.h"

static bool matches(uint8_t flags, struct match match)
{
    return (flags & match.mask) == match.value;
}

bool plan_append(struct plan *plan, struct pixels *list, struct pixel pixel)
{
    if (list->count == list->capacity) {
        const size_t capacity = 2 * list->capacity + 64;
        struct pixel *items = reallocate(list->items, capacity, sizeof *items);
        if (!items) {
            plan->failed = true;
            return false;
        }
        list->items = items;
        list->capacity = capacity;
    }
    list->items[list->count++] = pixel;
    return true;
}

void plan_list(struct plan *plan, struct match match, struct pixels *list)
{
    const uint8_t *flags = plan->flags;
    for (int y = 0; y < plan->size[1]; y++)
        for (int x = 0; x < plan->size[0]; x++)
            if (matches(*flags++, match) && !plan_append(plan, list, (struct pixel){x, y}))
                return;
}

size_t plan_count(const struct plan *plan, struct match match)
{
    size_t count = 0;
    for (size_t i = 0; i < plan_area(plan); i++)
        count += matches(plan->flags[i], match);
    return count;
}

void plan_clear(struct plan *plan, uint8_t flags)
{
    uint8_t *end = plan->flags + plan_area(plan);
    for (uint8_t *pixel = plan->flags; pixel < end; pixel++)
        *pixel &= (uint8_t)~flags;
}

// For each pixel, the distance along its column to a matching one, up to `limit`.
static void measure_columns(const struct plan *plan, struct match match, int limit,
                            uint16_t *distances)
{
    const size_t width = (size_t)plan->size[0];
    const int height = plan->size[1];
    for (size_t i = 0; i < plan_area(plan); i++)
        distances[i] = matches(plan->flags[i], match) ? 0 : (uint16_t)limit;
    for (int way = -1; way <= 1; way += 2) {
        for (int y = 0; y < height + limit; y++) {
            const uint16_t *from = distances + width * (size_t)plan_wrap(way * (y - 1), height);
            uint16_t *to = distances + width * (size_t)plan_wrap(way * y, height);
            for (size_t x = 0; x < width; x++)
                to[x] = from[x] < to[x] ? (uint16_t)(from[x] + 1) : to[x];
        }
    }
}

// A pixel at a distance k along its column covers spans[k] pixels of its row, each way.
static void cover_row(uint8_t *row, const uint16_t *distances, int width, const int *spans,
                      uint8_t flag)
{
    for (int way = -1; way <= 1; way += 2) {
        int left = 0;
        for (int step = -spans[0]; step < width; step++) {
            const int x = plan_wrap(way > 0 ? step : width - 1 - step, width);
            left = left - 1 > spans[distances[x]] ? left - 1 : spans[distances[x]];
            row[x] |= left > 0 ? flag : 0;
        }
    }
}

void plan_grow(struct plan *plan, struct match match, double radius, uint8_t flag)
{
    const int limit = (int)fmin(radius + 1, UINT16_MAX);
    uint16_t *distances = allocate(plan_area(plan), sizeof *distances);
    int *spans = allocate((size_t)limit + 1, sizeof *spans);
    if (distances && spans) {
        for (int k = 0; k < limit; k++)
            spans[k] = 1 + (int)sqrt(radius * radius - (double)k * k);
        measure_columns(plan, match, limit, distances);
        for (size_t row = 0; row < plan_area(plan); row += (size_t)plan->size[0])
            cover_row(plan->flags + row, distances + row, plan->size[0], spans, flag);
    } else {
        plan->failed = true;
    }
    free(distances);
    free(spans);
}

// The bounds of a region along x, y and the two diagonals.
struct bounds {
    int low[4];
    int high[4];
};

static void bounds_include(struct bounds *bounds, int x, int y)
{
    const int places[4] = {x, y, x + y, x - y};
    for (int k = 0; k < 4; k++) {
        bounds->low[k] = places[k] < bounds->low[k] ? places[k] : bounds->low[k];
        bounds->high[k] = places[k] > bounds->high[k] ? places[k] : bounds->high[k];
    }
}

// Flips flags over the region round `start`, which must stop its pixels from matching. Only the
// front is held, in two lists that take turns.
static struct region flood(struct plan *plan, struct pixel start, struct match match, int neighbors,
                           uint8_t flip, struct pixels fronts[2])
{
    struct region region = {0};
    struct bounds bounds = {0};
    *plan_at(plan, start) ^= flip;
    plan_append(plan, &fronts[0], start);
    for (int turn = 0; fronts[turn].count; fronts[turn].count = 0, turn = !turn) {
        for (size_t i = 0; i < fronts[turn].count; i++) {
            const struct pixel pixel = fronts[turn].items[i];
            region.area++;
            region.flags |= *plan_at(plan, pixel);
            bounds_include(&bounds, pixel.x - start.x, pixel.y - start.y);
            for (int direction = 0; direction < 8; direction += neighbors == 8 ? 1 : 2) {
                const struct pixel next = pixel_step(pixel, direction);
                uint8_t *flags = plan_at(plan, next);
                if (matches(*flags, match) && plan_append(plan, &fronts[!turn], next))
                    *flags ^= flip;
            }
        }
    }
    for (int k = 0; k < 4; k++)
        region.extent =
            fmax(region.extent, 1 + (bounds.high[k] - bounds.low[k]) * (k < 2 ? 1 : M_SQRT1_2));
    return region;
}

size_t plan_sift(struct plan *plan, struct match match, int neighbors, region_rule *rule)
{
    struct pixels fronts[2] = {{0}, {0}};
    const struct match unseen = {match.mask | SEEN, match.value};
    const uint8_t *flags = plan->flags;
    size_t left_alone = 0;
    for (int y = 0; y < plan->size[1]; y++) {
        for (int x = 0; x < plan->size[0]; x++) {
            if (!matches(*flags++, unseen))
                continue;
            const struct pixel start = {x, y};
            const struct region region = flood(plan, start, unseen, neighbors, SEEN, fronts);
            const uint8_t flip = rule(&region);
            const struct match unflipped = {match.mask | flip, match.value | (flags[-1] & flip)};
            if (flip)
                flood(plan, start, unflipped, neighbors, flip, fronts);
            left_alone += !flip;
        }
    }
    plan_clear(plan, SEEN);
    free(fronts[0].items);
    free(fronts[1].items);
    return left_alone;
}
