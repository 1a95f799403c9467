/* libsilt: load or build a scene, step it, read its fields and write frames.
 *
 * The library never prints, exits or keeps global state. A function that can fail returns a status
 * and, if `error` is not NULL, leaves a message there. An object may be used by one thread at a
 * time. Every `_free` function accepts NULL. */
#ifndef SILT_SILT_H
#define SILT_SILT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define SILT_API __attribute__((visibility("default")))
#else
#define SILT_API
#endif

/* The library's version, as "major.minor.patch". */
SILT_API const char *silt_version(void);

/* ---- Errors ---- */

/* Values 2 to 5 are also the exit status of the `silt` command. Later versions may add values. */
typedef enum silt_status {
    SILT_OK = 0,
    SILT_BAD_INPUT = 2,    /* a bad argument, scene or input file */
    SILT_DEVICE_ERROR = 3, /* no such device, or it failed */
    SILT_UNSTABLE = 4,     /* the time step is too long for the motion */
    SILT_WRITE_ERROR = 5,
    SILT_NO_MEMORY = 6,
    SILT_STOPPED = 7 /* the progress callback asked to stop */
} silt_status;

typedef struct silt_error {
    char message[2048];
} silt_error;

/* ---- Reports ----
 * A tree of named values, shaped like JSON. Later versions may add names. The accessors accept
 * NULL, so lookups can be chained. Free the root only. */

typedef struct silt_report silt_report;

typedef enum silt_kind {
    SILT_NOTHING,
    SILT_NUMBER,
    SILT_BOOLEAN,
    SILT_TEXT,
    SILT_LIST,
    SILT_MAP
} silt_kind;

SILT_API silt_kind silt_report_kind(const silt_report *report);
/* How many children a list or map has. */
SILT_API size_t silt_report_count(const silt_report *report);
/* A child by position or by name; NULL if there is none. */
SILT_API const silt_report *silt_report_item(const silt_report *report, size_t index);
SILT_API const silt_report *silt_report_find(const silt_report *report, const char *name);
/* The name that a value has in its map, or "". */
SILT_API const char *silt_report_name(const silt_report *report);
/* A number, or 0 or 1 for a boolean; NaN for anything else. */
SILT_API double silt_report_number(const silt_report *report);
/* A text; "" for anything else. */
SILT_API const char *silt_report_text(const silt_report *report);
SILT_API void silt_report_free(silt_report *report);

/* ---- Scenes ----
 * A scene is a document. Its keys are checked when it is used, so it can be built in any order. */

typedef struct silt_scene silt_scene;

/* Reads a YAML or JSON file. Paths in it are relative to its folder. */
SILT_API silt_status silt_scene_load(const char *path, silt_scene **scene, silt_error *error);
/* Reads YAML text; "silt: 1" is an empty scene to build on. `name` stands for the file in messages
 * and in relative paths. */
SILT_API silt_status silt_scene_parse(const char *text, const char *name, silt_scene **scene,
                                      silt_error *error);
/* Sets a dotted key ("time.steps", "emitters.0.count") to a YAML value. The index after a list's
 * last appends to it, and "null" removes a key. A call that fails changes nothing. */
SILT_API silt_status silt_scene_set(silt_scene *scene, const char *key, const char *value,
                                    silt_error *error);
/* Validates a scene with no device, and reports its size, time step and warnings. */
SILT_API silt_status silt_scene_check(const silt_scene *scene, silt_report **report,
                                      silt_error *error);
SILT_API void silt_scene_free(silt_scene *scene);

/* ---- Simulations ---- */

typedef struct silt_simulation silt_simulation;

/* Later versions may add members at the end. */
typedef struct silt_progress {
    int64_t step;
    int64_t steps; /* where the run ends */
    int64_t particles;
    int64_t frames; /* written, or being written */
    /* With SILT_REPORT_COMPILING, any function may also call `progress` as the driver starts on a
     * part of the kernels that no cache holds. This then counts those parts from 1, `particles`
     * and `frames` are 0, and the answer is ignored. Otherwise it is 0. */
    int64_t compiling;
} silt_progress;

/* Start from SILT_OPTIONS_INIT, which records the size so that later versions can add members.
 * Zero is the default of every other member, and NULL options are all defaults. */
typedef struct silt_options {
    size_t size;
    const char *device;  /* "auto", "gpu", "cpu", "reference", or an index in the device list */
    const char *kernels; /* the kernel family: "auto", "gpu" or "cpu" */
    /* Called a few times a second by silt_simulation_run and _verify. Return false to stop. */
    bool (*progress)(const silt_progress *progress, void *context);
    void (*warning)(const char *message, void *context);
    void *context;
    uint64_t flags;
    /* The wall time between the checkpoints of silt_simulation_run. The default is 600. */
    double checkpoint_seconds;
    /* Called after `progress` by silt_simulation_run. Return true for a checkpoint now. */
    bool (*checkpoint)(void *context);
} silt_options;

