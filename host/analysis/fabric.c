// Keeps the bonds whose two grains have bonded neighbours in common.
#include "analysis/fabric.h"

#include <string.h>

#include "base/memory.h"

static const int BRACES = 2;     // the neighbours in common that a bond needs
static const double LONGEST = 2; // times the sum of the radii. A longer bond spans a gap

// Grain i is bonded to other[first[i]] up to other[first[i + 1]].
struct neighbors {
    size_t *first;
    uint32_t *other;
};

static void list_neighbors(const struct link_set *bonds, size_t count, struct neighbors *neighbors)
{
    for (size_t k = 0; k < 2 * bonds->count; k++)
        neighbors->first[bonds->rows[k]]++;
    for (size_t i = 0; i < count; i++)
        neighbors->first[i + 1] += neighbors->first[i];
    for (size_t k = 0; k < 2 * bonds->count; k++)
        neighbors->other[--neighbors->first[bonds->rows[k]]] = bonds->rows[k ^ 1];
}

static bool is_short(const struct grains *grains, size_t i, size_t j)
{
    double square = 0;
    for (int axis = 0; axis < 3; axis++)
        square += pow(grains_offset(grains, i, j, axis), 2);
    return sqrt(square) <= LONGEST * (grains_radius(grains, i) + grains_radius(grains, j));
}

// `marks` is zeroed scratch, one for each grain.
static void keep_braced(const struct grains *grains, const struct neighbors *neighbors,
                        size_t *marks, struct fabric *fabric)
{
    const size_t *first = neighbors->first;
    size_t held = 0;
    for (size_t i = 0; i < grains->count; i++) {
        for (size_t k = first[i]; k < first[i + 1]; k++)
            marks[neighbors->other[k]] = i + 1;
        bool knit = false;
        for (size_t k = first[i]; k < first[i + 1]; k++) {
            const uint32_t j = neighbors->other[k];
            int common = 0;
            for (size_t m = first[j]; m < first[j + 1]; m++)
                common += marks[neighbors->other[m]] == i + 1;
            if (common < BRACES || !is_short(grains, i, j))
                continue;
            knit = true;
            if (i < j) {
                fabric->rows[2 * fabric->count] = (uint32_t)i;
                fabric->rows[2 * fabric->count++ + 1] = j;
            }
        }
        held += knit;
    }
    if (2 * held <= grains->count)
        fabric->count = 0;
}

silt_status fabric_find(const struct grains *grains, const struct links *links,
                        struct fabric *fabric, silt_error *error)
{
    const struct link_set *bonds = NULL;
    for (size_t k = 0; k < links->set_count; k++)
        if (strcmp(links->sets[k].name, "bonds") == 0)
            bonds = &links->sets[k];
    if (!bonds)
        return SILT_OK;
    struct neighbors neighbors = {allocate(grains->count + 1, sizeof *neighbors.first),
                                  allocate(2 * bonds->count, sizeof *neighbors.other)};
    size_t *marks = allocate(grains->count, sizeof *marks);
    fabric->rows = allocate(2 * bonds->count, sizeof *fabric->rows);
    const bool allocated = neighbors.first && neighbors.other && marks && fabric->rows;
    if (allocated) {
        list_neighbors(bonds, grains->count, &neighbors);
        keep_braced(grains, &neighbors, marks, fabric);
    }
    free(neighbors.first);
    free(neighbors.other);
    free(marks);
    return allocated ? SILT_OK : FAIL_MEMORY(error);
}
