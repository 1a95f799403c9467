// Locks a folder with flock on a file in it, which NFS passes on to its server.
#include "store/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/folder.h"

#define LOCK_NAME ".silt-lock"

static silt_status refuse(const char *folder, silt_error *error)
{
    return FAIL(error, SILT_BAD_INPUT,
                "%s is in use by another run; wait for that to end, or choose another folder",
                folder);
}

// The last holder removes the file, perhaps just after it was opened here.
static bool is_current(const struct lock *lock)
{
    struct stat opened;
    struct stat named;
    return fstat(lock->descriptor, &opened) == 0 && stat(lock->path.data, &named) == 0 &&
           opened.st_ino == named.st_ino;
}

silt_status lock_take(struct lock *lock, const char *folder, silt_error *error)
{
    TRY(folder_join(&lock->path, folder, LOCK_NAME, error));
    for (int attempt = 0; attempt < 3; attempt++) {
        lock->descriptor = open(lock->path.data, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (lock->descriptor < 0)
            return FAIL(error, SILT_WRITE_ERROR, "cannot write in %s: %s", folder, strerror(errno));
        const int cause = flock(lock->descriptor, LOCK_EX | LOCK_NB) ? errno : 0;
        lock->unsupported = cause && cause != EWOULDBLOCK;
        lock->held = lock->unsupported || (!cause && is_current(lock));
        if (lock->held)
            return SILT_OK;
        close(lock->descriptor);
    }
    return refuse(folder, error);
}

void lock_release(struct lock *lock)
{
    if (lock->held) {
        unlink(lock->path.data);
        close(lock->descriptor);
    }
    text_free(&lock->path);
    *lock = (struct lock){0};
}

silt_status lock_probe(const char *folder, silt_error *error)
{
    struct text path = {0};
    silt_status status = folder_join(&path, folder, LOCK_NAME, error);
    const int descriptor = status == SILT_OK ? open(path.data, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor >= 0) {
        if (flock(descriptor, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK)
            status = refuse(folder, error);
        close(descriptor);
    }
    text_free(&path);
    return status;
}
