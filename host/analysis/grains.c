// Checks a frame's grains, and finds the clusters among them.
#include "analysis/grains.h"

#include "base/sets.h"
#include "geometry/near_pairs.h"

static const double TOUCH = 1.3; // grains touch within this many times the sum of their radii
static const size_t FEW = 16;    // a cluster of fewer grains is stray

// False unless the column is absent, or has rows of `width` numbers from `least` up.
static bool borrow(const struct snapshot *snapshot, const char *name, int width, double least,
                   const double **values)
{
    const struct column *column = snapshot_column(snapshot, name);
    if (!column)
        return true;
    *values = column->values;
    bool valid = column->width == width;
    for (size_t i = 0; valid && i < snapshot->count * (size_t)width; i++)
        valid = column->values[i] >= least && column->values[i] <= 1e90; // cubes stay finite
    return valid;
}

// The circular mean, which does not depend on where the seam is.
static double periodic_middle(const struct grains *grains, int axis)
{
    const double origin = grains->space->origin[axis], period = grains->space->period[axis];
    double sine = 0, cosine = 0;
    for (size_t i = 0; i < grains->count; i++) {
        const double phase = 2 * M_PI * (grains->position[3 * i + axis] - origin) / period;
        sine += sin(phase);
        cosine += cos(phase);
    }
    return origin + period * (0.5 + atan2(-sine, -cosine) / (2 * M_PI));
}

static silt_status join_touching(struct grains *grains, silt_error *error)
{
    double *reach = allocate(grains->count, sizeof *reach);
    if (!reach)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < grains->count; i++)
        reach[i] = TOUCH * grains->radius[i];
    struct near_pairs pairs = {0};
    const silt_status status =
        near_pairs_find(&pairs, grains->space, grains->count, grains->position, reach, error);
    for (size_t i = 0; status == SILT_OK && i < grains->count; i++)
        for (size_t k = pairs.first[i]; k < pairs.first[i + 1]; k++)
            sets_join(grains->cluster_of, (uint32_t)i, pairs.other[k]);
    near_pairs_free(&pairs);
    free(reach);
    return status;
}

static void add_to_cluster(const struct grains *grains, size_t i, struct cluster *cluster)
{
    for (int axis = 0; axis < 3; axis++) {
        const double x = grains_place(grains, i, axis), radius = grains_radius(grains, i);
        cluster->low[axis] = fmin(cluster->count ? cluster->low[axis] : INFINITY, x - radius);
        cluster->high[axis] = fmax(cluster->count ? cluster->high[axis] : -INFINITY, x + radius);
    }
    cluster->count++;
}

static silt_status find_clusters(struct grains *grains, silt_error *error)
{
    uint32_t *of =
        grains->radius ? sets_create(grains->count) : allocate(grains->count, sizeof *of);
    grains->cluster_of = of;
    if (!of)
        return FAIL_MEMORY(error);
    if (grains->radius)
        TRY(join_touching(grains, error));
    // A parent comes before its children, so it has its number already.
    for (size_t i = 0; i < grains->count; i++)
        of[i] = of[i] == i ? (uint32_t)grains->cluster_count++ : of[of[i]];
    grains->clusters = allocate(grains->cluster_count, sizeof *grains->clusters);
    if (!grains->clusters)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < grains->count; i++) {
        struct cluster *cluster = &grains->clusters[of[i]];
        add_to_cluster(grains, i, cluster);
        if (cluster->count > grains->largest)
            grains->largest = cluster->count;
    }
    for (size_t k = 0; k < grains->cluster_count; k++)
        grains->clusters[k].stray = grains->clusters[k].count < FEW && grains->largest >= FEW;
    return SILT_OK;
}

silt_status grains_gather(const struct snapshot *snapshot, const char *path, struct grains *grains,
                          silt_error *error)
{
    grains->count = snapshot->count;
    grains->space = &snapshot->space;
    if (!borrow(snapshot, "position", 3, -1e90, &grains->position))
        return FAIL(error, SILT_BAD_INPUT, "%s is damaged: a position is out of range", path);
    if (!borrow(snapshot, "radius", 1, 1e-90, &grains->radius))
        return FAIL(error, SILT_BAD_INPUT, "%s is damaged: a radius is out of range", path);
    if (!borrow(snapshot, "fragment", 1, -1, &grains->fragment))
        return FAIL(error, SILT_BAD_INPUT, "%s is damaged: a fragment is not an id or -1", path);
    for (int axis = 0; axis < 3; axis++) {
        const double period = grains->space->period[axis];
        if (!(period >= 0 && isfinite(period + grains->space->origin[axis])))
            return FAIL(error, SILT_BAD_INPUT, "%s is damaged: its box is out of range", path);
        if (period > 0)
            grains->middle[axis] = periodic_middle(grains, axis);
    }
    for (size_t i = 0; i < grains->count; i++)
        grains->diameter += 2 * grains_radius(grains, i) / (double)grains->count;
    return grains->count ? find_clusters(grains, error) : SILT_OK;
}

void grains_free(struct grains *grains)
{
    free(grains->cluster_of);
    free(grains->clusters);
}
