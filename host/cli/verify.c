// silt verify: measures a device's errors against the reference.
#include <stdio.h>

#include "cli/cli.h"

static void print_errors(const silt_report *errors)
{
    printf(" %12.2e %12.2e %12.2e %12.2e\n", number_in(errors, "force_error"),
           number_in(errors, "velocity_error"), number_in(errors, "position_error"),
           number_in(errors, "count_error"));
}

static void print_table(const silt_report *report)
{
    printf("Relative RMS errors of %s (kernels: %s) against the reference:\n%10s %10s %12s %12s "
           "%12s %12s\n",
           text_in(report, "device"), text_in(report, "kernels"), "step", "particles", "force",
           "velocity", "position", "count");
    const silt_report *points = silt_report_find(report, "points");
    for (size_t i = 0; i < silt_report_count(points); i++) {
        const silt_report *point = silt_report_item(points, i);
        printf("%10.0f %10.0f", number_in(point, "step"), number_in(point, "particles"));
        print_errors(point);
    }
    printf("%21s", "tolerance");
    print_errors(silt_report_find(report, "tolerances"));
    puts(number_in(report, "passed") != 0 ? "passed" : "FAILED");
}

static int verify(const struct arguments *arguments)
{
    silt_options options = options_from(arguments);
    struct meter meter;
    meter_attach(&meter, arguments, &options);
    silt_error error;
    silt_scene *scene = NULL;
    silt_simulation *simulation = NULL;
    silt_report *report = NULL;
    silt_status status = scene_open(arguments->operands[0], arguments, &scene, &error);
    if (status == SILT_OK)
        status = silt_simulation_create(scene, &options, &simulation, &error);
    if (status == SILT_OK) {
        meter_start(&meter);
        status = silt_simulation_verify(simulation, &report, &error);
        meter_finish(&meter);
    }
    struct printer printer = printer_for(arguments);
    if (status == SILT_OK && printer.json)
        print_report(&printer, NULL, report);
    else if (status == SILT_OK)
        print_table(report);
    const bool failed = number_in(report, "passed") == 0;
    silt_report_free(report);
    silt_simulation_free(simulation);
    silt_scene_free(scene);
    return failed ? EXIT_CHECK_FAILED : exit_status(status, &error);
}

const struct command VERIFY_COMMAND = {
    .name = "verify",
    .operands = " SCENE",
    .summary = "measure a device's errors against the reference",
    .details =
        "Runs a scene on a device. At four points of the run, the device and the double-precision\n"
        "reference start from the same state: their forces are compared, and their velocities and\n"
        "positions 20 steps later. Exits with 1 if an error is over its tolerance.",
    .example = "silt verify scenes/lj-liquid.yaml --kernels gpu",
    .options = TAKES(DEVICE) | TAKES(KERNELS) | TAKES(SET) | TAKES(ALLOW_CODE) | TAKES(QUIET) |
               TAKES(JSON),
    .least_operands = 1,
    .most_operands = 1,
    .run = verify,
};
