// Reads named columns of numbers from CSV, with the tolerance that particles get.
#pragma once

#include "base/text.h"
#include "base/tree.h"

// Starts zeroed.
struct table {
    size_t count;   // rows
    size_t width;   // as many as the names that were asked for
    double *values; // row after row
    size_t *lines;  // where each row starts in the file
};

// `names` ends with NULL. The first `required` of them (at least 1) must be columns, with a number
// in every row. Any other gives NaN where its column is absent or its cell is empty. Columns that
// were not asked for are reported in `warnings`, a list. Errors start with "path:line: ".
// Free the table even if this fails.
silt_status table_read(const char *path, const char *const *names, size_t required,
                       struct table *table, tree *warnings, silt_error *error);
// The same, from decoded text.
silt_status table_parse(const char *path, const struct text *content, const char *const *names,
                        size_t required, struct table *table, tree *warnings, silt_error *error);
void table_free(struct table *table);

static inline const double *table_row(const struct table *table, size_t row)
{
    return table->values + row * table->width;
}
