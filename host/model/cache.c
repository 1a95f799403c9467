// Passes the parts of a cache through its stream, each behind a tag.
#include "model/cache.h"

#include <string.h>

#include "base/checksum.h"
#include "base/memory.h"

static void pass(struct cache *cache, void *bytes, size_t size)
{
    if (size && !cache->failed && cache->way != CACHE_MEASURE)
        cache->failed = !cache->move(cache, bytes, size);
    cache->offset += size;
}

static void pass_tag(struct cache *cache, uint32_t sum, size_t size)
{
    const uint64_t expected[2] = {sum, size};
    uint64_t tag[2] = {sum, size};
    pass(cache, tag, sizeof tag);
    cache->failed |= memcmp(tag, expected, sizeof tag) != 0;
}

void cache_expect(struct cache *cache, const char *name, const void *bytes, size_t size)
{
    pass_tag(cache, checksum_add(checksum_add_text(0, name), bytes, size), size);
}

void cache_expect_text(struct cache *cache, const char *text)
{
    cache_expect(cache, "text", text, strlen(text));
}

void cache_expect_model(struct cache *cache, const struct model *model)
{
    cache_expect_text(cache, SILT_VERSION);
    cache_expect(cache, "dt", &model->dt, sizeof model->dt);
    // But for its count, which with a stream follows the length of the run.
    cache_expect(cache, "census", &model->census.typical_radius,
                 sizeof model->census - offsetof(struct census, typical_radius));
    for (int field = 0; field < FIELD_COUNT; field++)
        cache_expect(cache, FIELDS[field].name, &model->width[field], sizeof *model->width);
}

void cache_bytes(struct cache *cache, const char *name, void *bytes, size_t size)
{
    pass_tag(cache, checksum_add_text(0, name), size);
    cache->touched |= cache_restores(cache);
    pass(cache, bytes, size);
}

void *cache_array(struct cache *cache, const char *name, void *items, size_t size)
{
    if (cache_restores(cache)) {
        free(items);
        items = allocate(size, 1);
        cache->failed = !items;
    }
    cache_bytes(cache, name, items, size);
    return items;
}

static void pass_extras(struct cache *cache, struct extras *extras)
{
    size_t count = extras->count;
    CACHE_MEMBER(cache, count);
    for (size_t k = 0; k < count && !cache->failed; k++) {
        struct extra extra = cache_restores(cache) ? (struct extra){0} : extras->items[k];
        CACHE_MEMBER(cache, extra.name);
        CACHE_MEMBER(cache, extra.rows);
        CACHE_MEMBER(cache, extra.width);
        if (cache_restores(cache)) {
            extra.values = extras_add(extras, extra.name, extra.rows, extra.width);
            cache->failed = !extra.values;
        }
        cache_bytes(cache, extra.name, extra.values, extra.rows * extra.width * sizeof(double));
    }
}

void cache_particles(struct cache *cache, struct particles *particles)
{
    if (cache_restores(cache))
        particles_free(particles);
    CACHE_MEMBER(cache, particles->count);
    CACHE_MEMBER(cache, particles->width);
    for (int field = 0; field < FIELD_COUNT; field++)
        if (particles->width[field])
            CACHE_ARRAY(cache, particles->values[field],
                        particles->count * (size_t)particles->width[field]);
    CACHE_MEMBER(cache, particles->bond_count);
    CACHE_ARRAY(cache, particles->bonds, particles->bond_count);
    if (cache_restores(cache))
        particles->bond_capacity = particles->bond_count;
    pass_extras(cache, &particles->extras);
}
