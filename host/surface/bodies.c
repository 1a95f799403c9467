// Decides which grains are meshed together, and how much each is blended with its neighbours.
#include "base/order.h"
#include "base/sets.h"
#include "base/vector.h"
#include "geometry/near_pairs.h"
#include "surface/internal.h"

#define TOUCH 1.3      // of the sum of two radii: a little more than the longest usual bond
#define BORDER 1.6     // of the same: fragments that are further apart cannot meet
#define SIZE_CLASS 9.0 // the ratio of the largest radius on one grid to the smallest
#define LIKE_WETNESS 0.2

enum {
    LEAST_SET_GRAINS = 32,
    MOST_SAMPLES = 1001
};

struct sorting {
    struct mesher *mesher;
    struct near_pairs pairs;
    double median_radius;
    const double *fragments; // as the frame gives them, or NULL
    float *wetness;
    uint32_t *parent;
    uint32_t *sizes; // of the sets
    uint32_t *hosts; // the row that a grain or a set takes its fragment from
    float *crowd;    // how many grains of its body touch a grain
    float *sums;
};

typedef void pair_visitor(struct sorting *sorting, uint32_t i, uint32_t j);

// Visits each pair that is nearer than `range` times the sum of its radii, both ways round.
static void visit_pairs(struct sorting *sorting, double range, pair_visitor *visit)
{
    const struct mesher *mesher = sorting->mesher;
    for (uint32_t i = 0; i < mesher->snapshot->count; i++) {
        for (size_t k = sorting->pairs.first[i]; k < sorting->pairs.first[i + 1]; k++) {
            const uint32_t j = sorting->pairs.other[k];
            double delta[3];
            vector_subtract(&mesher->position[3 * (size_t)i], &mesher->position[3 * (size_t)j],
                            delta);
            const double limit = range * (mesher->radius[i] + mesher->radius[j]);
            if (vector_dot(delta, delta) < limit * limit) {
                visit(sorting, i, j);
                visit(sorting, j, i);
            }
        }
    }
}

static double fragment_of(const struct sorting *sorting, size_t row)
{
    return sorting->fragments && sorting->fragments[row] >= 0 ? sorting->fragments[row] : -1;
}

static double size_class(const struct sorting *sorting, uint32_t row)
{
    const double ratio = sorting->mesher->radius[row] / sorting->median_radius;
    const bool usual = ratio * ratio < SIZE_CLASS && ratio * ratio > 1 / SIZE_CLASS;
    return usual ? 0 : round(log(ratio) / log(SIZE_CLASS));
}

static void join_alike(struct sorting *sorting, uint32_t i, uint32_t j)
{
    const struct grain *grains = sorting->mesher->grains;
    if (i < j && grains[i].fragment == grains[j].fragment &&
        size_class(sorting, i) == size_class(sorting, j))
        sets_join(sorting->parent, i, j);
}

static void find_sets(struct sorting *sorting)
{
    const size_t count = sorting->mesher->snapshot->count;
    for (uint32_t i = 0; i < count; i++) {
        sorting->parent[i] = i;
        sorting->sizes[i] = 0;
    }
    visit_pairs(sorting, TOUCH, join_alike);
    for (uint32_t i = 0; i < count; i++)
        sorting->sizes[sorting->parent[i] = sets_find(sorting->parent, i)]++;
}

static bool is_speck(const struct sorting *sorting, uint32_t row)
{
    return sorting->sizes[sorting->parent[row]] < LEAST_SET_GRAINS;
}

// Whether i is loose and j is bonded, and both are about as wet.
static bool is_setting(const struct sorting *sorting, uint32_t i, uint32_t j)
{
    const struct grain *grains = sorting->mesher->grains;
    return grains[i].fragment < 0 && grains[j].fragment >= 0 && sorting->wetness[i] > 0 &&
           sorting->wetness[j] > 0 &&
           fabsf(sorting->wetness[i] - sorting->wetness[j]) < LIKE_WETNESS;
}

static void dissolve_speck(struct sorting *sorting, uint32_t i, uint32_t j)
{
    if (is_setting(sorting, i, j) && is_speck(sorting, j))
        sorting->hosts[sorting->parent[j]] = sorting->parent[i];
}

static void coat_fragment(struct sorting *sorting, uint32_t i, uint32_t j)
{
    if (is_setting(sorting, i, j))
        sorting->hosts[i] = sorting->parent[j];
}

static void fill_pocket(struct sorting *sorting, uint32_t i, uint32_t j)
{
    if (is_setting(sorting, i, j) && is_speck(sorting, i))
        sorting->hosts[sorting->parent[i]] = sorting->parent[j];
}

// Gives each grain the fragment of the host that `choose` finds for it, or for its whole set.
static void relabel(struct sorting *sorting, pair_visitor *choose, bool whole_sets)
{
    struct grain *grains = sorting->mesher->grains;
    const size_t count = sorting->mesher->snapshot->count;
    for (uint32_t i = 0; i < count; i++)
        sorting->hosts[i] = i;
    visit_pairs(sorting, TOUCH, choose);
    for (size_t i = 0; i < count; i++)
        grains[i].fragment = grains[sorting->hosts[whole_sets ? sorting->parent[i] : i]].fragment;
    find_sets(sorting);
}

// Grains set one by one, so for a while bonded and loose ones are mixed. Meshed apart they would
// be two sponges. So the first specks go with the wet mud, and the last wet grains with the solid.
static void merge_setting_mud(struct sorting *sorting)
{
    relabel(sorting, dissolve_speck, true);
    relabel(sorting, coat_fragment, false);
    relabel(sorting, fill_pocket, true);
}

