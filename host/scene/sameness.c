// Compares two resolved scenes key by key, and the files that they read by their contents.
#include "scene/sameness.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/checksum.h"
#include "scene/schema.h"

// The keys that have no bearing on the state at any step. All others, present and later, do.
static const char *const FREE_KEYS[] = {"time.duration",    "time.steps", "time.fps", "time.speed",
                                        "time.frame_every", "output",     NULL};

// What a resolved scene that names no method was packed with.
static const double FIRST_PACKING = 1;

// A pipe cannot be read twice, and stands as an empty file.
static void add_file(const char *key, const char *path, struct text *inputs)
{
    struct stat status;
    uint32_t sum = 0;
    const bool regular = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    const int descriptor = regular ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    const bool read = descriptor >= 0 && checksum_add_file(&sum, descriptor, status.st_size);
    if (descriptor >= 0)
        close(descriptor);
    text_add(inputs, "%s %lld %08x\n", key, read ? (long long)status.st_size : 0, (unsigned)sum);
}

// A run's folder stands for the frame that the key beside it has been resolved to.
static void add_path(const struct block *block, const char *values, const char *name,
                     const char *path, tree *files)
{
    struct stat status;
    struct text file = {0};
    text_add(&file, "%s", path);
    for (const struct key *key = block->keys; key->name; key++)
        if (strcmp(key->name, "frame") == 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode))
            text_add(&file, "/frame_%06.0f.h5", *(const double *)(values + key->offset));
    tree_add_text(files, name, text_string(&file));
    files->incomplete |= file.failed;
    text_free(&file);
}

static void cut_text(struct text *text, size_t length)
{
    if (text->failed || !text->data)
        return;
    text->length = length;
    text->data[length] = '\0';
}

static void list_block(const struct block *block, const char *values, struct text *name,
                       tree *files)
{
    const size_t length = name->length;
    for (const struct key *key = block->keys; key->name; key++) {
        const void *value = values + key->offset;
        if ((key->type != KEY_PATH && !key->block) || !key_applies(block, key, values))
            continue;
        text_add(name, key->type == KEY_PATH ? "%s" : "%s.", key->name);
        if (key->type == KEY_PATH && *(char *const *)value)
            add_path(block, values, text_string(name), *(char *const *)value, files);
        if (key->type == KEY_BLOCK)
            list_block(key->block, value, name, files);
        const struct items *items = key->type == KEY_LIST || key->type == KEY_NAMED ? value : NULL;
        const size_t stem = name->length;
        for (size_t i = 0; items && i < items->count; i++) {
            text_add(name, "%zu.", i);
            list_block(key->block, (const char *)items->items + i * key->block->size, name, files);
            cut_text(name, stem);
        }
        cut_text(name, length);
    }
}

void sameness_list_files(const struct description *scene, tree *files)
{
    struct text name = {0};
    list_block(&SCENE_BLOCK, (const char *)scene, &name, files);
    files->incomplete |= name.failed;
    text_free(&name);
}

void sameness_sum_files(const tree *files, struct text *inputs)
{
    for (size_t k = 0; k < files->count; k++)
        add_file(files->children[k]->name, files->children[k]->text, inputs);
}

// One scene, with the defaults of any keys that have been added since it was written.
struct side {
    tree *root;
    double dt;
    double packing;
};

static silt_status read_side(const char *text, const char *name, struct side *side,
                             silt_error *error)
{
    tree *written = NULL;
    struct description description = {0};
    struct text whole = {0};
    TRY(document_parse(text, (struct origin){name, 1, 1}, &written, error));
    silt_status status = schema_read(&SCENE_BLOCK, written, "", &description, error);
    if (status == SILT_OK) {
        side->dt = description.time.dt;
        side->packing = description.packing = given_or(description.packing, FIRST_PACKING);
        schema_write(&SCENE_BLOCK, &description, &whole);
        status = whole.failed
                     ? FAIL_MEMORY(error)
                     : document_parse(whole.data, (struct origin){name, 1, 1}, &side->root, error);
    }
    schema_release(&SCENE_BLOCK, &description);
    tree_free(written);
    text_free(&whole);
    return status;
}

static void add_value(struct text *text, const tree *node)
{
    if (!node || node->kind == SILT_TEXT) {
        text_add(text, "%s", node ? node->text : "not given");
        return;
    }
    bool plain = node->kind == SILT_LIST && node->count <= 4;
    for (size_t i = 0; i < node->count; i++)
        plain &= node->children[i]->kind == SILT_TEXT;
    if (!plain) {
        text_add(text, "a %s of %zu", node->kind == SILT_LIST ? "list" : "map", node->count);
        return;
    }
    text_add(text, "[");
    for (size_t i = 0; i < node->count; i++)
        text_add(text, "%s%s", i ? ", " : "", node->children[i]->text);
    text_add(text, "]");
}

struct comparison {
    const char *inputs;
    bool dt_is_free;
    struct text key;
    struct text differences;
    size_t count;
};

