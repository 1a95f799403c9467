// A frame's bonds, springs and constraints, as they are read back.
#pragma once

#include "store/snapshot.h"

// One dataset of /connectivity.
struct link_set {
    char *name;
    size_t count;
    uint32_t *rows; // two for each link
};

// Starts zeroed.
struct links {
    struct link_set *sets;
    size_t set_count;
};

// Reads every [M, 2] dataset of integers, and turns its ids into the snapshot's rows. A link to an
// id that the frame lacks is left out. Free the links even if this fails.
silt_status links_read(const char *path, const struct snapshot *snapshot, struct links *links,
                       silt_error *error);
void links_free(struct links *links);
