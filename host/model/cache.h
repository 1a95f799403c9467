// A back end's insides as a stream of bytes, from which the same back end goes on with equal bits.
// One function of each back end lists them, and serves to measure, to save and to restore.
#pragma once

#include "model/model.h"
#include "model/particles.h"

enum cache_way {
    CACHE_MEASURE,
    CACHE_SAVE,
    CACHE_RESTORE
};

// A failure sets `failed` and the calls after it do nothing, so a caller checks once. To restore a
// stream whose parts have other names or sizes is such a failure.
struct cache {
    enum cache_way way;
    bool (*move)(struct cache *cache, void *bytes, size_t size); // at `offset` in the stream
    uint64_t offset;
    bool failed;
    bool touched; // something has been restored
};

static inline bool cache_restores(const struct cache *cache)
{
    return cache->way == CACHE_RESTORE && !cache->failed;
}

// Something that must be the same for the stream to be of use. These come first.
void cache_expect(struct cache *cache, const char *name, const void *bytes, size_t size);
void cache_expect_text(struct cache *cache, const char *text);
// This version, and what a back end lays its state out by.
void cache_expect_model(struct cache *cache, const struct model *model);

void cache_bytes(struct cache *cache, const char *name, void *bytes, size_t size);
// Returns the array, which restoring replaces with one of this size.
void *cache_array(struct cache *cache, const char *name, void *items, size_t size);
void cache_particles(struct cache *cache, struct particles *particles);

// For a value with no pointer in it.
#define CACHE_MEMBER(cache, member) cache_bytes(cache, #member, &(member), sizeof(member))
// For an allocation. List what gives its count before it.
#define CACHE_ARRAY(cache, member, count)                                                          \
    ((member) = cache_array(cache, #member, member, (count) * sizeof *(member)))
