// What render and export share: they pass their options on, and say what was written.
#include <stdio.h>

#include "cli/cli.h"

static void print_files(const silt_report *files)
{
    const size_t count = silt_report_count(files);
    const char *first = silt_report_text(silt_report_item(files, 0));
    if (count == 1)
        printf("Wrote %s\n", first);
    else
        printf("Wrote %zu files, %s to %s\n", count, first,
               silt_report_text(silt_report_item(files, count - 1)));
}

int convert_results(const struct arguments *arguments, converter *convert)
{
    const char *settings[2 * OPTION_COUNT + 1] = {0};
    const char **next = settings;
    for (int option = 0; option < OPTION_COUNT; option++) {
        const char *value = arguments->values[option];
        if (value && option != OPTION_OUTPUT && option != OPTION_QUIET && option != OPTION_JSON) {
            *next++ = option_name(option);
            *next++ = *value ? value : "true";
        }
    }
    silt_options options = SILT_OPTIONS_INIT;
    struct meter meter;
    meter_attach(&meter, arguments, &options);
    meter.counts_frames = true;
    meter_start(&meter);

    silt_error error;
    silt_report *report = NULL;
    const silt_status status = convert(arguments->operands[0], arguments->values[OPTION_OUTPUT],
                                       settings, &options, &report, &error);
    meter_finish(&meter);
    struct printer printer = printer_for(arguments);
    if (status == SILT_OK && printer.json)
        print_report(&printer, NULL, report);
    else if (status == SILT_OK && !meter.quiet)
        print_files(silt_report_find(report, "files"));
    silt_report_free(report);
    return exit_status(status, &error);
}
