// Splits text into lines and words, and reads numbers with either decimal mark.
#include "import/input.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/number.h"

enum {
    MOST_LEFTOVERS_SHOWN = 12
};

// tolower would follow the locale, and in a Turkish one 'I' is no 'i'.
static int lower(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool span_same(struct span a, struct span b)
{
    for (size_t k = 0; k < a.length && a.length == b.length; k++)
        if (lower(a.start[k]) != lower(b.start[k]))
            return false;
    return a.length == b.length;
}

// The bytes in the blank that a text starts with.
static inline size_t blank_at(const char *text, size_t length)
{
    if (length > 1 && text[0] == '\xc2' && text[1] == '\xa0')
        return 2;
    return length > 0 && (*text == ' ' || *text == '\t');
}

static inline struct span skip_blanks(struct span span)
{
    for (size_t blank; (blank = blank_at(span.start, span.length));)
        span = (struct span){span.start + blank, span.length - blank};
    return span;
}

struct span span_trim(struct span span)
{
    span = skip_blanks(span);
    for (;;) {
        if (span.length > 0 && blank_at(span.start + span.length - 1, 1))
            span.length--;
        else if (span.length > 1 && blank_at(span.start + span.length - 2, 2) == 2)
            span.length -= 2;
        else
            return span;
    }
}

struct span span_take_word(struct span *text)
{
    const struct span rest = skip_blanks(*text);
    size_t length = 0;
    while (length < rest.length && !blank_at(rest.start + length, rest.length - length))
        length++;
    *text = (struct span){rest.start + length, rest.length - length};
    return (struct span){rest.start, length};
}

bool span_count(struct span span, size_t *count)
{
    *count = 0;
    for (size_t k = 0; k < span.length; k++) {
        if (k == 15 || span.start[k] < '0' || span.start[k] > '9')
            return false;
        *count = 10 * *count + (size_t)(span.start[k] - '0');
    }
    return span.length > 0;
}

int span_index(struct span span, const char *const *names)
{
    for (int i = 0; names[i]; i++)
        if (span_is(span, names[i]))
            return i;
    return -1;
}

size_t input_most_bytes(void)
{
    const long pages = sysconf(_SC_PHYS_PAGES);
    return pages > 0 ? (size_t)pages / 2 * (size_t)sysconf(_SC_PAGESIZE) : SIZE_MAX;
}

void input_open(struct input *input, const char *path, const struct text *content, tree *warnings,
                silt_error *error)
{
    const char *start = text_string(content);
    *input = (struct input){
        path, {start}, start + content->length, ' ', .warnings = warnings, .error = error};
}

static void compose(const struct input *input, silt_error *out, const char *format,
                    va_list arguments)
{
    silt_error cause;
    vsnprintf(cause.message, sizeof cause.message, format, arguments);
    if (input->unit)
        error_set(out, "%s: %s %zu: %s", input->path, input->unit, input->line, cause.message);
    else if (input->line)
        error_set(out, "%s:%zu: %s", input->path, input->line, cause.message);
    else
        error_set(out, "%s: %s", input->path, cause.message);
}

void input_complain(const struct input *input, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(input, input->error, format, arguments);
    va_end(arguments);
}

void input_warn(const struct input *input, const char *format, ...)
{
    silt_error warning;
    va_list arguments;
    va_start(arguments, format);
    compose(input, &warning, format, arguments);
    va_end(arguments);
    tree_add_text(input->warnings, NULL, warning.message);
}

// "\r\r\n" is what a program on Windows writes when it adds a "\r" of its own.
void input_end_line(struct input *input)
{
    const char *next = input->at.next;
    if (next[0] == '\r' && next[1] == '\r' && next[2] == '\n')
        next++;
    next += *next == '\r';
    next += *next == '\n';
    input->at = (struct place){next, input->at.lines + 1};
}

silt_status input_line(struct input *input)
{
    input->text = (struct span){input->at.next, strcspn(input->at.next, "\r\n")};
    input->line = input->at.lines + 1;
    if (input->at.next == input->end)
        return SILT_OK;
    if (input->text.length > LONGEST_LINE)
        return REFUSE(input, "this line is longer than the limit of %d MiB", LONGEST_LINE >> 20);
    input->at.next += input->text.length;
    if (!*input->at.next && input->at.next < input->end)
        return REFUSE(input, "expected text, but this line has a zero byte");
    input_end_line(input);
    return SILT_OK;
}

silt_status input_filled_line(struct input *input)
{
    do {
        TRY(input_line(input));
        input->text = span_trim(input->text);
        if (input->text.length && *input->text.start == '#')
            input->text.length = 0;
    } while (!input->text.length && input->at.next < input->end);
    return SILT_OK;
}

silt_status input_split(struct input *input)
{
    struct span rest = input->text;
    for (input->count = 0;; input->count++) {
        const struct span word = span_take_word(&rest);
        if (!word.length || *word.start == '#')
            return SILT_OK;
        if (input->count == MOST_COLUMNS)
            return REFUSE(input, "there are more than %d columns", MOST_COLUMNS);
        input->cells[input->count] = word;
    }
}

silt_status input_words(struct input *input)
{
    TRY(input_filled_line(input));
    return input_split(input);
}

silt_status input_check_room(const struct input *input, size_t count, size_t least_bytes,
                             const char *what)
{
    const size_t left = (size_t)(input->end - input->at.next);
    // The last line needs no ending.
    if (count > (left + 1) / least_bytes)
        return REFUSE(input,
                      "%zu %s cannot fit in the %zu bytes that follow; the file may be cut short",
                      count, what, left);
    return SILT_OK;
}

// As in "1,234" or "-12.500".
static bool may_be_thousands(struct span text, const char *mark)
{
    const char *first = text.start + (*text.start == '+' || *text.start == '-');
    const struct span after = {mark + 1, (size_t)(text.start + text.length - mark - 1)};
    return *first != '0' && mark > first && mark - first <= 3 && after.length == 3 &&
           span_count(after, &(size_t){0});
}

// A decimal comma, a typesetter's minus sign, or Fortran's 1.5D+03.
static bool parse_respelled(struct span text, bool comma_allowed, double *value)
{
    char plain[128];
    size_t length = 0;
    for (size_t k = 0; k < text.length; k++) {
        char letter = text.start[k];
        if (letter == ',' && comma_allowed) {
            letter = '.';
        } else if (lower(letter) == 'd' && memchr(plain, '.', length)) {
            letter = 'e';
        } else if (k + 2 < text.length && memcmp(text.start + k, "\xe2\x88\x92", 3) == 0) {
            letter = '-';
            k += 2;
        }
        if (length == sizeof plain)
            return false;
        plain[length++] = letter;
    }
    return number_parse_part(plain, length, value);
}

// Digits with marks among them, as in "1,250.5" or "1 250".
static bool is_grouped(struct span text)
{
    for (size_t k = 0; k < text.length; k++)
        if (!strchr(k + 1 < text.length ? "0123456789-.,' \xc2\xa0\xe2\x80\xaf" : "0123456789",
                    text.start[k]))
            return false;
    return text.length > 0;
}

silt_status input_number(struct input *input, size_t index, const char *name, double *value)
{
    const struct span text = input->cells[index];
    struct decimals *decimals = &input->decimals;
    const bool plain = number_parse_part(text.start, text.length, value);
    if (!plain && !parse_respelled(text, input->separator != ',', value))
        return REFUSE(input, "column %zu (%s): expected a number, but found '%.*s'%s", index + 1,
                      name, SHOWN(text),
                      is_grouped(text)
                          ? "; save the file with decimal points and no thousands separators"
                          : "");
    if (input->separator == ',' || (plain && input_trusts_points(input)))
        return SILT_OK;
    const char *comma = plain ? NULL : memchr(text.start, ',', text.length);
    const char *mark = comma ? comma : memchr(text.start, '.', text.length);
    if (!mark)
        return SILT_OK;
    if (decimals->first_line[!comma])
        return REFUSE(input,
                      "column %zu (%s): '%.*s' is ambiguous, since line %zu has a decimal %s; save "
                      "the file with one decimal mark and no thousands separator",
                      index + 1, name, SHOWN(text), decimals->first_line[!comma],
                      comma ? "point" : "comma");
    if (!decimals->first.length) {
        decimals->first_line[comma != NULL] = input->line;
        decimals->first = text;
    }
    decimals->proven = decimals->proven || !may_be_thousands(text, mark);
    return SILT_OK;
}

// Semicolons go with decimal commas, and the rest with points. The other way round needs proof.
silt_status input_check_decimals(struct input *input)
{
    const size_t line = input->decimals.first_line[input->separator != ';'];
    if (!line || input->decimals.proven)
        return SILT_OK;
    input->line = line;
    return REFUSE(input,
                  "'%.*s' is ambiguous: its mark may be a decimal or a thousands separator; save "
                  "the file with %sdecimal points",
                  SHOWN(input->decimals.first),
                  input->separator == ' ' ? "" : "commas between values and ");
}

void leftovers_add(struct leftovers *leftovers, struct span name)
{
    if (leftovers->count < MOST_LEFTOVERS_SHOWN)
        text_add(&leftovers->names, "%s'%.*s'", leftovers->count ? ", " : "", SHOWN(name));
    leftovers->count++;
}

void leftovers_report(struct leftovers *leftovers, const struct input *input, const char *noun,
                      const char *one, const char *several)
{
    if (leftovers->count > MOST_LEFTOVERS_SHOWN)
        text_add(&leftovers->names, " and %zu more", leftovers->count - MOST_LEFTOVERS_SHOWN);
    if (leftovers->count)
        input_warn(input, "the %s%s %s %s", noun, leftovers->count > 1 ? "s" : "",
                   text_string(&leftovers->names), leftovers->count > 1 ? several : one);
    text_free(&leftovers->names);
    leftovers->count = 0;
}
