// Compiles springs, rods and pins.
#include "geometry/connect.h"
#include "import/table.h"
#include "scene/schema.h"
#include "scene/wiring.h"

struct link_law *links_last_law(const struct wiring *wiring)
{
    return (struct link_law *)wiring->laws.items + wiring->laws.count - 1;
}

silt_status links_add_law(struct wiring *wiring, enum link_kind kind,
                          const struct track amounts[AMOUNT_COUNT], const struct track *point,
                          silt_error *error)
{
    struct link_law law = {kind};
    for (int k = 0; k < AMOUNT_COUNT; k++) {
        if (amounts[k].count > 1)
            TRY(wiring_add_dial(wiring, &amounts[k], amount_dimension(kind, k),
                                &law.amounts[k].dial, error));
        else
            law.amounts[k].base =
                amounts[k].count ? amounts[k].keys->value[0] : -(k == AMOUNT_MAX_FORCE);
    }
    law.measured = amounts[AMOUNT_LENGTH].count == 0;
    if (point && point->count > 1)
        TRY(wiring_add_dial(wiring, point, (struct dimension){1, 0, 0}, &law.point_dial, error));
    else if (point)
        track_at(point, 0, law.point);
    list_add(&wiring->laws, &law, sizeof law);
    return wiring->laws.failed ? FAIL_MEMORY(error) : SILT_OK;
}

silt_status links_add_spring_law(struct wiring *wiring, const tree *node,
                                 const struct spring_keys *spring, const struct track *point,
                                 silt_error *error)
{
    if (spring->amounts[AMOUNT_STIFFNESS].count == 0)
        return REJECT(node, error, "the key 'stiffness' is missing");
    return links_add_law(wiring, spring->law, spring->amounts, point, error);
}

static silt_status add_link(struct wiring *wiring, struct link link, silt_error *error)
{
    link.law = (uint32_t)wiring->laws.count - 1;
    link.length = links_last_law(wiring)->measured ? link.length : 0;
    if (wiring->links.count == MOST_LINKS)
        return FAIL(error, SILT_BAD_INPUT, "a scene may have at most %d links", MOST_LINKS);
    list_add(&wiring->links, &link, sizeof link);
    return wiring->links.failed ? FAIL_MEMORY(error) : SILT_OK;
}

silt_status links_join(struct wiring *wiring, struct member first, struct member second,
                       silt_error *error)
{
    struct link link = {.length = space_distance(&wiring->plan->model.space, member_position(first),
                                                 member_position(second))};
    TRY(wiring_node(wiring, first, &link.nodes[0], error));
    TRY(wiring_node(wiring, second, &link.nodes[1], error));
    return add_link(wiring, link, error);
}

silt_status links_check_rod(const struct wiring *wiring, const tree *node, double length,
                            silt_error *error)
{
    const double *period = wiring->plan->model.space.period;
    for (int axis = 0; axis < 3; axis++)
        if (period[axis] > 0 && length >= period[axis] / 2)
            return REJECT(node, error,
                          "a rod of %g must be shorter than half of the period along %c", length,
                          'x' + axis);
    return SILT_OK;
}

silt_status links_check_translate(const tree *node, const struct track *translate,
                                  silt_error *error)
{
    return translate->count == 1
               ? REJECT(document_key(node, "translate"), error,
                        "pins and pivots follow only the changes in this, so it needs keyframes")
               : SILT_OK;
}

silt_status links_tether(struct wiring *wiring, const tree *node, struct member member,
                         silt_error *error)
{
    const struct link_law *law = links_last_law(wiring);
    const struct dial *dials = wiring->dials.items;
    double point[3];
    track_at(&dials[law->point_dial].track, member.batch->at, point);
    for (int axis = 0; axis < 3; axis++)
        point[axis] += law->point[axis];
    struct link link = {
        {0, NO_NODE},
        .length = space_distance(&wiring->plan->model.space, member_position(member), point)};
    TRY(wiring_node(wiring, member, &link.nodes[0], error));
    bool *held = (bool *)wiring->holds.items + link.nodes[0];
    if (law->kind >= LINK_ROD && *held)
        return REJECT(node, error,
                      "a particle can have only one rod or pin, and one of these has another");
    *held |= law->kind >= LINK_ROD;
    if (law->kind == LINK_ROD && link.length == 0)
        return REJECT(node, error, "a particle is born on its pivot; use a pin");
    if (law->kind == LINK_ROD && (track_jumps(&dials[law->point_dial].track) ||
                                  track_jumps(&dials[law->amounts[AMOUNT_LENGTH].dial].track)))
        return REJECT(node, error,
                      "a rod cannot jump; use `interpolation: linear` or `smooth`, and end a loop "
                      "where it starts");
    if (law->kind == LINK_ROD)
        TRY(links_check_rod(wiring, node, link.length, error));
    const struct amount length = law->amounts[AMOUNT_LENGTH];
    const double wanted = length.base + track_number(&dials[length.dial].track, member.batch->at);
    if (law->kind == LINK_ROD && !law->measured && fabs(wanted - link.length) > 1e-3 * wanted)
        return REJECT(document_key(node, "length"), error,
                      "the rod is %g long, but its particle is born %g from the pivot", wanted,
                      link.length);
    return add_link(wiring, link, error);
}

