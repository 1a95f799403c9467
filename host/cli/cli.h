// What the commands share: their arguments, and how they talk to the user.
#pragma once

#include <silt/silt.h>

enum {
    EXIT_CHECK_FAILED = 1
};

// In the order that help lists them.
enum option_name {
    OPTION_OUTPUT,
    OPTION_DEVICE,
    OPTION_KERNELS,
    OPTION_SET,
    OPTION_ALLOW_CODE,
    OPTION_FROM,
    OPTION_LIST,
    OPTION_OVERWRITE,
    OPTION_RESUME,
    OPTION_CHECKPOINT_EVERY,
    OPTION_MAX_WALL_TIME,
    OPTION_QUIET,
    OPTION_TEST,
    OPTION_PARTICLES,
    OPTION_WARMUP,
    OPTION_STEPS,
    OPTION_BRIEF,
    OPTION_FRAME,
    OPTION_FRAMES,
    OPTION_SHEET,
    OPTION_FPS,
    OPTION_SURFACE,
    OPTION_MESH,
    OPTION_DETAIL,
    OPTION_FIELDS,
    OPTION_UP,
    OPTION_SCALE,
    OPTION_ASCII,
    OPTION_LINKS,
    OPTION_ELLIPSOIDS,
    OPTION_HIDE_COLLIDERS,
    OPTION_COLOR,
    OPTION_RANGE,
    OPTION_VIEW,
    OPTION_EYE,
    OPTION_TARGET,
    OPTION_FOV,
    OPTION_ZOOM,
    OPTION_SIZE,
    OPTION_SAMPLES,
    OPTION_JSON,
    OPTION_COUNT
};

#define TAKES(option) (UINT64_C(1) << OPTION_##option)

#define ATTEMPT(status, call) ((status) = (status) == SILT_OK ? (call) : (status))

struct arguments {
    const char *values[OPTION_COUNT]; // NULL if not given; "" for a flag
    const char **overrides;
    size_t override_count;
    const char **operands; // and a NULL
    size_t operand_count;
};

struct command {
    const char *name;
    const char *operands; // for the usage line
    const char *summary;
    const char *details;
    const char *example;
    uint64_t options;
    size_t least_operands;
    size_t most_operands;
    int (*run)(const struct arguments *arguments);
};

extern const struct command RUN_COMMAND, CHECK_COMMAND, DEVICES_COMMAND, VERIFY_COMMAND,
    BENCH_COMMAND, INFO_COMMAND, ANALYZE_COMMAND, RENDER_COMMAND, EXPORT_COMMAND, NEW_COMMAND;

// The files of scenes/, which the build embeds. The table ends with a NULL name.
struct shipped_scene {
    const char *name;
    const char *text;
};

extern const struct shipped_scene SHIPPED_SCENES[];

// arguments.c: parses what follows the command's name and runs it. Returns the exit status.
int command_execute(const struct command *command, int count, char **words);
// Without its dashes.
const char *option_name(int option);
// The seconds of an option, or 0 if it was not given. False, after a message, for a bad value.
bool option_read_time(const struct arguments *arguments, const char *command, int option,
                      double *seconds);

// cases.c
struct bench_case;
// NULL past the last.
const char *case_name(size_t index);
const struct bench_case *case_find(const char *name);
// As scene_open, with about this many particles, or for 0 with the case's own.
silt_status case_open(const struct bench_case *chosen, double particles,
                      const struct arguments *arguments, silt_scene **scene, silt_error *error);

// results.c: runs a conversion, whose settings are the command's options. Returns the exit status.
typedef silt_status converter(const char *path, const char *output, const char *const *settings,
                              const silt_options *options, silt_report **report, silt_error *error);
int convert_results(const struct arguments *arguments, converter *convert);

// scenes.c
// Applies the --set overrides.
silt_status scene_override(silt_scene *scene, const struct arguments *arguments, silt_error *error);
// Loads a scene and applies them. Free `scene` even if this fails.
silt_status scene_open(const char *path, const struct arguments *arguments, silt_scene **scene,
                       silt_error *error);
// The device and kernels that the arguments ask for, with warnings going to stderr.
silt_options options_from(const struct arguments *arguments);
// Prints the message of a failure. Returns the exit status.
int exit_status(silt_status status, const silt_error *error);

// progress.c
struct meter {
    bool quiet;
    bool terminal;
    bool detached;      // as by nohup
    bool counts_frames; // rather than steps
    bool drawn;         // a bar is on the present line
    double start;
    double shown;
    double deadline; // at which to stop, or 0
    double work;     // particle-steps
    int64_t first_step;
    silt_progress last;
};

double seconds_now(void);
// A progress callback that says, once, that kernels are being compiled.
bool progress_note_compiling(const silt_progress *progress, void *context);
// Shows progress on stderr. SIGINT, SIGTERM and SIGHUP stop the run cleanly, and SIGUSR1 asks for
// a checkpoint.
void meter_attach(struct meter *meter, const struct arguments *arguments, silt_options *options);
void meter_start(struct meter *meter);
// Ends the bar's line, and returns the seconds since the start.
double meter_finish(struct meter *meter);
// The signal that asked for a stop, or 0. The deadline counts as SIGALRM.
int meter_signal(void);

// print.c
// Writes one document to stdout as it is built: as JSON, or as indented text for people.
struct printer {
    bool json;
    int depth;
    bool first;
    bool in_list[8];
};

struct printer printer_for(const struct arguments *arguments);
// `name` is NULL at the top and inside a list.
void print_open(struct printer *printer, const char *name, silt_kind kind);
void print_close(struct printer *printer);
void print_number(struct printer *printer, const char *name, double number);
void print_boolean(struct printer *printer, const char *name, bool value);
void print_text(struct printer *printer, const char *name, const char *text);
void print_report(struct printer *printer, const char *name, const silt_report *report);
// A map's members, into the map that is open.
void print_members(struct printer *printer, const silt_report *report);

static inline double number_in(const silt_report *report, const char *name)
{
    return silt_report_number(silt_report_find(report, name));
}

static inline const char *text_in(const silt_report *report, const char *name)
{
    return silt_report_text(silt_report_find(report, name));
}
