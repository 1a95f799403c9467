// Prints docs/scene-keys.md from the schema table and the field table.
#include <stdio.h>

#include "scene/schema.h"

static void print_values(const struct key *key)
{
    static const char *const forms[] = {
        [KEY_NUMBER] = "a number",
        [KEY_INTEGER] = "a whole number",
        [KEY_VECTOR] = "3 numbers",
        [KEY_INTEGERS] = "3 whole numbers",
        [KEY_WET_DRY] = "`{wet, dry}` or a number",
        [KEY_RANGE] = "`[low, high]` or a number",
        [KEY_POINTS] = "a list of points",
        [KEY_INDICES] = "a whole number or a list of them",
        [KEY_NAMES] = "a name or a list of them",
        [KEY_PARAMETERS] =
            "a map from names to numbers, vectors or [keyframes](scenes.md#keyframes)",
        [KEY_TRACK] = "[keyframes](scenes.md#keyframes) or a number",
        [KEY_VECTOR_TRACK] = "[keyframes](scenes.md#keyframes) or 3 numbers",
        [KEY_BOOLEAN] = "true or false",
        [KEY_CHOICE] = "",
        [KEY_CHOICES] = "a list of ",
        [KEY_FIELDS] = "a list of [fields](#fields)",
        [KEY_NAME] = "a name",
        [KEY_PATH] = "a path",
        [KEY_ATTRIBUTES] = "see [fields](#fields)",
        [KEY_BLOCK] = "a map of ",
        [KEY_LIST] = "a list of ",
        [KEY_NAMED] = "named "};
    struct text choices = {0};
    if (key->choices)
        text_add_choices(&choices, key->choices);
    printf("%s%s%s", forms[key->type], text_string(&choices), bounds_describe(key->bounds).words);
    text_free(&choices);
    if (key->block)
        printf("[%s](#%s)", key->block->title, key->block->title);
}

static void print_key(const struct block *block, const struct key *key)
{
    printf(key->type == KEY_ATTRIBUTES ? "| any of the %s | " : "| `%s` | ", key->name);
    print_values(key);
    if (key->fallback)
        printf(" | `%s` | ", key->fallback);
    else
        printf(" | %s | ", key->required ? "required" : "");
    for (unsigned type = 0; key->only >> type; type++)
        if (key->only >> type & 1)
            printf("*%s*%s ", block->keys->choices[type], key->only >> type > 1 ? "," : ":");
    printf("%s |\n", key->description);
}

// `printed` lists the blocks so far, since several keys can share one.
static void print_block(const struct block *block, const struct block **printed)
{
    printf("\n## %s\n\n| key | value | default | meaning |\n|---|---|---|---|\n", block->title);
    for (const struct key *key = block->keys; key->name; key++)
        print_key(block, key);
    for (const struct key *key = block->keys; key->name; key++) {
        size_t place = 0;
        while (printed[place] && printed[place] != key->block)
            place++;
        if (key->block && !printed[place]) {
            printed[place] = key->block;
            print_block(key->block, printed);
        }
    }
}

static void print_field(const struct field_info *info)
{
    printf("| `%s`", info->name);
    if (info->alias)
        printf(", `%s`", info->alias);
    printf(" | %d | ", info->width);
    if (info->traits & TRAIT_SETTABLE)
        printf("yes%s%s", info->bounds.kind ? "; numbers" : "",
               bounds_describe(info->bounds).words);
    printf(" | %s", info->description);
    if (info->width == 1 && info->fallback[0] != 0)
        printf(" The default is %g.", info->fallback[0]);
    puts(" |");
}

int main(void)
{
    puts("# Scene keys\n\nEvery key of a scene. [scenes.md](scenes.md) explains how they work "
         "together.\n\n"
         "<!-- Generated from the schema table: build/tests/scene_keys > docs/scene-keys.md -->");
    print_block(&SCENE_BLOCK, (const struct block *[64]){0});
    puts("\n## fields\n\nFrames can hold any of these. An attribute can also be set on a point, on "
         "an emitter, or "
         "as a column of a file.\n\n| field | numbers | attribute | meaning |\n|---|---|---|---|");
    for (int field = 0; field < FIELD_COUNT; field++)
        if (FIELDS[field].traits & TRAIT_OUTPUT)
            print_field(&FIELDS[field]);
    return 0;
}
