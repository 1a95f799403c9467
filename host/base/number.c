// Numbers to and from text. Each call switches its own thread to the C locale and back.
#include "base/number.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static locale_t enter_c_locale(void)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain ? uselocale(plain) : (locale_t)0;
}

static void leave_c_locale(locale_t previous)
{
    if (previous)
        freelocale(uselocale(previous));
}

bool number_parse(const char *text, double *value)
{
    // strtod alone would also take "nan", "inf" and hexadecimal.
    if (!*text || text[strspn(text, "0123456789+-.eE")])
        return false;
    const locale_t previous = enter_c_locale();
    char *end = NULL;
    *value = strtod(text, &end);
    leave_c_locale(previous);
    return !*end && isfinite(*value);
}

struct number_text number_format(double value)
{
    struct number_text text;
    const locale_t previous = enter_c_locale();
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text.digits, sizeof text.digits, "%.*g", digits, value);
        if (strtod(text.digits, NULL) == value)
            break;
    }
    leave_c_locale(previous);
    // YAML 1.1 readers take "1e-05" for a string, and "1.0e-05" for a number.
    char *exponent = strchr(text.digits, 'e');
    if (exponent && !strchr(text.digits, '.')) {
        memmove(exponent + 2, exponent, strlen(exponent) + 1);
        exponent[0] = '.';
        exponent[1] = '0';
    }
    return text;
}
