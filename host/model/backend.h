// The interface of a back end: it holds the state and takes steps. Between calls the state is
// whole: positions, velocities and forces all belong to the same instant.
#pragma once

#include "base/tree.h"
#include "model/model.h"
#include "model/particles.h"

struct totals {
    double kinetic_energy;
    double potential_energy;
    double momentum[3];
};

struct backend;

struct backend_operations {
    // Replaces the state, which must have the model's fields, and evaluates its forces.
    silt_status (*load)(struct backend *backend, const struct particles *particles, int64_t step,
                        silt_error *error);
    silt_status (*advance)(struct backend *backend, int64_t steps, silt_error *error);
    // Copies out one of the model's fields, in id order.
    silt_status (*read)(struct backend *backend, enum field field, double *values,
                        silt_error *error);
    silt_status (*total)(struct backend *backend, struct totals *totals, silt_error *error);
    // Adds what the back end knows of its own work to a report.
    void (*describe)(const struct backend *backend, tree *report);
    void (*free)(struct backend *backend);
};

// The first member of each back end's own struct.
struct backend {
    const struct backend_operations *operations;
    const char *device_name;
    const char *kernels; // the family, or "none"
};

static inline silt_status backend_unstable(silt_error *error, int64_t step, int64_t id)
{
    return FAIL(error, SILT_UNSTABLE,
                "the run became unstable at step %lld: the motion of particle %lld is not finite "
                "or out of range. Grains that overlap or too long a time step are the usual "
                "causes",
                (long long)step, (long long)id);
}
