// Lists the blocks of each grid that any blob reaches, so that empty space costs nothing.
#include "base/order.h"
#include "surface/internal.h"

struct visit {
    int32_t at[3];
    uint32_t blob;
};

static int compare_places(const int32_t a[3], const int32_t b[3])
{
    const int axis = a[2] != b[2] ? 2 : a[1] != b[1];
    return COMPARE(a[axis], b[axis]);
}

// Blocks share the nodes on their rims. They agree on them to the bit only if they add their blobs
// in the same order.
static int compare_visits(const void *first, const void *second)
{
    const struct visit *a = first;
    const struct visit *b = second;
    const int order = compare_places(a->at, b->at);
    return order ? order : COMPARE(a->blob, b->blob);
}

static int compare_blocks(const void *first, const void *second)
{
    const struct block *a = first;
    const struct block *b = second;
    return a->body != b->body ? COMPARE(a->body, b->body) : compare_places(a->at, b->at);
}

// A block samples the corners of its own cells, and of one more each way.
static void add_visits(struct list *visits, const struct blob *blob, uint32_t index)
{
    int32_t spans[3][2];
    for (int axis = 0; axis < 3; axis++) {
        blob_span(blob, axis, spans[axis]);
        spans[axis][0] = (spans[axis][0] - 2) / BLOCK_CELLS;
        spans[axis][1] = (spans[axis][1] + 1) / BLOCK_CELLS;
    }
    for (int32_t z = spans[2][0]; z <= spans[2][1]; z++)
        for (int32_t y = spans[1][0]; y <= spans[1][1]; y++)
            for (int32_t x = spans[0][0]; x <= spans[0][1]; x++)
                list_add(visits, &(struct visit){{x, y, z}, index}, sizeof(struct visit));
}

static void add_blocks(struct mesher *mesher, struct list *visits)
{
    list_sort(visits, sizeof(struct visit), compare_visits);
    const struct visit *all = visits->items;
    const struct blob *blobs = mesher->blobs.items;
    for (size_t first = 0, end = 1; first < visits->count; first = end++) {
        while (end < visits->count && compare_places(all[end].at, all[first].at) == 0)
            end++;
        const struct blob *blob = &blobs[all[first].blob];
        if (blob->role != ROLE_OWN)
            continue;
        struct block block = {blob->body, .first_member = mesher->members.count,
                              .member_count = end - first};
        memcpy(block.at, all[first].at, sizeof block.at);
        list_add(&mesher->blocks, &block, sizeof block);
        for (size_t k = first; k < end; k++)
            list_add(&mesher->members, &all[k].blob, sizeof all->blob);
    }
    visits->count = 0;
}

bool blocks_list(struct mesher *mesher)
{
    const struct blob *blobs = mesher->blobs.items;
    struct list visits = {0};
    for (uint32_t k = 0; k < mesher->blobs.count; k++) {
        add_visits(&visits, &blobs[k], k);
        if (k + 1 == mesher->blobs.count || blobs[k + 1].body != blobs[k].body)
            add_blocks(mesher, &visits);
    }
    free(visits.items);
    return !visits.failed && !mesher->blocks.failed && !mesher->members.failed;
}

const struct block *blocks_find(const struct mesher *mesher, uint32_t body, const int32_t at[3])
{
    const struct block key = {body, {at[0], at[1], at[2]}};
    return bsearch(&key, mesher->blocks.items, mesher->blocks.count, sizeof key, compare_blocks);
}