#define SILT_OPTIONS_INIT                                                                          \
    {                                                                                              \
        sizeof(silt_options), NULL, NULL, NULL, NULL, NULL, 0, 0, NULL                             \
    }

enum {
    SILT_OVERWRITE = 1,  /* silt_simulation_run may replace an earlier run */
    SILT_PROFILE = 2,    /* time each stage for silt_simulation_describe; costs a little speed */
    SILT_ALLOW_CODE = 4, /* a scene's custom forces may be compiled and run */
    SILT_REPORT_COMPILING = 8 /* see silt_progress */
};

/* Compiles a scene and puts its step 0 on a device. The scene may be freed afterwards. */
SILT_API silt_status silt_simulation_create(const silt_scene *scene, const silt_options *options,
                                            silt_simulation **simulation, silt_error *error);
/* As silt_simulation_create, but from the checkpoint in a run's folder if there is one yet.
 * silt_simulation_run then goes on with that folder. The scene may differ from the run's only in
 * its length, frames and output. On the same build, device and kernels, no bit changes. */
SILT_API silt_status silt_simulation_resume(const silt_scene *scene, const char *folder,
                                            const silt_options *options,
                                            silt_simulation **simulation, silt_error *error);
/* A second simulation that goes on from the same state, on the same device or another. Its forces
 * are evaluated afresh, so it agrees with the original closely but not bit for bit. */
SILT_API silt_status silt_simulation_copy(silt_simulation *simulation, const silt_options *options,
                                          silt_simulation **copy, silt_error *error);
/* Takes steps, past the scene's end if asked. How they are divided among calls changes no bit. */
SILT_API silt_status silt_simulation_step(silt_simulation *simulation, int64_t steps,
                                          silt_error *error);
/* How many particles there are now. */
SILT_API size_t silt_simulation_count(const silt_simulation *simulation);
/* Copies a field ("position", "velocity", ...) into `values`, one row a particle in id order, as a
 * frame would hold it. "bonds" gives two ids for each bond, and "piece.position",
 * "constraint.force" and the others of docs/pieces.md a row for each rigid piece or constraint.
 * `capacity` is how many doubles fit there. */
SILT_API silt_status silt_simulation_read(silt_simulation *simulation, const char *field,
                                          double *values, size_t capacity, silt_error *error);
/* Reports the step, the time and the observables ("kinetic_energy", ...). */
SILT_API silt_status silt_simulation_observe(silt_simulation *simulation, silt_report **report,
                                             silt_error *error);
/* Reports the device, the time step, and the work done so far. */
SILT_API silt_status silt_simulation_describe(const silt_simulation *simulation,
                                              silt_report **report, silt_error *error);
/* Writes the present state as one H5MD file, replacing any at `path`. */
SILT_API silt_status silt_simulation_write_frame(silt_simulation *simulation, const char *path,
                                                 silt_error *error);
/* Steps to the scene's end while another thread writes the run's folder. It leaves a checkpoint
 * when it ends or is stopped. Unless HDF5 was built thread-safe, the program must not call it
 * meanwhile. */
SILT_API silt_status silt_simulation_run(silt_simulation *simulation, const char *folder,
                                         silt_error *error);
/* Steps to the scene's end, and compares the device with the reference at several points. The
 * report's "passed" gives the verdict. */
SILT_API silt_status silt_simulation_verify(silt_simulation *simulation, silt_report **report,
                                            silt_error *error);
SILT_API void silt_simulation_free(silt_simulation *simulation);

/* ---- Devices and results ---- */

/* Lists the OpenCL devices. With none, it fails and says what to install. */
SILT_API silt_status silt_devices_list(silt_report **report, silt_error *error);
/* Lists the GPU makers' OpenCL libraries on this machine, with advice for each that the loader does
 * not know of. */
SILT_API silt_status silt_drivers_list(silt_report **report, silt_error *error);
/* Describes a run's folder, one frame or its checkpoint. */
SILT_API silt_status silt_results_describe(const char *path, silt_report **report,
                                           silt_error *error);
/* Measures the heap, fragments and cracks of a frame, given by its number in a run's folder or by
 * its file. Negative numbers count from the end: -1 is the last, or the only one. */
SILT_API silt_status silt_results_analyze(const char *path, int64_t frame, silt_report **report,
                                          silt_error *error);

/* Draws frames of a run's folder, or one frame, to `output`, whose extension names the format.
 * `settings` alternates names and values and ends with NULL, as in {"view", "top", "surface",
 * "true", NULL}; they are the options of `silt render`. Of the options, only the callbacks are
 * used, and progress counts frames as its steps. `settings`, `options` and `report` may be NULL. */
SILT_API silt_status silt_results_render(const char *path, const char *output,
                                         const char *const *settings, const silt_options *options,
                                         silt_report **report, silt_error *error);
/* Converts frames in the same way, with the options of `silt export` as its settings. */
SILT_API silt_status silt_results_export(const char *path, const char *output,
                                         const char *const *settings, const silt_options *options,
                                         silt_report **report, silt_error *error);

#ifdef __cplusplus
}
#endif

#endif
