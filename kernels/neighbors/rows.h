// Where each slot's row of neighbours lies. Each level has room for every block of slots that it
// has a part in. The rows of ENTRY_STRIDE slots are woven together, so that one read gives the next
// neighbour of each.
//
// In the GPU family a work-item takes one slot, and a block is one weave of a fixed length. In the
// CPU family a work-item takes a block. Its weaves lie end to end, after a line that says where
// each ends, so only their mean length must fit. A row is padded to its weave's length with the
// slot itself.
#pragma once

#include "common/state.h"

#if CPU_FAMILY
#define SLOTS_PER_ITEM BLOCK
#define ENTRY_STRIDE CPU_WEAVE
#else
#define SLOTS_PER_ITEM 1
#define ENTRY_STRIDE BLOCK
#endif

// An entry is twice the slot. A processor's addresses scale by eight at most, and a record has
// sixteen bytes.
#define ENTRY_SHIFT 1

// One work-item's share.
struct rows {
    uint level;
    uint first_slot;
    uint end_slot;
    ulong first_entry;
};

INLINE struct rows rows_of_item(constant struct constants *c)
{
    const uint block = get_global_id(0) / (BLOCK / SLOTS_PER_ITEM);
    const uint within = get_global_id(0) % (BLOCK / SLOTS_PER_ITEM);
    struct rows rows = {0, 0, 0, 0};
    while (rows.level + 1 < c->level_count && block >= c->levels[rows.level + 1].first_block)
        rows.level++;
    constant struct level *level = &c->levels[rows.level];
    const uint skipped = (block - level->first_block) * BLOCK;
    const uint start = level->first_slot / BLOCK * BLOCK + skipped + within;
    const uint level_end = level->first_slot + level->slot_count;
    rows.first_slot = start > level->first_slot ? start : level->first_slot;
    rows.end_slot = start + SLOTS_PER_ITEM < level_end ? start + SLOTS_PER_ITEM : level_end;
    rows.first_entry = level->first_entry + (ulong)skipped * level->row_length + within;
    return rows;
}

// One slot's row, or those of a bundle.
struct row {
    global const uint *entries;
    uint count;
};

#define WEAVE_OF(i) ((i) % BLOCK / ENTRY_STRIDE)

// In the CPU family, the word of its block at which a slot's weave starts.
INLINE uint weave_start(global const uint *block, uint i)
{
    return WEAVE_OF(i) ? block[WEAVE_OF(i) - 1] : ENTRY_STRIDE;
}

INLINE struct row row_of_slot(constant struct constants *c, global const uint *work,
                              global const uint *list, struct rows rows, uint i)
{
    struct row row = {list + rows.first_entry, PLANE(work, WORK_NEIGHBOR_COUNT)[i]};
    if (CPU_FAMILY)
        row.entries += weave_start(row.entries, i) + i % ENTRY_STRIDE;
    return row;
}

INLINE uint neighbor_in(struct row row, uint k)
{
    return row.entries[(size_t)k * ENTRY_STRIDE] >> ENTRY_SHIFT;
}

// The first and last bundles can have lanes of another level, whose rows here are all padding.
#define FOR_EACH_BUNDLE_OF(i, rows)                                                                \
    for (uint i = (rows).first_slot / LANES * LANES; i < (rows).end_slot; i += LANES)

INLINE struct row row_of_bundle(constant struct constants *c, global const uint *work,
                                global const uint *list, struct rows rows, uint i)
{
    struct row row = row_of_slot(c, work, list, rows, i);
    global const uint *block = list + rows.first_entry;
    if (CPU_FAMILY)
        row.count = (block[WEAVE_OF(i)] - weave_start(block, i)) / ENTRY_STRIDE;
    return row;
}

#define FOR_EACH_ENTRY(entries, row)                                                               \
    for (global const uint *entries = (row).entries,                                               \
                           *end_of_row = entries + (size_t)(row).count * ENTRY_STRIDE;             \
         entries != end_of_row; entries += ENTRY_STRIDE)

// The list outgrows the caches, and among the reads of the neighbours a processor's own prefetcher
// does not keep up with it.
#define prefetch_entries(entries) prefetch_line((entries) + 32 * ENTRY_STRIDE)

INLINE bits gather_words(global const uint *plane, global const uint *entries)
{
    return gather_scaled_words(plane, entries, ENTRY_SHIFT);
}

INLINE void gather_neighbors(global const uint4 *records, global const uint *entries, bits words[4])
{
    gather_scaled(records, entries, ENTRY_SHIFT, words);
}

INLINE mask own_lanes(struct rows rows, uint i)
{
    return i + LANE_INDEX - rows.first_slot < rows.end_slot - rows.first_slot;
}

// It does not touch the other lanes, which another work-item may be writing.
INLINE void store_lanes(global float *plane, uint i, mask chosen, real values)
{
    if (count_lanes(chosen) == LANES) {
        REAL_AT(plane, i) = values;
        return;
    }
    const union {
        real all;
        float lanes[LANES];
    } apart = {values};
    for (uint lane = 0, left = lane_bits(chosen); left; lane++, left >>= 1)
        if (left & 1)
            plane[i + lane] = apart.lanes[lane];
}
