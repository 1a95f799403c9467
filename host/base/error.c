// Formats error messages.
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_set(silt_error *error, const char *format, ...)
{
    if (!error)
        return;
    // Through a copy, so that a message can quote the one that it replaces.
    silt_error next;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(next.message, sizeof next.message, format, arguments);
    va_end(arguments);
    *error = next;
}
