// silt analyze: measures a frame's heap, fragments and cracks.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/cli.h"

static int analyze(const struct arguments *arguments)
{
    const char *text = arguments->values[OPTION_FRAME];
    char *end = NULL;
    errno = 0;
    const int64_t frame = text ? strtoll(text, &end, 10) : -1;
    if (text && (*end || errno)) {
        fprintf(stderr, "silt analyze: --frame takes a whole number, not '%s'\n", text);
        return SILT_BAD_INPUT;
    }
    silt_error error;
    silt_report *report = NULL;
    const silt_status status = silt_results_analyze(arguments->operands[0], frame, &report, &error);
    struct printer printer = printer_for(arguments);
    if (status == SILT_OK)
        print_report(&printer, NULL, report);
    silt_report_free(report);
    return exit_status(status, &error);
}

const struct command ANALYZE_COMMAND = {
    .name = "analyze",
    .operands = " PATH",
    .summary = "measure a frame's heap, fragments and cracks",
    .details =
        "Measures a frame, or one frame of a run: the heap's height and spread, the fragments'\n"
        "sizes, and the spacing, junction angles and plates of the cracks seen from above.",
    .example = "silt analyze out --frame 12",
    .options = TAKES(FRAME) | TAKES(JSON),
    .least_operands = 1,
    .most_operands = 1,
    .run = analyze,
};
