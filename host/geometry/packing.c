// Tells how many spheres a shape takes, and scatters them evenly through it.
#include "geometry/packing.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/random.h"

static const double WALL_GAP = 0.25; // the looser layer at a wall, in radii

enum {
    PARTS = 256, // at most, of a grid's cells
    LEAST_PART = 8192
};

double packing_capacity(const struct shape *shape, double radius)
{
    return PACKED_FRACTION * shape_volume(shape, WALL_GAP * radius);
}

struct deal {
    const struct shape *shape;
    uint64_t stream;
    size_t count;
    double *position;
    size_t cells[3];
    size_t part_size;
    size_t inside;        // cells, once they have been counted
    size_t before[PARTS]; // those of them in each part, and then before it
};

// Counts a part's cells that lie in the shape. Once all are counted, it deals the spheres out
// evenly among them, each at a random place in its cell. That leaves no long waves of density,
// which would take many rounds to flatten.
static void deal_part(void *context, size_t part)
{
    struct deal *deal = context;
    const struct shape *shape = deal->shape;
    const size_t *cells = deal->cells;
    const size_t first = part * deal->part_size;
    size_t index[3] = {first % cells[0], first / cells[0] % cells[1], first / cells[0] / cells[1]};
    size_t seen = deal->inside ? deal->before[part] : 0;
    size_t next = deal->inside ? divide_up(seen * deal->count, deal->inside) : 0;
    for (size_t done = 0; done < deal->part_size && index[2] < cells[2]; done++) {
        double local[3];
        double point[3];
        for (int k = 0; k < 3; k++)
            local[k] = shape->half[k] * ((2 * (double)index[k] + 1) / (double)cells[k] - 1);
        for (int k = 0; ++index[k] == cells[k] && k < 2; k++)
            index[k] = 0;
        shape_to_world(shape, local, point);
        if (shape_confine(shape, 0, point))
            continue;
        seen++;
        for (; deal->inside && next * deal->inside < seen * deal->count; next++) {
            double jittered[3];
            for (int k = 0; k < 3; k++)
                jittered[k] = local[k] + shape->half[k] / (double)cells[k] *
                                             (2 * random_uniform(deal->stream, 3 * next + k) - 1);
            shape_to_world(shape, jittered, deal->position + 3 * next);
        }
    }
    deal->before[part] = seen;
}

void packing_scatter(const struct shape *shape, uint64_t stream, size_t count, double *position)
{
    struct deal deal = {shape, stream, count, position};
    // A thin or hollow shape can lie between the cells' centres.
    for (int halvings = 0; count && halvings < 8; halvings++) {
        const double width = ldexp(cbrt(shape_volume(shape, 0) / (double)count), -halvings);
        for (int k = 0; k < 3; k++)
            deal.cells[k] = (size_t)fmin(fmax(2 * shape->half[k] / width + 0.37, 1),
                                         ldexp((double)count, halvings));
        const size_t cells = deal.cells[0] * deal.cells[1] * deal.cells[2];
        deal.part_size = cells / PARTS + LEAST_PART;
        const size_t parts = divide_up(cells, deal.part_size);
        parallel_for(parts, deal_part, &deal);
        for (size_t part = 0; part < parts; part++) {
            deal.inside += deal.before[part];
            deal.before[part] = deal.inside - deal.before[part];
        }
        if (deal.inside) {
            parallel_for(parts, deal_part, &deal);
            return;
        }
    }
    for (size_t k = 0; k < 3 * count; k++)
        position[k] = shape->center[k % 3];
}