// A file may have moved. Its contents are compared instead.
static bool is_free(const struct comparison *comparison)
{
    const char *key = text_string(&comparison->key);
    const size_t length = strlen(key);
    for (const char *line = comparison->inputs; *line; line = strchr(line, '\n') + 1)
        if (strncmp(line, key, length) == 0 && line[length] == ' ')
            return true;
    return text_index(key, FREE_KEYS) >= 0 || (comparison->dt_is_free && !strcmp(key, "time.dt"));
}

// A change carries over into what is resolved from it, such as the time step. So several are named.
static void note(struct comparison *comparison, const tree *old, const tree *new)
{
    if (comparison->count++ >= 12)
        return;
    text_add(&comparison->differences, "\n  %s was ", text_string(&comparison->key));
    add_value(&comparison->differences, old);
    text_add(&comparison->differences, ", and is now ");
    add_value(&comparison->differences, new);
}

static void compare(struct comparison *comparison, const tree *old, const tree *new);

static void compare_child(struct comparison *comparison, const char *name, size_t index,
                          const tree *old, const tree *new)
{
    const size_t length = comparison->key.length;
    if (name)
        text_add(&comparison->key, "%s%s", length ? "." : "", name);
    else
        text_add(&comparison->key, ".%zu", index);
    if (!is_free(comparison))
        compare(comparison, old, new);
    cut_text(&comparison->key, length);
}

static void compare_maps(struct comparison *comparison, const tree *old, const tree *new)
{
    // Materials are numbered in their order.
    const bool ordered = strcmp(text_string(&comparison->key), "materials") == 0;
    for (size_t i = 0; i < new->count; i++) {
        const tree *child = new->children[i];
        const tree *other = tree_find(old, child->name);
        if (ordered && other && (i >= old->count || other != old->children[i])) {
            text_add(&comparison->differences, "\n  materials.%s has moved in the order",
                     child->name);
            comparison->count++;
        }
        compare_child(comparison, child->name, i, other, child);
    }
    for (size_t i = 0; i < old->count; i++)
        if (!tree_find(new, old->children[i]->name))
            compare_child(comparison, old->children[i]->name, i, old->children[i], NULL);
}

static void compare(struct comparison *comparison, const tree *old, const tree *new)
{
    if (!old || !new || old->kind != new->kind ||
        (old->kind == SILT_LIST && old->count != new->count) ||
        (old->kind == SILT_TEXT && strcmp(old->text, new->text) != 0))
        note(comparison, old, new);
    else if (old->kind == SILT_MAP)
        compare_maps(comparison, old, new);
    else
        for (size_t i = 0; i < old->count; i++)
            compare_child(comparison, NULL, i, old->children[i], new->children[i]);
}

static void compare_inputs(struct comparison *comparison, const char *old)
{
    for (const char *line = comparison->inputs; *line; line = strchr(line, '\n') + 1) {
        const size_t key_length = strcspn(line, " ");
        for (const char *other = old; other && *other;) {
            other += strspn(other, "# ");
            if (strncmp(line, other, key_length + 1) == 0 &&
                strncmp(line, other, strcspn(line, "\n") + 1) != 0) {
                text_add(&comparison->differences, "\n  %.*s names a file whose contents differ",
                         (int)key_length, line);
                comparison->count++;
            }
            other = strchr(other, '\n');
            other += other != NULL;
        }
    }
}

static silt_status compare_sides(const struct side sides[2], const char *inputs,
                                 const struct precedent *precedent, int64_t *finer,
                                 silt_error *error)
{
    const double ratio = sides[0].dt / sides[1].dt;
    const bool refined = precedent->may_refine && ratio > 1.5 && ratio < 1e9 &&
                         fabs(ratio - round(ratio)) < 1e-12 * ratio;
    *finer = refined ? (int64_t)round(ratio) : 1;
    struct comparison comparison = {inputs, refined};
    compare_inputs(&comparison, precedent->inputs);
    compare(&comparison, sides[0].root, sides[1].root);
    if (comparison.count > 12)
        text_add(&comparison.differences, "\n  and more");
    if (comparison.count)
        error_set(error,
                  "cannot resume %s, since the physics has changed:%s\nOnly the length, the frames "
                  "and the output may change%s. %s/scene.yaml is the scene as it was run.",
                  precedent->folder, text_string(&comparison.differences),
                  precedent->may_refine ? ", and time.dt may be divided by a whole number" : "",
                  precedent->folder);
    const bool starved = comparison.key.failed;
    text_free(&comparison.key);
    text_free(&comparison.differences);
    if (starved)
        return FAIL_MEMORY(error);
    return comparison.count ? SILT_BAD_INPUT : SILT_OK;
}

silt_status sameness_check(const struct plan *plan, const struct precedent *precedent,
                           int64_t *finer, silt_error *error)
{
    struct side sides[2] = {{0}, {0}};
    silt_status status = read_side(precedent->scene, "the run's scene", &sides[0], error);
    if (status == SILT_OK)
        status = read_side(plan->text, "the resolved scene", &sides[1], error);
    if (status == SILT_OK)
        status = compare_sides(sides, plan->inputs, precedent, finer, error);
    tree_free(sides[0].root);
    tree_free(sides[1].root);
    return status;
}

int sameness_packing(const char *scene)
{
    struct side side = {0};
    read_side(scene, "the run's scene", &side, NULL);
    tree_free(side.root);
    return (int)side.packing;
}
