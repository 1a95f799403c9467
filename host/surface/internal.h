// The mesher's stages. Grains are sorted into bodies, and each body is meshed on a grid of its own,
// which exists only a block at a time. docs/export.md gives the method.
#pragma once

#include "base/list.h"
#include "surface/surface.h"

#define NO_PART UINT32_MAX

enum {
    BLOCK_CELLS = 24 // along each side
};

struct grain {
    double fragment; // that it is meshed with, or -1
    uint32_t body;
    uint32_t part;
    float softness; // from 0, which shows the grain, to 1, which blends it with the others
};

// Grains of one fragment, or of none, that touch and are of like size.
struct body {
    double fragment;
    uint32_t first_row;
    double origin[3]; // of its grid
    double spacing;
    double grain_volume; // of the smallest
};

// The grains of one body that lie in one Voronoi cell, with the faces where that cell has parted.
struct part {
    size_t first_face;
    size_t face_count;
};

// Mud lies where normal . x < offset.
struct face {
    double normal[3];
    double offset;
};

enum role {
    ROLE_OWN,
    ROLE_GHOST, // a grain that lay across a parted face, put back so that mud fills the face
    ROLE_RIVAL, // a grain of another fragment, which the surface keeps clear of
    ROLE_COUNT
};

// A grain's share in one body's field: weight (1 - d^2 / reach^2)^3 at a distance d.
struct blob {
    double
        center[3]; // in space, and after blobs_place in the cells of its body's grid, as is reach
    float reach;
    float weight;
    uint32_t row;
    uint32_t body;
    uint32_t part;
    enum role role;
};

// A cell of the grid that the surface passes through.
struct cut_cell {
    uint32_t first_vertex; // in its block
    uint16_t index;        // x + BLOCK_CELLS (y + BLOCK_CELLS z)
    uint16_t shape;        // in the table of cubes
};

struct vertex {
    float position[3]; // in cells, from its block's corner
    uint32_t row;
    bool sharp;
};

struct block {
    uint32_t body;
    int32_t at[3];
    size_t first_member;
    size_t member_count;
    struct list cells; // in order of index
    struct list vertices;
    size_t first_vertex; // in the mesh
    size_t first_triangle;
};

// How the surface passes through a cube: as up to four patches, each with a vertex. Corner k is at
// (k & 1, k >> 1 & 1, k >> 2). Edge 4 a + u + 2 v runs along axis a, at u and v on the next two.
struct cube {
    int patch_count;
    int8_t patch[12]; // that cuts each edge, or -1
    int doubled_face; // 2 axis + side of a face that one patch crosses twice, or -1
};

enum {
    CUBE_JOINED = 256, // with the eight bits of inside corners: diagonal ones on a face are joined
    CUBE_COUNT = 512
};

// Starts zeroed.
struct mesher {
    const struct snapshot *snapshot;
    const double *position;
    const double *radius;
    struct grain *grains;
    struct list bodies;  // in order of fragment
    struct list borders; // two rows each: grains of different fragments that nearly touch
    struct list parts;
    struct list faces;
    struct list blobs;   // in order of body, role, part and row
    struct list blocks;  // in order of body and place
    struct list members; // the blocks' blobs, as uint32_t
    struct cube cubes[CUBE_COUNT];
};

// The field on the nodes of one block, and of a rim round it. Free `storage`.
struct samples {
    int32_t low[3]; // the first node
    int size[3];
    size_t count;
    float *level;    // above 1 in the mud
    float *depth;    // behind the parted faces, in cells; NULL if there are none
    uint32_t *parts; // whose faces those are
    uint32_t *rows;  // the nearest grain
    float *scratch;
    void *storage;
};

// A column of one value a grain, or NULL.
static inline const double *mesher_scalars(const struct mesher *mesher, const char *name)
{
    const struct column *column = snapshot_column(mesher->snapshot, name);
    return column && column->width == 1 ? column->values : NULL;
}

static inline struct body *mesher_body(const struct mesher *mesher, uint32_t body)
{
    return (struct body *)mesher->bodies.items + body;
}

// The first and last node that a placed blob reaches along an axis.
static inline void blob_span(const struct blob *blob, int axis, int32_t span[2])
{
    span[0] = (int32_t)ceil(blob->center[axis] - blob->reach);
    span[1] = (int32_t)floor(blob->center[axis] + blob->reach);
}

// In the order that they run. Those that return a bool fail only for lack of memory.
silt_status bodies_find(struct mesher *mesher, silt_error *error);
silt_status facets_find(struct mesher *mesher, silt_error *error);
bool blobs_place(struct mesher *mesher, double detail);
bool blocks_list(struct mesher *mesher);
void cubes_fill(struct cube cubes[CUBE_COUNT]);
bool field_sample(const struct mesher *mesher, const struct block *block, struct samples *samples);
void field_find_grains(const struct mesher *mesher, const struct block *block,
                       struct samples *samples);
void contour_block(const struct mesher *mesher, struct block *block);
silt_status stitch_blocks(struct mesher *mesher, struct surface *surface, silt_error *error);
bool shells_prune(const struct mesher *mesher, struct surface *surface);

// NULL if there is no such block.
const struct block *blocks_find(const struct mesher *mesher, uint32_t body, const int32_t at[3]);
// The two corners of an edge of a cube.
void cube_edge_corners(int edge, int corners[2]);
