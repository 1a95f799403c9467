// silt new: writes a scene to start from.
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/cli.h"

#define USUAL_SCENE "mud-drop"

enum {
    LONGEST_PATH = 4096
};

// Each scene starts with a comment that says what it is.
static void list_scenes(FILE *stream)
{
    for (const struct shipped_scene *scene = SHIPPED_SCENES; scene->name; scene++) {
        const char *about = scene->text + strspn(scene->text, "# ");
        fprintf(stream, "%-12s %.*s\n", scene->name, (int)strcspn(about, "\n"), about);
    }
}

// The length of a name without its extension, if that is a scene's.
static size_t stem_length(const char *name)
{
    const char *dot = strrchr(name, '.');
    const bool yaml = dot && (strcmp(dot, ".yaml") == 0 || strcmp(dot, ".yml") == 0);
    return yaml ? (size_t)(dot - name) : strlen(name);
}

static const struct shipped_scene *find_scene(const char *name)
{
    const size_t length = stem_length(name);
    for (const struct shipped_scene *scene = SHIPPED_SCENES; scene->name; scene++)
        if (strlen(scene->name) == length && strncmp(scene->name, name, length) == 0)
            return scene;
    return NULL;
}

// Returns 0 or an errno. A file that is there is replaced only by a whole one.
static int write_scene(const char *path, const char *text)
{
    char partial[LONGEST_PATH + 16];
    snprintf(partial, sizeof partial, "%s.partial", path);
    FILE *file = fopen(partial, "w");
    if (!file)
        return errno;
    const bool written = fputs(text, file) >= 0;
    if (fclose(file) == 0 && written && rename(partial, path) == 0)
        return 0;
    const int cause = errno;
    remove(partial);
    return cause;
}

static int make_scene(const struct arguments *arguments)
{
    if (arguments->values[OPTION_LIST]) {
        list_scenes(stdout);
        return 0;
    }
    const char *name = arguments->operand_count ? arguments->operands[0] : "";
    const char *base = strrchr(name, '/') ? strrchr(name, '/') + 1 : name;
    if (stem_length(base) == 0) {
        fputs("silt new: expected a NAME for the scene's file; see `silt new --help`\n", stderr);
        return SILT_BAD_INPUT;
    }
    const char *from = arguments->values[OPTION_FROM];
    const struct shipped_scene *scene = find_scene(from ? from : base);
    if (!scene && !from)
        scene = find_scene(USUAL_SCENE);
    if (!scene) {
        fprintf(stderr, "silt: there is no scene '%s'; choose from\n", from ? from : USUAL_SCENE);
        list_scenes(stderr);
        return SILT_BAD_INPUT;
    }
    char path[LONGEST_PATH];
    const int length =
        snprintf(path, sizeof path, "%s%s", name, name[stem_length(name)] ? "" : ".yaml");
    struct stat there;
    if (!arguments->values[OPTION_OVERWRITE] && lstat(path, &there) == 0) {
        fprintf(stderr, "silt: %s is already there; choose another name, or add --overwrite\n",
                path);
        return SILT_BAD_INPUT;
    }
    const int cause = length < LONGEST_PATH ? write_scene(path, scene->text) : ENAMETOOLONG;
    if (cause) {
        fprintf(stderr, "silt: cannot write %s: %s\n", path, strerror(cause));
        return SILT_WRITE_ERROR;
    }
    if (!arguments->values[OPTION_QUIET])
        printf("Wrote %s, from %s. Edit it, then `silt check` or `silt run` it\n", path,
               scene->name);
    return 0;
}

const struct command NEW_COMMAND = {
    .name = "new",
    .operands = " NAME",
    .summary = "write a commented scene to start from",
    .details = "Writes NAME.yaml, as a copy of a scene that comes with silt: the one that --from\n"
               "names, or else the one called NAME, or else " USUAL_SCENE ".",
    .example = "silt new puddle --from " USUAL_SCENE,
    .options = TAKES(FROM) | TAKES(LIST) | TAKES(OVERWRITE) | TAKES(QUIET),
    .least_operands = 0,
    .most_operands = 1,
    .run = make_scene,
};
