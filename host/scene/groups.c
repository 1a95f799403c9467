// Numbers the groups that emitters name, and finds them again.
#include <string.h>

#include "scene/schema.h"
#include "scene/stages.h"

static silt_status add_names(const tree *names, struct plan *plan, silt_error *error)
{
    const char **groups = plan->model.toolkit.groups;
    for (size_t i = 0; i < value_count(names); i++) {
        const tree *name = value_item(names, i);
        int count = 0;
        while (groups[count] && strcmp(groups[count], name->text) != 0)
            count++;
        if (count == MOST_GROUPS)
            return REJECT(name, error, "a scene may have at most %d groups", MOST_GROUPS);
        if (!groups[count])
            groups[count] = shelf_copy(plan->shelf, name->text, strlen(name->text) + 1);
        if (!groups[count])
            return FAIL_MEMORY(error);
    }
    return SILT_OK;
}

silt_status groups_name(const struct description *scene, struct plan *plan, silt_error *error)
{
    const struct emitter *emitters = scene->emitters.items;
    for (const struct emitter *emitter = emitters; emitter < emitters + scene->emitters.count;
         emitter++) {
        TRY(add_names(emitter->group, plan, error));
        for (size_t i = 0; i < emitter->points.count; i++)
            TRY(add_names(((const struct point *)emitter->points.items)[i].group, plan, error));
    }
    return SILT_OK;
}

silt_status groups_find(const tree *names, const struct model *model, uint32_t *bits,
                        silt_error *error)
{
    *bits = 0;
    for (size_t i = 0; i < value_count(names); i++) {
        const tree *name = value_item(names, i);
        const int group = text_index(name->text, model->toolkit.groups);
        if (group >= 0) {
            *bits |= 1U << group;
            continue;
        }
        struct text hint = {0};
        if (model->toolkit.groups[0])
            text_add_suggestion(&hint, name->text, model->toolkit.groups);
        else
            text_add(&hint, "give an emitter or a point the key 'group'");
        document_complain(name, error, "there is no group '%.80s'; %s", name->text,
                          text_string(&hint));
        text_free(&hint);
        return SILT_BAD_INPUT;
    }
    return SILT_OK;
}

silt_status groups_assign(const struct emitter *emitter, const struct model *model,
                          struct particles *particles, silt_error *error)
{
    if (!model->toolkit.groups[0])
        return SILT_OK;
    uint32_t shared = 0;
    TRY(groups_find(emitter->group, model, &shared, error));
    TRY(particles_add_field(particles, FIELD_GROUPS, 1, error));
    const struct point *points = emitter->points.items;
    for (size_t i = 0; i < particles->count; i++) {
        uint32_t own = 0;
        if (emitter->points.count)
            TRY(groups_find(points[i % emitter->points.count].group, model, &own, error));
        *particles_row(particles, FIELD_GROUPS, i) = shared | own;
    }
    return SILT_OK;
}