static int compare_bodies(const void *first, const void *second)
{
    const struct body *a = first;
    const struct body *b = second;
    return a->fragment != b->fragment ? COMPARE(a->fragment, b->fragment)
                                      : COMPARE(a->first_row, b->first_row);
}

static void number_bodies(const struct sorting *sorting)
{
    struct mesher *mesher = sorting->mesher;
    for (uint32_t i = 0; i < mesher->snapshot->count; i++)
        if (sorting->parent[i] == i)
            list_add(&mesher->bodies, &(struct body){mesher->grains[i].fragment, i},
                     sizeof(struct body));
    list_sort(&mesher->bodies, sizeof(struct body), compare_bodies);
    for (uint32_t b = 0; b < mesher->bodies.count; b++)
        mesher->grains[mesher_body(mesher, b)->first_row].body = b;
    for (size_t i = 0; i < mesher->snapshot->count; i++)
        mesher->grains[i].body = mesher->grains[sorting->parent[i]].body;
}

static void note_border(struct sorting *sorting, uint32_t i, uint32_t j)
{
    const struct grain *grains = sorting->mesher->grains;
    if (grains[i].fragment >= 0 && grains[j].fragment >= 0 &&
        grains[i].fragment != grains[j].fragment &&
        size_class(sorting, i) == size_class(sorting, j))
        list_add(&sorting->mesher->borders, (const uint32_t[]){i, j}, 2 * sizeof i);
}

static void count_neighbor(struct sorting *sorting, uint32_t i, uint32_t j)
{
    sorting->crowd[i] += (float)(sorting->parent[i] == sorting->parent[j]);
}

static void sum_neighbor(struct sorting *sorting, uint32_t i, uint32_t j)
{
    if (sorting->parent[i] == sorting->parent[j])
        sorting->sums[i] += sorting->crowd[j];
}

// Blending would dissolve a droplet or a film, so a grain is soft only if its neighbours are
// crowded. Bonded grains are less so, which keeps young cracks open.
static void find_softness(struct sorting *sorting)
{
    visit_pairs(sorting, TOUCH, count_neighbor);
    visit_pairs(sorting, TOUCH, sum_neighbor);
    for (size_t i = 0; i < sorting->mesher->snapshot->count; i++) {
        struct grain *grain = &sorting->mesher->grains[i];
        const float crowd = sorting->sums[i] / fmaxf(sorting->crowd[i], 1);
        const float wetness = sorting->wetness[i];
        grain->softness = fminf(fmaxf((crowd - 3) / 5, 0), 1) *
                          (grain->fragment < 0 ? fminf(2 * wetness, 1) : wetness * wetness / 2);
    }
}

static double median_radius(const struct mesher *mesher)
{
    const size_t count = mesher->snapshot->count;
    const size_t samples = count < MOST_SAMPLES ? count : MOST_SAMPLES;
    double radii[MOST_SAMPLES] = {0};
    for (size_t k = 0; k < samples; k++)
        radii[k] = mesher->radius[k * count / samples];
    qsort(radii, samples, sizeof *radii, compare_doubles);
    return radii[samples / 2];
}

static silt_status sort_grains(struct sorting *sorting, double *reach, silt_error *error)
{
    struct mesher *mesher = sorting->mesher;
    const struct snapshot *snapshot = mesher->snapshot;
    const struct column *water = snapshot_column(snapshot, "water");
    const struct column *species = snapshot_column(snapshot, "species");
    bool any_wet = false;
    bool any_bonded = false;
    for (size_t i = 0; i < snapshot->count; i++) {
        mesher->grains[i] = (struct grain){fragment_of(sorting, i), .part = NO_PART};
        sorting->wetness[i] = (float)snapshot_wetness(snapshot, water, species, i);
        any_wet |= sorting->wetness[i] > 0;
        any_bonded |= mesher->grains[i].fragment >= 0;
    }
    for (size_t i = 0; i < snapshot->count; i++)
        reach[i] = (any_bonded ? BORDER : TOUCH) * mesher->radius[i];
    // As in a picture of spheres, mud is in pieces where it crosses a periodic face.
    TRY(near_pairs_find(&sorting->pairs, &(struct space){0}, snapshot->count, mesher->position,
                        reach, error));
    find_sets(sorting);
    if (any_wet && any_bonded)
        merge_setting_mud(sorting);
    number_bodies(sorting);
    if (any_bonded)
        visit_pairs(sorting, BORDER, note_border);
    if (any_wet)
        find_softness(sorting);
    return mesher->bodies.failed || mesher->borders.failed ? FAIL_MEMORY(error) : SILT_OK;
}

silt_status bodies_find(struct mesher *mesher, silt_error *error)
{
    const size_t count = mesher->snapshot->count;
    struct sorting sorting = {mesher,
                              .median_radius = median_radius(mesher),
                              .fragments = mesher_scalars(mesher, "fragment"),
                              .wetness = allocate(count, sizeof(float)),
                              .parent = allocate(count, sizeof(uint32_t)),
                              .sizes = allocate(count, sizeof(uint32_t)),
                              .hosts = allocate(count, sizeof(uint32_t)),
                              .crowd = allocate(count, sizeof(float)),
                              .sums = allocate(count, sizeof(float))};
    double *reach = allocate(count, sizeof *reach);
    mesher->grains = allocate(count, sizeof *mesher->grains);
    const silt_status status = sorting.wetness && sorting.parent && sorting.sizes &&
                                       sorting.hosts && sorting.crowd && sorting.sums && reach &&
                                       mesher->grains
                                   ? sort_grains(&sorting, reach, error)
                                   : FAIL_MEMORY(error);
    near_pairs_free(&sorting.pairs);
    free(sorting.wetness);
    free(sorting.parent);
    free(sorting.sizes);
    free(sorting.hosts);
    free(sorting.crowd);
    free(sorting.sums);
    free(reach);
    return status;
}
