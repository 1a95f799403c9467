// Asks the system for large pages, and gives freed memory back.
#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier): for madvise
#include "base/memory.h"

#include <sys/mman.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

void *memory_in_large_pages(size_t size)
{
    char *bytes = malloc(size);
#ifdef MADV_HUGEPAGE
    const size_t page = 2 << 20;
    const size_t skipped = round_up((uintptr_t)bytes, page) - (uintptr_t)bytes;
    if (bytes && size >= 2 * page)
        madvise(bytes + skipped, (size - skipped) / page * page, MADV_HUGEPAGE);
#endif
    return bytes;
}

void memory_trim(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}
