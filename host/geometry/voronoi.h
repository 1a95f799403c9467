// Cuts a closed mesh into the Voronoi cells of some sites.
#pragma once

#include "geometry/mesh.h"

// One connected part of a cell. A cell has none if its site is far outside the mesh or repeats an
// earlier one, and may have several if the mesh is concave.
struct voronoi_part {
    struct mesh mesh; // closed and wound outward, where it lay in the whole
    uint32_t site;
};

// What two parts share. An edge or a corner does not count.
struct voronoi_face {
    uint32_t parts[2]; // the lower first
    double area;
    double centroid[3];
};

// Starts zeroed, and is safe to free after any failure.
struct voronoi {
    size_t part_count;
    struct voronoi_part *parts; // in the order of their sites
    size_t face_count;
    struct voronoi_face *faces; // in the order of their parts
};

// Draws sites uniformly from the inside of a closed mesh.
silt_status voronoi_sites(const struct mesh *mesh, uint64_t stream, size_t count, double *sites,
                          silt_error *error);
// The mesh must be wound outward, as by mesh_orient; one whose parts overlap is refused. Sites must
// be finite. What is thinner than a millionth of the mesh's size is left out.
silt_status voronoi_cut(const struct mesh *mesh, size_t site_count, const double *sites,
                        struct voronoi *voronoi, silt_error *error);
void voronoi_free(struct voronoi *voronoi);
