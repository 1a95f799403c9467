// Finds the clusters that rest on the floor, and measures them.
#include "analysis/heap.h"

#include "base/memory.h"

enum {
    DIRECTIONS = 16, // in which widths are taken
    COLUMNS = 5      // each way round the centre, one diameter wide, for the middle height
};

static const double CRUMB = 0.01;  // clusters under this share of the largest are left out
static const double CLEARANCE = 2; // diameters above the lowest cluster, from which one is falling

static double elevation(const struct grains *grains, size_t i, const struct floor *floor)
{
    return grains_place(grains, i, 2) -
           floor_under(floor, grains_place(grains, i, 0), grains_place(grains, i, 1));
}

// The count, volume and centre of volume of the clusters that are chosen.
static void weigh(const struct grains *grains, const bool *chosen, struct heap *heap)
{
    double total = 0, mean[3] = {0, 0, 0};
    heap->count = 0;
    for (size_t i = 0; i < grains->count; i++) {
        if (!chosen[grains->cluster_of[i]])
            continue;
        const double weight = grains->radius ? grains_volume(grains, i) : 1;
        heap->count++;
        total += weight;
        for (int axis = 0; axis < 3; axis++)
            mean[axis] += (grains_place(grains, i, axis) - mean[axis]) * (weight / total);
    }
    heap->volume = total;
    for (int axis = 0; axis < 3; axis++)
        heap->center[axis] = mean[axis];
}

// Finds how low each cluster reaches above a floor, and returns the least among those chosen.
static double find_undersides(const struct grains *grains, const struct floor *floor,
                              const bool *chosen, double *undersides)
{
    for (size_t k = 0; k < grains->cluster_count; k++)
        undersides[k] = INFINITY;
    double lowest = INFINITY;
    for (size_t i = 0; i < grains->count; i++) {
        const uint32_t k = grains->cluster_of[i];
        undersides[k] = fmin(undersides[k], elevation(grains, i, floor) - grains_radius(grains, i));
        if (chosen[k])
            lowest = fmin(lowest, undersides[k]);
    }
    return lowest;
}

// A mesh is the floor only while the mud lies on it: not once it hangs lower, as it does over a
// ball.
static struct floor choose_floor(const struct grains *grains, const struct snapshot *snapshot,
                                 const double center[3], const bool *chosen, double *undersides)
{
    const struct floor floor = floor_find(snapshot, center, true);
    if (floor.source == FLOOR_MESH &&
        find_undersides(grains, &floor, chosen, undersides) < -CLEARANCE * grains->diameter)
        return floor_find(snapshot, center, false);
    return floor;
}

static void measure_heights(const struct grains *grains, const bool *chosen,
                            const struct floor *floor, struct heap *heap)
{
    double tops[COLUMNS * COLUMNS] = {0};
    for (size_t i = 0; i < grains->count; i++) {
        const double top = elevation(grains, i, floor) + grains_radius(grains, i);
        heap->max_height = fmax(heap->max_height, top);
        if (!chosen[grains->cluster_of[i]])
            continue;
        heap->height = fmax(heap->height, top);
        double cell[2] = {-1, -1};
        for (int axis = 0; axis < 2 && grains->radius; axis++)
            cell[axis] = (grains_place(grains, i, axis) - heap->center[axis]) / grains->diameter +
                         0.5 * COLUMNS;
        if (cell[0] >= 0 && cell[0] < COLUMNS && cell[1] >= 0 && cell[1] < COLUMNS) {
            double *column = &tops[COLUMNS * (int)cell[1] + (int)cell[0]];
            *column = fmax(*column, top);
        }
    }
    int filled = 0;
    for (size_t k = 0; k < LENGTH(tops); k++)
        if (tops[k] > 0)
            heap->middle_height += (tops[k] - heap->middle_height) / ++filled;
}

