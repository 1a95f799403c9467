// The one way to report an error: set the message and return the status.
#pragma once

#include "silt/silt.h"

#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

void error_set(silt_error *error, const char *format, ...) PRINTF_LIKE(2, 3);

#define FAIL(error, status, ...) (error_set(error, __VA_ARGS__), (status))
#define FAIL_MEMORY(error) FAIL(error, SILT_NO_MEMORY, "out of memory")

// Passes a failure up. Only for functions that hold nothing to release.
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const silt_status tried = (call);                                                          \
        if (tried != SILT_OK)                                                                      \
            return tried;                                                                          \
    } while (0)
