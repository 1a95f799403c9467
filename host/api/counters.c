// What a simulation holds beside its back end and its step, by name, for checkpoints and copies.
#include <string.h>

#include "api/simulation.h"
#include "base/memory.h"

// Each is a size_t. Checkpoints store the names, and one that lacks a name leaves it at 0.
static const struct {
    const char *name;
    size_t offset;
} COUNTERS[] = {
    {"batches_born", offsetof(silt_simulation, next_batch)},
    {"born", offsetof(silt_simulation, tally.emitted)},
    {"removed_by_age", offsetof(silt_simulation, tally.removed[REMOVAL_AGE])},
    {"removed_by_region", offsetof(silt_simulation, tally.removed[REMOVAL_REGION])},
    {"removed_by_blocking", offsetof(silt_simulation, tally.removed[REMOVAL_BLOCKED])},
    {"eroded", offsetof(silt_simulation, eroded)},
};

silt_status counters_save(const silt_simulation *simulation, struct extras *counters,
                          silt_error *error)
{
    for (size_t k = 0; k < LENGTH(COUNTERS); k++) {
        double *value = extras_add(counters, COUNTERS[k].name, 1, 1);
        if (!value)
            return FAIL_MEMORY(error);
        *value = (double)*(const size_t *)((const char *)simulation + COUNTERS[k].offset);
    }
    if (simulation->sites) {
        const size_t cells = simulation->plan.model.fracture.cells;
        double *sites = extras_add(counters, "fracture_sites", cells, 3);
        if (!sites)
            return FAIL_MEMORY(error);
        memcpy(sites, simulation->sites, 3 * cells * sizeof *sites);
    }
    return SILT_OK;
}

silt_status counters_restore(silt_simulation *simulation, const struct extras *counters,
                             silt_error *error)
{
    for (size_t k = 0; k < LENGTH(COUNTERS); k++) {
        const struct extra *counter = extras_find(counters, COUNTERS[k].name);
        if (counter)
            *(size_t *)((char *)simulation + COUNTERS[k].offset) = (size_t)*counter->values;
    }
    const struct extra *sites = extras_find(counters, "fracture_sites");
    if (sites) {
        simulation->sites = allocate(3 * sites->rows, sizeof *simulation->sites);
        if (!simulation->sites)
            return FAIL_MEMORY(error);
        memcpy(simulation->sites, sites->values, 3 * sites->rows * sizeof *simulation->sites);
    }
    return SILT_OK;
}
