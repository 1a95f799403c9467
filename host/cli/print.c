// Prints results as JSON, or as indented text.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"

struct printer printer_for(const struct arguments *arguments)
{
    return (struct printer){.json = arguments->values[OPTION_JSON], .first = true};
}

static void put_quoted(const char *text)
{
    putchar('"');
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (*c < ' ' || *c == '"' || *c == '\\')
            printf("\\u%04x", *c);
        else
            putchar(*c);
    }
    putchar('"');
}

// In text, a size's unit is printed after it rather than in its name.
static size_t length_without_bytes(const char *name)
{
    const size_t length = name ? strlen(name) : 0;
    return length > 6 && strcmp(name + length - 6, "_bytes") == 0 ? length - 6 : length;
}

static void put_label(const struct printer *printer, const char *name)
{
    int column = printf("%*s", 2 * printer->depth - 2, "");
    for (size_t i = 0; name && i < length_without_bytes(name); i++, column++)
        putchar(name[i] == '_' ? ' ' : name[i]);
    if (name)
        printf(":%*s", column < 28 ? 28 - column : 1, "");
}

static void begin_value(struct printer *printer, const char *name)
{
    if (printer->json) {
        if (printer->depth)
            printf("%s\n%*s", printer->first ? "" : ",", 2 * printer->depth, "");
        if (name) {
            put_quoted(name);
            fputs(": ", stdout);
        }
    } else {
        put_label(printer, name);
    }
    printer->first = false;
}

static void end_value(const struct printer *printer)
{
    if (!printer->json || printer->depth == 0)
        putchar('\n');
}

void print_open(struct printer *printer, const char *name, silt_kind kind)
{
    if (printer->json) {
        begin_value(printer, name);
        putchar(kind == SILT_LIST ? '[' : '{');
    } else if (name) {
        printf("%*s", 2 * printer->depth - 2, "");
        for (; *name; name++)
            putchar(*name == '_' ? ' ' : *name);
        puts(":");
    } else if (!printer->first) {
        putchar('\n');
    }
    printer->in_list[printer->depth++] = kind == SILT_LIST;
    printer->first = true;
}

void print_close(struct printer *printer)
{
    printer->depth--;
    if (printer->json) {
        if (!printer->first)
            printf("\n%*s", 2 * printer->depth, "");
        putchar(printer->in_list[printer->depth] ? ']' : '}');
        end_value(printer);
    }
    printer->first = false;
}

static void put_number(const struct printer *printer, double number)
{
    if (!printer->json) {
        printf(number == floor(number) && fabs(number) < 1e15 ? "%.0f" : "%.6g", number);
        return;
    }
    char digits[32];
    snprintf(digits, sizeof digits, "%.15g", number);
    if (strtod(digits, NULL) != number)
        snprintf(digits, sizeof digits, "%.17g", number);
    fputs(isfinite(number) ? digits : "null", stdout);
}

void print_number(struct printer *printer, const char *name, double number)
{
    static const char *const units[] = {"bytes", "kB", "MB", "GB", "TB"};
    begin_value(printer, name);
    if (!printer->json && name && name[length_without_bytes(name)]) {
        int unit = 0;
        for (; unit < 4 && number >= 999.5; unit++)
            number /= 1000;
        printf("%.3g %s", number, units[unit]);
    } else {
        put_number(printer, number);
    }
    end_value(printer);
}

void print_boolean(struct printer *printer, const char *name, bool value)
{
    static const char *const words[2][2] = {{"no", "yes"}, {"false", "true"}};
    begin_value(printer, name);
    fputs(words[printer->json][value], stdout);
    end_value(printer);
}

void print_text(struct printer *printer, const char *name, const char *text)
{
    begin_value(printer, name);
    if (printer->json)
        put_quoted(text);
    else
        fputs(text, stdout);
    end_value(printer);
}

// In text, a list of numbers or single words goes on one line. False for any other list.
static bool print_on_one_line(struct printer *printer, const char *name, const silt_report *list)
{
    const silt_report *first = silt_report_item(list, 0);
    if (printer->json || silt_report_kind(first) == SILT_MAP ||
        strchr(silt_report_text(first), ' '))
        return false;
    begin_value(printer, name);
    for (size_t i = 0; i < silt_report_count(list); i++) {
        const silt_report *item = silt_report_item(list, i);
        printf("%s%s", i ? ", " : "", silt_report_text(item));
        if (silt_report_kind(item) == SILT_NUMBER)
            put_number(printer, silt_report_number(item));
    }
    puts(first ? "" : "none");
    return true;
}

void print_members(struct printer *printer, const silt_report *report)
{
    for (size_t i = 0; i < silt_report_count(report); i++) {
        const silt_report *item = silt_report_item(report, i);
        print_report(printer, silt_report_kind(report) == SILT_MAP ? silt_report_name(item) : NULL,
                     item);
    }
}

void print_report(struct printer *printer, const char *name, const silt_report *report)
{
    const silt_kind kind = silt_report_kind(report);
    if (kind == SILT_TEXT) {
        print_text(printer, name, silt_report_text(report));
    } else if (kind == SILT_BOOLEAN) {
        print_boolean(printer, name, silt_report_number(report) != 0);
    } else if (kind == SILT_MAP ||
               (kind == SILT_LIST && !print_on_one_line(printer, name, report))) {
        print_open(printer, name, kind);
        print_members(printer, report);
        print_close(printer);
    } else if (kind != SILT_LIST) {
        print_number(printer, name, silt_report_number(report));
    }
}
