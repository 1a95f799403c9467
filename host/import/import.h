// Reads particles from any file that the `file` emitter takes.
#pragma once

#include "base/text.h"
#include "base/tree.h"
#include "geometry/space.h"
#include "model/obstacle.h"
#include "model/particles.h"

// One reading. Zero it, and set the first group; all is borrowed.
struct import {
    const char *path;
    double frame; // from 0, or back from -1 for the last, which NaN also means
    // The scene's names, ending with NULL, if the file is to say which each particle is of.
    const char *const *materials;
    double period[3];            // the scene's, in the file's axes and units; 0 along an open axis
    struct particles *particles; // empty; gets the fields that the file has, with NaN for none
    tree *warnings;              // a list
    silt_error *error;

    bool has_frames; // the format can hold several, and `frame` is now the one that was read
    bool several_species;
    struct space box; // as far as the file says that it repeats
    bool box_tilted;
    // What a frame's presets were scaled to, or 0: by species, or with no `materials` in the first.
    double length_scales[MOST_MATERIALS];
};

// Tells the format by the content. A silt frame also gives bonds, and the fields that record a
// grain's history: `phase`, `birth_water` and `rest`.
silt_status import_read(struct import *import);
// The same, for the bytes of any file but a frame. It decodes them in place.
silt_status import_parse(struct import *import, struct text *content);
