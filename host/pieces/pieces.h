// From a scene's keys to rigid pieces and their constraints.
#pragma once

#include "scene/impacts.h"

// These are stages of a plan, in order. Each does nothing in a scene that has no pieces.
//
// The shapes and their places, before any emitter, whose grains give way to them.
silt_status pieces_shape(struct description *scene, struct plan *plan, silt_error *error);
// Their grains, which join the first batch, and their constraints.
silt_status pieces_emit(struct description *scene, struct plan *plan, silt_error *error);
// What mud feels of them, once the materials are known.
silt_status pieces_coat(const struct description *scene, struct plan *plan, silt_error *error);
// Adds their speeds to `most`, and settles their contacts.
void pieces_stiffen(struct description *scene, struct plan *plan, struct extremes *most);
// The steps per unit time that they need, once the colliders' contacts are settled too.
double pieces_rate(const struct description *scene, struct plan *plan, const struct extremes *most);
// Starts those that have keyframes, once the time step is known.
void pieces_launch(struct plan *plan);

// What the first two stages share.
void workshop_free(struct workshop *workshop);
// The pieces as they start, without their grains; empty for NULL.
struct assembly workshop_assembly(const struct workshop *workshop);

// Removes the particles that overlap a piece, and adds their number to `removed`.
silt_status pieces_displace(const struct assembly *assembly, const struct space *space,
                            struct particles *particles, size_t *removed, silt_error *error);

// Turns the fragments of set mud into pieces, which keep their momentum and angular momentum.
// It counts those that stay mud because they close round a periodic box.
silt_status pieces_harvest(const struct model *model, size_t harvest, struct particles *particles,
                           size_t *endless, silt_error *error);
