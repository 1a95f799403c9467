// LAMMPS's atoms, which its files list in any order.
#pragma once

#include "import/rows.h"

// Reads `count` rows that skipping has shown to be there, and puts them in order of id, if they
// have one. `finish` may complete each from the cells; its row is the last. The ids stay a field.
typedef silt_status atom_finisher(struct rows *rows, void *context);
silt_status atoms_read(struct rows *rows, size_t count, atom_finisher *finish, void *context);
