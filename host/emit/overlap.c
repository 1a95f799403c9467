// Finds grains that are born too close to each other, or to a collider.
#include "base/memory.h"
#include "emit/emit.h"
#include "geometry/near_pairs.h"

silt_status overlap_find(const struct model *model, const struct particles *particles,
                         size_t first_new, struct closest *closest, silt_error *error)
{
    *closest = (struct closest){.ratio = 1};
    if (!model_uses(model, FIELD_EPSILON))
        return SILT_OK;
    double *reach = allocate(particles->count, sizeof *reach);
    if (!reach)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < particles->count; i++)
        if (*particles_row(particles, FIELD_EPSILON, i) > 0)
            reach[i] = model->pair.sigma_scale * *particles_row(particles, FIELD_RADIUS, i);
    struct near_pairs pairs = {0};
    const double *position = particles->values[FIELD_POSITION];
    const silt_status status =
        near_pairs_find(&pairs, &model->space, particles->count, position, reach, error);
    for (size_t i = 0; i < particles->count && status == SILT_OK; i++) {
        for (size_t k = pairs.first[i]; k < pairs.first[i + 1]; k++) {
            const size_t j = pairs.other[k];
            const double ratio = space_distance(&model->space, position + 3 * i, position + 3 * j) /
                                 (reach[i] + reach[j]);
            if (ratio < closest->ratio && (i >= first_new || j >= first_new) &&
                !(grain_is_of_piece(particles, i) && grain_is_of_piece(particles, j)))
                *closest = (struct closest){ratio, i, j};
        }
    }
    near_pairs_free(&pairs);
    free(reach);
    return status;
}

const char *overlap_remedy(const struct model *model)
{
    return model->relaxes_overlaps ? "there is no room to relax them"
                                   : "`relax_overlaps: true` moves them clear first";
}

enum overlap overlap_describe(const struct model *model, const struct closest *closest,
                              silt_error *description)
{
    if (closest->ratio < 1e-3) {
        error_set(
            description,
            "particles %zu and %zu are in the same place, where the pair force is infinite; %s",
            closest->first, closest->second, overlap_remedy(model));
        return OVERLAP_TOTAL;
    }
    error_set(description,
              "particles %zu and %zu start only %.2f σ apart, and will fly apart violently; %s",
              closest->first, closest->second, closest->ratio, overlap_remedy(model));
    return closest->ratio < 0.8 ? OVERLAP_DEEP : OVERLAP_SLIGHT; // at 0.8 σ, 40 well depths
}

size_t overlap_with_colliders(const struct model *model, double time,
                              const struct particles *particles, double share, bool *marks)
{
    struct pose poses[MOST_OBSTACLES];
    for (int k = 0; k < model->obstacle_count; k++)
        poses[k] = obstacle_pose(&model->obstacles[k], time, 0);
    size_t count = 0;
    for (size_t i = 0; i < particles->count; i++) {
        bool within = false;
        for (int k = 0; k < model->obstacle_count && !within; k++)
            within = obstacle_nearest(&model->obstacles[k], &poses[k], &model->space,
                                      particles_row(particles, FIELD_POSITION, i))
                         .distance < share * *particles_row(particles, FIELD_RADIUS, i);
        count += within && !(marks && marks[i]);
        if (marks)
            marks[i] |= within;
    }
    return count;
}
