// silt check: validates a scene and says what it would take.
#include "cli/cli.h"

static int check(const struct arguments *arguments)
{
    silt_error error;
    silt_scene *scene = NULL;
    silt_report *report = NULL;
    silt_status status = scene_open(arguments->operands[0], arguments, &scene, &error);
    if (status == SILT_OK)
        status = silt_scene_check(scene, &report, &error);
    struct printer printer = printer_for(arguments);
    if (status == SILT_OK)
        print_report(&printer, NULL, report);
    silt_report_free(report);
    silt_scene_free(scene);
    return exit_status(status, &error);
}

const struct command CHECK_COMMAND = {
    .name = "check",
    .operands = " SCENE",
    .summary = "validate a scene, and print its size, time step and warnings",
    .details =
        "Validates a scene without a device. Prints its particle count and time step, estimates\n"
        "of the memory (on the device and the host) and disk that it needs, and any warnings.",
    .example = "silt check scenes/mud-drop.yaml --json",
    .options = TAKES(SET) | TAKES(JSON),
    .least_operands = 1,
    .most_operands = 1,
    .run = check,
};
