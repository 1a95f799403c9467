// A frame as it is read back from its file, for all that consumes results.
#pragma once

#include "base/error.h"
#include "geometry/mesh.h"
#include "geometry/space.h"

// One element of /particles/all, with a row for each particle in id order.
struct column {
    char *name;
    int width;
    bool integer;
    bool single; // stored in 32 bits
    double *values;
};

// A collider where it was at the frame's time: a plane, or else a mesh.
struct scenery {
    bool is_plane;
    double point[3];
    double normal[3];
    struct mesh mesh;
};

// Starts zeroed.
struct snapshot {
    int64_t step;
    double time;
    double fps; // of playback
    size_t count;
    struct column *columns;
    size_t column_count;
    struct space space;
    double domain_min[3];
    double domain_edges[3]; // 0 with no domain
    double *water_max;      // for each material
    size_t material_count;
    struct scenery *colliders;
    size_t collider_count;
    double *sites; // of the Voronoi cells, three numbers each
    size_t site_count;
};

// Reads the columns that are named (a list that ends with NULL) and that the frame has, or for NULL
// all of them. Free the snapshot even if this fails.
silt_status snapshot_read(const char *path, const char *const *names, struct snapshot *snapshot,
                          silt_error *error);
// NULL if it was not read.
const struct column *snapshot_column(const struct snapshot *snapshot, const char *name);
// Adds a column of one real, and takes over its values even if it fails, as it does for NULL.
bool snapshot_add(struct snapshot *snapshot, const char *name, double *values);
// From 0 (dry, or no water in the frame) to 1. Either column may be NULL.
double snapshot_wetness(const struct snapshot *snapshot, const struct column *water,
                        const struct column *species, size_t row);
void snapshot_free(struct snapshot *snapshot);

// The rigid piece of each row, which is -1 for none; NULL if that field was not read.
const double *snapshot_pieces(const struct snapshot *snapshot);
// Leaves out the rows of rigid pieces' grains.
void snapshot_drop_pieces(struct snapshot *snapshot);

struct component_name {
    char text[12];
};

// x, y, z and w; for a symmetric tensor, xx, xy, xz, yy, yz and zz; or else a number from 0.
struct component_name component_name(int width, int component);
