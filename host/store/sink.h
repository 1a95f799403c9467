// One array on its way to its place in a file. Several threads may each have sinks to one file.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    SINK_VALUES = 1 << 15
};

struct outlet {
    int descriptor;
    atomic_int cause; // the errno of a write that failed, after which none is tried
};

struct sink {
    struct outlet *outlet;
    off_t place;
    size_t value_bytes;
    bool integer;
    size_t count;
    union {
        float singles[SINK_VALUES];
        double doubles[SINK_VALUES];
        int32_t shorts[SINK_VALUES];
        int64_t longs[SINK_VALUES];
    };
};

// Starts an array of numbers of 4 or 8 bytes. The last one must have been flushed.
void sink_aim(struct sink *sink, struct outlet *outlet, off_t place, int value_bytes, bool integer);
void sink_pour(struct sink *sink, const double *values, size_t count);
void sink_flush(struct sink *sink);
