// Adds the springs, and the links to points, to a frame.
#pragma once

#include "model/model.h"
#include "store/image.h"

// `ids` has each node's, or -1 if it is not there.
void ties_write(struct image *image, hid_t connectivity, const struct model *model, int64_t step,
                const int32_t *ids);
