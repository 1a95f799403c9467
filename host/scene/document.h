// A scene as written: a tree whose leaves are text, and which remembers where each node was.
#pragma once

#include "base/text.h"
#include "base/tree.h"

struct silt_scene {
    char *name;   // in messages
    char *folder; // absolute; what paths are relative to
    tree *root;
};

// Aliases and merge keys are expanded. `origin` is borrowed: its source must outlive the tree, and
// a line of 0 leaves lines out of messages.
silt_status document_parse(const char *text, struct origin origin, tree **root, silt_error *error);

// See silt_scene_set.
silt_status document_set(tree *root, const char *key, const char *value, silt_error *error);

// Adds "file:line:column: dotted.key: ".
void document_locate(struct text *text, const tree *node, struct origin origin);

// The value under a key if there is one, and the map otherwise: the best place to point at.
const tree *document_key(const tree *map, const char *key);

void document_complain(const tree *node, silt_error *error, const char *format, ...)
    PRINTF_LIKE(3, 4);
void document_warn(tree *warnings, const tree *node, const char *format, ...) PRINTF_LIKE(3, 4);

#define REJECT(node, error, ...) (document_complain(node, error, __VA_ARGS__), SILT_BAD_INPUT)
