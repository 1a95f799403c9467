// Sums a block's blobs on its nodes, and measures the nodes against the parted faces.
#include "base/vector.h"
#include "surface/internal.h"

#define RIVAL_MARGIN 1.6F // two fragments stop short of where their fields are equal
#define GHOST_LIMIT 40.0F // times the own field, so that ghosts make no mud by themselves

enum {
    MOST_NODES = BLOCK_CELLS + 3
};

enum stroke {
    STROKE_ADD,    // sums the field
    STROKE_NEAREST // keeps the blob's greatest value, and its row
};

static const struct blob *member(const struct mesher *mesher, const struct block *block, size_t k)
{
    const uint32_t *members = mesher->members.items;
    return (const struct blob *)mesher->blobs.items + members[block->first_member + k];
}

static inline void paint_row(const float *restrict squares, int count, float rest,
                             const struct blob *blob, float *restrict values,
                             uint32_t *restrict rows)
{
    const float weight = blob->weight;
    const uint32_t row = blob->row;
    for (int x = 0; x < count; x++) {
        const float signed_share = rest - squares[x];
        const float share = (signed_share + fabsf(signed_share)) / 2;
        if (!rows) {
            values[x] += weight * share * share * share;
        } else if (share > values[x]) {
            values[x] = share;
            rows[x] = row;
        }
    }
}

static inline void paint(const struct samples *samples, const struct blob *blob, enum stroke stroke,
                         float *values)
{
    float squares[3][MOST_NODES];
    int first[3];
    int count[3];
    for (int axis = 0; axis < 3; axis++) {
        int32_t span[2];
        blob_span(blob, axis, span);
        const int last = span[1] - samples->low[axis];
        first[axis] = span[0] > samples->low[axis] ? span[0] - samples->low[axis] : 0;
        count[axis] = (last < samples->size[axis] ? last + 1 : samples->size[axis]) - first[axis];
        for (int k = 0; k < count[axis]; k++) {
            const double node = samples->low[axis] + first[axis] + k;
            const float share = (float)(node - blob->center[axis]) / blob->reach;
            squares[axis][k] = share * share;
        }
    }
    for (int z = 0; z < count[2] && count[0] > 0; z++) {
        for (int y = 0; y < count[1]; y++) {
            const float rest = 1 - squares[2][z] - squares[1][y];
            const int start =
                first[0] + samples->size[0] * (first[1] + y + samples->size[1] * (first[2] + z));
            if (rest > 0)
                paint_row(squares[0], count[0], rest, blob, values + start,
                          stroke == STROKE_ADD ? NULL : samples->rows + start);
        }
    }
}

// Only the nodes near the body's own blobs are kept. Returns whether any of those has a flat face.
static bool find_window(const struct mesher *mesher, const struct block *block,
                        struct samples *samples)
{
    const struct part *parts = mesher->parts.items;
    int32_t low[3] = {INT32_MAX, INT32_MAX, INT32_MAX};
    int32_t high[3] = {0, 0, 0};
    bool faceted = false;
    for (size_t k = 0; k < block->member_count && member(mesher, block, k)->role == ROLE_OWN; k++) {
        const struct blob *blob = member(mesher, block, k);
        faceted |= blob->part != NO_PART && parts[blob->part].face_count > 0;
        for (int axis = 0; axis < 3; axis++) {
            int32_t span[2];
            blob_span(blob, axis, span);
            low[axis] = span[0] - 1 < low[axis] ? span[0] - 1 : low[axis];
            high[axis] = span[1] + 1 > high[axis] ? span[1] + 1 : high[axis];
        }
    }
    samples->count = 1;
    for (int axis = 0; axis < 3; axis++) {
        const int32_t first = block->at[axis] * BLOCK_CELLS - 1;
        const int32_t last = first + MOST_NODES - 1;
        samples->low[axis] = low[axis] > first ? low[axis] : first;
        samples->size[axis] = (high[axis] < last ? high[axis] : last) - samples->low[axis] + 1;
        samples->count *= (size_t)samples->size[axis];
    }
    return faceted;
}

