// Reads the values that are lists of indices, of names and of a scene's own parameters.
#include <string.h>

#include "base/memory.h"
#include "scene/description_toolkit.h"
#include "scene/schema.h"

silt_status value_read_indices(const tree *node, struct items *indices, silt_error *error)
{
    if (value_count(node) == 0)
        return value_expected(node, "a whole number or a list of them", "", error);
    *indices = (struct items){allocate(value_count(node), sizeof(double)), value_count(node)};
    if (!indices->items)
        return FAIL_MEMORY(error);
    const struct key index = {.type = KEY_INTEGER, AT_LEAST(0)};
    for (size_t i = 0; i < indices->count; i++)
        TRY(value_read(&index, value_item(node, i), "", (double *)indices->items + i, error));
    return SILT_OK;
}

silt_status value_read_names(const tree *node, const tree **names, silt_error *error)
{
    *names = node;
    if (value_count(node) == 0)
        return value_expected(node, "a name or a list of them", "", error);
    for (size_t i = 0; i < value_count(node); i++) {
        const tree *item = value_item(node, i);
        if (item->kind != SILT_TEXT || !*item->text || strchr(item->text, '\n'))
            return value_expected(item, "a name", "", error);
    }
    return SILT_OK;
}

// A vector is a list, by itself or in its first key.
static int width_of(const tree *node)
{
    const tree *keys = tree_find(node, "keys");
    if (keys && keys->count > 0 && keys->children[0]->count == 2)
        node = keys->children[0]->children[1];
    return node->kind == SILT_LIST ? 3 : 1;
}

silt_status value_read_parameters(const tree *node, struct items *parameters, silt_error *error)
{
    if (node->kind != SILT_MAP)
        return value_expected(node, "a map of names", "", error);
    struct parameter_keys *items = allocate(node->count, sizeof *items);
    if (!items)
        return FAIL_MEMORY(error);
    *parameters = (struct items){items, node->count};
    for (size_t i = 0; i < node->count; i++) {
        items[i].node = node->children[i];
        items[i].width = width_of(items[i].node);
        const struct key key = {.type = items[i].width > 1 ? KEY_VECTOR_TRACK : KEY_TRACK};
        TRY(value_read_track(&key, items[i].node, &items[i].track, error));
    }
    return SILT_OK;
}
