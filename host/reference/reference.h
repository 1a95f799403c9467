// The reference back end: the model in plain C, in double precision, on one thread.
#pragma once

#include "model/backend.h"

// The model must outlive the back end.
silt_status reference_create(const struct model *model, struct backend **backend,
                             silt_error *error);
