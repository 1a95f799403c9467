// Gives a scene the values that an earlier run resolved for the keys that it leaves open.
#include "scene/choices.h"

#include <string.h>

#include "base/memory.h"

// A name of NULL stands for every item.
static const struct {
    const char *names[4];
    size_t depth;
} CHOSEN[] = {{{"time", "dt"}, 2},
              {{"materials", NULL, "modulus"}, 3},
              {{"pieces", NULL, "grain_radius"}, 3},
              {{"constraints", NULL, "connect", "search_radius"}, 4}};

static tree *copy_of(const tree *node)
{
    tree *copy = tree_create(node->kind);
    if (!copy)
        return NULL;
    copy->origin = node->origin;
    copy->name_origin = node->name_origin;
    copy->text = node->text ? strdup(node->text) : NULL;
    bool whole = copy->text || !node->text;
    for (size_t k = 0; k < node->count && whole; k++)
        whole = tree_attach(copy, node->children[k]->name, copy_of(node->children[k]));
    if (whole)
        return copy;
    tree_free(copy);
    return NULL;
}

// Whatever this fails to add, the comparison of the two scenes finds.
static void fill_in(tree *own, const tree *resolved, const char *const *names, size_t depth)
{
    for (size_t k = 0; own && own->kind == resolved->kind && k < resolved->count; k++) {
        const tree *theirs = resolved->children[k];
        if (*names && (!theirs->name || strcmp(*names, theirs->name) != 0))
            continue;
        tree *ours = theirs->name ? tree_find(own, theirs->name)
                                  : (k < own->count ? own->children[k] : NULL);
        if (ours && (ours->kind == SILT_NOTHING || (ours->text && !strcmp(ours->text, "auto")))) {
            tree_replace(ours, NULL);
            ours = NULL;
        }
        if (depth == 1 && !ours && theirs->text)
            tree_add_text(own, theirs->name, theirs->text);
        // A scene may leave out its only material.
        if (depth > 1 && !ours && theirs->name && theirs->kind == SILT_MAP &&
            (!names[1] || own->count == 0))
            ours = tree_add(own, theirs->name, SILT_MAP);
        if (depth > 1)
            fill_in(ours, theirs, names + 1, depth - 1);
    }
}

void choices_keep(const silt_scene *scene, const struct precedent *precedent, struct plan *plan,
                  bool *kept)
{
    int64_t finer = 1;
    *kept = false;
    if (!plan->model.needs.pieces || sameness_check(plan, precedent, &finer, NULL) == SILT_OK)
        return;
    silt_scene settled = {scene->name, scene->folder, copy_of(scene->root)};
    struct plan *other = allocate(1, sizeof *other);
    tree *resolved = NULL;
    silt_error ignored;
    if (other && settled.root &&
        document_parse(precedent->scene, (struct origin){scene->name}, &resolved, &ignored) ==
            SILT_OK) {
        for (size_t k = 0; k < LENGTH(CHOSEN); k++)
            fill_in(settled.root, resolved, CHOSEN[k].names, CHOSEN[k].depth);
        other->room = plan->room;
        other->earlier_packing = plan->earlier_packing;
        *kept = plan_compile(&settled, other, &ignored) == SILT_OK &&
                sameness_check(other, precedent, &finer, NULL) == SILT_OK;
        plan_free(*kept ? plan : other);
        if (*kept)
            *plan = *other;
    }
    free(other);
    tree_free(resolved);
    tree_free(settled.root);
}
