// Builds and frees trees of named values.
#include "base/tree.h"

#include <string.h>

#include "base/memory.h"

tree *tree_create(silt_kind kind)
{
    tree *node = allocate(1, sizeof *node);
    if (node)
        node->kind = kind;
    return node;
}

void tree_free(tree *node)
{
    if (!node)
        return;
    for (size_t i = 0; i < node->count; i++)
        tree_free(node->children[i]);
    free(node->children);
    free(node->name);
    free(node->text);
    free(node);
}

tree *tree_find(const tree *map, const char *name)
{
    if (map && map->kind == SILT_MAP)
        for (size_t i = 0; i < map->count; i++)
            if (strcmp(map->children[i]->name, name) == 0)
                return map->children[i];
    return NULL;
}

// The array doubles whenever the count reaches a power of two.
static bool make_room(tree *parent)
{
    if (parent->count & (parent->count - 1))
        return true;
    tree **children = reallocate(parent->children, 2 * parent->count + 1, sizeof(tree *));
    if (children)
        parent->children = children;
    return children != NULL;
}

tree *tree_attach(tree *parent, const char *name, tree *child)
{
    if (child && name)
        child->name = strdup(name);
    if (parent && child && (!name || child->name) && make_room(parent)) {
        parent->children[parent->count++] = child;
        child->parent = parent;
        return child;
    }
    tree_free(child);
    for (; parent; parent = parent->parent)
        parent->incomplete = true;
    return NULL;
}

tree *tree_add(tree *parent, const char *name, silt_kind kind)
{
    return tree_attach(parent, name, tree_create(kind));
}

tree *tree_add_number(tree *parent, const char *name, double number)
{
    tree *node = tree_add(parent, name, SILT_NUMBER);
    if (node)
        node->number = number;
    return node;
}

tree *tree_add_boolean(tree *parent, const char *name, bool value)
{
    tree *node = tree_add_number(parent, name, value);
    if (node)
        node->kind = SILT_BOOLEAN;
    return node;
}

tree *tree_add_text(tree *parent, const char *name, const char *text)
{
    tree *node = tree_create(SILT_TEXT);
    if (node)
        node->text = strdup(text);
    if (node && !node->text) {
        tree_free(node);
        node = NULL;
    }
    return tree_attach(parent, name, node);
}

tree *tree_add_numbers(tree *parent, const char *name, const double *numbers, size_t count)
{
    tree *list = tree_add(parent, name, SILT_LIST);
    for (size_t i = 0; i < count; i++)
        tree_add_number(list, NULL, numbers[i]);
    return list;
}

void tree_replace(tree *child, tree *replacement)
{
    tree *parent = child->parent;
    size_t at = 0;
    while (parent->children[at] != child)
        at++;
    if (replacement) {
        replacement->name = child->name;
        replacement->parent = parent;
        child->name = NULL;
        parent->children[at] = replacement;
    } else {
        parent->count--;
        memmove(parent->children + at, parent->children + at + 1,
                (parent->count - at) * sizeof(tree *));
    }
    tree_free(child);
}

silt_status tree_finish(tree *root, silt_status status, tree **out, silt_error *error)
{
    if (status == SILT_OK && (!root || root->incomplete))
        status = FAIL_MEMORY(error);
    if (status != SILT_OK)
        tree_free(root);
    *out = status == SILT_OK ? root : NULL;
    return status;
}
