// Splits CSV into records and cells, and finds its header.
#include "import/records.h"

#include "base/number.h"

enum {
    MOST_TITLE_LINES = 50
};

static bool is_padding(char letter, char separator)
{
    return (letter == ' ' || letter == '\t') && (letter != separator || separator == ' ');
}

// The quote that closes the one at `open`, or NULL.
static const char *closing_quote(const struct input *input, const char *open)
{
    const char *end = input->end - open > LONGEST_LINE ? open + LONGEST_LINE : input->end;
    for (const char *next = open + 1; next < end; next += 2) {
        next = memchr(next, '"', (size_t)(end - next));
        if (!next || next[1] != '"')
            return next;
    }
    return NULL;
}

static silt_status read_cell(struct input *input, const char *endings)
{
    const char separator = input->separator;
    const char *start = input->at.next;
    while (is_padding(*start, separator))
        start++;
    const char *close = *start == '"' ? closing_quote(input, start) : start;
    if (!close)
        return REFUSE(input, "a quote is never closed");
    const size_t lines = input->at.lines;
    for (const char *c = start; c < close; c++)
        input->at.lines += *c == '\n' || (*c == '\r' && c[1] != '\n');
    const char *end = close + strcspn(close, endings);
    input->at.next = end;
    struct span cell = span_trim((struct span){start, (size_t)(end - start)});
    if (close > start && cell.start + cell.length == close + 1)
        cell = span_trim((struct span){start + 1, cell.length - 2});
    else if (input->at.lines > lines)
        return REFUSE(input,
                      "a quote opens here and is not closed: the next one, on line %zu, has more "
                      "text after it",
                      input->at.lines + 1);
    if (input->count == MOST_COLUMNS)
        return REFUSE(input, "there are more than %d columns", MOST_COLUMNS);
    input->cells[input->count++] = cell;
    return SILT_OK;
}

static silt_status read_record(struct input *input)
{
    const char endings[16] = {'\r', '\n', input->separator, input->separator == ' ' ? '\t' : 0};
    const char *start = input->at.next;
    input->line = input->at.lines + 1;
    input->count = 0;
    TRY(read_cell(input, endings));
    while (*input->at.next && *input->at.next != '\r' && *input->at.next != '\n') {
        input->at.next++;
        TRY(read_cell(input, endings));
    }
    input->text = (struct span){start, (size_t)(input->at.next - start)};
    if (input->text.length > LONGEST_LINE)
        return REFUSE(input, "this line is longer than the limit of %d MiB", LONGEST_LINE >> 20);
    if (input->separator == ' ' && input->count > 1 && !input->cells[input->count - 1].length)
        input->count--;
    input_end_line(input);
    return SILT_OK;
}

// NumPy marks its header as a comment.
static void drop_comment_mark(struct input *input)
{
    struct span *first = input->cells;
    while (first->length && *first->start == '#')
        *first = span_trim((struct span){first->start + 1, first->length - 1});
    if (input->separator == ' ' && !first->length)
        memmove(first, first + 1, --input->count * sizeof *first);
}

static bool find_line(struct input *input, const struct heading *heading, const char *separators,
                      int least)
{
    const struct place top = input->at;
    while (input->at.lines < MOST_TITLE_LINES && input->at.next < input->end) {
        const struct place start = input->at;
        if (input_line(input) != SILT_OK)
            break;
        const struct place next = input->at;
        for (const char *separator = separators; *separator; separator++) {
            input->at = start;
            input->separator = *separator;
            if (read_record(input) != SILT_OK)
                continue;
            drop_comment_mark(input);
            if (heading->count(input, heading->context) >= least)
                return true;
        }
        input->at = next;
    }
    input->at = top;
    input->separator = ' ';
    input->line = 1;
    return false;
}

static bool is_marked(const struct input *input)
{
    const struct span text = span_trim(input->text);
    return text.length && *text.start == '#';
}

// A comment is the header only if no other follows it.
static void prefer_unmarked(struct input *input, const struct heading *heading)
{
    struct input later = *input;
    while (is_marked(&later))
        if (!find_line(&later, heading, ",;\t ", heading->needed))
            return;
    *input = later;
}

// Spaces come late, since a title may well have the names among its words.
bool records_find_header(struct input *input, const struct heading *heading)
{
    if (!find_line(input, heading, ",;\t", heading->needed) &&
        !find_line(input, heading, ",;\t", 2) && !find_line(input, heading, " ", heading->needed))
        return false;
    prefer_unmarked(input, heading);
    return true;
}

static bool is_blank_from(const struct input *input, size_t first)
{
    for (size_t i = first; i < input->count; i++)
        if (input->cells[i].length)
            return false;
    return true;
}

static bool has_digit_from(const struct input *input, size_t first)
{
    for (size_t i = first; i < input->count; i++)
        for (size_t k = 0; k < input->cells[i].length; k++)
            if (input->cells[i].start[k] >= '0' && input->cells[i].start[k] <= '9')
                return true;
    return false;
}

// A spreadsheet's errors are #N/A, #NAME?, #DIV/0! and the like, or #### for a narrow column.
bool records_may_be_comment(const struct input *input)
{
    const struct span first = input->cells[0];
    if (!first.length || *first.start != '#')
        return false;
    return first.length == 1 || first.start[1] == ' ' ||
           !(strchr("!?#", first.start[first.length - 1]) ||
             memchr(first.start, '/', first.length));
}

// A row whose first cell is "#N/A" or "#1" is no comment. A spreadsheet pads one with empty cells.
static bool is_comment(const struct input *input, size_t width)
{
    const struct span first = input->cells[0];
    if (!first.length || *first.start != '#')
        return false;
    return input->count < width || is_blank_from(input, 1) ||
           (input->separator == ' ' && (first.length == 1 || input->count > width)) ||
           (records_may_be_comment(input) &&
            (!has_digit_from(input, 1) || !is_blank_from(input, width)));
}

silt_status records_next(struct input *input, size_t width, size_t wanted)
{
    do {
        input->count = 0;
        if (input->at.next == input->end)
            return SILT_OK;
        TRY(read_record(input));
    } while (is_blank_from(input, 0) || is_comment(input, width));
    // With spaces, a gap in a row would shift the values after it.
    if (input->count < (input->separator == ' ' ? width : wanted) || !is_blank_from(input, width))
        return REFUSE(input, "this row has %zu values, and the header has %zu", input->count,
                      width);
    while (input->count < width)
        input->cells[input->count++] = span_of("");
    input->count = width;
    return SILT_OK;
}

bool records_next_numbers(struct input *input, size_t width, double *values)
{
    const char *next = input_trusts_points(input) ? input->at.next : NULL;
    for (size_t i = 0; i < width && next; i++)
        next = i == 0 || *next++ == input->separator
                   ? number_parse_start(next, input->end, &values[i])
                   : NULL;
    if (!next || (*next != '\n' && *next != '\r') || next - input->at.next > LONGEST_LINE)
        return false;
    input->line = input->at.lines + 1;
    input->at.next = next;
    input_end_line(input);
    return true;
}
