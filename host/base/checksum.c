// Checksums of memory and of files.
#include "base/checksum.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

uint32_t checksum_add(uint32_t sum, const void *bytes, size_t size)
{
    return size ? (uint32_t)crc32_z(sum, bytes, size) : sum;
}

uint32_t checksum_add_text(uint32_t sum, const char *text)
{
    return checksum_add(sum, text, strlen(text) + 1);
}

bool checksum_add_file(uint32_t *sum, int descriptor, int64_t size)
{
    char block[1 << 16];
    for (int64_t done = 0; done < size;) {
        const int64_t wanted = size - done < (int64_t)sizeof block ? size - done : 1 << 16;
        const ssize_t got = pread(descriptor, block, (size_t)wanted, (off_t)done);
        if (got == 0)
            errno = EIO;
        if (got <= 0 && errno != EINTR)
            return false;
        if (got > 0) {
            *sum = checksum_add(*sum, block, (size_t)got);
            done += got;
        }
    }
    return true;
}
