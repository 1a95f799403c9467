// Sizes the levels, buckets and list of the neighbour search.
#include <string.h>

#include "base/memory.h"
#include "pipeline/internal.h"

enum {
    BUCKETS_PER_GRAIN = 2,
    LEAST_BUCKETS = 1024,
    CRAMPED_BUCKETS = 8,
    UNPAIRED = MOST_LEVELS
};

// The margin round the list's range. A wider one lists more pairs and rebuilds less often, which
// pays where a pair costs little.
static double skin_for(const struct model *model, double radius)
{
    const bool dear_pairs = model_uses(model, FIELD_DAMPING) || model->needs.pieces;
    return 2 * radius * fmax(dear_pairs ? 0.24 : 0.33, 0.135 * model->list_range);
}

// The room that a row takes among like grains in a dense packing.
double neighbors_dense_row(const struct model *model)
{
    return 0.44 * pow(2 * model->list_range + skin_for(model, 1), 3) + 10;
}

// The words for each slot in the buffers other than the list.
static void count_words(const struct model *model, size_t words[BUFFER_COUNT])
{
    words[BUFFER_WORK] = WORK_ANCHOR_RADIUS + (model->needs.swelling || model->pieces.growing);
    words[BUFFER_SITES] = 4;
    words[BUFFER_MOTIONS] = model_uses(model, FIELD_DAMPING) ? 4 : 0;
    words[BUFFER_COATS] = model->needs.bonds || model->needs.soaking ? 4 : 0;
}

double neighbors_slot_bytes(const struct model *model)
{
    size_t words[BUFFER_COUNT] = {[BUFFER_BUCKETS] = BUCKETS_PER_GRAIN};
    count_words(model, words);
    double sum = 0;
    for (int name = 0; name < BUFFER_COUNT; name++)
        sum += (double)words[name];
    return 4 * sum;
}

double neighbors_estimate_bytes(const struct model *model)
{
    return model_uses(model, FIELD_EPSILON)
               ? neighbors_slot_bytes(model) + 4 * 1.25 * neighbors_dense_row(model)
               : 0;
}

static int size_class(const struct pipeline *pipeline, const struct particles *particles, size_t i)
{
    const struct model *model = pipeline->model;
    if (!grain_is_listed(model, particles, i))
        return UNPAIRED;
    const int halvings =
        ilogb(model->census.paired_radius.high / grain_largest_radius(model, particles, i));
    // A radius that has been through a float can be a little over the census's largest.
    if (halvings < 0)
        return 0;
    return halvings < MOST_LEVELS ? halvings : MOST_LEVELS - 1;
}

static size_t blocks_of(const struct level *level)
{
    return level->slot_count
               ? divide_up(level->first_slot % BLOCK + (size_t)level->slot_count, BLOCK)
               : 0;
}

void neighbors_lay_out(struct pipeline *pipeline)
{
    struct constants *constants = &pipeline->constants;
    constants->paired_count = constants->block_count = constants->bucket_count = 0;
    for (struct level *level = constants->levels;
         level < constants->levels + constants->level_count; level++) {
        level->first_slot = constants->paired_count;
        level->first_block = constants->block_count;
        level->first_bucket = constants->bucket_count;
        level->bucket_count = pipeline->cramped
                                  ? CRAMPED_BUCKETS
                                  : BUCKETS_PER_GRAIN * level->slot_count + LEAST_BUCKETS;
        constants->paired_count += level->slot_count;
        constants->block_count += (uint32_t)blocks_of(level);
        constants->bucket_count += level->bucket_count;
    }
}

// The grains of one size class.
struct class_count {
    uint32_t present;
    double weight; // with those that are yet to be streamed
    double radii;
    double largest;
};

static void count_grain(const struct pipeline *pipeline, const struct particles *particles,
                        size_t i, struct class_count *count)
{
    count->weight++;
    count->radii += *particles_row(particles, FIELD_RADIUS, i);
    count->largest = fmax(count->largest, grain_largest_radius(pipeline->model, particles, i));
}

uint32_t neighbors_level_of(const struct pipeline *pipeline, const struct stream *stream)
{
    const struct constants *constants = &pipeline->constants;
    if (!grain_is_listed(pipeline->model, &stream->pool, stream->largest))
        return UNPAIRED;
    const float radius =
        (float)(grain_largest_radius(pipeline->model, &stream->pool, stream->largest) /
                pipeline->units.length);
    uint32_t level = 0;
    while (level + 1 < constants->level_count &&
           constants->levels[level + 1].largest_radius >= radius)
        level++;
    return level;
}

