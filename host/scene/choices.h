// What silt chose for a run with pieces, where its scene left the choice open.
#pragma once

#include "scene/sameness.h"

// The rules for the step, the moduli and the linings may have changed since a run began. If that is
// all that sets a plan apart from it, this compiles the plan again with the run's values, and sets
// `kept`. Otherwise it leaves the plan as it is.
void choices_keep(const silt_scene *scene, const struct precedent *precedent, struct plan *plan,
                  bool *kept);
