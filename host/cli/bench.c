// silt bench: times whole steps, and holds them against the reference.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"

enum {
    SCENE_WARMUP = 100,
    LEAST_STEPS = 20 // enough to hold a rebuild or two
};

static const double TIMED_SECONDS = 2;
// A case that is resized to more is never held twice, nor given to the reference.
static const double MOST_COPIED = 2e5;
static const double MOST_SIZE = 1e9;
// A range ends once a size that fits is within this factor of one that does not.
static const double NEAR_ENOUGH = 1.5;

// The sizes at which to time a case, in particles.
struct range {
    double first; // 0 for the case's own
    double last;
    double seconds; // or 0
};

struct timing {
    silt_report *before;
    silt_report *after;
    double steps;
    double seconds;
    double work; // particle-steps
};

struct benchmark {
    const struct arguments *arguments;
    double size;    // or 0
    int64_t warmup; // or -1
    int64_t steps;  // or -1
    silt_scene *scene;
    silt_simulation *simulation;
    silt_report *first;
    silt_report *warm;
    double setup_seconds;
    struct timing whole;
    struct timing staged;
    struct timing reference;
    silt_error error;
};

// Times the given steps, or for -1 as many as fill TIMED_SECONDS.
static silt_status time_steps(silt_simulation *simulation, int64_t steps, struct timing *timing,
                              silt_error *error)
{
    silt_status status = silt_simulation_describe(simulation, &timing->before, error);
    int64_t stride = steps < 0 ? LEAST_STEPS : steps;
    while (status == SILT_OK && stride > 0) {
        const double start = seconds_now();
        status = silt_simulation_step(simulation, stride, error);
        timing->seconds += seconds_now() - start;
        timing->steps += (double)stride;
        timing->work += (double)stride * (double)silt_simulation_count(simulation);
        const double left = timing->steps * (TIMED_SECONDS / timing->seconds - 1);
        stride =
            steps >= 0 || left < 0.2 * timing->steps ? 0 : (int64_t)fmin(left, 1e7 - timing->steps);
    }
    return ATTEMPT(status, silt_simulation_describe(simulation, &timing->after, error));
}

// Times a copy of the simulation as it is now.
static silt_status time_copy(struct benchmark *benchmark, const silt_options *options,
                             int64_t steps, struct timing *timing)
{
    silt_simulation *copy = NULL;
    silt_status status =
        silt_simulation_copy(benchmark->simulation, options, &copy, &benchmark->error);
    ATTEMPT(status, time_steps(copy, steps, timing, &benchmark->error));
    silt_simulation_free(copy);
    return status;
}

// Times the stages of the same steps, in a new simulation that takes the place of the first.
static silt_status time_again(struct benchmark *benchmark, const silt_options *options)
{
    silt_error *error = &benchmark->error;
    silt_simulation_free(benchmark->simulation);
    silt_status status =
        silt_simulation_create(benchmark->scene, options, &benchmark->simulation, error);
    ATTEMPT(status, silt_simulation_step(benchmark->simulation, benchmark->warmup, error));
    return ATTEMPT(status,
                   time_steps(benchmark->simulation, benchmark->steps, &benchmark->staged, error));
}

static silt_status measure(struct benchmark *benchmark, bool built_in)
{
    silt_error *error = &benchmark->error;
    silt_options options = options_from(benchmark->arguments);
    const double start = seconds_now();
    silt_status status =
        silt_simulation_create(benchmark->scene, &options, &benchmark->simulation, error);
    benchmark->setup_seconds = seconds_now() - start;
    silt_simulation *simulation = benchmark->simulation;
    silt_report *about = NULL;
    ATTEMPT(status, silt_simulation_describe(simulation, &about, error));
    ATTEMPT(status, silt_simulation_observe(simulation, &benchmark->first, error));
    if (status == SILT_OK && benchmark->warmup < 0)
        benchmark->warmup = built_in ? (int64_t)number_in(about, "steps") : SCENE_WARMUP;
    const bool on_reference = strcmp(text_in(about, "device"), "reference") == 0;
    silt_report_free(about);
    ATTEMPT(status, silt_simulation_step(simulation, benchmark->warmup, error));
    ATTEMPT(status, silt_simulation_observe(simulation, &benchmark->warm, error));

    const bool staged = !benchmark->arguments->values[OPTION_BRIEF] && !on_reference;
    options.flags |= SILT_PROFILE;
    if (staged && benchmark->size <= MOST_COPIED) {
        silt_options reference = SILT_OPTIONS_INIT;
        reference.device = "reference";
        ATTEMPT(status, time_copy(benchmark, &options, benchmark->steps, &benchmark->staged));
        ATTEMPT(status, time_copy(benchmark, &reference, -1, &benchmark->reference));
    }
    ATTEMPT(status, time_steps(simulation, benchmark->steps, &benchmark->whole, error));
    if (staged && benchmark->size > MOST_COPIED)
        ATTEMPT(status, time_again(benchmark, &options));
    return status;
}

static double gained(const struct timing *timing, const char *name)
{
    return number_in(timing->after, name) - number_in(timing->before, name);
}