// The particles that a link's numbers count through.
struct roster {
    struct member first;
    size_t count;
    bool by_id;
};

static silt_status find_roster(const struct wiring *wiring, const struct link_keys *keys,
                               struct roster *roster, silt_error *error)
{
    struct batch *start = wiring->plan->batches;
    *roster = (struct roster){{start, 0}, start->particles.count, true};
    if (!given(keys->emitter))
        return SILT_OK;
    const tree *node = tree_find(keys->node, "emitter");
    if (keys->emitter >= (double)wiring->scene->emitters.count)
        return REJECT(node, error, "there is no such emitter: the scene has %zu, counted from 0",
                      wiring->scene->emitters.count);
    const struct emitter *emitter =
        (const struct emitter *)wiring->scene->emitters.items + (size_t)keys->emitter;
    if (emitter_streams(emitter) || emitter_drops(emitter) > 1)
        return REJECT(node, error, "only an emitter that fires once can be linked by number");
    *roster =
        (struct roster){wiring_first_of(wiring, (size_t)keys->emitter), emitter->row_count, false};
    return SILT_OK;
}

static bool look_up(const struct roster *roster, double index, struct member *member,
                    silt_error *cause)
{
    if (index >= 0 && index < (double)roster->count && index == floor(index)) {
        *member = (struct member){roster->first.batch, roster->first.row + (size_t)index};
        return true;
    }
    error_set(cause,
              roster->by_id ? "there is no particle %.15g: the scene starts with %zu, counted from "
                              "0. For those born later, name their 'emitter'"
                            : "there is no particle %.15g: the emitter gives %zu, counted from 0",
              index, roster->count);
    return false;
}

static silt_status list_members(const struct wiring *wiring, const struct link_keys *keys,
                                const struct roster *roster, struct list *members,
                                silt_error *error)
{
    if (keys->group && given(keys->emitter))
        return REJECT(keys->group, error, "give 'emitter' or 'group', not both");
    if (keys->group)
        return wiring_list_groups(wiring, keys->group, members, error);
    const bool all = keys->particles.count == 0;
    if (all && roster->by_id && keys->type != LINKS_NEIGHBORS)
        return REJECT(keys->node, error, "give 'particles', 'group' or 'emitter'");
    for (size_t k = 0; k < (all ? roster->count : keys->particles.count); k++) {
        struct member member;
        silt_error cause;
        if (!look_up(roster, all ? (double)k : ((const double *)keys->particles.items)[k], &member,
                     &cause))
            return REJECT(value_item(tree_find(keys->node, "particles"), k), error, "%s",
                          cause.message);
        list_add(members, &member, sizeof member);
    }
    return members->failed ? FAIL_MEMORY(error) : SILT_OK;
}

// After `a` and `b`, the columns are the amounts.
static const char *const COLUMNS[] = {"a", "b", "stiffness", "damping", "max_force", "rest", NULL};

static silt_status add_row(struct wiring *wiring, const struct roster *roster, struct link_law law,
                           bool stiff, const double *row, silt_error *cause)
{
    struct member ends[2];
    if (!look_up(roster, row[0], &ends[0], cause) || !look_up(roster, row[1], &ends[1], cause))
        return SILT_BAD_INPUT;
    if (row[0] == row[1])
        return FAIL(cause, SILT_BAD_INPUT, "particle %.0f is linked to itself", row[0]);
    if (!stiff && !given(row[2 + AMOUNT_STIFFNESS]))
        return FAIL(cause, SILT_BAD_INPUT, "this link has no stiffness; give a column, or the key");
    const struct link_law *last = links_last_law(wiring);
    bool same = last->measured == (law.measured &= !given(row[2 + AMOUNT_LENGTH]));
    for (int k = 0; k < AMOUNT_COUNT; k++) {
        if (row[2 + k] < 0)
            return FAIL(cause, SILT_BAD_INPUT, "'%s' must be at least 0", COLUMNS[2 + k]);
        if (given(row[2 + k]))
            law.amounts[k] = (struct amount){row[2 + k]};
        same &= law.amounts[k].base == last->amounts[k].base &&
                law.amounts[k].dial == last->amounts[k].dial;
    }
    if (!same)
        list_add(&wiring->laws, &law, sizeof law);
    return wiring->laws.failed ? FAIL_MEMORY(cause) : links_join(wiring, ends[0], ends[1], cause);
}

