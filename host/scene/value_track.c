// Reads a value that may be keyframed: as it is, or as {keys: [[time, value], ...], interpolation,
// loop}.
#include "base/memory.h"
#include "scene/schema.h"

const char *const INTERPOLATION_NAMES[] = {"step", "linear", "smooth", NULL};

static silt_status read_plain(const struct key *key, const tree *node, struct keyframe *keyframe,
                              silt_error *error)
{
    const struct key plain = {.type = key->type == KEY_TRACK ? KEY_NUMBER : KEY_VECTOR,
                              .bounds = key->bounds};
    return value_read(&plain, node, "", keyframe->value, error);
}

static silt_status read_keyframes(const struct key *key, const tree *list, struct keyframe *keys,
                                  silt_error *error)
{
    for (size_t i = 0; i < list->count; i++) {
        const tree *pair = list->children[i];
        if (pair->kind != SILT_LIST || pair->count != 2)
            return value_expected(pair, "[time, value]", "", error);
        TRY(value_read(&(struct key){.type = KEY_NUMBER}, pair->children[0], "", &keys[i].time,
                       error));
        if (i > 0 && keys[i].time <= keys[i - 1].time)
            return REJECT(pair->children[0], error, "each key must come later than the one before");
        TRY(read_plain(key, pair->children[1], &keys[i], error));
    }
    return SILT_OK;
}

static silt_status read_options(const tree *node, struct track *track, silt_error *error)
{
    static const char *const names[] = {"keys", "interpolation", "loop", NULL};
    for (size_t i = 0; i < node->count; i++) {
        const tree *child = node->children[i];
        const int which = text_index(child->name, names);
        if (which < 0)
            return value_unknown_key(child, names, error);
        if (which == 1)
            TRY(value_read(&(struct key){.type = KEY_CHOICE, .choices = INTERPOLATION_NAMES}, child,
                           "", &track->interpolation, error));
        if (which == 2)
            TRY(value_read(&(struct key){.type = KEY_BOOLEAN}, child, "", &track->loop, error));
    }
    return SILT_OK;
}

silt_status value_read_track(const struct key *key, const tree *node, struct track *track,
                             silt_error *error)
{
    const tree *list = tree_find(node, "keys");
    track->interpolation = INTERPOLATION_LINEAR;
    if (node->kind == SILT_MAP) {
        TRY(read_options(node, track, error));
        if (!list || list->kind != SILT_LIST || list->count == 0)
            return value_expected(list ? list : node, "'keys' with a list of [time, value]", "",
                                  error);
    }
    track->count = list ? list->count : 1;
    track->keys = allocate(track->count, sizeof *track->keys);
    if (!track->keys)
        return FAIL_MEMORY(error);
    return list ? read_keyframes(key, list, track->keys, error)
                : read_plain(key, node, track->keys, error);
}
