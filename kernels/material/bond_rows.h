// Where each slot's bonds lie. Both grains hold a bond, as the partner's slot and the rest length
// over the sum of the radii. A broken one leaves a hole, whose partner is the slot itself.
#pragma once

#include "common/state.h"

#define BOND_BLOCK (CPU_FAMILY ? CPU_BOND_BLOCK : GPU_BOND_BLOCK)
#define PARTNERS(i, k) (bonds + BOND_WORD(BOND_BLOCK, c->bond_room, i, k))
#define RATIOS(i, k) ((global float *)PARTNERS(i, k) + BOND_BLOCK)
// How many entries a slot has, holes included.
#define ENTRIES PLANE(state, c->entries_plane)
