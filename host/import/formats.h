// The readers of particles, and how each knows its files.
#pragma once

#include "import/import.h"
#include "import/input.h"

// Each of these looks from the top of a file, and may leave `input` anywhere.
bool csv_recognize(struct input *input);
bool ply_recognize(struct input *input);
bool xyz_recognize(struct input *input);
bool lammps_data_recognize(struct input *input);
bool lammps_dump_recognize(struct input *input);

silt_status csv_read(struct import *import, struct input *input);
silt_status ply_read(struct import *import, struct input *input);
silt_status xyz_read(struct import *import, struct input *input);
silt_status lammps_data_read(struct import *import, struct input *input);
silt_status lammps_dump_read(struct import *import, struct input *input);

// A frame's file, or a run's folder.
silt_status frame_import(struct import *import);

// Moves past one frame, and checks that another or the end follows.
typedef silt_status frame_skipper(struct input *input);
// Moves to the start of the frame that is asked for.
silt_status import_seek_frame(struct import *import, struct input *input, frame_skipper *skip);
