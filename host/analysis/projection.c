// Lays out a plan with the empty stretches of each axis cut short, and draws the grains in it.
#include "analysis/projection.h"

#include "analysis/relief.h"
#include "base/memory.h"

// A plan may have this many pixels, and so many more a grain: four times what it covers.
static const double MOST_PIXELS = 1.6e7;
static const double MOST_PIXELS_A_GRAIN = 4 * DIAMETER * DIAMETER;

// Times the sum of its grains' radii. It closes a triangle of grains that touch.
static const double BOND_RADIUS = 0.3;

// A part of an axis that has clusters in it.
struct stretch {
    double low;
    double high;
    double start; // where `low` is in the plan
};

struct layout {
    struct stretch *stretches; // ascending
    size_t count;
    double size;
    double pitch;
};

static int by_low(const void *a, const void *b)
{
    const struct stretch *first = a, *second = b;
    return (first->low > second->low) - (first->low < second->low);
}

static void merge_stretches(struct layout *layout, double least_gap)
{
    qsort(layout->stretches, layout->count, sizeof *layout->stretches, by_low);
    struct stretch *last = layout->stretches;
    for (size_t k = 1; k < layout->count; k++) {
        if (layout->stretches[k].low - last->high > least_gap)
            *++last = layout->stretches[k];
        else
            last->high = fmax(last->high, layout->stretches[k].high);
    }
    layout->count = (size_t)(last - layout->stretches) + 1;
}

static silt_status lay_out(const struct grains *grains, int axis, double margin,
                           struct layout *layout, silt_error *error)
{
    struct stretch *stretches = allocate(grains->cluster_count, sizeof *stretches);
    *layout = (struct layout){stretches, .pitch = grains->diameter / DIAMETER};
    if (!stretches)
        return FAIL_MEMORY(error);
    for (size_t k = 0; k < grains->cluster_count; k++)
        if (!grains->clusters[k].stray)
            stretches[layout->count++] =
                (struct stretch){grains->clusters[k].low[axis], grains->clusters[k].high[axis]};
    merge_stretches(layout, margin * layout->pitch);
    const double period = grains->space->period[axis];
    const double low = stretches[0].low, high = stretches[layout->count - 1].high;
    if (period > 0 && high - low + margin * layout->pitch > period) {
        const double middle = grains->middle[axis];
        stretches[0] = (struct stretch){middle - period, middle + period};
        layout->count = 1;
        layout->size = fmax(round(period / layout->pitch), DIAMETER);
        layout->pitch = period / layout->size;
        return SILT_OK;
    }
    for (size_t k = 0; k < layout->count; k++) {
        stretches[k].start = layout->size + margin / 2;
        layout->size += ceil((stretches[k].high - stretches[k].low) / layout->pitch + margin);
    }
    return SILT_OK;
}

// False for a stray grain that is in no stretch.
static bool locate(const struct layout *layout, double x, double *place)
{
    size_t first = 0;
    for (size_t end = layout->count; end - first > 1;) {
        const size_t middle = (first + end) / 2;
        *(layout->stretches[middle].low <= x ? &first : &end) = middle;
    }
    const struct stretch *stretch = &layout->stretches[first];
    *place = stretch->start + (x - stretch->low) / layout->pitch;
    return x >= stretch->low && x <= stretch->high;
}

static void draw_disc(struct plan *plan, float *tops, const double center[2], double radius,
                      float top)
{
    double half[2], most[2]; // a disc need not go round the plan more than once
    for (int axis = 0; axis < 2; axis++) {
        half[axis] = radius / plan->pitch[axis];
        most[axis] = 0.5 * plan->size[axis];
    }
    const double reach = fmin(half[1], most[1]);
    for (int y = (int)ceil(center[1] - reach); y <= center[1] + reach; y++) {
        const double across = (y - center[1]) / half[1];
        const double chord = fmin(half[0] * sqrt(fmax(1 - across * across, 0)), most[0]);
        const size_t row = (size_t)(plan_at(plan, (struct pixel){0, y}) - plan->flags);
        for (int x = (int)ceil(center[0] - chord); x <= center[0] + chord; x++) {
            const size_t i = row + (size_t)plan_wrap(x, plan->size[0]);
            if (!plan->flags[i] || top > tops[i])
                tops[i] = top;
            plan->flags[i] = SOLID;
        }
    }
}

