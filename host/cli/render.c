// silt render: draws frames.
#include "cli/cli.h"

static int render(const struct arguments *arguments)
{
    return convert_results(arguments, silt_results_render);
}

const struct command RENDER_COMMAND = {
    .name = "render",
    .operands = " PATH -o OUT.png",
    .summary = "draw a frame, a contact sheet or an animation",
    .details =
        "Draws a frame, or a run's last, with no display or GPU. With --frames, a .png becomes a\n"
        "numbered sequence. A .mp4, .mov, .mkv, .webm or .gif is a movie of the run, made through\n"
        "ffmpeg. The camera frames the subject by itself, and holds still.",
    .example = "silt render out -o mud.png --surface --view top",
    .options = TAKES(OUTPUT) | TAKES(QUIET) | TAKES(FRAME) | TAKES(FRAMES) | TAKES(SHEET) |
               TAKES(FPS) | TAKES(SURFACE) | TAKES(DETAIL) | TAKES(LINKS) | TAKES(ELLIPSOIDS) |
               TAKES(HIDE_COLLIDERS) | TAKES(COLOR) | TAKES(RANGE) | TAKES(VIEW) | TAKES(EYE) |
               TAKES(TARGET) | TAKES(FOV) | TAKES(ZOOM) | TAKES(SIZE) | TAKES(SAMPLES) |
               TAKES(JSON),
    .least_operands = 1,
    .most_operands = 1,
    .run = render,
};
