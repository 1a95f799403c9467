// Triangle meshes.
#pragma once

#include <stdint.h>
#include <stdlib.h>

#include "base/error.h"

// Starts zeroed, and is safe to free after any failure. Seen from outside, a triangle's corners run
// anticlockwise, but a mesh from a file may break that rule.
struct mesh {
    size_t vertex_count;
    size_t triangle_count;
    double *vertices;    // three numbers each
    uint32_t *triangles; // three vertices each
};

static inline void mesh_free(struct mesh *mesh)
{
    free(mesh->vertices);
    free(mesh->triangles);
    *mesh = (struct mesh){0};
}

static inline const double *mesh_corner(const struct mesh *mesh, size_t triangle, int corner)
{
    return &mesh->vertices[3 * (size_t)mesh->triangles[3 * triangle + corner]];
}

// Sets the unit normal, or zero if there is none, and returns the area.
double mesh_normal(const struct mesh *mesh, size_t triangle, double normal[3]);

// Makes an empty mesh this large, with all numbers zero.
silt_status mesh_allocate(struct mesh *mesh, size_t vertex_count, size_t triangle_count,
                          silt_error *error);
// Adds a copy of another mesh.
silt_status mesh_append(struct mesh *mesh, const struct mesh *other, silt_error *error);
void mesh_bounds(const struct mesh *mesh, double low[3], double high[3]);
// The longest side of its bounds.
double mesh_size(const struct mesh *mesh);

// Each vertex becomes `matrix * vertex + shift`. Under a mirror, outward faces stay outward.
void mesh_transform(struct mesh *mesh, const double matrix[3][3], const double shift[3]);

// Merges vertices that are within a millionth of the mesh's size of each other, and drops the
// triangles that collapse and the vertices that none uses. Vertices must be finite.
silt_status mesh_weld(struct mesh *mesh, silt_error *error);
// Counts the edges that border an odd number of triangles: 0 if a welded mesh is watertight.
silt_status mesh_open_edges(const struct mesh *mesh, size_t *count, silt_error *error);
// The volume of the inside, as geometry/distance.h defines it: 0 for an open mesh. It is exact
// unless parts overlap, and then the overlap is sampled.
silt_status mesh_volume(const struct mesh *mesh, double *volume, silt_error *error);
// Winds a welded mesh's solids outward and its cavities inward. Fails if it has no inside.
silt_status mesh_orient(struct mesh *mesh, silt_error *error);

// These fill an empty mesh with a watertight shape, wound outward and centred on the origin.
// Sizes are whole sides, and must be positive.
silt_status mesh_box(struct mesh *mesh, const double size[3], silt_error *error);
silt_status mesh_sphere(struct mesh *mesh, double radius, silt_error *error);
// Along z. `length` is between the centres of the caps, and may be 0.
silt_status mesh_capsule(struct mesh *mesh, double radius, double length, silt_error *error);
// Along z.
silt_status mesh_cylinder(struct mesh *mesh, double radius, double length, silt_error *error);
// Open towards +z. The hollow is the box of size `inner`; the walls and floor lie outside it.
silt_status mesh_tray(struct mesh *mesh, const double inner[3], double wall, silt_error *error);
