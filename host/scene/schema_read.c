// Walks the schema table and a document together, to fill a description.
#include <string.h>

#include "base/memory.h"
#include "scene/description_toolkit.h"
#include "scene/schema.h"

enum {
    MOST_KEYS = 96
};

static void *member(void *values, const struct key *key)
{
    return (char *)values + key->offset;
}

static int attribute_of(const struct block *block, const char *name)
{
    const int field = field_find(name, TRAIT_SETTABLE);
    return field == FIELD_POSITION && !block->positioned ? -1 : field;
}

// Before the type is known, `values` is NULL and the keys of every type count.
static silt_status check_names(const struct block *block, const tree *node, const void *values,
                               silt_error *error)
{
    const char *names[MOST_KEYS + FIELD_COUNT + 1];
    size_t count = 0;
    bool attributes = false;
    for (const struct key *key = block->keys; key->name; key++) {
        attributes |= key->type == KEY_ATTRIBUTES;
        if (key->type != KEY_ATTRIBUTES && (!values || key_applies(block, key, values)))
            names[count++] = key->name;
    }
    for (int field = 0; field < FIELD_COUNT && attributes; field++)
        if (attribute_of(block, FIELDS[field].name) >= 0)
            names[count++] = FIELDS[field].name;
    names[count] = NULL;
    for (size_t i = 0; i < node->count; i++) {
        const char *name = node->children[i]->name;
        if (text_index(name, names) < 0 && !(attributes && attribute_of(block, name) >= 0))
            return value_unknown_key(node->children[i], names, error);
    }
    return SILT_OK;
}

static silt_status read_attributes(const struct block *block, const tree *node,
                                   struct attributes *attributes, silt_error *error)
{
    for (size_t i = 0; i < node->count; i++) {
        const tree *child = node->children[i];
        const int field = attribute_of(block, child->name);
        if (field < 0)
            continue;
        if (given(attributes->values[field][0]))
            return REJECT(child, error, "'%s' and '%s' are the same attribute; give one",
                          FIELDS[field].name, FIELDS[field].alias);
        TRY(value_read_attribute(field, child, attributes->values[field], error));
    }
    if (given(attributes->values[FIELD_RADIUS][0]) &&
        given(attributes->values[FIELD_GRAIN_RADIUS][0]))
        return REJECT(document_key(node, "grain_radius"), error,
                      "give 'radius' or 'grain_radius', not both");
    if (block->positioned && !given(attributes->values[FIELD_POSITION][0]))
        return REJECT(node, error, "the key 'position' is missing");
    return SILT_OK;
}

static silt_status read_items(const struct key *key, const tree *node, const char *folder,
                              struct items *items, silt_error *error)
{
    const bool list = key->type == KEY_LIST;
    if (node->kind != (list ? SILT_LIST : SILT_MAP) && node->kind != SILT_NOTHING)
        return value_expected(node, list ? "a list" : "a map of names", "", error);
    items->items = allocate(node->count, key->block->size);
    if (!items->items)
        return FAIL_MEMORY(error);
    items->count = node->count;
    for (size_t i = 0; i < node->count; i++)
        TRY(schema_read(key->block, node->children[i], folder,
                        (char *)items->items + i * key->block->size, error));
    return SILT_OK;
}

static silt_status read_fallback(const struct key *key, void *value, silt_error *error)
{
    tree *fallback = NULL;
    TRY(document_parse(key->fallback, (struct origin){"default", 0, 0}, &fallback, error));
    const silt_status status = value_read(key, fallback, "", value, error);
    tree_free(fallback);
    return status;
}

static silt_status read_key(const struct block *block, const struct key *key, const tree *node,
                            const char *folder, void *values, silt_error *error)
{
    void *value = member(values, key);
    if (key->type == KEY_ATTRIBUTES)
        return node ? read_attributes(block, node, value, error) : SILT_OK;
    const tree *child = tree_find(node, key->name);
    if (node && !child && key->required)
        return REJECT(node, error, "the key '%s' is missing. %s", key->name, key->description);
    if (child && key->instead_of && tree_find(node, key->instead_of))
        return REJECT(child, error, "give '%s' or '%s', not both", key->instead_of, key->name);
    if (key->type == KEY_BLOCK)
        return schema_read(key->block, child, folder, value, error);
    if (!child)
        return key->fallback ? read_fallback(key, value, error) : SILT_OK;
    if (key->block)
        return read_items(key, child, folder, value, error);
    return value_read(key, child, folder, value, error);
}

silt_status schema_read(const struct block *block, const tree *node, const char *folder,
                        void *values, silt_error *error)
{
    *(const tree **)values = node;
    if (node && node->kind != SILT_MAP && node->kind != SILT_NOTHING)
        return value_expected(node, "a map of keys", "", error);
    for (const struct key *key = block->keys; key->name; key++)
        value_clear(key, member(values, key));
    // A misspelt key is reported before the missing one that it causes.
    const bool typed = block->keys->type == KEY_CHOICE && tree_find(node, block->keys->name);
    if (typed)
        TRY(read_key(block, block->keys, node, folder, values, error));
    if (node)
        TRY(check_names(block, node, typed ? values : NULL, error));
    for (const struct key *key = block->keys + typed; key->name; key++)
        if (key_applies(block, key, values))
            TRY(read_key(block, key, node, folder, values, error));
    return SILT_OK;
}

void schema_release(const struct block *block, void *values)
{
    for (const struct key *key = block->keys; key->name; key++) {
        if (!key_applies(block, key, values)) // it may share its member with one that does
            continue;
        if (key->type == KEY_PATH) {
            free(*(char **)member(values, key));
        } else if (key->type == KEY_PARAMETERS) {
            const struct items *items = member(values, key);
            for (size_t i = 0; i < items->count; i++)
                free(((struct parameter_keys *)items->items)[i].track.keys);
            free(items->items);
        } else if (key->type == KEY_POINTS || key->type == KEY_INDICES) {
            free(((struct items *)member(values, key))->items);
        } else if (key->type == KEY_TRACK || key->type == KEY_VECTOR_TRACK) {
            free(((struct track *)member(values, key))->keys);
        } else if (key->type == KEY_BLOCK) {
            schema_release(key->block, member(values, key));
        } else if (key->block) {
            const struct items *items = member(values, key);
            for (size_t i = 0; i < items->count; i++)
                schema_release(key->block, (char *)items->items + i * key->block->size);
            free(items->items);
        }
    }
}
