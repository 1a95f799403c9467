// Compiles a scene to a plan.
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/number.h"
#include "pieces/pieces.h"
#include "scene/sameness.h"
#include "scene/schema.h"
#include "scene/stages.h"

static const double RUNAWAY_FACTOR = 8;

// First of all, since a newer scene may well have keys that are unknown here.
static silt_status check_version(const tree *root, silt_error *error)
{
    const tree *node = tree_find(root, "silt");
    double version = 0;
    if (node && node->kind == SILT_TEXT && number_parse(node->text, &version) &&
        version > SCENE_VERSION)
        return REJECT(node, error, "this scene is format version %s, and this silt reads up to %d",
                      node->text, SCENE_VERSION);
    return SILT_OK;
}

static silt_status add_default_material(struct items *materials, silt_error *error)
{
    free(materials->items);
    materials->items = allocate(1, sizeof(struct material));
    if (!materials->items)
        return FAIL_MEMORY(error);
    materials->count = 1;
    return schema_read(&MATERIAL_BLOCK, NULL, "", materials->items, error);
}

static silt_status link_materials(struct description *scene, silt_error *error)
{
    if (scene->materials.count > MOST_MATERIALS)
        return REJECT(document_key(scene->node, "materials"), error,
                      "a scene may have at most %d materials", MOST_MATERIALS);
    if (scene->materials.count == 0)
        TRY(add_default_material(&scene->materials, error));
    const char *names[MOST_MATERIALS + 1] = {0};
    for (size_t i = 0; i < scene->materials.count; i++)
        names[i] = material_name((const struct material *)scene->materials.items + i);

    struct emitter *emitters = scene->emitters.items;
    for (struct emitter *emitter = emitters; emitter < emitters + scene->emitters.count;
         emitter++) {
        if (!emitter->material && scene->materials.count > 1 && emitter->type == EMITTER_FILE)
            continue; // the file says
        if (!emitter->material && scene->materials.count > 1)
            return REJECT(emitter->node, error,
                          "the key 'material' is missing, and there are several");
        const struct key key = {.type = KEY_CHOICE, .choices = names};
        if (emitter->material)
            TRY(value_read(&key, tree_find(emitter->node, "material"), "", &emitter->species,
                           error));
        emitter->material = names[emitter->species];
    }
    return SILT_OK;
}

static silt_status relax_batches(const struct description *scene, struct plan *plan,
                                 silt_error *error)
{
    plan->model.relaxes_overlaps = scene->relax_overlaps;
    for (const struct batch *batch = plan->batches; batch < plan->batches + plan->batch_count;
         batch++)
        if (!batch->clear && !batch->streamed)
            TRY(overlap_relax(&plan->model, batch->at, &batch->particles, 0, error));
    return SILT_OK;
}

// A sound step changes a speed by a small part of the fastest impact's. Nothing bounds what an
// attractor, a container, an orbit or a custom force can give.
static void prepare_watch(const struct description *scene, struct plan *plan, double safe_step)
{
    struct model *model = &plan->model;
    const double steady = vector_length(model->gravity) + plan->driven_acceleration;
    model->runaway_kick = toolkit_has(&model->toolkit, FORCES(ATTRACTOR) | FORCES(CONTAINER) |
                                                           FORCES(ORBIT) | FORCES(CUSTOM))
                              ? INFINITY
                              : RUNAWAY_FACTOR * (plan->top_speed + steady * model->dt);
    plan->safe_step = safe_step;
    plan->length_in_steps = given(scene->time.steps);
    plan->frames_in_steps = given(scene->time.frame_every);
}

