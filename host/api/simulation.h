// A simulation's insides, for the files of the API.
#pragma once

#include "scene/plan.h"
#include "store/frame.h"

// Not in the public header: starts every table far too small, so that tests see them grow.
#define OPTION_CRAMPED (UINT64_C(1) << 63)

struct silt_simulation {
    struct plan plan;
    struct backend *backend;
    silt_options options; // without the device and kernels, whose strings are the caller's
    char *device;
    int64_t step;
    size_t next_batch;
    size_t born;
    size_t eroded; // and removed
    double *sites; // of the Voronoi cells; NULL before the fracture

    silt_status failure; // once a step has failed, the state is no longer whole
    silt_error cause;
};

silt_status simulation_check(const silt_simulation *simulation, silt_error *error);
silt_status simulation_observe(silt_simulation *simulation, struct observation *observation,
                               silt_error *error);
// Fills empty particles with the whole state.
silt_status simulation_read(silt_simulation *simulation, struct particles *particles,
                            silt_error *error);
void simulation_warn(const silt_simulation *simulation, const char *message);
struct provenance simulation_provenance(const silt_simulation *simulation);

// events.c: births, fracture and erosion, which happen between steps.
int64_t events_next_step(const silt_simulation *simulation);
// Those of the present step.
silt_status events_apply(silt_simulation *simulation, silt_error *error);

// Steps toward a target a fraction of a second at a time, and calls the progress callback between.
struct pace {
    int64_t stride; // starts at 0
    int64_t frames;
};

silt_status simulation_step_to(silt_simulation *simulation, int64_t target, struct pace *pace,
                               silt_error *error);
