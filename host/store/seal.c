// Seals files, and checks their seals. A damaged file is then refused before HDF5 reads it.
#include "store/seal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/checksum.h"
#include "base/files.h"

#define SEAL_MARK "\nsilt crc32 "

enum {
    MARK_LENGTH = sizeof SEAL_MARK - 1,
    SEAL_LENGTH = MARK_LENGTH + 9 // eight hexadecimal digits, and a newline
};

static bool append_seal(int descriptor)
{
    uint32_t sum = 0;
    const off_t size = lseek(descriptor, 0, SEEK_END);
    if (size < 0 || !checksum_add_file(&sum, descriptor, size))
        return false;
    char line[SEAL_LENGTH + 1];
    snprintf(line, sizeof line, SEAL_MARK "%08x\n", (unsigned)sum);
    return file_write_all(descriptor, line, SEAL_LENGTH);
}

silt_status seal_add(const struct draft *draft, silt_error *error)
{
    if (!append_seal(fileno(draft->file)))
        return FAIL(error, SILT_WRITE_ERROR, "cannot write %s: %s", draft->path, strerror(errno));
    return SILT_OK;
}

// Sets errno if it returns false.
static bool examine(int descriptor, bool verify, struct seal *seal, bool *broken)
{
    struct stat status;
    if (fstat(descriptor, &status))
        return false;
    const off_t size = status.st_size - SEAL_LENGTH;
    char line[SEAL_LENGTH + 1] = "";
    if (size >= 0 && pread(descriptor, line, SEAL_LENGTH, size) < 0)
        return false;
    seal->present = strncmp(line, SEAL_MARK, MARK_LENGTH) == 0;
    if (!seal->present)
        return true;
    seal->sum = (uint32_t)strtoul(line + MARK_LENGTH, NULL, 16);
    uint32_t sum = 0;
    if (verify && !checksum_add_file(&sum, descriptor, size))
        return false;
    *broken = verify && sum != seal->sum;
    return true;
}

silt_status seal_read(const char *path, bool verify, struct seal *seal, silt_error *error)
{
    *seal = (struct seal){0};
    bool broken = false;
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    const int cause = descriptor >= 0 && examine(descriptor, verify, seal, &broken) ? 0 : errno;
    if (descriptor >= 0)
        close(descriptor);
    if (cause)
        return FAIL(error, SILT_BAD_INPUT, "cannot read %s: %s", path, strerror(cause));
    if (broken)
        return FAIL(error, SILT_BAD_INPUT, "%s is damaged: it does not match its checksum", path);
    return SILT_OK;
}
