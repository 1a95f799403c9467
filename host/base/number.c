// Numbers to and from text. A call to the C library switches its thread to the C locale and back.
#include "base/number.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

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

// digits × 10^exponent
struct decimal {
    uint64_t digits;
    int64_t exponent;
    bool exact; // no digit was left out
};

// Eight digits are a byte each of one word, and neighbours are joined in pairs, three times over.
static inline bool read_eight(const char *text, uint64_t *number)
{
    const uint64_t ones = 0x0101010101010101;
    uint64_t word = 0;
    memcpy(&word, text, sizeof word);
    word ^= '0' * ones;
    if (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ || (word | (word + 6 * ones)) & 0xf0 * ones)
        return false;
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
    *number = (word * 10000 + (word >> 32)) & 0xffffffff;
    return true;
}

static inline const char *scan_digits(const char *next, const char *end, struct decimal *decimal)
{
    uint64_t digits = decimal->digits;
    for (uint64_t eight; end - next >= 8 && digits < 100000000000 && read_eight(next, &eight);
         next += 8)
        digits = 100000000 * digits + eight;
    for (; next < end && *next >= '0' && *next <= '9'; next++) {
        if (digits < UINT64_MAX / 10)
            digits = 10 * digits + (uint64_t)(*next - '0');
        else
            decimal->exact = false;
    }
    decimal->digits = digits;
    return next;
}

// Returns the number's end, or NULL.
static const char *scan(const char *next, const char *end, struct decimal *decimal)
{
    const char *whole = next + ((*next == '+') | (*next == '-'));
    next = scan_digits(whole, end, decimal);
    const bool has_whole = next > whole;
    if (next < end && *next == '.') {
        const char *fraction = next + 1;
        next = scan_digits(fraction, end, decimal);
        decimal->exponent = fraction - next;
    }
    if (!has_whole && decimal->exponent == 0)
        return NULL;
    if (next == end || (*next != 'e' && *next != 'E'))
        return next;
    const bool negative = ++next < end && *next == '-';
    const char *first = next + (negative || (next < end && *next == '+'));
    struct decimal power = {0};
    next = scan_digits(first, end, &power);
    if (power.digits < 10000)
        decimal->exponent += (negative ? -1 : 1) * (int64_t)power.digits;
    else
        decimal->exact = false;
    return next > first ? next : NULL;
}

// A long double holds the digits and the power exactly, so their product is rounded once. Rounding
// that to a double is then right, unless it lies halfway between two.
static bool convert_quickly(const struct decimal *decimal, double *value)
{
    static const long double powers[] = {1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,
                                         1e7L,  1e8L,  1e9L,  1e10L, 1e11L, 1e12L, 1e13L,
                                         1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L, 1e20L,
                                         1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};
    const size_t power = (size_t)llabs(decimal->exponent);
    if ((LDBL_MANT_DIG != 64 && LDBL_MANT_DIG != 113) || !decimal->exact || power >= LENGTH(powers))
        return false;
    if (FLT_EVAL_METHOD == 0 && decimal->digits >> DBL_MANT_DIG == 0 && power <= 22) {
        const double few = (double)(int64_t)decimal->digits; // a double holds both of these too
        *value = decimal->exponent < 0 ? few / (double)powers[power] : few * (double)powers[power];
        return true;
    }
    const long double digits = decimal->digits;
    const long double wide =
        decimal->exponent < 0 ? digits / powers[power] : digits * powers[power];
    *value = (double)wide;
    const long double mirrored = wide + (wide - *value);
    return wide == *value || mirrored != (double)mirrored;
}

static bool convert_slowly(const char *text, size_t length, double *value)
{
    char *copy = strndup(text, length);
    if (!copy)
        return false;
    const locale_t previous = enter_c_locale();
    *value = strtod(copy, NULL);
    leave_c_locale(previous);
    free(copy);
    return isfinite(*value);
}

// strtod alone would also take "nan", "inf" and hexadecimal, and takes several times as long.
const char *number_parse_start(const char *text, const char *end, double *value)
{
    struct decimal decimal = {.exact = true};
    const char *after = text < end ? scan(text, end, &decimal) : NULL;
    if (!after)
        return NULL;
    if (!convert_quickly(&decimal, value))
        return convert_slowly(text, (size_t)(after - text), value) ? after : NULL;
    *value *= 1 - 2 * (*text == '-'); // signs come at random, and a branch would mispredict
    return after;
}

bool number_parse_part(const char *text, size_t length, double *value)
{
    return length > 0 && number_parse_start(text, text + length, value) == text + length;
}

bool number_parse(const char *text, double *value)
{
    return number_parse_part(text, strlen(text), value);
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