static silt_status add_file(struct wiring *wiring, const struct link_keys *keys,
                            const struct roster *roster, silt_error *error)
{
    TRY(links_add_law(wiring, keys->spring.law, keys->spring.amounts, NULL, error));
    const struct link_law law = *links_last_law(wiring);
    struct table table = {0};
    silt_error cause;
    silt_status status = table_read(keys->path, COLUMNS, 2, &table, wiring->plan->warnings, &cause);
    for (size_t k = 0; k < table.count && status == SILT_OK; k++) {
        status = add_row(wiring, roster, law, keys->spring.amounts[AMOUNT_STIFFNESS].count > 0,
                         table_row(&table, k), &cause);
        if (status != SILT_OK)
            error_set(&cause, "%s:%zu: %s", keys->path, table.lines[k], cause.message);
    }
    table_free(&table);
    if (status != SILT_OK)
        document_complain(document_key(keys->node, "path"), error, "%s", cause.message);
    return status;
}

static silt_status join_neighbors(struct wiring *wiring, const struct link_keys *keys,
                                  const struct member *members, size_t count, silt_error *error)
{
    double *places = allocate(4 * count, sizeof *places);
    if (!places)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        memcpy(places + 3 * i, member_position(members[i]), 3 * sizeof *places);
        places[3 * count + i] =
            *particles_row(&members[i].batch->particles, FIELD_RADIUS, members[i].row);
    }
    const struct connect_rule rule = {
        keys->mode, keys->search_radius, (size_t)given_or(keys->max_search_points, 0),
        (size_t)given_or(keys->max_connections, 0), keys->uniform_radius};
    struct connections found = {0};
    silt_status status =
        connect_neighbors(&rule,
                          &(struct connect_points){count, places, NULL, places + 3 * count, NULL,
                                                   wiring->plan->model.space},
                          &found, error);
    for (size_t k = 0; k < found.count && status == SILT_OK; k++)
        status = links_join(wiring, members[found.pairs[k][0]], members[found.pairs[k][1]], error);
    if (status == SILT_OK && found.count == 0)
        document_warn(wiring->plan->warnings, document_key(keys->node, "search_radius"),
                      "no two particles are near enough to be linked");
    free(found.pairs);
    free(places);
    return status;
}

static silt_status link_members(struct wiring *wiring, const struct link_keys *keys,
                                const struct member *members, size_t count, silt_error *error)
{
    if (keys->type == LINKS_PIN)
        TRY(links_check_translate(keys->node, &keys->point, error));
    if (keys->type == LINKS_ROD || keys->type == LINKS_PIN)
        TRY(links_add_law(wiring, keys->type == LINKS_ROD ? LINK_ROD : LINK_PIN,
                          keys->spring.amounts, &keys->point, error));
    else
        TRY(links_add_spring_law(wiring, keys->node, &keys->spring, &keys->point, error));
    if (keys->type == LINKS_NEIGHBORS)
        return join_neighbors(wiring, keys, members, count, error);
    const bool joined = keys->type == LINKS_SPRING && keys->point.count == 0;
    const tree *node = document_key(keys->node, "particles");
    if (joined && count < 2)
        return REJECT(node, error, "a spring needs two particles, or one and a 'point'");
    for (size_t k = joined; k < count; k++) {
        if (joined && members[k].batch == members[k - 1].batch &&
            members[k].row == members[k - 1].row)
            return REJECT(node, error, "a particle is linked to itself");
        TRY(joined ? links_join(wiring, members[k - 1], members[k], error)
                   : links_tether(wiring, keys->node, members[k], error));
    }
    return SILT_OK;
}

silt_status links_compile(struct wiring *wiring, const struct link_keys *keys, silt_error *error)
{
    struct roster roster;
    TRY(find_roster(wiring, keys, &roster, error));
    if (keys->type == LINKS_FILE)
        return add_file(wiring, keys, &roster, error);
    struct list members = {0};
    silt_status status = list_members(wiring, keys, &roster, &members, error);
    if (status == SILT_OK)
        status = link_members(wiring, keys, members.items, members.count, error);
    free(members.items);
    return status;
}
