// Ties constraints to their anchors.
#include "pieces/network.h"

#include "scene/schema.h"

static const double PACE =
    0.05; // grain radii a step: about the fastest that contacts are sized for

struct named {
    const char *name;
    size_t piece;
};

static int compare_names(const void *first, const void *second)
{
    return strcmp(((const struct named *)first)->name, ((const struct named *)second)->name);
}

static int compare_named(const void *first, const void *second)
{
    const int order = compare_names(first, second);
    return order ? order
                 : COMPARE(((const struct named *)first)->piece,
                           ((const struct named *)second)->piece);
}

static silt_status sort_names(const struct network *network, silt_error *error)
{
    const size_t count = network->workshop->pieces.count;
    const struct provenance_of_piece *origins = network->workshop->origins.items;
    for (size_t p = 0; p < count; p++)
        network->names[p] = (struct named){network->pieces[p].name, p};
    qsort(network->names, count, sizeof *network->names, compare_named);
    for (const struct named *named = network->names + 1; named < network->names + count; named++)
        if (compare_names(named - 1, named) == 0)
            return REJECT(document_key(origins[named->piece].node, "name"), error,
                          "there is already a piece named '%s', on line %u", named->name,
                          origins[named[-1].piece].node->origin.line);
    return SILT_OK;
}

bool network_is_within(const char *name, const char *word, size_t length)
{
    return strncmp(name, word, length) == 0 && (name[length] == '\0' || name[length] == '/');
}

silt_status network_refuse_piece(const struct network *network, const tree *node, const char *name,
                                 silt_error *error)
{
    const struct workshop *workshop = network->workshop;
    for (size_t k = 0; k < workshop->harvests.count; k++) {
        const char *harvest = ITEMS(workshop->harvests, struct harvest)[k].name;
        if (network_is_within(name, harvest, strlen(harvest)))
            return REJECT(node, error,
                          "'%s' does not exist until the run makes it, so nothing can be tied to "
                          "it; take the fragments from an earlier run's frame instead",
                          name);
    }
    const char *names[9] = {0};
    for (size_t p = 0; p < workshop->pieces.count; p++) {
        if (network_is_within(network->pieces[p].name, name, strlen(name)))
            return REJECT(node, error, "'%s' is several pieces; name one, such as '%s'", name,
                          network->pieces[p].name);
        if (workshop->pieces.count < LENGTH(names))
            names[p] = network->pieces[p].name;
    }
    struct text hint = {0};
    if (names[0])
        text_add_suggestion(&hint, name, names);
    document_complain(node, error, "no piece is named '%s'%s%s", name, names[0] ? "; " : "",
                      text_string(&hint));
    text_free(&hint);
    return SILT_BAD_INPUT;
}

static void fix_in(const struct piece_state *state, const double *position, struct found *found)
{
    if (position) {
        vector_subtract(position, state->position, found->anchor.offset);
        turn_vector_back(state->orient, found->anchor.offset, found->anchor.offset);
    }
    memcpy(found->anchor.start, state->orient, sizeof found->anchor.start);
    piece_arm(state, found->anchor.offset, found->point);
    for (int axis = 0; axis < 3; axis++)
        found->point[axis] += state->position[axis];
}

struct found network_on_piece(const struct network *network, size_t p, size_t grain)
{
    struct found found = {{grain == SIZE_MAX ? ANCHOR_OFFSET : ANCHOR_POINT, (int)p}};
    if (grain != SIZE_MAX)
        memcpy(found.anchor.offset,
               ITEMS(network->workshop->grains, struct piece_grain)[grain].place,
               sizeof found.anchor.offset);
    fix_in(&network->states[p], NULL, &found);
    return found;
}

static silt_status find_on_piece(const struct network *network, const struct anchor_keys *keys,
                                 struct found *found, silt_error *error)
{
    const struct named *named =
        bsearch(&(struct named){keys->piece}, network->names, network->workshop->pieces.count,
                sizeof *named, compare_names);
    if (!named)
        return network_refuse_piece(network, document_key(keys->node, "piece"), keys->piece, error);
    const struct piece *piece = &network->pieces[named->piece];
    const struct mesh *mesh =
        &ITEMS(network->workshop->shapes, struct piece_shape)[piece->shape].mesh;
    if (keys->point >= (double)piece->grain_count)
        return REJECT(document_key(keys->node, "point"), error,
                      "'%s' has %zu grains, numbered from 0", piece->name, piece->grain_count);
    if (keys->vertex >= (double)mesh->vertex_count)
        return REJECT(document_key(keys->node, "vertex"), error,
                      "'%s' has %zu vertices, numbered from 0", piece->name, mesh->vertex_count);
    *found =
        network_on_piece(network, named->piece,
                         given(keys->point) ? piece->first_grain + (size_t)keys->point : SIZE_MAX);
    if (given(keys->vertex)) {
        found->anchor.kind = ANCHOR_POINT;
        matrix_apply(&piece->matrix, mesh->vertices + 3 * (size_t)keys->vertex,
                     found->anchor.offset);
    } else if (given(keys->offset[0])) {
        matrix_apply(&piece->matrix, keys->offset, found->anchor.offset);
    }
    fix_in(&network->states[named->piece], given(keys->position[0]) ? keys->position : NULL, found);
    return SILT_OK;
}

