// Keeps each compiled program in a file of its own: a header, the whole key, and the binary.
// A file is renamed into place when it is whole, so runs need no locks, and its checksum stands in
// for syncing it.
#include "device/binaries.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/checksum.h"
#include "base/files.h"
#include "base/list.h"

#define ENTRY_SUFFIX ".kernels"
#define DRAFT_SUFFIX ".XXXXXX"

enum {
    MOST_BYTES = 256 << 20,
    NAME_DIGITS = 16
};

struct header {
    char mark[12];
    uint32_t sum; // of the binary
    uint64_t key_size;
    uint64_t binary_size;
};

struct entry {
    char name[NAME_DIGITS + sizeof ENTRY_SUFFIX DRAFT_SUFFIX];
    struct timespec used;
    uint64_t size;
};

void binaries_open(struct binaries *binaries)
{
    *binaries = (struct binaries){.most_bytes = MOST_BYTES};
    const char *asked = getenv("SILT_KERNEL_CACHE");
    const char *caches = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (asked && *asked) {
        if (strcmp(asked, "off") != 0)
            text_add(&binaries->folder, "%s", asked);
    } else if (caches && *caches == '/') {
        text_add(&binaries->folder, "%s/silt", caches);
    } else if (home && *home == '/') {
        text_add(&binaries->folder, "%s/.cache/silt", home);
    }
    if (binaries->folder.failed)
        binaries_close(binaries);
}

void binaries_close(struct binaries *binaries)
{
    text_free(&binaries->folder);
}

static struct header header_of(const struct text *key, const void *binary, size_t size)
{
    return (struct header){"silt cache 1", checksum_add(0, binary, size), key->length, size};
}

static bool name_entry(const struct binaries *binaries, const struct text *key, struct text *path)
{
    if (!binaries->folder.length || key->failed)
        return false;
    text_add(path, "%s/%08x%08x" ENTRY_SUFFIX, binaries->folder.data,
             (unsigned)checksum_add(0, key->data, key->length), (unsigned)key->length);
    return !path->failed;
}

// A binary is code, so another user's file is never read.
static char *read_own_file(const char *path, uint64_t most, size_t *size)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return NULL;
    struct stat facts;
    const bool fit = fstat(descriptor, &facts) == 0 && S_ISREG(facts.st_mode) &&
                     facts.st_uid == geteuid() && (uint64_t)facts.st_size <= most;
    *size = fit ? (size_t)facts.st_size : 0;
    char *bytes = fit ? allocate(*size, 1) : NULL;
    if (bytes && read(descriptor, bytes, *size) != (ssize_t)*size) {
        free(bytes);
        bytes = NULL;
    }
    futimens(descriptor, NULL); // marks it as used
    close(descriptor);
    return bytes;
}

void *binaries_find(const struct binaries *binaries, const struct text *key, size_t *size)
{
    struct text path = {0};
    size_t length = 0;
    char *bytes = name_entry(binaries, key, &path)
                      ? read_own_file(path.data, binaries->most_bytes, &length)
                      : NULL;
    text_free(&path);
    const size_t start = sizeof(struct header) + key->length;
    if (bytes && length > start) {
        *size = length - start;
        const struct header header = header_of(key, bytes + start, *size);
        if (memcmp(bytes, &header, sizeof header) == 0 &&
            memcmp(bytes + sizeof header, key->data, key->length) == 0)
            return memmove(bytes, bytes + start, *size);
    }
    free(bytes);
    return NULL;
}

// The user may have named a folder that holds other files. A killed run may have left a draft.
static bool is_entry_or_draft(const char *name)
{
    if (strspn(name, "0123456789abcdef") != NAME_DIGITS ||
        strncmp(name + NAME_DIGITS, ENTRY_SUFFIX, strlen(ENTRY_SUFFIX)) != 0)
        return false;
    const char *rest = name + NAME_DIGITS + strlen(ENTRY_SUFFIX);
    return !*rest || (*rest == '.' && strlen(rest) == strlen(DRAFT_SUFFIX));
}

static int latest_first(const void *first, const void *second)
{
    const struct timespec *a = &((const struct entry *)first)->used;
    const struct timespec *b = &((const struct entry *)second)->used;
    if (a->tv_sec != b->tv_sec)
        return a->tv_sec < b->tv_sec ? 1 : -1;
    return (a->tv_nsec < b->tv_nsec) - (a->tv_nsec > b->tv_nsec);
}

static void trim(const struct binaries *binaries)
{
    DIR *folder = opendir(binaries->folder.data);
    if (!folder)
        return;
    struct list entries = {0};
    for (const struct dirent *item = readdir(folder); item; item = readdir(folder)) {
        struct stat facts;
        if (!is_entry_or_draft(item->d_name) ||
            fstatat(dirfd(folder), item->d_name, &facts, AT_SYMLINK_NOFOLLOW))
            continue;
        struct entry entry = {.used = facts.st_mtim, .size = (uint64_t)facts.st_size};
        memcpy(entry.name, item->d_name, strlen(item->d_name) + 1);
        list_add(&entries, &entry, sizeof entry);
    }
    list_sort(&entries, sizeof(struct entry), latest_first);
    uint64_t total = 0;
    for (size_t i = 0; i < entries.count; i++) {
        const struct entry *entry = (const struct entry *)entries.items + i;
        total += entry->size;
        if (total > binaries->most_bytes)
            unlinkat(dirfd(folder), entry->name, 0);
    }
    free(entries.items);
    closedir(folder);
}

static bool write_entry(const char *path, const struct text *key, const void *binary, size_t size)
{
    struct text draft = {0};
    text_add(&draft, "%s" DRAFT_SUFFIX, path);
    const int descriptor = draft.failed ? -1 : mkstemp(draft.data);
    bool written = descriptor >= 0;
    if (written) {
        const struct header header = header_of(key, binary, size);
        written = file_write_all(descriptor, &header, sizeof header) &&
                  file_write_all(descriptor, key->data, key->length) &&
                  file_write_all(descriptor, binary, size);
        written = close(descriptor) == 0 && written && rename(draft.data, path) == 0;
        if (!written)
            unlink(draft.data);
    }
    text_free(&draft);
    return written;
}

bool binaries_keep(const struct binaries *binaries, const struct text *key, const void *binary,
                   size_t size)
{
    const uint64_t length = sizeof(struct header) + key->length + size;
    struct rlimit limit; // to pass it would raise SIGXFSZ
    if (length > binaries->most_bytes ||
        (getrlimit(RLIMIT_FSIZE, &limit) == 0 && length > limit.rlim_cur))
        return false;
    struct text path = {0};
    const bool kept = name_entry(binaries, key, &path) &&
                      folder_create(binaries->folder.data, NULL) == SILT_OK &&
                      write_entry(path.data, key, binary, size);
    if (kept)
        trim(binaries);
    text_free(&path);
    return kept;
}
