// The volume, centroid and inertia of a closed mesh.
#pragma once

#include "geometry/mesh.h"

// At a density of 1.
struct mass {
    double volume;
    double area;
    double centroid[3];
    double inertia[3][3]; // about the centroid
};

// The mesh must be wound outward, as by mesh_orient. Exact unless its parts overlap, and then the
// overlap is sampled; `area` includes any buried faces.
silt_status mesh_mass(const struct mesh *mesh, struct mass *mass, silt_error *error);
// The same, much sooner, but an overlap counts twice.
struct mass mesh_mass_of_parts(const struct mesh *mesh);
