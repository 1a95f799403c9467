// Joins the pieces that `connect` finds near each other.
#include "geometry/connect.h"
#include "pieces/network.h"
#include "scene/schema.h"

static const double SEARCH_RADII = 3;
static const double ADJACENT_REACH = 1.25;

// The grains of some pieces, in the world.
struct search {
    bool *chosen; // by piece
    size_t *grains;
    double *position;
    double *normal;
    double *radius;
    uint32_t *piece;
    struct connections found;
};

static silt_status choose(const struct network *network, const tree *names, bool *chosen,
                          silt_error *error)
{
    const struct workshop *workshop = network->workshop;
    const struct provenance_of_piece *origins = workshop->origins.items;
    for (const char *word = names->text; *(word += strspn(word, " "));) {
        const size_t length = strcspn(word, " ");
        bool any = false;
        for (size_t p = 0; p < workshop->pieces.count; p++)
            if (network_is_within(network->pieces[p].name, word, length) ||
                network_is_within(workshop_entry(workshop, origins[p].entry)->name, word, length))
                any = chosen[p] = true;
        if (!any) {
            const char *name = shelf_print(workshop->plan->shelf, "%.*s", (int)length, word);
            return name ? network_refuse_piece(network, names, name, error) : FAIL_MEMORY(error);
        }
        word += length;
    }
    return SILT_OK;
}

// What the search has found: two grains, or two pieces, and which copy of the second.
struct meeting {
    uint32_t ends[2];
    double laps[3];
};

static int compare_meetings(const void *first, const void *second)
{
    const struct meeting *a = first;
    const struct meeting *b = second;
    int order = a->ends[0] != b->ends[0] ? COMPARE(a->ends[0], b->ends[0])
                                         : COMPARE(a->ends[1], b->ends[1]);
    for (int axis = 0; axis < 3 && !order; axis++)
        order = COMPARE(a->laps[axis], b->laps[axis]);
    return order;
}

static silt_status join_found(const struct network *network, const struct search *search,
                              bool centres, int law, silt_error *error)
{
    const bool periodic = model_is_periodic(&network->workshop->plan->model);
    struct list meetings = {0};
    for (size_t k = 0; k < search->found.count; k++) {
        const uint32_t *pair = search->found.pairs[k];
        struct meeting meeting = {{pair[0], pair[1]}};
        if (periodic)
            network_laps_between(network, search->position + 3 * (size_t)pair[0],
                                 search->position + 3 * (size_t)pair[1], meeting.laps);
        for (int end = 0; end < 2 && centres && periodic; end++)
            meeting.ends[end] = search->piece[pair[end]];
        if (centres || search->piece[pair[0]] != search->piece[pair[1]])
            list_add(&meetings, &meeting, sizeof meeting);
    }
    list_sort(&meetings, sizeof(struct meeting), compare_meetings);
    for (size_t k = 0; k < meetings.count; k++) {
        const struct meeting *meeting = ITEMS(meetings, struct meeting) + k;
        if (k > 0 && compare_meetings(meeting - 1, meeting) == 0)
            continue;
        struct found ends[2];
        for (int end = 0; end < 2; end++) {
            const uint32_t at = meeting->ends[end];
            ends[end] = centres ? network_on_piece(network, at, SIZE_MAX)
                                : network_on_piece(network, search->piece[at], search->grains[at]);
        }
        network_add(network, ends, meeting->laps, law,
                    vector_length(meeting->laps) > 0 ? network->across
                                                     : &network->workshop->constraints);
    }
    free(meetings.items);
    return meetings.failed ? FAIL_MEMORY(error) : SILT_OK;
}

static silt_status search_pieces(const struct network *network, struct connect_keys *keys, int law,
                                 struct search *search, silt_error *error)
{
    struct workshop *workshop = network->workshop;
    memset(search->chosen, !keys->pieces, workshop->pieces.count * sizeof(bool));
    for (size_t k = 0; k < value_count(keys->pieces); k++)
        TRY(choose(network, value_item(keys->pieces, k), search->chosen, error));
    size_t count = 0;
    double largest = 0;
    for (size_t p = 0; p < workshop->pieces.count; p++) {
        for (size_t k = 0; k < network->pieces[p].grain_count && search->chosen[p]; k++, count++) {
            const size_t grain = search->grains[count] = network->pieces[p].first_grain + k;
            memcpy(search->position + 3 * count, network_on_piece(network, p, grain).point,
                   3 * sizeof(double));
            turn_vector(network->states[p].orient, ITEMS(workshop->normals, double) + 3 * grain,
                        search->normal + 3 * count);
            search->radius[count] =
                ITEMS(workshop->grains, struct piece_grain)[grain].radius *
                ITEMS(workshop->origins, struct provenance_of_piece)[p].slimming;
            search->piece[count] = (uint32_t)p;
            largest = fmax(largest, search->radius[count]);
        }
    }
    if (count)
        keys->search_radius = given_or(keys->search_radius, keys->mode == CONNECT_ADJACENT_POINTS
                                                                ? ADJACENT_REACH
                                                                : SEARCH_RADII * largest);
    // Which copies of two pieces meet is known only from their points.
    const bool centres = keys->mode == CONNECT_SURFACE_POINTS;
    const bool periodic = model_is_periodic(&workshop->plan->model);
    const struct connect_rule rule = {
        centres && periodic ? CONNECT_POINTS : keys->mode, given_or(keys->search_radius, 1),
        (size_t)keys->max_search_points, (size_t)given_or(keys->max_connections, 0),
        keys->uniform_radius};
    TRY(connect_neighbors(&rule,
                          &(struct connect_points){count, search->position, search->normal,
                                                   search->radius, search->piece,
                                                   workshop->plan->model.space},
                          &search->found, error));
    const size_t before = workshop->constraints.count + network->across->count;
    TRY(join_found(network, search, centres, law, error));
    if (workshop->constraints.count + network->across->count == before)
        document_warn(
            workshop->plan->warnings, keys->node,
            "no two of these pieces are near enough to connect; try a larger 'search_radius'");
    return SILT_OK;
}

silt_status network_connect(const struct network *network, struct connect_keys *keys, int law,
                            silt_error *error)
{
    const size_t grains = network->workshop->grains.count;
    struct search search = {allocate(network->workshop->pieces.count, sizeof(bool)),
                            allocate(grains, sizeof(size_t)),
                            allocate(3 * grains, sizeof(double)),
                            allocate(3 * grains, sizeof(double)),
                            allocate(grains, sizeof(double)),
                            allocate(grains, sizeof(uint32_t))};
    const silt_status status = search.chosen && search.grains && search.position && search.normal &&
                                       search.radius && search.piece
                                   ? search_pieces(network, keys, law, &search, error)
                                   : FAIL_MEMORY(error);
    free(search.chosen);
    free(search.grains);
    free(search.position);
    free(search.normal);
    free(search.radius);
    free(search.piece);
    free(search.found.pairs);
    return status;
}
