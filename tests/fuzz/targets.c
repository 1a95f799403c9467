// The table of fuzz targets.
#include "targets.h"

#include <stdio.h>
#include <stdlib.h>

void fuzz_require(bool holds, const char *promise)
{
    if (!holds) {
        fprintf(stderr, "broken promise: %s\n", promise);
        abort();
    }
}

const struct fuzz_target FUZZ_TARGETS[] = {{"csv", fuzz_particles}, {"lammps", fuzz_particles},
                                           {"ply", fuzz_particles}, {"scene", fuzz_scene},
                                           {"xyz", fuzz_particles}, {0}};
