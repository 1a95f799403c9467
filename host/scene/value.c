// Reads single values from a document, and says what was expected when they are wrong.
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/number.h"
#include "scene/schema.h"

silt_status value_expected(const tree *node, const char *what, const char *detail,
                           silt_error *error)
{
    if (node->kind == SILT_TEXT)
        return REJECT(node, error, "expected %s%s, but found '%.80s'", what, detail, node->text);
    if (node->kind == SILT_LIST)
        return REJECT(node, error, "expected %s%s, but found a list of %zu", what, detail,
                      node->count);
    return REJECT(node, error, "expected %s%s, but found %s", what, detail,
                  node->kind == SILT_MAP ? "a map" : "nothing");
}

silt_status value_unknown_key(const tree *node, const char *const *names, silt_error *error)
{
    struct text message = {0};
    document_locate(&message, node, node->name_origin);
    text_add(&message, "unknown key; ");
    if (strstr(node->name, "\xc2\xa0"))
        text_add(&message, "it has no-break spaces, which YAML does not take for spaces");
    else if (node->kind == SILT_NOTHING && number_parse(node->name, &(double){0}))
        text_add(&message, "if it follows a decimal comma, write a point instead");
    else
        text_add_suggestion(&message, node->name, names);
    error_set(error, "%s", text_string(&message));
    text_free(&message);
    return SILT_BAD_INPUT;
}

static silt_status read_number(const tree *node, const char *what, bool whole, struct bounds bounds,
                               double *value, silt_error *error)
{
    if (node->kind != SILT_TEXT || !number_parse(node->text, value) ||
        !bounds_hold(bounds, *value) || (whole && *value != floor(*value)))
        return value_expected(node, what, bounds_describe(bounds).words, error);
    return SILT_OK;
}

static silt_status read_numbers(const tree *node, size_t count, bool whole, struct bounds bounds,
                                double *values, silt_error *error)
{
    static const char *const lists[] = {
        [2] = "a number or [low, high]", [3] = "a list of 3 numbers", [4] = "a list of 4 numbers"};
    if (node->kind != SILT_LIST || node->count != count)
        return value_expected(node, lists[count], "", error);
    for (size_t i = 0; i < count; i++)
        TRY(read_number(node->children[i], whole ? "a whole number" : "a number", whole, bounds,
                        &values[i], error));
    return SILT_OK;
}

static silt_status read_wet_dry(const struct key *key, const tree *node, double values[2],
                                silt_error *error)
{
    static const char *const names[] = {[WET] = "wet", [DRY] = "dry", NULL};
    if (node->kind != SILT_MAP) {
        TRY(read_number(node, "{wet, dry} or a number", false, key->bounds, &values[WET], error));
        values[DRY] = values[WET];
        return SILT_OK;
    }
    for (size_t i = 0; i < node->count; i++) {
        const int which = text_index(node->children[i]->name, names);
        if (which < 0)
            return value_unknown_key(node->children[i], names, error);
        TRY(read_number(node->children[i], "a number", false, key->bounds, &values[which], error));
    }
    return node->count ? SILT_OK : REJECT(node, error, "expected both 'wet' and 'dry'");
}

static silt_status read_range(const tree *node, struct bounds bounds, double range[2],
                              silt_error *error)
{
    if (node->kind != SILT_LIST) {
        TRY(read_number(node, "a number", false, bounds, &range[0], error));
        range[1] = range[0];
        return SILT_OK;
    }
    TRY(read_numbers(node, 2, false, bounds, range, error));
    if (range[0] > range[1])
        return REJECT(node, error, "expected [low, high], but the first is the greater");
    return SILT_OK;
}

static silt_status read_points(const struct key *key, const tree *node, struct items *points,
                               silt_error *error)
{
    if (node->kind != SILT_LIST || node->count == 0)
        return value_expected(node, "a list of points", "", error);
    *points = (struct items){allocate(3 * node->count, sizeof(double)), node->count};
    if (!points->items)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < node->count; i++)
        TRY(read_numbers(node->children[i], 3, false, key->bounds, (double *)points->items + 3 * i,
                         error));
    return SILT_OK;
}

static silt_status read_boolean(const tree *node, int *value, silt_error *error)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; i < LENGTH(words) && node->kind == SILT_TEXT; i++) {
        if (strcasecmp(node->text, words[i]) == 0) {
            *value = (int)(i % 2);
            return SILT_OK;
        }
    }
    return value_expected(node, "true or false", "", error);
}

static silt_status read_choice(const tree *node, const char *const *names, int *value,
                               silt_error *error)
{
    *value = node->kind == SILT_TEXT ? text_index(node->text, names) : -1;
    if (*value >= 0)
        return SILT_OK;
    struct text hint = {0};
    if (node->kind == SILT_TEXT) {
        text_add_suggestion(&hint, node->text, names);
        document_complain(node, error, "unknown value '%.80s'; %s", node->text, text_string(&hint));
    } else {
        text_add_choices(&hint, names);
        value_expected(node, text_string(&hint), "", error);
    }
    text_free(&hint);
    return SILT_BAD_INPUT;
}

