// Works out how a surface passes through a cube, for each choice of the corners inside it.
#include "base/sets.h"
#include "surface/internal.h"

void cube_edge_corners(int edge, int corners[2])
{
    const int axis = edge / 4;
    corners[0] = (edge & 1) << (axis + 1) % 3 | (edge >> 1 & 1) << (axis + 2) % 3;
    corners[1] = corners[0] | 1 << axis;
}

// The end of an edge that is inside, or for `inside` false the other; -1 if the edge is not cut.
static int end_of(int shape, int edge, bool inside)
{
    int corners[2];
    cube_edge_corners(edge, corners);
    const bool first = shape >> corners[0] & 1;
    return first == (shape >> corners[1] & 1) ? -1 : corners[first != inside];
}

// Returns how many of a face's edges are cut.
static int cut_edges(int shape, int face, int edges[4])
{
    int count = 0;
    for (int edge = 0; edge < 12; edge++) {
        int corners[2];
        cube_edge_corners(edge, corners);
        if (edge / 4 != face / 2 && (corners[0] >> face / 2 & 1) == face % 2 &&
            end_of(shape, edge, true) >= 0)
            edges[count++] = edge;
    }
    return count;
}

static struct cube make_cube(int shape)
{
    uint32_t parent[12] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    int edges[6][4];
    int counts[6];
    // With four cuts on a face, the surface goes round each of two opposite corners.
    const bool inside = !(shape & CUBE_JOINED);
    for (int face = 0; face < 6; face++) {
        const int *cuts = edges[face];
        counts[face] = cut_edges(shape, face, edges[face]);
        for (int a = 0; a < counts[face]; a++)
            for (int b = 0; b < a; b++)
                if (counts[face] == 2 ||
                    end_of(shape, cuts[a], inside) == end_of(shape, cuts[b], inside))
                    sets_join(parent, (uint32_t)cuts[a], (uint32_t)cuts[b]);
    }
    struct cube cube = {.doubled_face = -1};
    for (int edge = 0; edge < 12; edge++) {
        const int root = (int)sets_find(parent, (uint32_t)edge);
        if (end_of(shape, edge, true) < 0)
            cube.patch[edge] = -1;
        else
            cube.patch[edge] = (int8_t)(root == edge ? cube.patch_count++ : cube.patch[root]);
    }
    for (int face = 0; face < 6; face++) {
        int alike = 0;
        for (int k = 0; k < counts[face]; k++)
            alike += cube.patch[edges[face][k]] == cube.patch[edges[face][0]];
        if (alike == 4)
            cube.doubled_face = face;
    }
    return cube;
}

void cubes_fill(struct cube cubes[CUBE_COUNT])
{
    for (int shape = 0; shape < CUBE_COUNT; shape++)
        cubes[shape] = make_cube(shape);
}
