// Parses a command's arguments, and prints its help. Options are never abbreviated, so that adding
// one cannot break a script.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"

static const struct {
    const char *name;
    const char *letter;
    const char *value; // NULL for a flag
    const char *help;
} OPTIONS[OPTION_COUNT] = {
    [OPTION_OUTPUT] = {"--output", "-o", "PATH", "where the results go (required)"},
    [OPTION_DEVICE] = {"--device", NULL, "DEVICE",
                       "auto, gpu, cpu, reference, or a number from `silt devices`"},
    [OPTION_KERNELS] = {"--kernels", NULL, "FAMILY",
                        "auto, gpu or cpu: force a kernel family on any device"},
    [OPTION_SET] = {"--set", NULL, "KEY=VALUE", "override a key of the scene; may be repeated"},
    [OPTION_ALLOW_CODE] = {"--allow-code", NULL, NULL, "run the code of the scene's custom forces"},
    [OPTION_FROM] = {"--from", NULL, "SCENE", "the scene to copy"},
    [OPTION_LIST] = {"--list", NULL, NULL, "list the scenes that come with silt"},
    [OPTION_OVERWRITE] = {"--overwrite", NULL, NULL, "replace the run or scene that is there"},
    [OPTION_RESUME] = {"--resume", NULL, NULL,
                       "go on from the folder's checkpoint, or from the start if it has none"},
    [OPTION_CHECKPOINT_EVERY] = {"--checkpoint-every", NULL, "TIME",
                                 "the wall time between checkpoints (default 10m)"},
    [OPTION_MAX_WALL_TIME] = {"--max-wall-time", NULL, "TIME",
                              "the longest to go on for: 90s, 45m, 1.5h or 1:30:00"},
    [OPTION_QUIET] = {"--quiet", "-q", NULL, "print only warnings and errors"},
    [OPTION_TEST] = {"--test", NULL, NULL, "check each device against the reference"},
    [OPTION_PARTICLES] = {"--particles", NULL, "N|A:B",
                          "resize a case: to about N, or from A up to B or what fits"},
    [OPTION_WARMUP] = {"--warmup", NULL, "N",
                       "steps before timing (default: the case's own, or 100)"},
    [OPTION_STEPS] = {"--steps", NULL, "N", "steps to time (default: about two seconds' worth)"},
    [OPTION_BRIEF] = {"--brief", NULL, NULL, "leave out the stages and the reference"},
    [OPTION_FRAME] = {"--frame", NULL, "N", "the frame of a run; -1, the default, is the last"},
    [OPTION_FRAMES] = {"--frames", NULL, "A:B:STEP",
                       "frames A to B of a run, or all; any part may be left out"},
    [OPTION_SHEET] = {"--sheet", NULL, "N", "a contact sheet of N evenly spaced frames"},
    [OPTION_FPS] = {"--fps", NULL, "RATE", "a movie's frames a second (default: the run's)"},
    [OPTION_SURFACE] = {"--surface", NULL, NULL, "draw a continuous surface instead of spheres"},
    [OPTION_MESH] = {"--mesh", NULL, NULL, "write the surface instead of points"},
    [OPTION_DETAIL] = {"--detail", NULL, "D",
                       "how fine the surface is, from 0.25 to 4 (default 1)"},
    [OPTION_FIELDS] = {"--fields", NULL, "A,B",
                       "the fields to write (default: all; on a mesh, fragment, water, piece)"},
    [OPTION_UP] = {"--up", NULL, "AXIS", "z (the default) or y, as in Houdini"},
    [OPTION_SCALE] = {"--scale", NULL, "FACTOR",
                      "multiply lengths; 1000 turns metres into millimetres"},
    [OPTION_ASCII] = {"--ascii", NULL, NULL, "write PLY or STL as text"},
    [OPTION_LINKS] = {"--links", NULL, NULL,
                      "draw bonds and constraints too, and shrink grains and pieces"},
    [OPTION_ELLIPSOIDS] = {"--ellipsoids", NULL, "SHAPE",
                           "turn grains with their orient; SHAPE is dragshape or X,Y,Z"},
    [OPTION_HIDE_COLLIDERS] = {"--hide-colliders", NULL, NULL,
                               "leave out the ground, walls and meshes"},
    [OPTION_COLOR] = {"--color", NULL, "FIELD",
                      "mud (the default), wetness, fragment, velocity, position_z, ..."},
    [OPTION_RANGE] = {"--range", NULL, "LOW,HIGH",
                      "the ends of the colour scale (default: the field's)"},
    [OPTION_VIEW] = {"--view", NULL, "VIEW",
                     "top, side, iso (the default), or AZIMUTH,ELEVATION in degrees"},
    [OPTION_EYE] = {"--eye", NULL, "X,Y,Z", "where the camera is, instead of a view"},
    [OPTION_TARGET] = {"--target", NULL, "X,Y,Z",
                       "what the camera looks at (default: the subject's middle)"},
    [OPTION_FOV] = {"--fov", NULL, "DEGREES", "the vertical field of view; 0 is orthographic"},
    [OPTION_ZOOM] = {"--zoom", NULL, "FACTOR", "magnify the picture"},
    [OPTION_SIZE] = {"--size", NULL, "WxH", "in pixels (default 1280x720)"},
    [OPTION_SAMPLES] = {"--samples", NULL, "N", "rays a pixel (default 8)"},
    [OPTION_JSON] = {"--json", NULL, NULL, "print the results as JSON"},
};