static void print_stages(struct printer *printer, const struct timing *timing)
{
    const silt_report *stages = silt_report_find(timing->after, "stage_seconds");
    print_open(printer, "ns_per_particle_step", SILT_MAP);
    for (size_t i = 0; i < silt_report_count(stages); i++) {
        const char *name = silt_report_name(silt_report_item(stages, i));
        const double seconds = number_in(stages, name) -
                               number_in(silt_report_find(timing->before, "stage_seconds"), name);
        if (seconds > 0)
            print_number(printer, name, 1e9 * seconds / timing->work);
    }
    print_close(printer);
}

static void print_results(struct printer *printer, const char *name,
                          const struct benchmark *benchmark)
{
    const struct timing *whole = &benchmark->whole;
    const double particles = number_in(whole->after, "particles");
    const double rate = whole->work / whole->seconds;
    print_open(printer, NULL, SILT_MAP);
    print_text(printer, "case", name);
    print_text(printer, "device", text_in(whole->after, "device"));
    print_text(printer, "kernels", text_in(whole->after, "kernels"));
    print_number(printer, "particles", particles);
    print_number(printer, "setup_seconds", benchmark->setup_seconds);
    print_number(printer, "warmup_steps", (double)benchmark->warmup);
    print_number(printer, "steps", whole->steps);
    print_number(printer, "seconds", whole->seconds);
    print_number(printer, "particle_steps_per_second", round(rate));
    print_number(printer, "rebuilds", gained(whole, "rebuilds"));
    if (silt_report_find(whole->after, "device_memory_bytes")) {
        print_number(printer, "bytes_per_particle",
                     round(number_in(whole->after, "device_memory_bytes") / particles));
        print_number(printer, "launches_per_step", gained(whole, "launches") / whole->steps);
        print_number(printer, "waits_per_step", gained(whole, "waits") / whole->steps);
        print_number(printer, "host_transfer_per_step_bytes",
                     gained(whole, "transferred_bytes") / whole->steps);
    }
    const double bandwidth = number_in(benchmark->staged.after, "copy_bytes_per_second");
    if (bandwidth > 0) {
        const double bytes = number_in(benchmark->staged.after, "bytes_per_particle_step");
        print_number(printer, "bytes_per_particle_step", bytes);
        print_number(printer, "traffic_per_step_bytes", round(bytes * whole->work / whole->steps));
        print_number(printer, "copy_bytes_per_second", bandwidth);
        print_number(printer, "share_of_bandwidth", rate * bytes / bandwidth);
    }
    if (benchmark->reference.after) {
        const double reference = benchmark->reference.work / benchmark->reference.seconds;
        print_number(printer, "reference_per_second", round(reference));
        print_number(printer, "speedup", rate / reference);
    }
    if (benchmark->staged.after)
        print_stages(printer, &benchmark->staged);
    if (printer->json) {
        print_report(printer, "first_observables", benchmark->first);
        print_report(printer, "warm_observables", benchmark->warm);
    }
    print_close(printer);
    fflush(stdout);
}

static void release(struct benchmark *benchmark)
{
    silt_report *reports[] = {benchmark->first,
                              benchmark->warm,
                              benchmark->whole.before,
                              benchmark->whole.after,
                              benchmark->staged.before,
                              benchmark->staged.after,
                              benchmark->reference.before,
                              benchmark->reference.after};
    for (size_t i = 0; i < sizeof reports / sizeof(silt_report *); i++)
        silt_report_free(reports[i]);
    silt_simulation_free(benchmark->simulation);
    silt_scene_free(benchmark->scene);
}

// The document opens with the first result, so that an early failure prints nothing.
static silt_status bench_size(const char *name, struct benchmark benchmark, struct printer *printer,
                              silt_error *error)
{
    const struct bench_case *built_in = case_find(name);
    silt_status status =
        built_in ? case_open(built_in, benchmark.size, benchmark.arguments, &benchmark.scene,
                             &benchmark.error)
                 : scene_open(name, benchmark.arguments, &benchmark.scene, &benchmark.error);
    if (!benchmark.scene && !strpbrk(name, "./")) {
        char *message = benchmark.error.message;
        for (size_t i = 0; case_name(i); i++)
            snprintf(message + strlen(message), sizeof benchmark.error.message - strlen(message),
                     "%s%s", i ? ", " : "\nThe cases are: ", case_name(i));
    }
    ATTEMPT(status, measure(&benchmark, built_in));
    if (status == SILT_OK && printer->depth == 0) {
        print_open(printer, NULL, SILT_MAP);
        print_open(printer, "cases", SILT_LIST);
    }
    if (status == SILT_OK)
        print_results(printer, name, &benchmark);
    release(&benchmark);
    *error = benchmark.error;
    return status;
}

// A list may outgrow the largest buffer after the scene has been let in. Other device errors may be
// faults, even those that blame memory.
static bool is_too_large(silt_status status, const silt_error *error)
{
    return status == SILT_NO_MEMORY ||
           (status == SILT_DEVICE_ERROR && strstr(error->message, "the largest buffer"));
}

