// Growing strings, and spelling suggestions.
#include "base/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_WORD = 63
};

static bool reserve(struct text *text, size_t extra)
{
    if (text->failed)
        return false;
    if (text->data && text->length + extra < text->capacity)
        return true;
    const size_t capacity = text->capacity * 2 + extra + 64;
    char *data = realloc(text->data, capacity);
    if (!data) {
        text->failed = true;
        return false;
    }
    text->data = data;
    text->capacity = capacity;
    return true;
}

void text_append(struct text *text, const char *bytes, size_t length)
{
    if (!reserve(text, length))
        return;
    memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void text_add(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length < 0 || !reserve(text, (size_t)length))
        return;
    va_start(arguments, format);
    vsnprintf(text->data + text->length, (size_t)length + 1, format, arguments);
    va_end(arguments);
    text->length += (size_t)length;
}

const char *text_string(const struct text *text)
{
    return text->data ? text->data : "";
}

bool text_starts_with(const struct text *text, const char *mark)
{
    return strncmp(text_string(text), mark, strlen(mark)) == 0;
}

void text_free(struct text *text)
{
    free(text->data);
    *text = (struct text){0};
}

void text_add_choices(struct text *text, const char *const *names)
{
    for (size_t i = 0; names[i]; i++)
        text_add(text, "%s%s", i == 0 ? "" : (names[i + 1] ? ", " : " or "), names[i]);
}

// Levenshtein's distance, ignoring case.
static size_t edit_distance(const char *a, const char *b)
{
    const size_t width = strnlen(b, LONGEST_WORD);
    size_t row[LONGEST_WORD + 1];
    for (size_t j = 0; j <= width; j++)
        row[j] = j;
    for (size_t i = 0; a[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < width; j++) {
            size_t best = diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]));
            diagonal = row[j + 1];
            if (row[j] + 1 < best)
                best = row[j] + 1;
            row[j + 1] = diagonal + 1 < best ? diagonal + 1 : best;
        }
    }
    return row[width];
}

void text_add_suggestion(struct text *text, const char *word, const char *const *names)
{
    const char *nearest = NULL;
    size_t least = strlen(word) / 2 + 1;
    for (size_t i = 0; names[i]; i++) {
        const size_t distance = edit_distance(word, names[i]);
        if (distance < least) {
            least = distance;
            nearest = names[i];
        }
    }
    if (nearest) {
        text_add(text, "did you mean '%s'?", nearest);
    } else {
        text_add(text, "expected ");
        text_add_choices(text, names);
    }
}

int text_index(const char *word, const char *const *names)
{
    for (int i = 0; names[i]; i++)
        if (strcmp(word, names[i]) == 0)
            return i;
    return -1;
}
