// Compiles what constraints do: a law for each entry, and one more for each that overrides it.
#include "pieces/internal.h"
#include "scene/schema.h"

static const struct constraint_keys *entries_of(const struct workshop *workshop)
{
    return workshop->scene->constraints.items;
}

// The first entry of that name, or -1.
static int find_entry(const struct workshop *workshop, const char *name)
{
    for (size_t k = 0; k < workshop->scene->constraints.count; k++)
        if (entries_of(workshop)[k].name && strcmp(entries_of(workshop)[k].name, name) == 0)
            return (int)k;
    return -1;
}

static silt_status check_law(const tree *node, int type, const struct law_keys *keys,
                             silt_error *error)
{
    const bool directed = keys->condof == 1 || keys->condof == 2;
    if (given(keys->condir[0]) && !isnormal(vector_length(keys->condir)))
        return REJECT(document_key(node, "condir"), error,
                      "'condir' needs a direction, and cannot be zero");
    if (directed && !given(keys->condir[0]))
        return REJECT(document_key(node, "condof"), error, "give 'condir': %s",
                      keys->condof == 1 ? "the normal of the free plane" : "the free axis");
    if (keys->strength < 0 && keys->strength != -1)
        return REJECT(document_key(node, "strength"), error,
                      "expected an impulse of at least 0, or -1 for never");
    if (type == CONSTRAINT_SPRING && keys->holds != HOLDING_ROTATION && !given(keys->stiffness))
        return REJECT(node, error, "a spring that holds a position needs 'stiffness'");
    if (type == CONSTRAINT_SPRING && keys->holds != HOLDING_POSITION &&
        !given(keys->angular_stiffness))
        return REJECT(node, error, "a spring that holds a rotation needs 'angular_stiffness'");
    return SILT_OK;
}

// Not for an entry with `each`, whose constraints may give what it lacks.
static void warn_of_idle_keys(const struct workshop *workshop, const tree *node,
                              const struct law_keys *keys)
{
    if (tree_find(node, "each"))
        return;
    if (tree_find(node, "condir") && !tree_find(node, "condof") && keys->condof == 3)
        document_warn(
            workshop->plan->warnings, tree_find(node, "condir"),
            "this has no effect unless 'condof' is 1 or 2: all three directions are held");
    const tree *limit =
        tree_find(node, keys->holds == HOLDING_POSITION ? "break_torque" : "break_force");
    if (limit && keys->holds != HOLDING_ALL)
        document_warn(workshop->plan->warnings, limit,
                      "this can never be passed, since the constraint holds only `%s`",
                      keys->holds == HOLDING_POSITION ? "position" : "rotation");
}

static silt_status add_law(struct workshop *workshop, const tree *node, int type,
                           const struct law_keys *keys, silt_error *error)
{
    TRY(check_law(node, type, keys, error));
    warn_of_idle_keys(workshop, node, keys);
    struct constraint_law law = {
        .kind = type,
        .holding = type == CONSTRAINT_GLUE ? HOLDING_ALL : keys->holds,
        .condof = (int)given_or(keys->condof, 3),
        .condir = {0, 0, 1},
        .rest = given_or(keys->rest, -1),
        .stiffness = given_or(keys->stiffness, 0),
        .damping = given_or(keys->damping, 0),
        .angular_stiffness = given_or(keys->angular_stiffness, 0),
        .angular_damping = given_or(keys->angular_damping, 0),
        .limits = {given_or(keys->break_force, INFINITY), given_or(keys->break_distance, INFINITY),
                   given_or(keys->break_torque, INFINITY), given_or(keys->break_angle, INFINITY),
                   keys->strength >= 0 ? keys->strength : INFINITY},
        .half_life = given_or(keys->half_life, 1),
        .propagation = given_or(keys->propagation, 0),
        .rounds = (int)given_or(keys->propagation_rounds, 0),
        .next = keys->next ? find_entry(workshop, keys->next) : -1,
    };
    if (keys->next && law.next < 0)
        return REJECT(document_key(node, "next"), error, "no constraint is named '%s'", keys->next);
    if (given(keys->condir[0])) {
        memcpy(law.condir, keys->condir, sizeof law.condir);
        vector_normalize(law.condir);
    }
    list_add(&workshop->laws, &law, sizeof law);
    return workshop->laws.failed ? FAIL_MEMORY(error) : SILT_OK;
}

silt_status laws_compile(struct workshop *workshop, silt_error *error)
{
    const struct constraint_keys *entries = entries_of(workshop);
    const size_t count = workshop->scene->constraints.count;
    for (size_t k = 0; k < count; k++) {
        const int first = entries[k].name ? find_entry(workshop, entries[k].name) : (int)k;
        if (first != (int)k)
            return REJECT(document_key(entries[k].node, "name"), error,
                          "there is already a constraint named '%s', on line %u", entries[k].name,
                          entries[first].node->origin.line);
        TRY(add_law(workshop, entries[k].node, entries[k].type, &entries[k].law, error));
    }
    const struct constraint_law *laws = workshop->laws.items;
    for (size_t k = 0; k < count; k++) {
        size_t length = 0;
        for (int law = (int)k; law >= 0; law = laws[law].next)
            if (++length > count)
                return REJECT(document_key(entries[k].node, "next"), error,
                              "these constraints hand over to each other in a circle");
    }
    return SILT_OK;
}

static size_t size_of_value(const struct key *key)
{
    if (key->type == KEY_CHOICE)
        return sizeof(int);
    if (key->type == KEY_NAME)
        return sizeof(const char *);
    return (key->type == KEY_VECTOR ? 3 : 1) * sizeof(double);
}

silt_status laws_override(struct workshop *workshop, const struct constraint_keys *entry,
                          const struct pairing_keys *pairing, int *law, silt_error *error)
{
    struct law_keys keys = entry->law;
    bool overridden = false;
    for (const struct key *key = CONSTRAINT_BLOCK.keys; key->name; key++) {
        const tree *node = tree_find(pairing->node, key->name);
        if (!node || key->offset < offsetof(struct constraint_keys, law))
            continue;
        if (!key_applies(&CONSTRAINT_BLOCK, key, entry))
            return REJECT(node, error, "a constraint of type %s has no '%s'",
                          CONSTRAINT_BLOCK.keys->choices[entry->type], key->name);
        const size_t offset = key->offset - offsetof(struct constraint_keys, law);
        memcpy((char *)&keys + offset, (const char *)&pairing->law + offset, size_of_value(key));
        overridden = true;
    }
    if (!overridden)
        return SILT_OK;
    *law = (int)workshop->laws.count;
    return add_law(workshop, pairing->node, entry->type, &keys, error);
}