// All of a stream's grains go to the level of its largest.
void neighbors_assign(struct pipeline *pipeline, const struct particles *particles, uint32_t *slots)
{
    const struct toolkit *toolkit = &pipeline->model->toolkit;
    struct class_count counts[MOST_LEVELS + 1] = {0};
    for (size_t i = 0; i < particles->count; i++) {
        struct class_count *count = &counts[size_class(pipeline, particles, i)];
        count->present++;
        count_grain(pipeline, particles, i, count);
    }
    for (const struct stream *stream = toolkit->streams;
         stream < toolkit->streams + toolkit->stream_count; stream++)
        for (size_t i = 0; i < stream->pool.count; i++)
            count_grain(pipeline, &stream->pool, i,
                        &counts[size_class(pipeline, &stream->pool, stream->largest)]);

    struct constants *constants = &pipeline->constants;
    const size_t row = (size_t)fmin(neighbors_dense_row(pipeline->model), 256);
    constants->level_count = 0;
    uint32_t next[MOST_LEVELS + 1] = {0};
    const struct class_count *commonest = counts;
    for (int k = 0; k < UNPAIRED; k++) {
        next[k + 1] = next[k] + counts[k].present;
        if (counts[k].weight == 0)
            continue;
        constants->levels[constants->level_count++] =
            (struct level){.slot_count = counts[k].present,
                           .row_length = pipeline->cramped ? 1 : (uint32_t)row,
                           .largest_radius = (float)(counts[k].largest / pipeline->units.length)};
        commonest = counts[k].weight > commonest->weight ? &counts[k] : commonest;
    }
    neighbors_lay_out(pipeline);
    const double radius = commonest->weight > 0 ? commonest->radii / commonest->weight : 0;
    constants->skin = (float)(skin_for(pipeline->model, radius) / pipeline->units.length);
    for (size_t i = 0; i < particles->count; i++)
        slots[i] = next[size_class(pipeline, particles, i)]++;
}

static silt_status copy_list(struct pipeline *pipeline, const struct buffer *old, silt_error *error)
{
    const struct buffer *list = &pipeline->buffers[BUFFER_LIST];
    void *from = NULL;
    void *to = NULL;
    TRY(buffer_map(pipeline->device, old, &from, error));
    TRY(buffer_map_zeroed(pipeline->device, list, &to, error));
    memcpy(to, from, old->size);
    TRY(buffer_unmap(pipeline->device, old, from, error));
    return buffer_unmap(pipeline->device, list, to, error);
}

silt_status neighbors_allocate(struct pipeline *pipeline, bool keep, silt_error *error)
{
    struct constants *constants = &pipeline->constants;
    size_t entries = 0;
    for (uint32_t i = 0; i < constants->level_count; i++) {
        struct level *level = &constants->levels[i];
        level->first_entry = entries;
        entries += blocks_of(level) * BLOCK * level->row_length;
    }
    // A sort passes the bonds through this buffer, and then the state.
    const size_t passing =
        entries ? (size_t)fmax(constants->sorted_planes, constants->bond_room) * constants->stride
                : 0;
    const size_t size = 4 * (entries > passing ? entries : passing);
    struct buffer *list = &pipeline->buffers[BUFFER_LIST];
    if (keep && size <= list->size)
        return SILT_OK;
    struct buffer old = {0};
    if (keep) {
        old = *list;
        *list = (struct buffer){0};
    }
    silt_status status = buffer_create(pipeline->device, list, size, "the neighbour list", error);
    if (keep && status == SILT_OK)
        status = copy_list(pipeline, &old, error);
    buffer_release(&old);
    return status;
}

silt_status neighbors_prepare(struct pipeline *pipeline, silt_error *error)
{
    const struct constants *constants = &pipeline->constants;
    const size_t plane = constants->paired_count ? 4 * (size_t)constants->stride : 0;
    size_t words[BUFFER_COUNT];
    count_words(pipeline->model, words);
    for (int name = BUFFER_WORK; name <= BUFFER_COATS; name++)
        TRY(buffer_create(pipeline->device, &pipeline->buffers[name], words[name] * plane,
                          "the neighbour search", error));
    TRY(buffer_create(pipeline->device, &pipeline->buffers[BUFFER_BUCKETS],
                      4 * ((size_t)constants->bucket_count + 1), "the neighbour search", error));
    // The last bundle of a plane reads past the last slot.
    void *work = NULL;
    TRY(buffer_map_zeroed(pipeline->device, &pipeline->buffers[BUFFER_WORK], &work, error));
    return buffer_unmap(pipeline->device, &pipeline->buffers[BUFFER_WORK], work, error);
}

silt_status neighbors_grow(struct pipeline *pipeline, silt_error *error)
{
    for (uint32_t i = 0; i < pipeline->constants.level_count; i++) {
        const size_t needed = pipeline->control.row_needed[i];
        const size_t roomy = needed + 1 + needed / 40;
        if (roomy > UINT32_MAX / BLOCK)
            return FAIL(error, SILT_DEVICE_ERROR, "a grain has %zu neighbours, too many to list",
                        needed);
        if (needed)
            pipeline->constants.levels[i].row_length =
                (uint32_t)(pipeline->cramped ? needed : roomy);
        pipeline->control.row_needed[i] = 0;
    }
    return neighbors_allocate(pipeline, false, error);
}
