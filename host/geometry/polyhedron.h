// Solids with flat faces, convex or not, that can be cut by planes again and again.
//
// A face is only the edges that name it, so it may have holes or be in several patches, and no
// rounding can open the solid. Each plane is moved a little into what it keeps, by a different
// amount, so that it passes through no vertex and leaves no skin along a face. That settles what
// is joined to what; each vertex also keeps the place that the planes as given would give it.
#pragma once

#include "base/list.h"
#include "geometry/mesh.h"

// Of the solid's size. Planes move by less than half of this, and shorter edges collapse.
#define POLYHEDRON_TOLERANCE 1e-6

struct polyhedron_vertex {
    double moved[3];
    double exact[3];
};

struct polyhedron_edge {
    uint32_t ends[2];
    uint32_t faces[2]; // the first runs along it, and the second back
};

// Starts zeroed. If memory runs out, `failed` is set and nothing more is done.
struct polyhedron {
    struct list vertices;
    struct list edges;
    double size;
    bool failed;
};

// Faces are numbered from `first_face`. The mesh must be closed, wound outward and near the origin.
void polyhedron_from_mesh(struct polyhedron *solid, const struct mesh *mesh, uint32_t first_face);
void polyhedron_copy(struct polyhedron *solid, const struct polyhedron *other);
void polyhedron_free(struct polyhedron *solid);

// Keeps what has dot(normal, x) <= offset, for a unit normal. The new face's number must be unused.
void polyhedron_cut(struct polyhedron *solid, const double normal[3], double offset, uint32_t face);

struct polyhedron_part {
    struct mesh mesh;
    uint32_t *faces; // of each triangle, in rising order
};

// Adds each connected part, with any cavities in it, to a list that then owns it.
void polyhedron_parts(const struct polyhedron *solid, struct list *parts);