// Widths between parallel jaws, of the heap and of all grains.
static void measure_spreads(const struct grains *grains, const bool *chosen, struct heap *heap)
{
    struct {
        double along[2], low[2], high[2];
    } jaws[DIRECTIONS];
    for (int k = 0; k < DIRECTIONS; k++) {
        jaws[k].along[0] = cos(M_PI * k / DIRECTIONS);
        jaws[k].along[1] = sin(M_PI * k / DIRECTIONS);
        jaws[k].low[0] = jaws[k].low[1] = INFINITY;
        jaws[k].high[0] = jaws[k].high[1] = -INFINITY;
    }
    for (size_t i = 0; i < grains->count; i++) {
        const double x = grains_place(grains, i, 0), y = grains_place(grains, i, 1);
        const double radius = grains_radius(grains, i);
        const bool in_heap = chosen[grains->cluster_of[i]];
        for (int k = 0; k < DIRECTIONS; k++) {
            const double place = x * jaws[k].along[0] + y * jaws[k].along[1];
            if (place - radius < jaws[k].low[in_heap])
                jaws[k].low[in_heap] = place - radius;
            if (place + radius > jaws[k].high[in_heap])
                jaws[k].high[in_heap] = place + radius;
        }
    }
    for (int k = 0; k < DIRECTIONS; k++) {
        const double *low = jaws[k].low, *high = jaws[k].high;
        heap->spread += (high[1] - low[1]) / DIRECTIONS;
        heap->max_spread = fmax(heap->max_spread, fmax(high[0], high[1]) - fmin(low[0], low[1]));
    }
}

static void measure(const struct grains *grains, const struct snapshot *snapshot, bool *chosen,
                    double *undersides, struct heap *heap)
{
    for (size_t k = 0; k < grains->cluster_count; k++)
        chosen[k] = !grains->clusters[k].stray &&
                    (double)grains->clusters[k].count >= CRUMB * (double)grains->largest;
    weigh(grains, chosen, heap);
    struct floor floor = choose_floor(grains, snapshot, heap->center, chosen, undersides);
    const double underside = find_undersides(grains, &floor, chosen, undersides);
    for (size_t k = 0; k < grains->cluster_count; k++)
        chosen[k] = chosen[k] && undersides[k] <= underside + CLEARANCE * grains->diameter;
    weigh(grains, chosen, heap);
    const double *center = heap->center;
    heap->thickness = 2 * (center[2] - floor_under(&floor, center[0], center[1]) - underside);
    if (floor.source == FLOOR_GRAINS)
        floor.level = underside;
    heap->floor_source = floor.source;
    heap->floor = floor_under(&floor, center[0], center[1]);
    measure_heights(grains, chosen, &floor, heap);
    measure_spreads(grains, chosen, heap);
}

silt_status heap_measure(const struct grains *grains, const struct snapshot *snapshot,
                         struct heap *heap, silt_error *error)
{
    *heap = (struct heap){0};
    bool *chosen = allocate(grains->cluster_count, sizeof *chosen);
    double *undersides = allocate(grains->cluster_count, sizeof *undersides);
    const silt_status status = chosen && undersides ? SILT_OK : FAIL_MEMORY(error);
    if (status == SILT_OK)
        measure(grains, snapshot, chosen, undersides, heap);
    free(chosen);
    free(undersides);
    return status;
}

void heap_report(const struct grains *grains, const struct heap *heap, tree *report)
{
    if (!grains->radius)
        tree_add_text(report, "note",
                      "the frame has no radius field, so these are of centres, strays included");
    tree_add_number(report, "grains", (double)heap->count);
    tree_add_number(report, "stray_grains", (double)(grains->count - heap->count));
    tree_add_number(report, "floor", heap->floor);
    static const char *const sources[] = {
        [FLOOR_GRAINS] = "grains", [FLOOR_PLANE] = "plane", [FLOOR_MESH] = "mesh"};
    tree_add_text(report, "floor_from", sources[heap->floor_source]);
    tree_add_numbers(report, "center", heap->center, 3);
    tree_add_number(report, "height", heap->height);
    if (heap->middle_height > 0)
        tree_add_number(report, "middle_height", heap->middle_height);
    tree_add_number(report, "thickness", heap->thickness);
    tree_add_number(report, "spread", heap->spread);
    if (grains->radius)
        tree_add_number(report, "grain_volume", heap->volume);
    tree_add_number(report, "max_height", heap->max_height);
    tree_add_number(report, "max_spread", heap->max_spread);
}
