// Points messages at places in a document, and overrides its keys.
#include "scene/document.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void add_path(struct text *text, const tree *node)
{
    if (node->parent->parent) {
        add_path(text, node->parent);
        text_add(text, ".");
    }
    size_t index = 0;
    while (node->parent->children[index] != node)
        index++;
    if (node->name)
        text_add(text, "%s", node->name);
    else
        text_add(text, "%zu", index);
}

void document_locate(struct text *text, const tree *node, struct origin origin)
{
    if (origin.line)
        text_add(text, "%s:%u:%u: ", origin.source, origin.line, origin.column);
    else
        text_add(text, "%s: ", origin.source);
    if (node && node->parent) {
        add_path(text, node);
        text_add(text, ": ");
    }
}

const tree *document_key(const tree *map, const char *key)
{
    const tree *value = tree_find(map, key);
    return value ? value : map;
}

static void compose(silt_error *out, const tree *node, const char *format, va_list arguments)
{
    silt_error cause;
    vsnprintf(cause.message, sizeof cause.message, format, arguments);
    struct text place = {0};
    document_locate(&place, node, node->origin);
    error_set(out, "%s%s", text_string(&place), cause.message);
    text_free(&place);
}

void document_complain(const tree *node, silt_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(error, node, format, arguments);
    va_end(arguments);
}

void document_warn(tree *warnings, const tree *node, const char *format, ...)
{
    silt_error warning;
    va_list arguments;
    va_start(arguments, format);
    compose(&warning, node, format, arguments);
    va_end(arguments);
    tree_add_text(warnings, NULL, warning.message);
}

static const struct origin OVERRIDE = {"override", 0, 0};

static bool is_index(const char *part)
{
    return *part && !part[strspn(part, "0123456789")];
}

// Nests a value in new maps and lists along a dotted path, which it cuts up. Takes over the value.
static tree *nest(char *path, tree *value)
{
    if (!path)
        return value;
    char *rest = strchr(path, '.');
    if (rest)
        *rest++ = '\0';
    const bool list = strcmp(path, "0") == 0;
    tree *parent = tree_create(list ? SILT_LIST : SILT_MAP);
    tree *child = tree_attach(parent, list ? NULL : path, nest(rest, value));
    if (!child) {
        tree_free(parent);
        return NULL;
    }
    parent->origin = child->name_origin = OVERRIDE;
    return parent;
}

// Finds the child that one part of a path names, or NULL if it could be added.
static silt_status step_into(const tree *node, const char *part, tree **child, silt_error *error)
{
    if (node->kind == SILT_TEXT)
        return REJECT(node, error, "cannot set '%s' here: this is a single value", part);
    *child = tree_find(node, part);
    if (node->kind != SILT_LIST)
        return SILT_OK;
    const size_t index = strtoul(part, NULL, 10);
    if (!is_index(part) || index > node->count)
        return REJECT(node, error, "cannot set '%s' here: expected an index from 0 to %zu", part,
                      node->count);
    *child = index < node->count ? node->children[index] : NULL;
    return SILT_OK;
}

// Takes over the value unless it rejects the path.
static silt_status place(tree *node, char *path, tree *value, silt_error *error)
{
    char *rest = strchr(path, '.');
    if (rest)
        *rest++ = '\0';
    tree *child = NULL;
    TRY(step_into(node, path, &child, error));
    if (child && rest && child->kind != SILT_NOTHING)
        return place(child, rest, value, error);
    if (value->kind == SILT_NOTHING) {
        tree_free(value);
        if (child && !rest)
            tree_replace(child, NULL);
        return SILT_OK;
    }
    value = nest(rest, value);
    if (value)
        value->name_origin = OVERRIDE;
    if (value && child)
        tree_replace(child, value);
    else if (!tree_attach(node, node->kind == SILT_LIST ? NULL : path, value))
        return FAIL_MEMORY(error);
    return SILT_OK;
}

silt_status document_set(tree *root, const char *key, const char *value, silt_error *error)
{
    const size_t length = strlen(key);
    if (!length || length > 256 || *key == '.' || key[length - 1] == '.' || strstr(key, ".."))
        return FAIL(error, SILT_BAD_INPUT, "override: '%s' is not a key such as time.steps", key);
    if (!value[strspn(value, " ")])
        return FAIL(error, SILT_BAD_INPUT, "override: %s has no value; `null` removes a key", key);
    tree *parsed = NULL;
    silt_error cause;
    silt_status status = document_parse(value, OVERRIDE, &parsed, &cause);
    if (status != SILT_OK)
        return FAIL(error, status, "%s, in the value of %s", cause.message, key);
    char path[257];
    memcpy(path, key, length + 1);
    status = place(root, path, parsed, error);
    if (status == SILT_BAD_INPUT)
        tree_free(parsed);
    return status;
}
