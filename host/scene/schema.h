// The schema table, which drives parsing, defaults, errors, the resolved scene and the reference
// in the docs.
#pragma once

#include "scene/description.h"
#include "scene/document.h"

enum {
    SCENE_VERSION = 1
};

enum key_type {
    KEY_NUMBER,       // double
    KEY_INTEGER,      // double
    KEY_VECTOR,       // double[3]
    KEY_INTEGERS,     // double[3]
    KEY_WET_DRY,      // double[2]: one number, or {wet, dry}
    KEY_RANGE,        // double[2]: one number, or [low, high]
    KEY_POINTS,       // struct items, of double[3]
    KEY_INDICES,      // struct items, of double: a whole number or a list of them
    KEY_NAMES,        // const tree *, borrowed: a name or a list of them
    KEY_PARAMETERS,   // struct items, of struct parameter_keys
    KEY_TRACK,        // struct track, of a number
    KEY_VECTOR_TRACK, // struct track
    KEY_BOOLEAN,      // int
    KEY_CHOICE,       // int
    KEY_CHOICES,      // struct name_set
    KEY_FIELDS,       // struct name_set
    KEY_NAME,         // const char *, borrowed from the document
    KEY_PATH,         // char *
    KEY_ATTRIBUTES,   // struct attributes; stands for all the settable fields
    KEY_BLOCK,        // the block's struct
    KEY_LIST,         // struct items
    KEY_NAMED         // struct items, from a map
};

struct block;

struct key {
    const char *name;
    enum key_type type;
    size_t offset;
    const char *description;
    const char *fallback;   // as YAML; "auto" is also accepted as a value, and leaves NaN
    const char *instead_of; // a key that may not be given beside this one
    const char *const *choices;
    const struct block *block;
    struct bounds bounds;
    unsigned only; // bits: the values of the block's `type` that have this key; 0 for all
    bool required;
};

struct block {
    const char *title;
    size_t size;
    const struct key *keys; // ends with a NULL name; a choice that comes first is its `type`
    bool optional;          // it means something that the block is left out
    bool positioned;        // its attributes include the position
};

extern const struct block PIECE_BLOCK, JOINT_BLOCK, CONSTRAINT_BLOCK;
extern const struct block SCENE_BLOCK;
extern const struct block MATERIAL_BLOCK;
extern const struct block FORCE_BLOCK;
extern const struct block LINK_BLOCK;
extern const struct block SPRING_BLOCK;

static inline bool key_applies(const struct block *block, const struct key *key, const void *values)
{
    if (!key->only)
        return true;
    const int type = *(const int *)((const char *)values + block->keys->offset);
    return type >= 0 && key->only >> type & 1;
}

// Fills a zeroed struct from a map, or from the defaults if `node` is NULL. Release it even if
// this fails.
silt_status schema_read(const struct block *block, const tree *node, const char *folder,
                        void *values, silt_error *error);
void schema_release(const struct block *block, void *values);

// Adds the values as YAML that reads back to the same bits.
void schema_write(const struct block *block, const void *values, struct text *text);

// Reads one value of a key that has no parts of its own.
silt_status value_read(const struct key *key, const tree *node, const char *folder, void *value,
                       silt_error *error);
silt_status value_read_attribute(enum field field, const tree *node, double value[FIELD_WIDEST],
                                 silt_error *error);
silt_status value_read_track(const struct key *key, const tree *node, struct track *track,
                             silt_error *error);
extern const char *const INTERPOLATION_NAMES[];
silt_status value_read_indices(const tree *node, struct items *indices, silt_error *error);
silt_status value_read_names(const tree *node, const tree **names, silt_error *error);
silt_status value_read_parameters(const tree *node, struct items *parameters, silt_error *error);

// The items of a value that is a list, or stands for a list of one.
static inline size_t value_count(const tree *node)
{
    return node ? (node->kind == SILT_LIST ? node->count : 1) : 0;
}

static inline const tree *value_item(const tree *node, size_t index)
{
    return node->kind == SILT_LIST ? node->children[index] : node;
}
void value_clear(const struct key *key, void *value);
// Rejects a node, saying what was expected and what it is.
silt_status value_expected(const tree *node, const char *what, const char *detail,
                           silt_error *error);
// Rejects a key that is none of the names.
silt_status value_unknown_key(const tree *node, const char *const *names, silt_error *error);
