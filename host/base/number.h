// Numbers to and from text, whatever the program's locale.
#pragma once

#include <stdbool.h>

// True if all of `text` is a finite decimal number.
bool number_parse(const char *text, double *value);

struct number_text {
    char digits[40];
};

// The shortest of the usual forms that reads back to the same bits.
struct number_text number_format(double value);
