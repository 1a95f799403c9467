// Fuzzes the reading of scenes, up to their description. What follows a '\f' is an override.
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "scene/schema.h"
#include "targets.h"

static silt_status resolve(const char *text, char *override, struct text *resolved,
                           silt_error *error)
{
    tree *root = NULL;
    TRY(document_parse(text, (struct origin){"fuzz", 1, 1}, &root, error));
    struct description scene = {0};
    silt_status status = SILT_OK;
    char *value = override ? strchr(override, '=') : NULL;
    if (value && root->kind == SILT_MAP) {
        *value++ = '\0';
        status = document_set(root, override, value, error);
    }
    if (status == SILT_OK)
        status = schema_read(&SCENE_BLOCK, root, "/folder", &scene, error);
    if (status == SILT_OK)
        schema_write(&SCENE_BLOCK, &scene, resolved);
    schema_release(&SCENE_BLOCK, &scene);
    tree_free(root);
    return status;
}

// A resolved scene must read back as itself.
static void check_resolved(const struct text *first)
{
    silt_error error;
    struct text second = {0};
    // Half of {wet, dry} is completed by a preset, or refused, before a scene is written.
    if (strstr(first->data, "dry: nan"))
        return;
    fuzz_require(resolve(first->data, NULL, &second, &error) == SILT_OK, error.message);
    fuzz_require(strcmp(first->data, text_string(&second)) == 0, "the resolved scene is stable");
    text_free(&second);
}

bool fuzz_scene(const char *name, const uint8_t *bytes, size_t size)
{
    (void)name;
    silt_error error = {""};
    struct text text = {0};
    struct text resolved = {0};
    text_append(&text, (const char *)bytes, size);
    silt_status status = file_decode("fuzz", &text, &error);
    char *override = text.data ? strchr(text.data, '\f') : NULL;
    if (override)
        *override++ = '\0';
    if (status == SILT_OK)
        status = resolve(text_string(&text), override, &resolved, &error);
    if (status == SILT_OK)
        check_resolved(&resolved);
    else
        fuzz_require(status == SILT_BAD_INPUT && (strncmp(error.message, "fuzz:", 5) == 0 ||
                                                  strncmp(error.message, "override:", 9) == 0),
                     "a refusal names its place");
    text_free(&text);
    text_free(&resolved);
    return status == SILT_OK;
}
