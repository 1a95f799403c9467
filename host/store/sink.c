// Converts numbers to the types of a file, and writes them a buffer at a time.
#include "store/sink.h"

#include <errno.h>
#include <string.h>

#include "base/files.h"
#include "base/lanes.h"

void sink_aim(struct sink *sink, struct outlet *outlet, off_t place, int value_bytes, bool integer)
{
    sink->outlet = outlet;
    sink->place = place;
    sink->value_bytes = (size_t)value_bytes;
    sink->integer = integer;
    sink->count = 0;
}

void sink_flush(struct sink *sink)
{
    struct outlet *outlet = sink->outlet;
    const size_t size = sink->count * sink->value_bytes;
    if (size && !outlet->cause &&
        !file_write_at(outlet->descriptor, sink->place, sink->doubles, size))
        outlet->cause = errno;
    sink->place += (off_t)size;
    sink->count = 0;
}

static int32_t saturated(double value)
{
    const double low = value > INT32_MIN ? value : INT32_MIN;
    return (int32_t)(low < INT32_MAX ? low : INT32_MAX);
}

WIDE static void convert(struct sink *sink, const double *restrict values, size_t count)
{
    const size_t held = sink->count;
    if (sink->integer && sink->value_bytes == 8)
        for (size_t k = 0; k < count; k++)
            sink->longs[held + k] = (int64_t)values[k];
    else if (sink->integer)
        for (size_t k = 0; k < count; k++)
            sink->shorts[held + k] = saturated(values[k]);
    else if (sink->value_bytes == 8)
        memcpy(sink->doubles + held, values, count * sizeof *values);
    else
        for (size_t k = 0; k < count; k++)
            sink->singles[held + k] = (float)values[k];
    sink->count += count;
}

void sink_pour(struct sink *sink, const double *values, size_t count)
{
    while (count) {
        const size_t room = SINK_VALUES - sink->count;
        const size_t taken = count < room ? count : room;
        convert(sink, values, taken);
        if (taken == room)
            sink_flush(sink);
        values += taken;
        count -= taken;
    }
}