static silt_status compile(const silt_scene *source, struct description *scene, struct plan *plan,
                           silt_error *error)
{
    TRY(check_version(source->root, error));
    TRY(schema_read(&SCENE_BLOCK, source->root, source->folder, scene, error));
    if (!given(scene->time.steps) && !given(scene->time.duration))
        return REJECT(scene->time.node, error, "give 'duration' or 'steps'");
    scene->packing = given_or(scene->packing, plan->earlier_packing ? plan->earlier_packing : 2);
    TRY(link_materials(scene, error));
    presets_begin(scene);
    TRY(setting_compile(scene, &plan->model, error));
    TRY(pieces_shape(scene, plan, error));
    TRY(colliders_compile(scene, plan, error));
    TRY(groups_name(scene, plan, error));
    TRY(population_emit(scene, plan, error));
    TRY(toolkit_compile(scene, plan, error));
    TRY(presets_scale(scene, plan, error));
    TRY(pieces_emit(scene, plan, error));
    TRY(materials_compile(scene, plan, error));
    TRY(pieces_coat(scene, plan, error));
    TRY(inherited_settle(scene, plan, error));
    TRY(relax_batches(scene, plan, error));
    TRY(population_compile(scene, plan, error));
    double safe_step = 0;
    TRY(stability_compile(scene, plan, &safe_step, error));
    TRY(timing_compile(scene, plan, safe_step, error));
    TRY(streams_compile(scene, plan, error));
    advice_give(scene, plan);
    prepare_watch(scene, plan, safe_step);
    pieces_launch(plan);

    struct text text = {0};
    schema_write(&SCENE_BLOCK, scene, &text);
    plan->text = text.data;
    struct text inputs = {0};
    sameness_list_files(scene, plan->files);
    sameness_sum_files(plan->files, &inputs);
    plan->inputs = inputs.data ? inputs.data : strdup("");
    return text.failed || inputs.failed || !plan->inputs || plan->warnings->incomplete ||
                   plan->files->incomplete
               ? FAIL_MEMORY(error)
               : SILT_OK;
}

// A resolved scene names its files by where they were.
static void advise_on_moved_file(const struct description *scene, struct plan *plan,
                                 silt_error *error)
{
    sameness_list_files(scene, plan->files);
    for (size_t k = 0; k < plan->files->count; k++) {
        const tree *file = plan->files->children[k];
        if (access(file->text, F_OK) && strstr(error->message, file->text)) {
            error_set(error, "%s. If it has moved, add --set %s=NEW_PATH", error->message,
                      file->name);
            return;
        }
    }
}

silt_status plan_compile(const silt_scene *scene, struct plan *plan, silt_error *error)
{
    plan->warnings = tree_create(SILT_LIST);
    plan->shelf = shelf_create();
    plan->files = tree_create(SILT_MAP);
    if (!plan->warnings || !plan->shelf || !plan->files)
        return FAIL_MEMORY(error);
    struct description description = {0};
    const silt_status status = compile(scene, &description, plan, error);
    if (status == SILT_BAD_INPUT && error && strstr(error->message, strerror(ENOENT)))
        advise_on_moved_file(&description, plan, error);
    schema_release(&SCENE_BLOCK, &description);
    return status;
}

silt_status plan_copy(const struct plan *plan, struct plan *copy, silt_error *error)
{
    copy->model = plan->model;
    copy->safe_step = plan->safe_step;
    copy->top_speed = plan->top_speed;
    copy->driven_acceleration = plan->driven_acceleration;
    copy->length_in_steps = plan->length_in_steps;
    copy->frames_in_steps = plan->frames_in_steps;
    copy->shelf = shelf_share(plan->shelf);
    copy->text = strdup(plan->text);
    copy->inputs = strdup(plan->inputs);
    copy->batches = allocate(plan->batch_count, sizeof *copy->batches);
    copy->files = tree_create(SILT_MAP);
    for (size_t k = 0; k < plan->files->count; k++)
        tree_add_text(copy->files, plan->files->children[k]->name, plan->files->children[k]->text);
    if (!copy->text || !copy->inputs || !copy->batches || !copy->files || copy->files->incomplete)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < plan->batch_count; i++) {
        struct batch *batch = &copy->batches[copy->batch_count++];
        *batch = plan->batches[i];
        batch->particles = (struct particles){0};
        TRY(particles_append(&batch->particles, &plan->batches[i].particles, error));
    }
    return SILT_OK;
}

void plan_free(struct plan *plan)
{
    for (size_t i = 0; i < plan->batch_count; i++)
        particles_free(&plan->batches[i].particles);
    workshop_free(plan->workshop);
    free(plan->batches);
    free(plan->text);
    free(plan->inputs);
    shelf_release(plan->shelf);
    tree_free(plan->warnings);
    tree_free(plan->files);
}

silt_status plan_keep_track(struct shelf *shelf, const struct track *track, struct track *kept,
                            silt_error *error)
{
    *kept = *track;
    if (track->count == 0)
        return SILT_OK;
    kept->keys = shelf_copy(shelf, track->keys, track->count * sizeof *track->keys);
    return kept->keys ? SILT_OK : FAIL_MEMORY(error);
}
