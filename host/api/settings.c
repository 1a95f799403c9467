// Reads settings from pairs of a name and a value.
#include "api/settings.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/number.h"
#include "store/series.h"

enum {
    MOST_SETTINGS = 32
};

// Reads the number before the next separator, and moves on to that separator.
static bool take_number(const char **text, const char *separators, double *value)
{
    char word[64];
    *text += strspn(*text, " ");
    const size_t length = strcspn(*text, separators);
    snprintf(word, sizeof word, "%.*s", (int)length, *text);
    *text += length;
    return length < sizeof word && number_parse(word, value);
}

static bool read_numbers(const struct setting *setting, const char *text, double *values)
{
    for (int k = 0; k < setting->count; k++) {
        text += k > 0 && *text;
        if (!take_number(&text, setting->type == SETTING_WHOLE ? "x," : ",", &values[k]) ||
            values[k] < setting->least || values[k] > setting->most ||
            (setting->type == SETTING_WHOLE && values[k] != floor(values[k])))
            return false;
    }
    return !*text;
}

static bool take_frame(const char **text, int64_t *number)
{
    double value = 0;
    if (!take_number(text, ":", &value) || value != floor(value) || fabs(value) > 1e15)
        return false;
    *number = (int64_t)value;
    return true;
}

static bool read_frame(const char *text, struct frame_range *range)
{
    *range = (struct frame_range){.stride = 1};
    const bool valid = take_frame(&text, &range->first) && !*text;
    range->last = range->first;
    return valid;
}

// "all", or FIRST:LAST:STRIDE with any part left out.
static bool read_frames(const char *text, struct frame_range *range)
{
    *range = (struct frame_range){INT64_MIN, -1, 1, true};
    if (strcmp(text, "all") == 0)
        return true;
    if (!strchr(text, ':'))
        return false;
    int64_t *const parts[] = {&range->first, &range->last, &range->stride};
    for (int k = 0; k < 3; k++) {
        text += k > 0 && *text;
        if (*text && *text != ':' && !take_frame(&text, parts[k]))
            return false;
    }
    return !*text && range->stride > 0;
}

static bool read_value(const struct setting *setting, const char *text, void *value)
{
    switch (setting->type) {
    case SETTING_FLAG:
        *(bool *)value = strcmp(text, "true") == 0;
        return *(bool *)value || strcmp(text, "false") == 0;
    case SETTING_TEXT:
        *(const char **)value = text;
        return true;
    case SETTING_FRAME:
        return read_frame(text, value);
    case SETTING_FRAMES:
        return read_frames(text, value);
    default:
        return read_numbers(setting, text, value);
    }
}

static silt_status refuse_name(const char *name, const char *const *names, silt_error *error)
{
    struct text hint = {0};
    text_add_suggestion(&hint, name, names);
    error_set(error, "there is no setting '%s'; %s", name, text_string(&hint));
    text_free(&hint);
    return SILT_BAD_INPUT;
}

silt_status settings_read(const struct setting *table, const char *const *pairs, void *values,
                          silt_error *error)
{
    const char *names[MOST_SETTINGS + 1] = {0};
    bool given[MOST_SETTINGS] = {0};
    for (int i = 0; i < MOST_SETTINGS && table[i].name; i++)
        names[i] = table[i].name;
    for (; pairs && *pairs; pairs += 2) {
        const int index = text_index(pairs[0], names);
        if (index < 0)
            return refuse_name(pairs[0], names, error);
        const struct setting *setting = &table[index];
        for (int i = 0; names[i]; i++)
            if (given[i] && i != index && table[i].offset == setting->offset)
                return FAIL(error, SILT_BAD_INPUT, "give --%s or --%s, not both", names[i],
                            setting->name);
        given[index] = true;
        if (!pairs[1] || !read_value(setting, pairs[1], (char *)values + setting->offset))
            return FAIL(error, SILT_BAD_INPUT, "--%s takes %s, not '%s'", setting->name,
                        setting->expected, pairs[1] ? pairs[1] : "");
    }
    return SILT_OK;
}