static silt_status find_on_joint(const struct workshop *workshop, const struct anchor_keys *keys,
                                 struct found *found, silt_error *error)
{
    const struct joint_keys *joints = workshop->scene->joints.items;
    size_t joint = 0;
    while (joint < workshop->scene->joints.count && strcmp(joints[joint].name, keys->joint) != 0)
        joint++;
    if (joint == workshop->scene->joints.count)
        return REJECT(document_key(keys->node, "joint"), error, "no joint is named '%s'",
                      keys->joint);
    const struct path_pose pose =
        path_pose_at(&(struct rig){.paths = workshop->paths.items}, (int)joint, 0, 0);
    struct piece_state state;
    piece_follow(NULL, &pose, &state);
    found->anchor = (struct constraint_anchor){ANCHOR_JOINT, (int)joint};
    if (given(keys->offset[0]))
        memcpy(found->anchor.offset, keys->offset, sizeof found->anchor.offset);
    fix_in(&state, given(keys->position[0]) ? keys->position : NULL, found);
    return SILT_OK;
}

// The pieces' own grains have yet to join the first batch.
static silt_status find_particle(struct workshop *workshop, const struct anchor_keys *keys,
                                 struct found *found, silt_error *error)
{
    const struct particles *particles = &workshop->plan->batches->particles;
    if (keys->particle >= (double)particles->count)
        return REJECT(document_key(keys->node, "particle"), error,
                      "there is no particle %.0f at the start: the emitters give %zu, numbered "
                      "from 0",
                      keys->particle, particles->count);
    const size_t i = (size_t)keys->particle;
    double *mark = particles_row(particles, FIELD_PIECE_GRAIN, i);
    if (!given(*mark))
        *mark = TIE_OF_GRAIN((double)workshop->tie_count++);
    found->anchor = (struct constraint_anchor){ANCHOR_PARTICLE, (int)i, grain_tie(particles, i),
                                               .start = {0, 0, 0, 1}};
    memcpy(found->point, particles_row(particles, FIELD_POSITION, i), sizeof found->point);
    return SILT_OK;
}

static struct found in_world(const double point[3])
{
    return (struct found){{ANCHOR_WORLD, -1, 0, {point[0], point[1], point[2]}, {0, 0, 0, 1}},
                          {point[0], point[1], point[2]}};
}

static silt_status find_anchor(const struct network *network, const struct anchor_keys *keys,
                               struct found *found, silt_error *error)
{
    const int carriers = !!keys->piece + !!keys->joint + given(keys->particle);
    const int on_shape = given(keys->vertex) + given(keys->point);
    const int places = given(keys->position[0]) + given(keys->offset[0]) + on_shape;
    if (carriers > 1)
        return REJECT(keys->node, error, "give one of 'piece', 'joint' and 'particle'");
    if (places > 1)
        return REJECT(keys->node, error, "give one of 'position', 'offset', 'vertex' and 'point'");
    if (on_shape && !keys->piece)
        return REJECT(keys->node, error, "only a piece has vertices and points; give 'piece'");
    if (places && given(keys->particle))
        return REJECT(keys->node, error, "an anchor on a particle is always at its centre");
    if (keys->piece)
        return find_on_piece(network, keys, found, error);
    if (keys->joint)
        return find_on_joint(network->workshop, keys, found, error);
    if (given(keys->particle))
        return find_particle(network->workshop, keys, found, error);
    if (!given(keys->position[0]))
        return REJECT(keys->node, error,
                      "give 'piece', 'joint' or 'particle', or a 'position' in the world");
    *found = in_world(keys->position);
    return SILT_OK;
}

void network_laps_between(const struct network *network, const double to[3], const double from[3],
                          double laps[3])
{
    const double *period = network->workshop->plan->model.space.period;
    for (int axis = 0; axis < 3; axis++) {
        const double periods = period[axis] > 0 ? (to[axis] - from[axis]) / period[axis] : 0;
        laps[axis] = fabs(periods) > 0.5 + 1e-9 ? round(periods) : 0;
    }
}