static silt_status read_set(const struct key *key, const tree *node, struct name_set *set,
                            silt_error *error)
{
    const char *fields[FIELD_COUNT + 1];
    field_names(TRAIT_OUTPUT, fields);
    const char *const *names = key->type == KEY_FIELDS ? fields : key->choices;
    if (node->kind != SILT_LIST)
        return value_expected(node, "a list of names", "", error);
    set->present = true;
    for (size_t i = 0; i < node->count; i++) {
        const tree *item = node->children[i];
        int bit = -1;
        if (key->type == KEY_FIELDS && item->kind == SILT_TEXT)
            bit = field_find(item->text, TRAIT_OUTPUT);
        if (bit < 0)
            TRY(read_choice(item, names, &bit, error));
        set->bits |= UINT64_C(1) << bit;
    }
    return SILT_OK;
}

static silt_status read_path(const tree *node, const char *folder, char **path, silt_error *error)
{
    if (node->kind != SILT_TEXT || !*node->text)
        return value_expected(node, "a path", "", error);
    struct text joined = {0};
    if (*node->text != '/')
        text_add(&joined, "%s/", folder);
    text_add(&joined, "%s", node->text);
    *path = joined.data;
    return joined.failed ? FAIL_MEMORY(error) : SILT_OK;
}

silt_status value_read(const struct key *key, const tree *node, const char *folder, void *value,
                       silt_error *error)
{
    const bool automatic = key->fallback && strcmp(key->fallback, "auto") == 0;
    switch (key->type) {
    case KEY_NUMBER:
        if (automatic && node->kind == SILT_TEXT && strcmp(node->text, "auto") == 0)
            return SILT_OK;
        return read_number(node, automatic ? "auto or a number" : "a number", false, key->bounds,
                           value, error);
    case KEY_INTEGER:
        return read_number(node, "a whole number", true, key->bounds, value, error);
    case KEY_VECTOR:
    case KEY_INTEGERS:
        return read_numbers(node, 3, key->type == KEY_INTEGERS, key->bounds, value, error);
    case KEY_WET_DRY:
        return read_wet_dry(key, node, value, error);
    case KEY_RANGE:
        return read_range(node, key->bounds, value, error);
    case KEY_POINTS:
        return read_points(key, node, value, error);
    case KEY_INDICES:
        return value_read_indices(node, value, error);
    case KEY_NAMES:
        return value_read_names(node, value, error);
    case KEY_PARAMETERS:
        return value_read_parameters(node, value, error);
    case KEY_TRACK:
    case KEY_VECTOR_TRACK:
        return value_read_track(key, node, value, error);
    case KEY_BOOLEAN:
        return read_boolean(node, value, error);
    case KEY_CHOICE:
        return read_choice(node, key->choices, value, error);
    case KEY_CHOICES:
    case KEY_FIELDS:
        return read_set(key, node, value, error);
    case KEY_PATH:
        return read_path(node, folder, value, error);
    default:
        *(const char **)value = node->text;
        return node->kind == SILT_TEXT ? SILT_OK : value_expected(node, "a name", "", error);
    }
}

silt_status value_read_attribute(enum field field, const tree *node, double value[FIELD_WIDEST],
                                 silt_error *error)
{
    const struct field_info *info = &FIELDS[field];
    if (field == FIELD_STOPPED) {
        int flag = 0;
        const bool digit =
            node->kind == SILT_TEXT && (!strcmp(node->text, "0") || !strcmp(node->text, "1"));
        if (!digit)
            TRY(read_boolean(node, &flag, error));
        value[0] = value[1] = digit ? *node->text - '0' : flag;
        return SILT_OK;
    }
    if (info->width == 1)
        return read_range(node, info->bounds, value, error);
    TRY(read_numbers(node, (size_t)info->width, false, info->bounds, value, error));
    if (field == FIELD_ORIENT && !value[0] && !value[1] && !value[2] && !value[3])
        return REJECT(node, error, "a quaternion of zeros is no rotation; [0, 0, 0, 1] is none");
    return SILT_OK;
}

void value_clear(const struct key *key, void *value)
{
    static const size_t numbers[KEY_NAMED + 1] = {[KEY_NUMBER] = 1,
                                                  [KEY_INTEGER] = 1,
                                                  [KEY_VECTOR] = 3,
                                                  [KEY_INTEGERS] = 3,
                                                  [KEY_WET_DRY] = 2,
                                                  [KEY_RANGE] = 2,
                                                  [KEY_ATTRIBUTES] =
                                                      sizeof(struct attributes) / sizeof(double)};
    for (size_t i = 0; i < numbers[key->type]; i++)
        ((double *)value)[i] = NAN;
    if (key->type == KEY_CHOICE)
        *(int *)value = -1;
}
