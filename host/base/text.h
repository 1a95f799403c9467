// Growing strings, and spelling suggestions.
#pragma once

#include "base/error.h"

// Starts zeroed. A failed allocation sets `failed` and later additions do nothing, so a caller
// checks once, at the end.
struct text {
    char *data;
    size_t length;
    size_t capacity;
    bool failed;
};

void text_append(struct text *text, const char *bytes, size_t length);
void text_add(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);
// Never NULL.
const char *text_string(const struct text *text);
bool text_starts_with(const struct text *text, const char *mark);
void text_free(struct text *text);

// Adds "a, b or c" for names that end with NULL.
void text_add_choices(struct text *text, const char *const *names);
// Adds a hint for a word that is none of the names: the nearest of them, or else all.
void text_add_suggestion(struct text *text, const char *word, const char *const *names);
// The index of a word among names that end with NULL, or -1.
int text_index(const char *word, const char *const *names);
