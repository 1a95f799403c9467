// silt info: describes a run or a frame.
#include "cli/cli.h"

static int info(const struct arguments *arguments)
{
    silt_error error;
    silt_report *report = NULL;
    const silt_status status = silt_results_describe(arguments->operands[0], &report, &error);
    struct printer printer = printer_for(arguments);
    if (status == SILT_OK)
        print_report(&printer, NULL, report);
    silt_report_free(report);
    return exit_status(status, &error);
}

const struct command INFO_COMMAND = {
    .name = "info",
    .operands = " PATH",
    .summary = "describe a run or a frame",
    .details =
        "Describes a frame: its step, extent, fields, observables and origin. For a run's folder,\n"
        "it counts the frames and describes the last. For a checkpoint, it verifies it and gives\n"
        "its step.",
    .example = "silt info out/frame_000000.h5",
    .options = TAKES(JSON),
    .least_operands = 1,
    .most_operands = 1,
    .run = info,
};
