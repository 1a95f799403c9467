// Reads a mesh from OBJ, STL, PLY, glTF or any other format that Assimp knows.
#pragma once

#include "geometry/mesh.h"

// Fills an empty mesh with all of the file's faces, placed by their nodes, triangulated and welded.
// The axes are the file's own, and coordinates have single precision. Errors name the file.
silt_status mesh_file_read(const char *path, struct mesh *mesh, silt_error *error);