// Goes up by 3 and by 10/3 in turn, and then closes in on the largest size that fits.
static int bench_range(const char *name, struct benchmark benchmark, struct range range,
                       struct printer *printer)
{
    const double start = seconds_now();
    double fits = 0;
    double refused = INFINITY;
    double seconds = 0; // that the last one to fit took
    benchmark.size = range.first;
    for (int turn = 0;; turn++) {
        silt_error error;
        const double begun = seconds_now();
        const silt_status status = bench_size(name, benchmark, printer, &error);
        if (status == SILT_OK) {
            fits = benchmark.size;
            seconds = seconds_now() - begun;
        } else if (fits > 0 && is_too_large(status, &error)) {
            refused = benchmark.size;
            fprintf(stderr, "%s does not fit at %.0f particles: %s\n", name, refused,
                    error.message);
        } else {
            return exit_status(status, &error);
        }
        if (fits >= range.last || refused <= NEAR_ENOUGH * fits)
            return 0;
        benchmark.size =
            round(isfinite(refused) ? sqrt(fits * refused)
                                    : fmin(turn % 2 ? fits * 10 / 3 : fits * 3, range.last));
        if (range.seconds > 0 &&
            seconds_now() - start + seconds * benchmark.size / fits > range.seconds) {
            fprintf(stderr, "%s is not tried at %.0f particles, which would pass --max-wall-time\n",
                    name, benchmark.size);
            return 0;
        }
    }
}

static bool read_range(const struct arguments *arguments, struct range *range)
{
    const char *text = arguments->values[OPTION_PARTICLES];
    if (!option_read_time(arguments, "bench", OPTION_MAX_WALL_TIME, &range->seconds))
        return false;
    if (!text && range->seconds > 0)
        fputs("silt bench: --max-wall-time ends a range of sizes, so it needs --particles\n",
              stderr);
    if (!text)
        return range->seconds == 0;
    char *end = NULL;
    range->first = range->last = round(strtod(text, &end));
    if (*end == ':')
        range->last = *++end ? round(strtod(end, &end)) : MOST_SIZE;
    if (*end || !(range->first >= 1 && range->first <= range->last && range->last <= MOST_SIZE)) {
        fprintf(stderr,
                "silt bench: --particles takes a count from 1 to 1e9, or a rising range such as "
                "1e5:1e7 or 1e5:, not '%s'\n",
                text);
        return false;
    }
    for (size_t i = 0; i < arguments->operand_count; i++) {
        if (!case_find(arguments->operands[i])) {
            fprintf(stderr,
                    "silt bench: --particles resizes only the cases of `silt bench --help`, not "
                    "%s; resize a scene with --set\n",
                    arguments->operands[i]);
            return false;
        }
    }
    return true;
}

static bool read_count(const char *text, const char *option, int least, int64_t *count)
{
    char *end = NULL;
    *count = text ? strtoll(text, &end, 10) : -1;
    if (text && (*end || *count < least || *count > 1000000000000)) {
        fprintf(stderr, "silt bench: %s takes a whole number of at least %d, not '%s'\n", option,
                least, text);
        return false;
    }
    return true;
}

static int bench(const struct arguments *arguments)
{
    struct benchmark settings = {.arguments = arguments};
    struct range range = {0};
    if (!read_range(arguments, &range) ||
        !read_count(arguments->values[OPTION_WARMUP], "--warmup", 0, &settings.warmup) ||
        !read_count(arguments->values[OPTION_STEPS], "--steps", 1, &settings.steps))
        return SILT_BAD_INPUT;
    struct printer printer = printer_for(arguments);
    int result = 0;
    for (size_t i = 0; result == 0; i++) {
        const char *name = arguments->operand_count ? arguments->operands[i] : case_name(i);
        if (!name)
            break;
        result = bench_range(name, settings, range, &printer);
    }
    while (printer.depth)
        print_close(&printer);
    return result;
}

const struct command BENCH_COMMAND = {
    .name = "bench",
    .operands = " [CASE or SCENE...]",
    .summary = "measure throughput, time per stage, memory and speed-up",
    .details =
        "Times whole steps, list rebuilds included, after a warm-up. From the same state it also\n"
        "times each stage, and the reference on one thread. It writes no frames.\n"
        "The cases are lj-liquid, lj-mixed, lj-wide, mud-wet, mud-dry, drag, fountain,\n"
        "spray and rubble; the default is all. `--particles 1e5:` times each at 1e5, 3e5, 1e6\n"
        "and so on, until it no longer fits or would pass --max-wall-time.",
    .example = "silt bench lj-liquid --particles 1e6",
    .options = TAKES(DEVICE) | TAKES(KERNELS) | TAKES(SET) | TAKES(ALLOW_CODE) |
               TAKES(MAX_WALL_TIME) | TAKES(PARTICLES) | TAKES(WARMUP) | TAKES(STEPS) |
               TAKES(BRIEF) | TAKES(JSON),
    .most_operands = SIZE_MAX,
    .run = bench,
};
