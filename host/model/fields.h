// The field table: each particle array named once, for allocation, sorting, import and output.
#pragma once

#include <stdbool.h>

#include "common/fields.h"

enum {
    FIELD_WIDEST = 4 // of the fields that a scene can set
};

enum field_trait {
    TRAIT_SETTABLE = 1, // an attribute in scenes and files
    TRAIT_OUTPUT = 2,   // can be written to frames
    TRAIT_USUAL = 4,    // written by default, if the scene uses it
    TRAIT_INTEGER = 8
};

// The powers of length, mass and time in a quantity's unit.
struct dimension {
    int length;
    int mass;
    int time;
};

// The values that a number may take. Zeroed, it allows any.
struct bounds {
    enum {
        BOUNDS_ANY,
        BOUNDS_ABOVE,    // low < x
        BOUNDS_AT_LEAST, // low <= x
        BOUNDS_BETWEEN   // low <= x <= high
    } kind;
    double low;
    double high;
};

#define POSITIVE .bounds = {BOUNDS_ABOVE, 0, 0}
#define AT_LEAST(low) .bounds = {BOUNDS_AT_LEAST, low, 0}
#define BETWEEN(low, high) .bounds = {BOUNDS_BETWEEN, low, high}

struct field_info {
    const char *name;
    const char *alias; // Houdini's name, where it differs
    int width;         // 0: set by the model
    unsigned traits;
    struct dimension dimension;
    struct bounds bounds;
    double fallback[FIELD_WIDEST];
    const char *description;
};

extern const struct field_info FIELDS[FIELD_COUNT];

// The field with this name or alias and all of these traits, or -1.
int field_find(const char *name, unsigned traits);
// Lists the names of the fields with all of these traits, ending with NULL. Returns their number.
int field_names(unsigned traits, const char *names[FIELD_COUNT + 1]);

bool bounds_hold(struct bounds bounds, double value);

struct bounds_text {
    char words[64];
};

// As in " above 0", to follow "a number".
struct bounds_text bounds_describe(struct bounds bounds);
