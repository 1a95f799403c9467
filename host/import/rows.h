// Turns the rows of a table, in any format, into particles.
#pragma once

#include "import/columns.h"
#include "import/import.h"

// Start it with `import` and `input`, add the columns, then begin, add the rows, and finish.
struct rows {
    struct import *import;
    struct input *input;
    int first_species; // the number that stands for the scene's first material

    struct target targets[MOST_COLUMNS];
    struct span names[MOST_COLUMNS];
    size_t width;
    size_t wanted;                // the columns from here on are not read
    unsigned parts[TARGET_COUNT]; // a bit for each component that has a column

    size_t count;
    double extras[TARGET_COUNT - FIELD_COUNT][3]; // of the present row
    struct span first_label;                      // the first row's species, as text or as a number
    double first_number;
};

// The parts of a vector may share one name.
silt_status rows_add_column(struct rows *rows, struct span name, struct target target);
// Leaves the columns of a field unread.
void rows_drop(struct rows *rows, int field);
// Checks the columns as a whole, and warns of those that are ignored.
silt_status rows_begin(struct rows *rows);

// Fails if one of the input's cells is no value of a field.
silt_status rows_try_cell(struct input *input, size_t column, int field);

// Adds a particle from the input's cells.
silt_status rows_add_cells(struct rows *rows);

// Adds one from a number for each column.
silt_status rows_add_numbers(struct rows *rows, const double *values);

// The same, in steps: open it, put each column's, and close it.
silt_status rows_open(struct rows *rows);
silt_status rows_put(struct rows *rows, size_t column, double value);
silt_status rows_close(struct rows *rows);

// Gives a row the material that its label names, or else the one with its number, which may be NaN.
silt_status rows_give_species(struct rows *rows, size_t row, struct span label, double number);

silt_status rows_finish(struct rows *rows);
