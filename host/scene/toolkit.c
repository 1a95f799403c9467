// Compiles the force fields and links, and numbers the particles and keyframes that they name.
#include "scene/wiring.h"

silt_status wiring_add_dial(struct wiring *wiring, const struct track *track,
                            struct dimension dimension, uint32_t *dial, silt_error *error)
{
    struct dial added = {.dimension = dimension};
    TRY(plan_keep_track(wiring->plan->shelf, track, &added.track, error));
    *dial = (uint32_t)wiring->dials.count;
    list_add(&wiring->dials, &added, sizeof added);
    return wiring->dials.failed ? FAIL_MEMORY(error) : SILT_OK;
}

silt_status wiring_node(struct wiring *wiring, struct member member, uint32_t *node,
                        silt_error *error)
{
    TRY(particles_add_field(&member.batch->particles, FIELD_NODE, 1, error));
    double *number = particles_row(&member.batch->particles, FIELD_NODE, member.row);
    if (!given(*number)) {
        list_add(&wiring->holds, &(bool){false}, sizeof(bool));
        *number = (double)wiring->holds.count;
    }
    *node = (uint32_t)*number - 1;
    return wiring->holds.failed ? FAIL_MEMORY(error) : SILT_OK;
}

silt_status wiring_list_groups(const struct wiring *wiring, const tree *names, struct list *members,
                               silt_error *error)
{
    uint32_t bits = 0;
    TRY(groups_find(names, &wiring->plan->model, &bits, error));
    FOR_PARTICLES (wiring->plan) {
        if (!((uint32_t)*particles_row(particles, FIELD_GROUPS, i) & bits))
            continue;
        if (batch->streamed)
            return REJECT(names, error,
                          "emitters.%zu streams into this group, and a stream's particles cannot "
                          "be linked or be sources",
                          batch->emitter);
        list_add(members, &(struct member){(struct batch *)batch, i}, sizeof(struct member));
    }
    return members->failed ? FAIL_MEMORY(error) : SILT_OK;
}

struct member wiring_first_of(const struct wiring *wiring, size_t emitter)
{
    const struct plan *plan = wiring->plan;
    for (size_t k = 1; k < plan->batch_count; k++)
        if (plan->batches[k].emitter == emitter)
            return (struct member){&plan->batches[k], 0};
    return (struct member){
        plan->batches, ((const struct emitter *)wiring->scene->emitters.items)[emitter].first_row};
}

static silt_status wire(struct wiring *wiring, silt_error *error)
{
    const struct description *scene = wiring->scene;
    uint32_t zero = 0;
    TRY(wiring_add_dial(wiring, &(struct track){0}, (struct dimension){0}, &zero, error));
    for (size_t k = 0; k < scene->emitters.count; k++)
        TRY(linkages_link(wiring, k, error));
    for (size_t k = 0; k < scene->links.count; k++)
        TRY(links_compile(wiring, (const struct link_keys *)scene->links.items + k, error));
    return forces_compile(wiring, error);
}

static const void *keep(struct shelf *shelf, struct list *list, size_t *count, bool *failed)
{
    const void *items = list->items ? shelf_keep(shelf, list->items) : NULL;
    *failed |= list->failed || (list->items && !items);
    *count = list->count;
    return items;
}

silt_status toolkit_compile(struct description *scene, struct plan *plan, silt_error *error)
{
    struct toolkit *toolkit = &plan->model.toolkit;
    struct wiring wiring = {scene, plan};
    const silt_status status = wire(&wiring, error);
    bool failed = false;
    toolkit->dials = keep(plan->shelf, &wiring.dials, &toolkit->dial_count, &failed);
    toolkit->laws = keep(plan->shelf, &wiring.laws, &toolkit->law_count, &failed);
    toolkit->links = keep(plan->shelf, &wiring.links, &toolkit->link_count, &failed);
    toolkit->node_count = wiring.holds.count;
    free(wiring.holds.items);
    return status == SILT_OK && failed ? FAIL_MEMORY(error) : status;
}

static bool has_shape_from_connections(const struct plan *plan)
{
    FOR_PARTICLES (plan)
        for (enum field field = FIELD_DRAGNORMAL; field <= FIELD_DRAGTANGENT; field++)
            if (given_or(*particles_get(particles, field, i), 1) != 1)
                return true;
    return false;
}

void toolkit_add_fields(struct plan *plan, bool used[FIELD_COUNT], bool hidden[FIELD_COUNT])
{
    struct toolkit *toolkit = &plan->model.toolkit;
    for (size_t k = 0; k < plan->batch_count; k++)
        used[FIELD_AGE] |= plan->batches[k].streamed;
    used[FIELD_AGE] |= used[FIELD_LIFE];
    used[FIELD_ORIENT] |= toolkit_has(toolkit, FORCES(SPIN) | FORCES(ALIGN));
    hidden[FIELD_FORCE] = toolkit_pushes(toolkit);
    hidden[FIELD_AIRRESIST] = toolkit_has(toolkit, FORCES(WIND));
    hidden[FIELD_CARRIED] = toolkit_has(toolkit, FORCES(ORBIT));
    for (size_t k = 0; k < toolkit->force_count; k++)
        for (int field = 0; field < FIELD_COUNT && toolkit->forces[k].code.text; field++)
            hidden[field] |= field_is_readable(field) &&
                             code_mentions(&toolkit->forces[k].code, FIELDS[field].name);
    toolkit->framed = (used[FIELD_AIRRESIST] || hidden[FIELD_AIRRESIST]) &&
                      (toolkit->link_count || plan->model.needs.bonds) &&
                      has_shape_from_connections(plan);
}
