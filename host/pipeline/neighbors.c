// Sizes the levels, buckets and list of the neighbour search.
#include "base/memory.h"
#include "pipeline/internal.h"

enum {
    BUCKETS_PER_GRAIN = 2,
    LEAST_BUCKETS = 1024,
    CRAMPED_BUCKETS = 8,
    ROW_MULTIPLE = 4,
    UNPAIRED = MOST_LEVELS
};

// The margin round the cutoff. A wider one lists more pairs, and rebuilds less often.
static double skin_for(const struct pair_law *law, double radius)
{
    const double diameter = 2 * radius;
    return 0.16 * diameter + 0.08 * diameter * law->cutoff * law->sigma_scale;
}

// How many neighbours a grain has among like ones in a dense packing.
static double dense_row(const struct pair_law *law)
{
    return 0.5 * pow(2 * law->cutoff * law->sigma_scale + skin_for(law, 1), 3) + 4;
}

double neighbors_estimate_bytes(const struct model *model)
{
    if (!model_uses(model, FIELD_EPSILON))
        return 0;
    const double records = model_uses(model, FIELD_DAMPING) ? 8 : 4;
    return 4 * (WORK_PLANES + records + BUCKETS_PER_GRAIN + 1.25 * dense_row(&model->pair));
}

static int size_class(const struct pipeline *pipeline, const struct particles *particles, size_t i)
{
    if (*particles_get(particles, FIELD_EPSILON, i) == 0)
        return UNPAIRED;
    const int halvings = ilogb(pipeline->model->census.paired_radius.high /
                               *particles_row(particles, FIELD_RADIUS, i));
    // A radius that has been through a float can be a little over the census's largest.
    if (halvings < 0)
        return 0;
    return halvings < MOST_LEVELS ? halvings : MOST_LEVELS - 1;
}

static void add_level(struct pipeline *pipeline, uint32_t count, double largest_radius)
{
    struct constants *constants = &pipeline->constants;
    const size_t row = round_up((size_t)fmin(dense_row(&pipeline->model->pair), 256), ROW_MULTIPLE);
    const struct level level = {
        .first_slot = constants->paired_count,
        .slot_count = count,
        .first_block = constants->block_count,
        .first_bucket = constants->bucket_count,
        .bucket_count =
            pipeline->cramped ? CRAMPED_BUCKETS : BUCKETS_PER_GRAIN * count + LEAST_BUCKETS,
        .row_length = pipeline->cramped ? 1 : (uint32_t)row,
        .largest_radius = (float)(largest_radius / pipeline->units.length),
    };
    constants->levels[constants->level_count++] = level;
    constants->paired_count += count;
    constants->block_count += (uint32_t)divide_up(count, BLOCK);
    constants->bucket_count += level.bucket_count;
}

static void assign_slots(struct pipeline *pipeline, const struct particles *particles,
                         uint32_t *slots)
{
    uint32_t counts[MOST_LEVELS + 1] = {0};
    double largest[MOST_LEVELS + 1] = {0};
    double sum[MOST_LEVELS + 1] = {0};
    for (size_t i = 0; i < particles->count; i++) {
        const int class = size_class(pipeline, particles, i);
        const double radius = *particles_row(particles, FIELD_RADIUS, i);
        counts[class]++;
        largest[class] = fmax(largest[class], radius);
        sum[class] += radius;
    }

    struct constants *constants = &pipeline->constants;
    constants->level_count = constants->paired_count = 0;
    constants->block_count = constants->bucket_count = 0;
    uint32_t next[MOST_LEVELS + 1];
    int commonest = 0;
    for (int class = 0; class <= UNPAIRED; class ++) {
        next[class] = constants->paired_count;
        if (class != UNPAIRED && counts[class] > 0) {
            add_level(pipeline, counts[class], largest[class]);
            commonest = counts[class] > counts[commonest] ? class : commonest;
        }
    }
    const double radius = counts[commonest] ? sum[commonest] / counts[commonest] : 0;
    constants->skin = (float)(skin_for(&pipeline->model->pair, radius) / pipeline->units.length);
    for (size_t i = 0; i < particles->count; i++)
        slots[i] = next[size_class(pipeline, particles, i)]++;
}

static silt_status allocate_list(struct pipeline *pipeline, silt_error *error)
{
    struct constants *constants = &pipeline->constants;
    size_t entries = 0;
    for (uint32_t i = 0; i < constants->level_count; i++) {
        struct level *level = &constants->levels[i];
        level->first_entry = entries;
        entries += round_up(level->slot_count, BLOCK) * level->row_length;
    }
    // A sort passes the state through this buffer.
    const size_t state = entries ? (size_t)constants->sorted_planes * constants->stride : 0;
    return buffer_create(pipeline->device, &pipeline->buffers[BUFFER_LIST],
                         4 * (entries > state ? entries : state), "the neighbour list", error);
}

silt_status neighbors_prepare(struct pipeline *pipeline, const struct particles *particles,
                              uint32_t *slots, silt_error *error)
{
    assign_slots(pipeline, particles, slots);
    const struct constants *constants = &pipeline->constants;
    const size_t plane = constants->paired_count ? 4 * (size_t)constants->stride : 0;
    const size_t sizes[BUFFER_COUNT] = {
        [BUFFER_WORK] = WORK_PLANES * plane,
        [BUFFER_SITES] = 4 * plane,
        [BUFFER_MOTIONS] = model_uses(pipeline->model, FIELD_DAMPING) ? 4 * plane : 0,
        [BUFFER_BUCKETS] = 4 * ((size_t)constants->bucket_count + 1),
    };
    static const enum buffer_name names[] = {BUFFER_WORK, BUFFER_SITES, BUFFER_MOTIONS,
                                             BUFFER_BUCKETS};
    for (size_t i = 0; i < LENGTH(names); i++)
        TRY(buffer_create(pipeline->device, &pipeline->buffers[names[i]], sizes[names[i]],
                          "the neighbour search", error));
    // The last bundle of a plane reads past the last slot.
    void *work = NULL;
    TRY(buffer_map_zeroed(pipeline->device, &pipeline->buffers[BUFFER_WORK], &work, error));
    TRY(buffer_unmap(pipeline->device, &pipeline->buffers[BUFFER_WORK], work, error));
    return allocate_list(pipeline, error);
}

silt_status neighbors_grow(struct pipeline *pipeline, silt_error *error)
{
    for (uint32_t i = 0; i < pipeline->constants.level_count; i++) {
        const size_t needed = pipeline->control.row_needed[i];
        const size_t roomy = round_up(needed + needed / 10, ROW_MULTIPLE);
        if (roomy > UINT32_MAX / BLOCK)
            return FAIL(error, SILT_DEVICE_ERROR, "a grain has %zu neighbours, too many to list",
                        needed);
        if (needed)
            pipeline->constants.levels[i].row_length =
                (uint32_t)(pipeline->cramped ? needed : roomy);
        pipeline->control.row_needed[i] = 0;
    }
    pipeline->control.full = 0;
    pipeline->growths++;
    TRY(allocate_list(pipeline, error));
    return kernels_bind(pipeline, error);
}
