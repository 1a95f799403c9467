// What a later run takes from a frame, beside its snapshot.
#pragma once

#include "base/error.h"

// Starts zeroed. An array that the frame lacks is NULL.
struct heritage {
    char *scene;
    double intact_bonds; // in the run, whether or not the frame lists them
    size_t bond_count;
    double *bond_ids; // two for each
    double *rest_ratios;
    double *strains;
};

// Free it even if this fails.
silt_status heritage_read(const char *path, struct heritage *heritage, silt_error *error);
void heritage_free(struct heritage *heritage);
