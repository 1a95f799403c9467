// A tree of named values: a scene's document, and the public silt_report.
#pragma once

#include "base/error.h"

// Where a node was written. Line 0 marks a source without lines, such as an override.
struct origin {
    const char *source; // borrowed
    unsigned line;
    unsigned column;
};

typedef struct silt_report tree;

struct silt_report {
    silt_kind kind;
    bool incomplete; // an addition failed for lack of memory
    char *name;
    char *text;
    double number;
    tree **children;
    size_t count;
    tree *parent;
    struct origin origin;
    struct origin name_origin;
};

tree *tree_create(silt_kind kind);
void tree_free(tree *node);
tree *tree_find(const tree *map, const char *name);

// Each of these accepts a NULL parent and returns NULL on failure, which tree_finish reports.
// `name` is NULL in a list. tree_attach takes over the child even if it fails.
tree *tree_attach(tree *parent, const char *name, tree *child);
tree *tree_add(tree *parent, const char *name, silt_kind kind);
tree *tree_add_number(tree *parent, const char *name, double number);
tree *tree_add_boolean(tree *parent, const char *name, bool value);
tree *tree_add_text(tree *parent, const char *name, const char *text);
tree *tree_add_numbers(tree *parent, const char *name, const double *numbers, size_t count);

// Puts `replacement` in the place of a child and frees that child. NULL removes it.
void tree_replace(tree *child, tree *replacement);

// Hands over a tree if `status` is good and the tree is whole, and frees it otherwise.
silt_status tree_finish(tree *root, silt_status status, tree **out, silt_error *error);
