// The stages that turn a description into a plan, in order. Each writes what it decides back into
// the description, so that the resolved scene gives the same run.
#pragma once

#include "scene/plan.h"

// setting.c: gravity, space, the pair law and the planes' places.
silt_status setting_compile(struct description *scene, struct model *model, silt_error *error);

// population.c: emits every batch, and settles which fields the scene uses.
silt_status population_compile(struct description *scene, struct plan *plan, silt_error *error);

// stability.c: the contacts' constants, and the longest time step that is safe (or infinity).
silt_status stability_compile(struct description *scene, struct plan *plan, double *safe_step,
                              silt_error *error);

// timing.c: the time step, the schedule, and the step of each birth.
silt_status timing_compile(struct description *scene, struct plan *plan, double safe_step,
                           silt_error *error);

static inline double frames_per_time(const struct time_block *time)
{
    return given(time->fps) ? time->fps : 24;
}
