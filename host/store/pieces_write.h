// Adds the rigid pieces, their shapes and their constraints to a frame.
#pragma once

#include "model/assembly.h"
#include "store/image.h"

// `real` is the file's type for real numbers.
void pieces_write(struct image *image, const struct assembly *assembly, hid_t real);
// About what that adds to the file.
double pieces_estimate_bytes(const struct rig *rig, int real_bytes);