static bool locate_grain(const struct grains *grains, const struct layout layouts[2], size_t i,
                         double center[2])
{
    return locate(&layouts[0], grains_place(grains, i, 0), &center[0]) &&
           locate(&layouts[1], grains_place(grains, i, 1), &center[1]);
}

// A row of discs from centre to centre.
static void draw_bond(const struct grains *grains, const struct layout layouts[2],
                      const uint32_t ends[2], double base, struct plan *plan, float *tops)
{
    double start[2], way[3];
    if (!locate_grain(grains, layouts, ends[0], start))
        return;
    for (int axis = 0; axis < 3; axis++)
        way[axis] = grains_offset(grains, ends[0], ends[1], axis);
    const double pixel = grains->diameter / DIAMETER;
    const double radius = BOND_RADIUS * (grains->radius[ends[0]] + grains->radius[ends[1]]);
    const double height = grains_place(grains, ends[0], 2) - base;
    const int steps = 1 + (int)(hypot(way[0], way[1]) / radius);
    for (int step = 0; step <= steps; step++) {
        const double along = (double)step / steps;
        const double center[2] = {start[0] + along * way[0] / plan->pitch[0],
                                  start[1] + along * way[1] / plan->pitch[1]};
        draw_disc(plan, tops, center, radius, (float)((height + along * way[2]) / pixel));
    }
}

static silt_status draw(const struct grains *grains, const struct fabric *fabric,
                        const struct layout layouts[2], double base, struct plan *plan,
                        silt_error *error)
{
    const double most = MOST_PIXELS + MOST_PIXELS_A_GRAIN * (double)grains->count;
    if (!(layouts[0].size * layouts[1].size <= most &&
          fmax(layouts[0].size, layouts[1].size) <= MOST_PIXELS))
        return SILT_OK;
    for (int axis = 0; axis < 2; axis++) {
        plan->size[axis] = (int)layouts[axis].size;
        plan->pitch[axis] = layouts[axis].pitch;
    }
    plan->flags = allocate(plan_area(plan), sizeof *plan->flags);
    float *tops = plan->flags ? allocate(plan_area(plan), sizeof *tops) : NULL;
    if (!tops)
        return FAIL_MEMORY(error);
    const double pixel = grains->diameter / DIAMETER;
    for (size_t k = 0; k < fabric->count; k++)
        draw_bond(grains, layouts, fabric->rows + 2 * k, base, plan, tops);
    for (size_t i = 0; !fabric->count && i < grains->count; i++) {
        const double top = (grains_place(grains, i, 2) + grains->radius[i] - base) / pixel;
        double center[2];
        if (locate_grain(grains, layouts, i, center))
            draw_disc(plan, tops, center, grains->radius[i] + SWELLING * pixel, (float)top);
    }
    relief_carve(plan, tops);
    free(tops);
    return SILT_OK;
}

silt_status projection_draw(const struct grains *grains, const struct fabric *fabric, double base,
                            double margin, struct plan *plan, silt_error *error)
{
    struct layout layouts[2] = {{0}, {0}};
    silt_status status = SILT_OK;
    for (int axis = 0; axis < 2 && status == SILT_OK; axis++)
        status = lay_out(grains, axis, margin, &layouts[axis], error);
    if (status == SILT_OK)
        status = draw(grains, fabric, layouts, base, plan, error);
    free(layouts[0].stretches);
    free(layouts[1].stretches);
    return status;
}
