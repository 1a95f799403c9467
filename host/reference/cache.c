// Lists what the reference needs to go on with equal bits.
#include "reference/internal.h"

static void pass_neighbors(struct reference *reference, struct cache *cache)
{
    const size_t count = reference->state.count;
    struct near_pairs *pairs = &reference->pairs;
    CACHE_MEMBER(cache, reference->skin);
    CACHE_ARRAY(cache, reference->grains, count);
    CACHE_ARRAY(cache, reference->listed_at, 4 * count);
    CACHE_ARRAY(cache, pairs->first, count + 1);
    if (cache->failed)
        return;
    CACHE_ARRAY(cache, pairs->other, pairs->first[count]);
    if (cache_restores(cache))
        pairs->capacity = pairs->first[count];
}

silt_status cache_reference(struct backend *backend, struct cache *cache, silt_error *error)
{
    (void)error;
    struct reference *reference = (struct reference *)backend;
    cache_expect_text(cache, backend->device_name);
    cache_expect_model(cache, reference->model);

    // Each member of struct reference that lasts from one step to the next.
    CACHE_MEMBER(cache, backend->count);
    cache_particles(cache, &reference->state);
    CACHE_MEMBER(cache, reference->step);
    CACHE_MEMBER(cache, reference->potential_energy);
    CACHE_ARRAY(cache, reference->kick, 3 * reference->state.count);
    CACHE_ARRAY(cache, reference->residue, 3 * reference->state.count);
    if (model_has_guides(reference->model))
        CACHE_ARRAY(cache, reference->guides, reference->state.count);
    pieces_cache(reference, cache);
    if (model_uses(reference->model, FIELD_EPSILON))
        pass_neighbors(reference, cache);
    return SILT_OK;
}
