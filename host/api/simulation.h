// A simulation's insides, for the files of the API.
#pragma once

#include "scene/plan.h"
#include "store/recorder.h"

// Not in the public header: starts every table far too small, so that tests see them grow.
#define OPTION_CRAMPED (UINT64_C(1) << 63)

// What a run remembers to judge its energy by.
struct watch {
    bool begun;
    double first_energy;
    double mass;        // the most that it has been seen to have
    int64_t sound_step; // the last that passed
    bool tripped;
};

struct silt_simulation {
    struct plan plan;
    struct backend *backend;
    silt_options options; // without the device and kernels, whose strings are the caller's
    char *device;
    char *kernels;
    int64_t step;
    int64_t compilations;

    // counters.c lists these, for checkpoints and copies.
    size_t next_batch;
    struct tally tally;
    size_t eroded; // and removed
    double *sites; // of the Voronoi cells; NULL before the fracture

    char *resumed_from; // a folder, until the run goes on there
    struct bookmark bookmark;
    struct watch watch;

    silt_status failure; // once a step has failed, the state is no longer whole
    silt_error cause;
};

// Fills `options` from a caller's, which may be NULL or from an earlier version.
silt_status options_read(const silt_options *given, silt_options *options, silt_error *error);

// The stages of making a simulation, from a zeroed one. Opening a back end replaces any other.
silt_status simulation_compile(silt_simulation *simulation, const silt_scene *scene,
                               const silt_options *options, silt_error *error);
silt_status simulation_open_backend(silt_simulation *simulation, silt_error *error);
// Frees it unless `status` is good.
silt_status simulation_hand_over(silt_simulation *made, silt_status status, silt_simulation **out);

silt_status simulation_check(const silt_simulation *simulation, silt_error *error);
silt_status simulation_observe(silt_simulation *simulation, struct observation *observation,
                               silt_error *error);
// Fills empty particles with the whole state.
silt_status simulation_read(silt_simulation *simulation, struct particles *particles,
                            silt_error *error);
void simulation_warn(const silt_simulation *simulation, const char *message);

// counters.c
silt_status counters_save(const silt_simulation *simulation, struct extras *counters,
                          silt_error *error);
silt_status counters_restore(silt_simulation *simulation, const struct extras *counters,
                             silt_error *error);

// room.c
struct room room_on(const char *device);
silt_status room_check(const struct plan *plan, silt_error *error);

// guard.c: both come once the folder is locked, and before anything in it changes.
silt_status guard_inputs(const silt_simulation *simulation, const char *folder, silt_error *error);
silt_status guard_resume(const silt_simulation *simulation, const char *folder, silt_error *error);

// watch.c: fails the simulation if its present totals show an instability.
silt_status watch_energy(silt_simulation *simulation, const struct totals *totals,
                         silt_error *error);

// rescue.c
// Adds the likely cause and a better time step to the message of an instability.
void rescue_explain(const silt_simulation *simulation, silt_error *error);
// Frees the back end of a run that became unstable, and makes a simulation from its folder that
// stands a little before that. Free `replay` even if this fails.
silt_status rescue_replay(silt_simulation *failed, const char *folder, silt_simulation **replay,
                          silt_error *error);
// Adds how to go on from a checkpoint at this step.
void rescue_advise(const silt_simulation *simulation, int64_t step, silt_error *error);

// resume.c: fills a zeroed simulation, whoever holds the folder.
silt_status simulation_resume(silt_simulation *simulation, const silt_scene *scene,
                              const char *folder, const silt_options *options, silt_error *error);

// pieces.c
// Whether a name starts as those of silt_simulation_read's pieces and constraints do.
bool pieces_have_name(const char *name);
silt_status pieces_read_named(const silt_simulation *simulation, const char *name, double *values,
                              size_t capacity, silt_error *error);
silt_status pieces_describe(const silt_simulation *simulation, tree *report, silt_error *error);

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
