// silt devices: lists the OpenCL devices, and tests them.
#include <stdio.h>

#include "cli/cli.h"

extern const char source_self_test[], source_self_test_pieces[], source_self_test_toolkit[];

static const char *const SCENES[] = {source_self_test, source_self_test_toolkit,
                                     source_self_test_pieces, NULL};

static silt_status run_test(const struct arguments *arguments, size_t index, const char *text,
                            silt_report **report, silt_error *error)
{
    char device[24];
    snprintf(device, sizeof device, "%zu", index);
    silt_options options = options_from(arguments);
    options.device = device;
    options.warning = NULL; // the scenes are not the user's to mend
    silt_scene *scene = NULL;
    silt_simulation *simulation = NULL;
    silt_status status = silt_scene_parse(text, "self-test", &scene, error);
    if (status == SILT_OK)
        status = silt_simulation_create(scene, &options, &simulation, error);
    if (status == SILT_OK)
        status = silt_simulation_verify(simulation, report, error);
    silt_simulation_free(simulation);
    silt_scene_free(scene);
    return status;
}

// Returns an exit status. A device that fails does not keep the others from their turn.
static int test_device(const struct arguments *arguments, size_t index, struct printer *printer)
{
    silt_error error;
    silt_report *report = NULL;
    fflush(stdout);
    silt_status status = SILT_OK;
    bool passed = true;
    for (const char *const *text = SCENES; *text && passed; text++) {
        silt_report_free(report);
        report = NULL;
        status = run_test(arguments, index, *text, &report, &error);
        passed = number_in(report, "passed") == 1;
    }
    print_boolean(printer, "passed", passed);
    if (status != SILT_OK)
        print_text(printer, "error", error.message);
    else if (printer->json || !passed)
        print_report(printer, "test", report);
    silt_report_free(report);
    return status == SILT_BAD_INPUT ? SILT_BAD_INPUT : (passed ? 0 : EXIT_CHECK_FAILED);
}

static void advise(const silt_report *drivers)
{
    for (size_t i = 0; i < silt_report_count(drivers); i++) {
        const char *advice = text_in(silt_report_item(drivers, i), "advice");
        if (*advice)
            fprintf(stderr, "warning: %s\n", advice);
    }
}

static int devices(const struct arguments *arguments)
{
    silt_error error;
    silt_report *list = NULL;
    silt_report *drivers = NULL;
    silt_status status = silt_devices_list(&list, &error);
    if (status == SILT_OK)
        status = silt_drivers_list(&drivers, &error);
    if (status != SILT_OK) {
        silt_report_free(list);
        return exit_status(status, &error);
    }
    advise(drivers);
    int worst = 0;
    struct printer printer = printer_for(arguments);
    print_open(&printer, NULL, SILT_MAP);
    print_open(&printer, "devices", SILT_LIST);
    for (size_t i = 0; i < silt_report_count(list); i++) {
        print_open(&printer, NULL, SILT_MAP);
        print_members(&printer, silt_report_item(list, i));
        const int result = arguments->values[OPTION_TEST] ? test_device(arguments, i, &printer) : 0;
        worst = result > worst ? result : worst;
        print_close(&printer);
    }
    print_close(&printer);
    if (printer.json)
        print_report(&printer, "drivers", drivers);
    print_close(&printer);
    silt_report_free(drivers);
    silt_report_free(list);
    return worst;
}

const struct command DEVICES_COMMAND = {
    .name = "devices",
    .operands = "",
    .summary = "list the OpenCL devices, and test them",
    .details =
        "Lists the OpenCL devices, with the numbers that --device takes. With --test, it verifies\n"
        "small scenes of mud, the toolkit and pieces on each, and exits with 1 if any fails.",
    .example = "silt devices --test",
    .options = TAKES(TEST) | TAKES(KERNELS) | TAKES(JSON),
    .run = devices,
};
