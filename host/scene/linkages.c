// Gives chains, sheets and rows of pendulums their links.
#include "scene/wiring.h"

static struct member nth(struct member first, size_t index)
{
    return (struct member){first.batch, first.row + index};
}

static silt_status hang_pendulums(struct wiring *wiring, const struct emitter *emitter,
                                  struct member first, silt_error *error)
{
    const struct track amounts[AMOUNT_COUNT] = {[AMOUNT_DAMPING] = emitter->linkage.damping};
    const struct track *translate = &emitter->stream.translate;
    TRY(links_check_rod(wiring, emitter->node,
                        fmax(emitter->linkage.length, emitter->linkage.last_length), error));
    TRY(links_add_law(wiring, LINK_ROD, amounts, translate, error));
    struct link_law law = *links_last_law(wiring);
    double moved[3] = {0, 0, 0};
    if (law.point_dial)
        track_at(translate, emitter->at, moved);
    wiring->laws.count--;
    for (size_t i = 0; i < emitter->row_count; i++) {
        linkage_point(emitter, i, law.point);
        vector_subtract(law.point, moved, law.point);
        list_add(&wiring->laws, &law, sizeof law);
        TRY(wiring->laws.failed ? FAIL_MEMORY(error)
                                : links_tether(wiring, emitter->node, nth(first, i), error));
    }
    return SILT_OK;
}

static silt_status join_rows(struct wiring *wiring, const struct emitter *emitter,
                             struct member first, silt_error *error)
{
    const size_t count = (size_t)emitter->count;
    TRY(links_add_spring_law(wiring, emitter->linkage.spring.node, &emitter->linkage.spring, NULL,
                             error));
    for (size_t i = 0; i < emitter->row_count; i++) {
        if (i % count > 0)
            TRY(links_join(wiring, nth(first, i - 1), nth(first, i), error));
        if (i >= count)
            TRY(links_join(wiring, nth(first, i - count), nth(first, i), error));
        if (i % count > 0 && i >= count && emitter->linkage.diagonals) {
            TRY(links_join(wiring, nth(first, i - count - 1), nth(first, i), error));
            TRY(links_join(wiring, nth(first, i - count), nth(first, i - 1), error));
        }
    }
    return SILT_OK;
}

static bool is_pinned(const struct emitter *emitter, size_t i)
{
    const double count = emitter->type == EMITTER_SHEET ? emitter->count : 1;
    const double row = floor((double)i / count);
    const double column = fmod((double)i, count);
    bool places[PINNED_CORNERS + 1] = {[PINNED_FIRST] = row == 0,
                                       [PINNED_LAST] =
                                           (row + 1) * count == (double)emitter->row_count,
                                       [PINNED_LEFT] = column == 0,
                                       [PINNED_RIGHT] = column == count - 1};
    places[PINNED_CORNERS] = (places[PINNED_FIRST] || places[PINNED_LAST]) &&
                             (places[PINNED_LEFT] || places[PINNED_RIGHT]);
    for (int place = 0; place <= PINNED_CORNERS; place++)
        if (places[place] && emitter->linkage.pin.bits >> place & 1)
            return true;
    return false;
}

silt_status linkages_link(struct wiring *wiring, size_t index, silt_error *error)
{
    const struct emitter *emitter = (const struct emitter *)wiring->scene->emitters.items + index;
    if (emitter->type < EMITTER_CHAIN)
        return SILT_OK;
    TRY(links_check_translate(emitter->node, &emitter->stream.translate, error));
    if (emitter->type == EMITTER_PENDULUMS)
        return hang_pendulums(wiring, emitter, wiring_first_of(wiring, index), error);

    if (emitter->linkage.diagonals && emitter->linkage.spring.amounts[AMOUNT_LENGTH].count)
        return REJECT(document_key(emitter->linkage.spring.node, "rest"), error,
                      "diagonals are longer than sides, so one length cannot suit both; give "
                      "`diagonals: false`");
    if (emitter->stream.translate.count && !emitter->linkage.pin.bits)
        return REJECT(document_key(emitter->node, "translate"), error,
                      "this moves the pins; give 'pin' too");
    const struct member first = wiring_first_of(wiring, index);
    TRY(join_rows(wiring, emitter, first, error));
    TRY(links_add_law(wiring, LINK_PIN, (const struct track[AMOUNT_COUNT]){{0}},
                      &emitter->stream.translate, error));
    for (size_t i = 0; i < emitter->row_count; i++)
        if (is_pinned(emitter, i))
            TRY(links_tether(wiring, emitter->node, nth(first, i), error));
    return SILT_OK;
}