static float depth_in_part(const struct mesher *mesher, const struct body *body, uint32_t index,
                           const int32_t node[3])
{
    if (index == NO_PART)
        return INFINITY;
    const struct part *part = (const struct part *)mesher->parts.items + index;
    const struct face *faces = mesher->faces.items;
    double position[3];
    for (int axis = 0; axis < 3; axis++)
        position[axis] = body->origin[axis] + body->spacing * node[axis];
    double depth = INFINITY;
    for (size_t f = part->first_face; f < part->first_face + part->face_count; f++) {
        const double behind = faces[f].offset - vector_dot(faces[f].normal, position);
        depth = behind < depth ? behind : depth;
    }
    return (float)(depth / body->spacing);
}

// Takes the nodes that a part has reached from the scratch array, and clears it.
static void admit_nodes(const struct mesher *mesher, const struct blob *blob,
                        struct samples *samples)
{
    size_t n = 0;
    for (int z = 0; z < samples->size[2]; z++) {
        for (int y = 0; y < samples->size[1]; y++) {
            for (int x = 0; x < samples->size[0]; x++, n++) {
                if (samples->scratch[n] == 0)
                    continue;
                samples->scratch[n] = 0;
                const int32_t node[3] = {samples->low[0] + x, samples->low[1] + y,
                                         samples->low[2] + z};
                const float depth =
                    depth_in_part(mesher, mesher_body(mesher, blob->body), blob->part, node);
                if (depth > samples->depth[n]) {
                    samples->depth[n] = depth;
                    samples->parts[n] = blob->part;
                }
            }
        }
    }
}

// A node is mud if it is behind all the faces of any one part that reaches it.
static void measure_depths(const struct mesher *mesher, const struct block *block,
                           struct samples *samples)
{
    for (size_t n = 0; n < samples->count; n++)
        samples->depth[n] = -INFINITY;
    for (size_t k = 0; k < block->member_count && member(mesher, block, k)->role == ROLE_OWN; k++) {
        const struct blob *blob = member(mesher, block, k);
        const struct blob *next = k + 1 < block->member_count ? member(mesher, block, k + 1) : NULL;
        paint(samples, blob, STROKE_ADD, samples->scratch);
        if (!next || next->role != ROLE_OWN || next->part != blob->part)
            admit_nodes(mesher, blob, samples);
    }
}

bool field_sample(const struct mesher *mesher, const struct block *block, struct samples *samples)
{
    *samples = (struct samples){0};
    const bool faceted = find_window(mesher, block, samples);
    const size_t count = samples->count;
    float *sums = samples->storage = allocate((ROLE_COUNT + 4) * count, sizeof *sums);
    if (!sums)
        return false;
    samples->level = sums;
    samples->scratch = sums + ROLE_COUNT * count;
    samples->depth = faceted ? samples->scratch + count : NULL;
    samples->parts = (uint32_t *)samples->storage + (ROLE_COUNT + 2) * count;
    samples->rows = samples->parts + count;
    for (size_t k = 0; k < block->member_count; k++) {
        const struct blob *blob = member(mesher, block, k);
        paint(samples, blob, STROKE_ADD, sums + blob->role * count);
    }
    for (size_t n = 0; n < count; n++) {
        const float most = GHOST_LIMIT * sums[n];
        const float ghost = sums[ROLE_GHOST * count + n];
        const float rival = RIVAL_MARGIN * sums[ROLE_RIVAL * count + n];
        samples->level[n] = (sums[n] + (ghost < most ? ghost : most)) / (rival > 1 ? rival : 1);
    }
    if (faceted)
        measure_depths(mesher, block, samples);
    return true;
}

void field_find_grains(const struct mesher *mesher, const struct block *block,
                       struct samples *samples)
{
    for (size_t k = 0; k < block->member_count && member(mesher, block, k)->role == ROLE_OWN; k++)
        paint(samples, member(mesher, block, k), STROKE_NEAREST, samples->scratch);
}
