// silt export: converts frames for other programs.
#include "cli/cli.h"

static int export(const struct arguments *arguments)
{
    return convert_results(arguments, silt_results_export);
}

const struct command EXPORT_COMMAND = {
    .name = "export",
    .operands = " PATH -o OUT.ext",
    .summary = "convert frames to points or meshes for other programs",
    .details =
        "Converts a frame, or a run's last. The extension names the format: points go to .ply,\n"
        ".csv, .xyz, .geo, .usda or .h5md, and a --mesh to .ply, .obj, .stl or .usda. With\n"
        "--frames, .xyz and .usda hold them all, and the others become a numbered sequence.\n"
        "A .h5md holds the whole run unless told otherwise.",
    .example = "silt export out -o mud.usda --frames all --up y",
    .options = TAKES(OUTPUT) | TAKES(QUIET) | TAKES(FRAME) | TAKES(FRAMES) | TAKES(MESH) |
               TAKES(DETAIL) | TAKES(FIELDS) | TAKES(UP) | TAKES(SCALE) | TAKES(ASCII) |
               TAKES(JSON),
    .least_operands = 1,
    .most_operands = 1,
    .run = export,
};
