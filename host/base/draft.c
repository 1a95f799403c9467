// Files that get their names only when they are whole.
#include "base/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/files.h"

enum {
    LARGE_FILE_BYTES = 4 << 20
};

static silt_status refuse(const struct draft *draft, silt_error *error)
{
    return FAIL(error, SILT_WRITE_ERROR, "cannot write %s: %s", draft->path, strerror(errno));
}

silt_status draft_open(struct draft *draft, const char *path, silt_error *error)
{
    draft->path = strdup(path);
    text_add(&draft->partial, "%s" PARTIAL_SUFFIX, path);
    if (!draft->path || draft->partial.failed)
        return FAIL_MEMORY(error);
    draft->file = fopen(draft->partial.data, "w+be");
    return draft->file ? SILT_OK : refuse(draft, error);
}

silt_status draft_check(const struct draft *draft, FILE *file, silt_error *error)
{
    return fflush(file) || ferror(file) ? refuse(draft, error) : SILT_OK;
}

silt_status draft_scratch(const struct draft *draft, FILE **file, silt_error *error)
{
    struct text name = {0};
    text_add(&name, "%s.XXXXXX", draft->path);
    const int descriptor = name.failed ? -1 : mkstemp(name.data);
    *file = descriptor < 0 ? NULL : fdopen(descriptor, "w+b");
    const silt_status status = *file ? SILT_OK : refuse(draft, error);
    if (descriptor >= 0) {
        unlink(name.data);
        fcntl(descriptor, F_SETFD, FD_CLOEXEC);
        if (!*file)
            close(descriptor);
    }
    text_free(&name);
    return status;
}

// So that the new name outlasts a power cut. Some file systems cannot sync a folder.
static bool sync_folder(const char *path)
{
    const char *slash = strrchr(path, '/');
    char *folder = slash ? strndup(path, (size_t)(slash - path) + 1) : strdup(".");
    const int descriptor = folder ? open(folder, O_RDONLY | O_CLOEXEC) : -1;
    free(folder);
    if (descriptor < 0)
        return true;
    const int cause = fsync(descriptor) ? errno : 0;
    close(descriptor);
    errno = cause;
    return cause != EIO && cause != ENOSPC;
}

// Once a large file is on disk, its pages serve the next one. Otherwise a run's frames would push
// all else out of the system's cache, and fresh pages are slow to come by in a virtual machine.
static void release_pages(int descriptor)
{
    if (lseek(descriptor, 0, SEEK_END) > LARGE_FILE_BYTES)
        posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
}

silt_status draft_finish(struct draft *draft, silt_status status, silt_error *error)
{
    if (draft->file) {
        if (status == SILT_OK)
            status = draft_check(draft, draft->file, error);
        if (status == SILT_OK && fsync(fileno(draft->file)))
            status = refuse(draft, error);
        release_pages(fileno(draft->file));
        if (fclose(draft->file) && status == SILT_OK)
            status = refuse(draft, error);
        if (status == SILT_OK &&
            (rename(draft->partial.data, draft->path) || !sync_folder(draft->path)))
            status = refuse(draft, error);
        if (status != SILT_OK)
            unlink(draft->partial.data);
    }
    free(draft->path);
    text_free(&draft->partial);
    *draft = (struct draft){0};
    return status;
}

const char *path_extension(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot : path + strlen(path);
}

silt_status path_format(const char *path, const char *const *extensions, const char *what,
                        int *index, silt_error *error)
{
    for (*index = 0; extensions[*index]; ++*index)
        if (strcasecmp(path_extension(path), extensions[*index]) == 0)
            return SILT_OK;
    struct text choices = {0};
    text_add_choices(&choices, extensions);
    error_set(error, "%s: the extension names no format for %s; expected %s", path, what,
              text_string(&choices));
    text_free(&choices);
    return SILT_BAD_INPUT;
}