const char *option_name(int option)
{
    return OPTIONS[option].name + 2;
}

// Seconds, a number with a unit, or [[H:]M:]S. Returns 0 for anything else.
static double parse_time(const char *text)
{
    static const char units[] = "smhd";
    static const double scales[] = {1, 60, 3600, 86400};
    double seconds = 0;
    for (int part = 0; part < 3 && strspn(text, "0123456789.") > 0; part++) {
        char *end = NULL;
        seconds = 60 * seconds + strtod(text, &end);
        const char *unit = *end && !end[1] && part == 0 ? strchr(units, *end) : NULL;
        if (end == text || (*end && *end != ':' && !unit))
            return 0;
        if (*end != ':')
            return seconds * (unit ? scales[unit - units] : 1);
        text = end + 1;
    }
    return 0;
}

bool option_read_time(const struct arguments *arguments, const char *command, int option,
                      double *seconds)
{
    const char *text = arguments->values[option];
    *seconds = text ? parse_time(text) : 0;
    if (!text || (*seconds > 0 && isfinite(*seconds)))
        return true;
    fprintf(stderr, "silt %s: --%s takes a time such as 90s, 45m, 1.5h, 2d or 1:30:00, not '%s'\n",
            command, option_name(option), text);
    return false;
}

static void print_help(const struct command *command)
{
    printf("Usage: silt %s%s [OPTIONS]\n\n%s\n\nOptions:\n", command->name, command->operands,
           command->details);
    for (int i = 0; i < OPTION_COUNT; i++) {
        if (!(command->options >> i & 1))
            continue;
        char form[64];
        snprintf(form, sizeof form, "%s%s%s %s", OPTIONS[i].letter ? OPTIONS[i].letter : "",
                 OPTIONS[i].letter ? ", " : "", OPTIONS[i].name,
                 OPTIONS[i].value ? OPTIONS[i].value : "");
        printf("  %-23s %s\n", form, OPTIONS[i].help);
    }
    printf("  %-23s print this help\n\nExample:\n  %s\n", "-h, --help", command->example);
}

static int misuse(const struct command *command, const char *problem, const char *word)
{
    fprintf(stderr, "silt %s: %s%s\nUsage: silt %s%s [OPTIONS]; see `silt %s --help`\n",
            command->name, problem, word, command->name, command->operands, command->name);
    return SILT_BAD_INPUT;
}

static int find_option(const struct command *command, const char *word)
{
    const size_t length = strcspn(word, "=");
    for (int i = 0; i < OPTION_COUNT; i++) {
        const bool named =
            strlen(OPTIONS[i].name) == length && strncmp(word, OPTIONS[i].name, length) == 0;
        if (command->options >> i & 1 &&
            (named || (OPTIONS[i].letter && strcmp(word, OPTIONS[i].letter) == 0)))
            return i;
    }
    return -1;
}

// Reads the option at *index, and moves on to its value if that is the next word.
static int read_option(const struct command *command, int count, char **words, int *index,
                       struct arguments *arguments)
{
    const char *word = words[*index];
    const int option = find_option(command, word);
    const char *equals = strchr(word, '=');
    if (option < 0)
        return misuse(command, "unknown option ", word);
    if (!OPTIONS[option].value) {
        arguments->values[option] = "";
        return equals ? misuse(command, "no value goes with ", OPTIONS[option].name) : 0;
    }
    const char *value = equals ? equals + 1 : (*index + 1 < count ? words[++*index] : "");
    if (!*value)
        return misuse(command, "a value must follow ", OPTIONS[option].name);
    if (option == OPTION_SET && !strchr(value, '='))
        return misuse(command, "--set takes KEY=VALUE, not ", value);
    if (option == OPTION_SET)
        arguments->overrides[arguments->override_count++] = value;
    arguments->values[option] = value;
    return 0;
}

static int parse_and_run(const struct command *command, int count, char **words,
                         struct arguments *arguments)
{
    bool options_ended = false;
    for (int i = 0; i < count; i++) {
        if (options_ended || *words[i] != '-') {
            arguments->operands[arguments->operand_count++] = words[i];
        } else if (strcmp(words[i], "--") == 0) {
            options_ended = true;
        } else if (strcmp(words[i], "--help") == 0 || strcmp(words[i], "-h") == 0) {
            print_help(command);
            return 0;
        } else if (read_option(command, count, words, &i, arguments)) {
            return SILT_BAD_INPUT;
        }
    }
    if (arguments->operand_count < command->least_operands)
        return misuse(command, "expected", command->operands);
    if (arguments->operand_count > command->most_operands)
        return misuse(command, "unexpected argument ", arguments->operands[command->most_operands]);
    if (command->options & TAKES(OUTPUT) && !arguments->values[OPTION_OUTPUT])
        return misuse(command, "say where the results go, with ", strstr(command->operands, "-o "));
    return command->run(arguments);
}

int command_execute(const struct command *command, int count, char **words)
{
    struct arguments arguments = {.overrides = calloc((size_t)count + 1, sizeof(char *)),
                                  .operands = calloc((size_t)count + 1, sizeof(char *))};
    const int status = arguments.overrides && arguments.operands
                           ? parse_and_run(command, count, words, &arguments)
                           : exit_status(SILT_NO_MEMORY, &(silt_error){"out of memory"});
    free(arguments.overrides);
    free(arguments.operands);
    return status;
}
