// Numbers to and from text, whatever the program's locale.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// True if all of `text` is a finite decimal number.
bool number_parse(const char *text, double *value);
bool number_parse_part(const char *text, size_t length, double *value);
// Reads the number that a text starts with, and returns its end, or NULL.
const char *number_parse_start(const char *text, const char *end, double *value);

struct number_text {
    char digits[40];
};

// The shortest of the usual forms that reads back to the same bits.
struct number_text number_format(double value);
