// Wraps a scene's own code in functions, and compiles it. kernels/toolkit/custom.cl calls them.
#include <string.h>

#include "base/text.h"
#include "pipeline/internal.h"

#define ARGUMENTS                                                                                  \
    "constant struct constants *c, global uint *state, global const uint *kit, global const "      \
    "struct cue *cue, uint step, uint i, float mass"

static const char *type_of(int width, bool integer)
{
    static const char *const types[] = {"", "float", "", "float3", "float4"};
    return integer ? "int" : types[width];
}

static void add_attribute(struct text *text, enum field field)
{
    const int width = FIELDS[field].width;
    if (field == FIELD_AGE || field == FIELD_MASS) {
        text_add(text, field == FIELD_AGE ? "AGE" : "MASS");
        return;
    }
    if (FIELDS[field].traits & TRAIT_INTEGER) {
        text_add(text, "WHOLE_ATTRIBUTE(%d)", field);
        return;
    }
    text_add(text, "(%s)(", type_of(width, false));
    for (int k = 0; k < width; k++) {
        text_add(text, k ? ", " : "");
        if (field == FIELD_POSITION)
            text_add(text, "POSITION(%d)", k);
        else
            text_add(text, "ATTRIBUTE(%d, %d)", field, k);
    }
    text_add(text, ")");
}

// What the code can read: as the function's parameters, or as the arguments of its call.
static void add_inputs(struct text *text, const struct code *code, bool call)
{
    text_add(text, call ? "cue->time" : "const float time");
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (!field_is_readable(field) || !code_mentions(code, FIELDS[field].name))
            continue;
        text_add(text, ", ");
        if (call)
            add_attribute(text, field);
        else
            text_add(text, "const %s %s",
                     type_of(FIELDS[field].width, FIELDS[field].traits & TRAIT_INTEGER),
                     FIELDS[field].name);
    }
    for (const struct parameter *parameter = code->parameters;
         parameter < code->parameters + code->parameter_count; parameter++) {
        if (!call)
            text_add(text, ", const %s %s", type_of(parameter->width, false), parameter->name);
        else
            text_add(text,
                     parameter->width > 1 ? ", vload3(0, dials_of(cue)[%u].value)"
                                          : ", dials_of(cue)[%u].value[0]",
                     parameter->dial);
    }
}

static void add_place(struct text *text, const struct code *code)
{
    text_add(text, "\n#line %u \"", code->line ? code->line : 1);
    for (const char *letter = code->file; *letter; letter++)
        text_add(text, *letter == '"' || *letter == '\\' ? "\\%c" : "%c",
                 *letter == '\n' ? ' ' : *letter);
    text_add(text, "\"\n");
}

static void write_source(const struct toolkit *toolkit, struct text *text)
{

    for (size_t k = 0; k < toolkit->force_count; k++) {
        const struct code *code = &toolkit->forces[k].code;
        if (!code->text)
            continue;
        add_place(text, code);
        text_add(text, "static float3 scene_force_%zu(", k);
        add_inputs(text, code, false);
        text_add(text, ") { float3 force = 0; {");
        add_place(text, code);
        text_add(text, "%s\n} return force; }\n", code->text);
    }
    text_add(text, "static float3 custom_force(uint field, " ARGUMENTS ")\n{\n");
    for (size_t k = 0; k < toolkit->force_count; k++) {
        if (!toolkit->forces[k].code.text)
            continue;
        text_add(text, "if (field == %zu) return scene_force_%zu(", k, k);
        add_inputs(text, &toolkit->forces[k].code, true);
        text_add(text, ");\n");
    }
    text_add(text, "return 0;\n}\n");
}

// The rest of the program is known to compile, so a failure that names the scene is the scene's.
static silt_status blame_scene(const struct toolkit *toolkit, silt_status status,
                               const silt_error *cause, silt_error *error)
{
    const char *log = strchr(cause->message, '\n');
    for (size_t k = 0; k < toolkit->force_count && log; k++)
        if (toolkit->forces[k].code.text && strstr(log, toolkit->forces[k].code.file))
            return FAIL(error, SILT_BAD_INPUT, "the code of a custom force does not compile:%s",
                        log);
    return FAIL(error, status, "%s", cause->message);
}

silt_status custom_build(struct pipeline *pipeline, const char *kernel, const char *options,
                         silt_error *error)
{
    struct text source = {0};
    silt_error cause;
    text_add(&source, "%s", kernel);
    write_source(&pipeline->model->toolkit, &source);
    pipeline->programs[PROGRAM_CUSTOM].reads_files =
        !source.failed && strstr(source.data + strlen(kernel), "include");
    const silt_status status =
        source.failed ? FAIL_MEMORY(&cause)
                      : program_build(pipeline->device, &pipeline->programs[PROGRAM_CUSTOM],
                                      source.data, options, !pipeline->cpu_family, &cause);
    text_free(&source);
    return status == SILT_OK ? SILT_OK
                             : blame_scene(&pipeline->model->toolkit, status, &cause, error);
}
