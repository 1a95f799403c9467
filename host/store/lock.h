// Keeps a second run out of a folder. The lock is the system's, so it ends with its process.
#pragma once

#include "base/text.h"

// Starts zeroed.
struct lock {
    struct text path;
    int descriptor;
    bool held;
    bool unsupported; // the file system has no locks, so nothing is kept out
};

// Release the lock even if this fails.
silt_status lock_take(struct lock *lock, const char *folder, silt_error *error);
void lock_release(struct lock *lock);
// Fails if a run holds the folder now. It writes nothing.
silt_status lock_probe(const char *folder, silt_error *error);
