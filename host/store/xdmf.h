// The XDMF index that lets ParaView open a run's frames as one animation.
#pragma once

#include "base/text.h"
#include "store/frame.h"

// Adds one frame's entry to those so far.
void xdmf_add_frame(struct text *entries, const struct model *model, const char *file_name,
                    const struct observation *observation);
silt_status xdmf_write(const struct text *entries, const char *path, silt_error *error);
