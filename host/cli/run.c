// silt run: simulates a scene into a folder.
#include <stdio.h>

#include "cli/cli.h"

static void announce(const silt_simulation *simulation)
{
    silt_report *report = NULL;
    if (silt_simulation_describe(simulation, &report, NULL) != SILT_OK)
        return;
    fprintf(stderr, "%.0f particles at the start, %.0f steps of %g, on %s (kernels: %s)\n",
            number_in(report, "particles"), number_in(report, "steps"), number_in(report, "dt"),
            text_in(report, "device"), text_in(report, "kernels"));
    silt_report_free(report);
}

static int run(const struct arguments *arguments)
{
    const char *folder = arguments->values[OPTION_OUTPUT];
    silt_options options = options_from(arguments);
    options.flags = arguments->values[OPTION_OVERWRITE] ? SILT_OVERWRITE : 0;
    struct meter meter;
    meter_attach(&meter, arguments, &options);

    silt_error error;
    silt_scene *scene = NULL;
    silt_simulation *simulation = NULL;
    silt_status status = scene_open(arguments->operands[0], arguments, &scene, &error);
    if (status == SILT_OK && meter.terminal && !meter.quiet) {
        fputs("setting up (the first run on a device also compiles its kernels)", stderr);
        meter.drawn = true;
    }
    if (status == SILT_OK)
        status = silt_simulation_create(scene, &options, &simulation, &error);
    silt_scene_free(scene);
    meter_finish(&meter);
    if (status != SILT_OK)
        return exit_status(status, &error);

    if (!meter.quiet)
        announce(simulation);
    meter_start(&meter);
    status = silt_simulation_run(simulation, folder, &error);
    const double seconds = meter_finish(&meter);
    if (status == SILT_OK && !meter.quiet)
        printf("%lld steps in %.3g s (%.3g M particle-steps/s). The results are in %s\n",
               (long long)meter.last.step, seconds, 1e-6 * meter.work / seconds, folder);
    silt_simulation_free(simulation);
    return exit_status(status, &error);
}

const struct command RUN_COMMAND = {
    .name = "run",
    .operands = " SCENE -o DIR",
    .summary = "simulate a scene, and write its frames to a folder",
    .details =
        "Simulates a scene. The folder gets an HDF5 file for each frame, run.xdmf for ParaView,\n"
        "observables.csv, and scene.yaml as it was run. Ctrl-C stops after writing a last frame.",
    .example = "silt run scenes/mud-drop.yaml -o out --set time.duration=0.1",
    .options = TAKES(OUTPUT) | TAKES(DEVICE) | TAKES(KERNELS) | TAKES(SET) | TAKES(OVERWRITE) |
               TAKES(QUIET),
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
