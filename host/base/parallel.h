// Shares a loop among the processors that this process may use.
#pragma once

#include <stddef.h>

// Calls `work` once for each index below `count`, in any order, and returns when all are done.
void parallel_for(size_t count, void (*work)(void *context, size_t index), void *context);
