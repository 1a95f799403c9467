// The interface of a back end: it holds the state and takes steps. Between calls the state is
// whole: positions, velocities and forces all belong to the same instant.
#pragma once

#include "base/tree.h"
#include "model/cache.h"

struct totals {
    double kinetic_energy;
    double potential_energy;
    double momentum[3];
    double water;
    double bond_count;
    double dust_count;
};

// How many particles have come and gone. The simulation owns it, and its back end adds the
// removals.
struct tally {
    size_t emitted; // the ids given to particles other than the streams'
    size_t removed[REMOVAL_COUNT];
};

struct backend;

typedef silt_status bond_visitor(const struct bond *bond, void *context, silt_error *error);

struct backend_operations {
    // Replaces the state, and evaluates its forces. The particles must have the model's fields, in
    // id order. They are freed as they are taken in, and what a failure leaves of them is the
    // caller's.
    silt_status (*load)(struct backend *backend, struct particles *particles, int64_t step,
                        silt_error *error);
    silt_status (*advance)(struct backend *backend, int64_t steps, silt_error *error);
    // One round of erosion.
    silt_status (*erode)(struct backend *backend, silt_error *error);
    // Copies out some rows of a field that the model stores. Once one read has succeeded, more
    // cannot fail, and threads may make them at once, until another operation is called.
    silt_status (*read)(struct backend *backend, enum field field, size_t first, size_t count,
                        double *values, silt_error *error);
    // Visits each bond once, in order of its rows.
    silt_status (*visit_bonds)(struct backend *backend, bond_visitor *visit, void *context,
                               silt_error *error);
    silt_status (*total)(struct backend *backend, struct totals *totals, silt_error *error);
    // Adds what the back end knows of its own work to a report.
    void (*describe)(const struct backend *backend, tree *report);
    void (*free)(struct backend *backend);
    // Fills a zeroed assembly, which stays so if there are no pieces. Free it even if this fails.
    silt_status (*read_pieces)(struct backend *backend, struct assembly *assembly,
                               silt_error *error);
    // Passes all that it needs to go on with equal bits through a cache.
    silt_status (*cache)(struct backend *backend, struct cache *cache, silt_error *error);
    // Adds the state that is not a field or a bond, which `load` gets back as the particles'
    // extras. NULL if there is none.
    silt_status (*read_extras)(struct backend *backend, struct extras *extras, silt_error *error);
};

// The first member of each back end's own struct.
struct backend {
    const struct backend_operations *operations;
    const char *device_name;
    const char *kernels; // the family, or "none"
    size_t count;        // of particles
    struct tally *tally;
    int64_t failed_step; // once it has become unstable
};

// The ids that have been given out before a step's births.
static inline int64_t backend_born(const struct backend *backend, const struct model *model,
                                   int64_t step)
{
    return (int64_t)backend->tally->emitted + toolkit_born(&model->toolkit, step, model->dt);
}

// The three signs of an instability. The API adds the likely cause.
#define UNSTABLE_AT "the run became unstable at step %lld: "

static inline silt_status backend_unstable(silt_error *error, int64_t step, int64_t id)
{
    return FAIL(error, SILT_UNSTABLE,
                UNSTABLE_AT "the motion of particle %lld is not finite or out of range",
                (long long)step, (long long)id);
}

static inline silt_status backend_kicked(silt_error *error, int64_t step, int64_t id)
{
    return FAIL(error, SILT_UNSTABLE,
                UNSTABLE_AT "particle %lld gained far more energy in one step than the scene has "
                            "to give it",
                (long long)step, (long long)id);
}

static inline silt_status backend_jumped(silt_error *error, int64_t step, int64_t id, int64_t other)
{
    return FAIL(error, SILT_UNSTABLE,
                UNSTABLE_AT "particle %lld jumped through particle %lld in one step",
                (long long)step, (long long)id, (long long)other);
}

// For a simulation that is stepped past its scene's end.
static inline silt_status backend_check_births(int64_t born, silt_error *error)
{
    return born <= MOST_BIRTHS
               ? SILT_OK
               : FAIL(error, SILT_BAD_INPUT, "more than the limit of %d particles would be born",
                      MOST_BIRTHS);
}
