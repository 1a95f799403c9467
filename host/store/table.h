// observables.csv: a row for each observation, appended as the run goes.
#pragma once

#include <sys/types.h>

#include "store/frame.h"

// Starts zeroed.
struct table {
    struct text path;
    FILE *file;
    off_t size;
    int64_t last_step; // -1 with no rows
};

// Copies a table that another program has changed, of which table_open might lose something.
// `copy` gets the path, and stays empty if there is no need.
silt_status table_keep_edited(const char *folder, int64_t last_kept, struct text *copy,
                              silt_error *error);
// Opens the table for more rows. Of those that it has, it keeps the ones up to a step, under this
// version's columns. Close it even if this fails.
silt_status table_open(struct table *table, const char *folder, int64_t last_kept,
                       silt_error *error);
// If the row cannot be written whole, none of it stays.
silt_status table_add(struct table *table, const struct observation *observation,
                      silt_error *error);
silt_status table_sync(struct table *table, silt_error *error);
void table_close(struct table *table);
