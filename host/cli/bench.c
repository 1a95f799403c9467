// silt bench: times whole steps, and holds them against the reference.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"

extern const char source_lj_liquid[], source_lj_mixed[], source_lj_wide[], source_mud_wet[],
    source_mud_dry[], source_drag[], source_fountain[], source_spray[], source_rubble[];

// A case's time.steps is its warm-up.
static const struct {
    const char *name;
    const char *text;
} CASES[] = {
    {"lj-liquid", source_lj_liquid}, {"lj-mixed", source_lj_mixed}, {"lj-wide", source_lj_wide},
    {"mud-wet", source_mud_wet},     {"mud-dry", source_mud_dry},   {"drag", source_drag},
    {"fountain", source_fountain},   {"spray", source_spray},       {"rubble", source_rubble},
};

enum {
    CASE_COUNT = sizeof CASES / sizeof *CASES,
    SCENE_WARMUP = 100,
    LEAST_STEPS = 20 // enough to hold a rebuild or two
};

static const double TIMED_SECONDS = 2;

struct timing {
    silt_report *before;
    silt_report *after;
    double steps;
    double seconds;
    double work; // particle-steps
};

struct benchmark {
    const struct arguments *arguments;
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

#define ATTEMPT(status, call) ((status) = (status) == SILT_OK ? (call) : (status))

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

    if (!benchmark->arguments->values[OPTION_BRIEF] && !on_reference) {
        silt_options reference = SILT_OPTIONS_INIT;
        reference.device = "reference";
        options.flags |= SILT_PROFILE;
        ATTEMPT(status, time_copy(benchmark, &options, benchmark->steps, &benchmark->staged));
        ATTEMPT(status, time_copy(benchmark, &reference, -1, &benchmark->reference));
    }
    return ATTEMPT(status, time_steps(simulation, benchmark->steps, &benchmark->whole, error));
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
    }
    const double bandwidth = number_in(benchmark->staged.after, "copy_bytes_per_second");
    if (bandwidth > 0) {
        const double bytes = number_in(benchmark->staged.after, "bytes_per_particle_step");
        print_number(printer, "bytes_per_particle_step", bytes);
        print_number(printer, "copy_bytes_per_second", bandwidth);
        print_number(printer, "share_of_bandwidth", rate * bytes / bandwidth);
    }
    if (benchmark->reference.after) {
        const double reference = benchmark->reference.work / benchmark->reference.seconds;
        print_number(printer, "reference_per_second", round(reference));
        print_number(printer, "speedup", rate / reference);
        print_stages(printer, &benchmark->staged);
    }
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
static int bench_one(const char *name, struct benchmark benchmark, struct printer *printer)
{
    const char *text = NULL;
    for (size_t i = 0; i < CASE_COUNT; i++)
        text = strcmp(name, CASES[i].name) == 0 ? CASES[i].text : text;
    silt_status status =
        text ? scene_open_text(text, name, benchmark.arguments, &benchmark.scene, &benchmark.error)
             : scene_open(name, benchmark.arguments, &benchmark.scene, &benchmark.error);
    const bool unknown = !benchmark.scene && !strpbrk(name, "./");
    ATTEMPT(status, measure(&benchmark, text));
    if (status == SILT_OK && printer->depth == 0) {
        print_open(printer, NULL, SILT_MAP);
        print_open(printer, "cases", SILT_LIST);
    }
    if (status == SILT_OK)
        print_results(printer, name, &benchmark);
    release(&benchmark);
    const int result = exit_status(status, &benchmark.error);
    for (size_t i = 0; i < CASE_COUNT && unknown; i++)
        fprintf(stderr, "%s %s%s", i ? "" : "The cases are:", CASES[i].name,
                i + 1 < CASE_COUNT ? "," : "\n");
    return result;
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
    if (!read_count(arguments->values[OPTION_WARMUP], "--warmup", 0, &settings.warmup) ||
        !read_count(arguments->values[OPTION_STEPS], "--steps", 1, &settings.steps))
        return SILT_BAD_INPUT;
    struct printer printer = printer_for(arguments);
    const size_t count = arguments->operand_count ? arguments->operand_count : CASE_COUNT;
    int result = 0;
    for (size_t i = 0; i < count && result == 0; i++)
        result = bench_one(arguments->operand_count ? arguments->operands[i] : CASES[i].name,
                           settings, &printer);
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
        "spray and rubble; the default is all.",
    .example = "silt bench lj-liquid --set 'emitters.0.cells=[63, 63, 63]'",
    .options = TAKES(DEVICE) | TAKES(KERNELS) | TAKES(SET) | TAKES(ALLOW_CODE) | TAKES(WARMUP) |
               TAKES(STEPS) | TAKES(BRIEF) | TAKES(JSON),
    .most_operands = SIZE_MAX,
    .run = bench,
};
