// Loads, changes and checks scenes.
#include <string.h>

#include "base/files.h"
#include "base/memory.h"
#include "pipeline/pipeline.h"
#include "scene/plan.h"
#include "store/checkpoint.h"

// Absolute, so that the resolved scene finds its files from anywhere.
static char *folder_of(const char *name)
{
    const char *slash = strrchr(name, '/');
    char *folder = slash ? strndup(name, (size_t)(slash - name) + 1) : strdup(".");
    char *absolute = folder ? realpath(folder, NULL) : NULL;
    if (!absolute)
        return folder;
    free(folder);
    return absolute;
}

static silt_status parse(silt_scene *scene, const char *text, const char *name, silt_error *error)
{
    scene->name = strdup(name);
    scene->folder = folder_of(name);
    if (!scene->name || !scene->folder)
        return FAIL_MEMORY(error);
    TRY(document_parse(text, (struct origin){scene->name, 1, 1}, &scene->root, error));
    if (scene->root->kind != SILT_MAP)
        return REJECT(scene->root, error,
                      "expected a scene: a map of keys, starting with `silt: 1`");
    return SILT_OK;
}

silt_status silt_scene_parse(const char *text, const char *name, silt_scene **scene,
                             silt_error *error)
{
    *scene = allocate(1, sizeof **scene);
    const silt_status status =
        *scene ? parse(*scene, text, name ? name : "scene", error) : FAIL_MEMORY(error);
    if (status != SILT_OK) {
        silt_scene_free(*scene);
        *scene = NULL;
    }
    return status;
}

silt_status silt_scene_load(const char *path, silt_scene **scene, silt_error *error)
{
    *scene = NULL;
    struct text text = {0};
    silt_status status = file_read_text(path, &text, error);
    if (status == SILT_OK)
        status = silt_scene_parse(text_string(&text), path, scene, error);
    text_free(&text);
    return status;
}

silt_status silt_scene_set(silt_scene *scene, const char *key, const char *value, silt_error *error)
{
    return document_set(scene->root, key, value, error);
}

static void describe_plan(struct plan *plan, tree *root)
{
    const struct model *model = &plan->model;
    const struct schedule *schedule = &model->schedule;
    const double frames = (double)schedule_frame_count(schedule);
    double count = 0;
    double written = 0; // particles, summed over the frames
    for (const struct batch *batch = plan->batches; batch < plan->batches + plan->batch_count;
         batch++) {
        if (batch->step > schedule->steps)
            continue;
        count += (double)batch->particles.count;
        written += (double)batch->particles.count *
                   (frames - (double)schedule_frames_before(schedule, batch->step));
    }
    for (const struct stream *stream = model->toolkit.streams;
         stream < model->toolkit.streams + model->toolkit.stream_count; stream++) {
        const double duration = (double)schedule->steps * model->dt;
        count += stream_most_alive(stream, duration);
        written += frames *
                   (stream_most_alive(stream, duration) + stream_most_alive(stream, duration / 2)) /
                   2;
    }
    double host_values = 0;
    for (int field = 0; field < FIELD_COUNT; field++)
        host_values += model->width[field];
    tree_add_number(root, "particles", count);
    if (model->needs.pieces) {
        tree_add_number(root, "pieces", (double)model->pieces.rig.piece_count);
        tree_add_number(root, "constraints", (double)model->pieces.rig.constraint_count);
    }
    tree_add_number(root, "dt", model->dt);
    tree_add_number(root, "steps", (double)schedule->steps);
    tree_add_number(root, "duration", (double)schedule->steps * model->dt);
    tree_add_number(root, "frames", frames);
    tree_add_number(root, "device_memory_bytes", ceil(pipeline_estimate_memory(model)));
    tree_add_number(root, "host_memory_bytes", (8 * host_values + 12) * count);
    tree_add_number(
        root, "disk_bytes",
        ceil(frames * frame_estimate_bytes(model, written / frames, strlen(plan->text))));
    tree_add_number(
        root, "checkpoint_bytes",
        ceil(checkpoint_estimate_bytes(model, count) + pipeline_estimate_memory(model)));
    tree_attach(root, "warnings", plan->warnings);
    plan->warnings = NULL;
}

silt_status silt_scene_check(const silt_scene *scene, silt_report **report, silt_error *error)
{
    struct plan *plan = allocate(1, sizeof *plan);
    tree *root = tree_create(SILT_MAP);
    const silt_status status = plan ? plan_compile(scene, plan, error) : FAIL_MEMORY(error);
    if (status == SILT_OK)
        describe_plan(plan, root);
    if (plan)
        plan_free(plan);
    free(plan);
    return tree_finish(root, status, report, error);
}

void silt_scene_free(silt_scene *scene)
{
    if (!scene)
        return;
    tree_free(scene->root);
    free(scene->name);
    free(scene->folder);
    free(scene);
}
