// Where each slot's row of neighbours lies. Rows are stored by blocks of slots of one level.
//
// In the CPU family a work-item takes a whole block. Its rows lie end to end, each padded to whole
// bundles with the slot's own number, so only their mean length must fit. In the GPU family a
// work-item takes one slot, and a block's rows are interleaved so that reads coalesce.
#pragma once

#include "common/state.h"

#if CPU_FAMILY
#define SLOTS_PER_ITEM BLOCK
#define ENTRY_STRIDE LANES
#else
#define SLOTS_PER_ITEM 1
#define ENTRY_STRIDE BLOCK
#endif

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
    const uint level_end = level->first_slot + level->slot_count;
    rows.first_slot = level->first_slot + skipped + within;
    rows.end_slot = rows.first_slot + SLOTS_PER_ITEM;
    rows.end_slot = rows.end_slot < level_end ? rows.end_slot : level_end;
    rows.first_entry = level->first_entry + (ulong)skipped * level->row_length + within;
    return rows;
}
