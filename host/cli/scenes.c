// Opens scenes as the arguments say, and turns the library's answers into messages and statuses.
#include <stdio.h>
#include <string.h>

#include "cli/cli.h"

silt_status scene_override(silt_scene *scene, const struct arguments *arguments, silt_error *error)
{
    silt_status status = SILT_OK;
    for (size_t i = 0; i < arguments->override_count && status == SILT_OK; i++) {
        const char *override = arguments->overrides[i];
        const size_t length = strcspn(override, "=");
        char key[512];
        snprintf(key, sizeof key, "%.*s", (int)length, override);
        status = silt_scene_set(scene, key, override + length + 1, error);
    }
    return status;
}

silt_status scene_open(const char *path, const struct arguments *arguments, silt_scene **scene,
                       silt_error *error)
{
    const silt_status status = silt_scene_load(path, scene, error);
    return status == SILT_OK ? scene_override(*scene, arguments, error) : status;
}

static void print_warning(const char *message, void *context)
{
    (void)context;
    fprintf(stderr, "warning: %s\n", message);
}

silt_options options_from(const struct arguments *arguments)
{
    silt_options options = SILT_OPTIONS_INIT;
    options.device = arguments->values[OPTION_DEVICE];
    options.kernels = arguments->values[OPTION_KERNELS];
    options.flags = arguments->values[OPTION_ALLOW_CODE] ? SILT_ALLOW_CODE : 0;
    options.flags |= arguments->values[OPTION_QUIET] ? 0 : SILT_REPORT_COMPILING;
    options.progress = progress_note_compiling;
    options.warning = print_warning;
    return options;
}

int exit_status(silt_status status, const silt_error *error)
{
    if (status == SILT_OK)
        return 0;
    fprintf(stderr, "silt: %s\n", error->message);
    if (status == SILT_STOPPED)
        return 128 + meter_signal();
    return status == SILT_NO_MEMORY ? SILT_DEVICE_ERROR : (int)status;
}
