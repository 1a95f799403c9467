// A frame's bonds, springs, rods and tethers, as they are read back.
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
    // Links from a particle to a point.
    size_t tether_count;
    uint32_t *tether_rows;
    double *tether_points;
    // May be set beforehand to the names of the only sets to read, ending with NULL.
    const char *const *wanted;
};

// Reads the tethers and every [M, 2] dataset of integers, and turns ids into the snapshot's rows. A
// link to an id that the frame lacks is left out. Free the links even if this fails.
silt_status links_read(const char *path, const struct snapshot *snapshot, struct links *links,
                       silt_error *error);
void links_free(struct links *links);
