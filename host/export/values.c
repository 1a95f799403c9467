// Names columns, and writes their values as text or as bytes.
#include "export/internal.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

void make_identifier(char *name)
{
    for (char *next = name; *next; next++)
        if (!strchr(next == name ? LETTERS : LETTERS "0123456789", *next))
            *next = '_';
}

struct label column_label(const struct column *column, int component)
{
    const char *stem =
        column_alias(column, (const char *const[]){"position", "", "velocity", "v", NULL});
    struct label label;
    const int length = snprintf(label.text, sizeof label.text, "%.128s", stem);
    if (column->width > 1)
        snprintf(label.text + length, sizeof label.text - (size_t)length, "%s%s",
                 stem == column->name ? "_" : "", component_name(column->width, component).text);
    return label;
}

const char *column_alias(const struct column *column, const char *const *aliases)
{
    for (; *aliases; aliases += 2)
        if (strcmp(column->name, aliases[0]) == 0)
            return aliases[1];
    return column->name;
}

bool column_is_int32(const struct column *column, size_t count)
{
    for (size_t k = 0; column->integer && k < count * (size_t)column->width; k++)
        if (column->values[k] < INT32_MIN || column->values[k] > INT32_MAX)
            return false;
    return column->integer;
}

void put_value(FILE *file, const struct column *column, double value)
{
    if (isnan(value))
        fputs("nan", file);
    else if (fabs(value) < 1e9 && value == (int)value)
        fprintf(file, "%d", (int)value);
    else if (column->integer)
        fprintf(file, "%.0f", value);
    else if (column->single)
        fprintf(file, "%.9g", (float)value);
    else
        fprintf(file, "%.17g", value);
}

void put_tuple(FILE *file, const struct column *column, size_t row, const char *separator)
{
    for (int k = 0; k < column->width; k++) {
        if (k)
            fputs(separator, file);
        put_value(file, column, column->values[row * (size_t)column->width + (size_t)k]);
    }
}

void put_row(FILE *file, const struct snapshot *points, size_t row, const char *separator)
{
    for (size_t c = 0; c < points->column_count; c++) {
        if (c)
            fputs(separator, file);
        put_tuple(file, &points->columns[c], row, separator);
    }
    fputc('\n', file);
}

void put_bytes(FILE *file, uint64_t bits, int count)
{
    for (int k = 0; k < count; k++)
        putc_unlocked((int)(bits >> 8 * k & 255), file);
}

void put_float(FILE *file, double value)
{
    const float single = (float)value;
    uint32_t bits = 0;
    memcpy(&bits, &single, sizeof bits);
    put_bytes(file, bits, sizeof bits);
}

void put_double(FILE *file, double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    put_bytes(file, bits, sizeof bits);
}
