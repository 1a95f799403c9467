// A text file as it is read: its lines, their cells, the numbers in those, and where they were.
#pragma once

#include <string.h>

#include "base/text.h"
#include "base/tree.h"

enum {
    MOST_COLUMNS = 1024,
    LONGEST_LINE = 1 << 24 // bytes
};

// Part of a text, with no zero at its end.
struct span {
    const char *start;
    size_t length;
};

// The arguments for "%.*s".
#define SHOWN(span) (int)((span).length < 80 ? (span).length : 80), (span).start

static inline struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}

static inline bool span_equals(struct span a, struct span b)
{
    return a.length == b.length && (!a.length || memcmp(a.start, b.start, a.length) == 0);
}

// In any letter case.
bool span_same(struct span a, struct span b);

static inline bool span_is(struct span span, const char *word)
{
    return span_same(span, span_of(word));
}

// Without the spaces, tabs and no-break spaces at its ends.
struct span span_trim(struct span span);
// Takes the first word off a text. It is empty if there is none.
struct span span_take_word(struct span *text);
// True if it is only digits, and at most 15.
bool span_count(struct span span, size_t *count);
// The index of a word among names that end with NULL, or -1.
int span_index(struct span span, const char *const *names);

// A place to come back to.
struct place {
    const char *next;
    size_t lines; // how many lie before it
};

// What a file's numbers have shown of its decimal mark.
struct decimals {
    size_t first_line[2]; // with a point, and with a comma
    struct span first;
    bool proven; // some number's mark cannot be a thousands separator
};

struct input {
    const char *path;
    struct place at;
    const char *end;
    char separator;   // a space stands for any run of spaces and tabs
    const char *unit; // what `line` counts, in a file that has no lines

    size_t line;
    struct span text; // of that line
    struct span cells[MOST_COLUMNS];
    size_t count;

    struct decimals decimals;
    tree *warnings;
    silt_error *error;
};

// The largest file that is read: half of the machine's memory.
size_t input_most_bytes(void);

// All is borrowed. `warnings` is a list.
void input_open(struct input *input, const char *path, const struct text *content, tree *warnings,
                silt_error *error);

// Each message starts with the file and the line, unless that is 0.
void input_complain(const struct input *input, const char *format, ...) PRINTF_LIKE(2, 3);
void input_warn(const struct input *input, const char *format, ...) PRINTF_LIKE(2, 3);
#define REFUSE(input, ...) (input_complain(input, __VA_ARGS__), SILT_BAD_INPUT)

// Moves past a line ending of any kind.
void input_end_line(struct input *input);
// Sets `text` to the next line, which is empty at the end of the file.
silt_status input_line(struct input *input);
// The same, for the next line that is more than blanks or a `#` comment.
silt_status input_filled_line(struct input *input);
// Splits that line into `cells`, up to a word that starts with `#`.
silt_status input_split(struct input *input);
// Both of those. At the end of the file there are no cells.
silt_status input_words(struct input *input);
// Refuses a count of rows that could not fit in what is left of the file.
silt_status input_check_room(const struct input *input, size_t count, size_t least_bytes,
                             const char *what);

// Reads a cell as a finite number. `name` is its column's.
silt_status input_number(struct input *input, size_t index, const char *name, double *value);
// Whether a number with a decimal point, or with no mark, needs no more checks.
static inline bool input_trusts_points(const struct input *input)
{
    return input->separator == ',' || (input->decimals.proven && !input->decimals.first_line[1]);
}

// At the end: refuses a file whose decimal mark is still in doubt.
silt_status input_check_decimals(struct input *input);

// Names that are to be reported in one warning. Starts zeroed.
struct leftovers {
    struct text names;
    size_t count;
};

void leftovers_add(struct leftovers *leftovers, struct span name);
// Frees them too. `one` and `several` follow the names, as in "is ignored".
void leftovers_report(struct leftovers *leftovers, const struct input *input, const char *noun,
                      const char *one, const char *several);
