// The stages that turn a description into a plan, in order. Each writes what it decides back into
// the description, so that the resolved scene gives the same run.
#pragma once

#include "scene/plan.h"

// presets.c: the parts of the presets that emitters need.
void presets_begin(struct description *scene);
// The water that grains get unless they are given any. False with no preset.
bool presets_birth_water(const struct material *material, double range[2]);

// setting.c: gravity, space and the pair law.
silt_status setting_compile(struct description *scene, struct model *model, silt_error *error);

// colliders.c: the shapes and motions of the colliders and walls.
silt_status colliders_compile(struct description *scene, struct plan *plan, silt_error *error);

// Makes a force field's region from the keys of its shape.
silt_status colliders_make_region(struct collider *collider, struct plan *plan,
                                  struct obstacle *region, silt_error *error);

// groups.c
silt_status groups_name(const struct description *scene, struct plan *plan, silt_error *error);
// Puts an emitter's fresh rows in their groups.
silt_status groups_assign(const struct emitter *emitter, const struct model *model,
                          struct particles *particles, silt_error *error);
// The bits of some names, which may be NULL.
silt_status groups_find(const tree *names, const struct model *model, uint32_t *bits,
                        silt_error *error);

// population.c: emits every batch.
silt_status population_emit(const struct description *scene, struct plan *plan, silt_error *error);

// toolkit.c: the force fields and links.
silt_status toolkit_compile(struct description *scene, struct plan *plan, silt_error *error);
// Adds the fields that those and the streams need: to `used` if frames hold them by default, and to
// `hidden` if not.
void toolkit_add_fields(struct plan *plan, bool used[FIELD_COUNT], bool hidden[FIELD_COUNT]);

// presets.c: the rest of the presets, now that there is a size to scale them to.
silt_status presets_scale(struct description *scene, const struct plan *plan, silt_error *error);

// materials.c: the substances, rain, erosion and fracture, and what they need of a back end.
silt_status materials_compile(struct description *scene, struct plan *plan, silt_error *error);

// inherited.c: keeps those of the phases and bonds from a frame that the materials allow.
silt_status inherited_settle(const struct description *scene, struct plan *plan, silt_error *error);

// population.c: gives the grains their materials' properties, and settles which fields the scene
// uses.
silt_status population_compile(struct description *scene, struct plan *plan, silt_error *error);

// drive.c: sets the plan's driven speed and acceleration, and gives the steps per unit time that
// the force fields and links need.
silt_status drive_compile(const struct description *scene, struct plan *plan, double *rate,
                          silt_error *error);

// stability.c: the contacts' constants, and the longest time step that is safe (or infinity).
silt_status stability_compile(struct description *scene, struct plan *plan, double *safe_step,
                              silt_error *error);

// timing.c: the time step, the schedule, and the step of each event.
silt_status timing_compile(struct description *scene, struct plan *plan, double safe_step,
                           silt_error *error);

// streams.c: moves the streams' pools from the batches to the model.
silt_status streams_compile(const struct description *scene, struct plan *plan, silt_error *error);

// advice.c: warnings of settings that can have no effect.
void advice_give(const struct description *scene, const struct plan *plan);

static inline double playback_fps(const struct time_block *time)
{
    return given_or(time->fps, 24);
}

// Per unit of simulated time, at the slowest playback.
static inline double frames_per_time(const struct time_block *time)
{
    double slowest = INFINITY;
    for (size_t i = 0; i < time->speed.count; i++)
        slowest = fmin(slowest, time->speed.keys[i].value[0]);
    return playback_fps(time) / slowest;
}
