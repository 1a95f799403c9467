// Builds the neighbour list: for each grain, every other within the pair cutoff plus a skin.
#define WIDE 1

// A header is embedded only where it is first named, so those that both families need come first.
#include "neighbors/rows.h"
#include "neighbors/sort.h"
#include "neighbors/walk.h"

#if CPU_FAMILY
#include "neighbors/list_groups.h"
#else
#include "neighbors/list_singly.h"
#endif
