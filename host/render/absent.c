// Takes the renderer's place in a build without its libraries.
#include "render/render.h"

silt_status render_prepare(struct render_settings *settings, const char *output, silt_error *error)
{
    return render_series(NULL, settings, output, NULL, error);
}

silt_status render_series(struct series *series, const struct render_settings *settings,
                          const char *output, tree *report, silt_error *error)
{
    (void)series;
    (void)settings;
    (void)report;
    return FAIL(error, SILT_BAD_INPUT,
                "cannot draw %s: this silt was built without its renderer. Install Embree 3, "
                "libpng, FreeType and Fontconfig (on Debian: libembree-dev libpng-dev "
                "libfreetype-dev libfontconfig-dev), and build with -Drender=enabled",
                output);
}