void network_add(const struct network *network, const struct found ends[2], const double laps[3],
                 int law, struct list *constraints)
{
    const struct workshop *workshop = network->workshop;
    struct constraint constraint = {
        {ends[0].anchor, ends[1].anchor}, .law = law, .pace = INFINITY, .patience = 1};
    for (int axis = 0; axis < 3; axis++) {
        constraint.laps[axis] = laps[axis];
        constraint.gap[axis] = ends[0].point[axis] - ends[1].point[axis] -
                               laps[axis] * workshop->plan->model.space.period[axis];
    }
    for (const struct found *end = ends; end < ends + 2; end++)
        if (end->anchor.kind == ANCHOR_OFFSET || end->anchor.kind == ANCHOR_POINT)
            constraint.pace = fmin(
                constraint.pace,
                PACE * ITEMS(workshop->grains,
                             struct piece_grain)[network->pieces[end->anchor.index].first_grain]
                           .radius);
    // Two anchors that are meant to meet differ by the rounding of their transforms.
    if (vector_length(constraint.gap) <=
        1e-9 * (vector_length(ends[0].anchor.offset) + vector_length(ends[1].anchor.offset)))
        memset(constraint.gap, 0, sizeof constraint.gap);
    list_add(constraints, &constraint, sizeof constraint);
}

static silt_status add_pairing(const struct network *network, const tree *node,
                               const struct anchor_keys *from, const struct anchor_keys *to,
                               int law, silt_error *error)
{
    struct found ends[2] = {0};
    TRY(find_anchor(network, from, &ends[0], error));
    ends[1] = in_world(ends[0].point);
    if (to->node)
        TRY(find_anchor(network, to, &ends[1], error));
    bool on_pieces[2];
    bool on_particle = false;
    for (int end = 0; end < 2; end++) {
        const enum anchor_kind kind = ends[end].anchor.kind;
        on_pieces[end] = kind == ANCHOR_OFFSET || kind == ANCHOR_POINT;
        on_particle |= kind == ANCHOR_PARTICLE;
    }
    if (!on_pieces[0] && !on_pieces[1])
        return REJECT(node, error, "neither anchor is on a piece");
    if (on_pieces[0] && on_pieces[1] && ends[0].anchor.index == ends[1].anchor.index)
        return REJECT(node, error, "both anchors are on '%s'", from->piece);
    const struct constraint_law *laws = network->workshop->laws.items;
    for (int stage = law; stage >= 0 && on_particle; stage = laws[stage].next)
        if (laws[stage].holding != HOLDING_POSITION)
            return REJECT(node, error,
                          "a particle does not turn, so only a hard constraint or a spring that "
                          "holds `position` can be tied to one");
    double laps[3];
    network_laps_between(network, ends[0].point, ends[1].point, laps);
    network_add(network, ends, laps, law, &network->workshop->constraints);
    return SILT_OK;
}

static silt_status add_entry(const struct network *network, struct constraint_keys *entry, int law,
                             silt_error *error)
{
    if (entry->to.node && !entry->from.node)
        return REJECT(entry->node, error, "the key 'from' is missing");
    if (!entry->from.node && !entry->each.count && !entry->connect.node && !entry->name)
        return REJECT(entry->node, error, "give 'from', 'each' or 'connect'");
    if (entry->from.node)
        TRY(add_pairing(network, entry->node, &entry->from, &entry->to, law, error));
    for (size_t k = 0; k < entry->each.count; k++) {
        const struct pairing_keys *pairing = (const struct pairing_keys *)entry->each.items + k;
        int own = law;
        TRY(laws_override(network->workshop, entry, pairing, &own, error));
        TRY(add_pairing(network, pairing->node, &pairing->from, &pairing->to, own, error));
    }
    return entry->connect.node ? network_connect(network, &entry->connect, law, error) : SILT_OK;
}

silt_status network_compile(struct workshop *workshop, silt_error *error)
{
    struct list across = {0};
    const struct network network = {workshop, workshop->pieces.items, workshop->states.items,
                                    allocate(workshop->pieces.count + 1, sizeof(struct named)),
                                    &across};
    silt_status status = network.names ? sort_names(&network, error) : FAIL_MEMORY(error);
    if (status == SILT_OK)
        status = laws_compile(workshop, error);
    for (size_t k = 0; k < workshop->scene->constraints.count && status == SILT_OK; k++)
        status =
            add_entry(&network, (struct constraint_keys *)workshop->scene->constraints.items + k,
                      (int)k, error);
    for (size_t k = 0; k < across.count; k++)
        list_add(&workshop->constraints, ITEMS(across, struct constraint) + k,
                 sizeof(struct constraint));
    free(across.items);
    free(network.names);
    return status == SILT_OK && (workshop->constraints.failed || across.failed) ? FAIL_MEMORY(error)
                                                                                : status;
}
