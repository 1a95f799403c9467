// silt run: simulates a scene into a folder.
#include <signal.h>
#include <stdio.h>

#include "cli/cli.h"

static void announce(const silt_simulation *simulation, struct meter *meter)
{
    silt_report *report = NULL;
    if (silt_simulation_describe(simulation, &report, NULL) != SILT_OK)
        return;
    meter->first_step = meter->last.step = (int64_t)number_in(report, "step");
    char place[48] = "the start";
    if (meter->first_step > 0)
        snprintf(place, sizeof place, "the checkpoint of step %lld", (long long)meter->first_step);
    if (!meter->quiet)
        fprintf(stderr, "%.0f particles at %s, %.0f steps of %g, on %s (kernels: %s)\n",
                number_in(report, "particles"), place, number_in(report, "steps"),
                number_in(report, "dt"), text_in(report, "device"), text_in(report, "kernels"));
    silt_report_free(report);
}

static silt_status set_up(const struct arguments *arguments, const silt_options *options,
                          struct meter *meter, silt_simulation **simulation, silt_error *error)
{
    silt_scene *scene = NULL;
    silt_status status = scene_open(arguments->operands[0], arguments, &scene, error);
    if (status == SILT_OK && meter->terminal && !meter->quiet) {
        fputs("setting up", stderr);
        meter->drawn = true;
    }
    if (status == SILT_OK)
        status = arguments->values[OPTION_RESUME]
                     ? silt_simulation_resume(scene, arguments->values[OPTION_OUTPUT], options,
                                              simulation, error)
                     : silt_simulation_create(scene, options, simulation, error);
    silt_scene_free(scene);
    meter_finish(meter);
    return status;
}

static void conclude(silt_status status, const struct meter *meter, double seconds,
                     const char *folder)
{
    const long long steps = meter->last.step - meter->first_step;
    if (status == SILT_STOPPED)
        fprintf(stderr, "%s has a checkpoint there; add --resume to go on\n", folder);
    else if (status == SILT_OK && steps == 0 && meter->first_step > 0)
        printf("The run is finished already. The results are in %s\n", folder);
    else if (status == SILT_OK)
        printf("%lld steps in %.3g s (%.3g M particle-steps/s). The results are in %s\n", steps,
               seconds, 1e-6 * meter->work / seconds, folder);
}

static int run(const struct arguments *arguments)
{
    const char *folder = arguments->values[OPTION_OUTPUT];
    silt_options options = options_from(arguments);
    options.flags |= arguments->values[OPTION_OVERWRITE] ? SILT_OVERWRITE : 0;
    double limit = 0;
    if (!option_read_time(arguments, "run", OPTION_CHECKPOINT_EVERY, &options.checkpoint_seconds) ||
        !option_read_time(arguments, "run", OPTION_MAX_WALL_TIME, &limit))
        return SILT_BAD_INPUT;
    if (arguments->values[OPTION_RESUME] && arguments->values[OPTION_OVERWRITE]) {
        fputs("silt run: give --resume or --overwrite, not both\n", stderr);
        return SILT_BAD_INPUT;
    }
    struct meter meter;
    meter_attach(&meter, arguments, &options);
    meter.deadline = limit > 0 ? seconds_now() + limit : 0;

    silt_error error;
    silt_simulation *simulation = NULL;
    silt_status status = set_up(arguments, &options, &meter, &simulation, &error);
    if (status != SILT_OK)
        return exit_status(status, &error);

    announce(simulation, &meter);
    meter_start(&meter);
    signal(SIGPIPE, SIG_IGN); // a log's reader that has gone is no reason to lose the run
    status = silt_simulation_run(simulation, folder, &error);
    const double seconds = meter_finish(&meter);
    silt_simulation_free(simulation);
    const int code = exit_status(status, &error);
    if (!meter.quiet)
        conclude(status, &meter, seconds, folder);
    return code;
}

const struct command RUN_COMMAND = {
    .name = "run",
    .operands = " SCENE -o DIR",
    .summary = "simulate a scene, and write its frames to a folder",
    .details =
        "Simulates a scene. The folder gets an HDF5 file for each frame, run.xdmf for ParaView,\n"
        "observables.csv, scene.yaml as it was run, and a checkpoint. Ctrl-C stops after writing\n"
        "a last frame and a checkpoint, and --resume goes on from there. With a longer\n"
        "time.duration, --resume lengthens a finished run.",
    .example = "silt run scenes/mud-drop.yaml -o out --set time.duration=0.1",
    .options = TAKES(OUTPUT) | TAKES(DEVICE) | TAKES(KERNELS) | TAKES(SET) | TAKES(ALLOW_CODE) |
               TAKES(OVERWRITE) | TAKES(RESUME) | TAKES(CHECKPOINT_EVERY) | TAKES(MAX_WALL_TIME) |
               TAKES(QUIET),
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
