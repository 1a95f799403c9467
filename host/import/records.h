// The records of a CSV file, in the dialects that spreadsheets save.
#pragma once

#include "import/input.h"

// What a header should name.
struct heading {
    int (*count)(const struct input *input, const void *context); // how many the cells have of it
    const void *context;
    int needed;
};

// Finds the header and the separator, and leaves the names in the cells. With no line that has all
// that is needed, it is the first that has two of them. If there is none, `input` stays as it was.
bool records_find_header(struct input *input, const struct heading *heading);

// Reads the next row that is no comment and not blank, and checks it against the header's `width`.
// The cells from `wanted` on may be left off, and are then empty. There are none at the end.
silt_status records_next(struct input *input, size_t width, size_t wanted);

// Whether the row starts with a '#' that is no spreadsheet's error. If it has all of its columns,
// records_next has not skipped it, since the first may be a label.
bool records_may_be_comment(const struct input *input);

// A shortcut for the usual row, of `width` bare numbers. For any other it does nothing, and is
// false.
bool records_next_numbers(struct input *input, size_t width, double *values);
