// Joins the blocks' vertices into a mesh, with two triangles round each edge of a grid that is cut.
#include "base/order.h"
#include "base/parallel.h"
#include "base/vector.h"
#include "surface/internal.h"

struct stitching {
    const struct mesher *mesher;
    struct surface *surface;
};

static void copy_vertices(const struct mesher *mesher, struct block *block, struct surface *surface)
{
    const struct body *body = mesher_body(mesher, block->body);
    const struct vertex *vertices = block->vertices.items;
    for (size_t k = 0, v = block->first_vertex; k < block->vertices.count; k++, v++) {
        for (int axis = 0; axis < 3; axis++)
            surface->mesh.vertices[3 * v + axis] =
                body->origin[axis] + body->spacing * ((double)vertices[k].position[axis] +
                                                      BLOCK_CELLS * block->at[axis]);
        surface->grains[v] = vertices[k].row;
        surface->fragments[v] = body->fragment;
        surface->sharp[v] = vertices[k].sharp;
    }
    free(block->vertices.items);
    block->vertices = (struct list){0};
}

static int compare_cells(const void *a, const void *b)
{
    return COMPARE(((const struct cut_cell *)a)->index, ((const struct cut_cell *)b)->index);
}

// The vertex whose patch cuts an edge of a cell. A coordinate of -1 is in the block before.
static uint32_t vertex_at(const struct mesher *mesher, const struct block *block, const int cell[3],
                          int edge)
{
    int32_t at[3];
    struct cut_cell key = {0};
    for (int axis = 2; axis >= 0; axis--) {
        at[axis] = block->at[axis] - (cell[axis] < 0);
        key.index = (uint16_t)(BLOCK_CELLS * key.index + (cell[axis] + BLOCK_CELLS) % BLOCK_CELLS);
    }
    if (memcmp(at, block->at, sizeof at) != 0)
        block = blocks_find(mesher, block->body, at);
    const struct cut_cell *found =
        bsearch(&key, block->cells.items, block->cells.count, sizeof key, compare_cells);
    return (uint32_t)(block->first_vertex + found->first_vertex +
                      (size_t)mesher->cubes[found->shape].patch[edge]);
}

// The quadrilateral folds along a sharp edge, or else along its shorter diagonal.
static void split(const struct surface *surface, const uint32_t quad[4], uint32_t triangles[6])
{
    double lengths[2];
    bool sharp[2];
    for (int k = 0; k < 2; k++) {
        double delta[3];
        vector_subtract(&surface->mesh.vertices[3 * (size_t)quad[k]],
                        &surface->mesh.vertices[3 * (size_t)quad[k + 2]], delta);
        lengths[k] = vector_dot(delta, delta);
        sharp[k] = surface->sharp[quad[k]] && surface->sharp[quad[k + 2]];
    }
    const int first = sharp[0] != sharp[1] ? sharp[1] : lengths[1] < lengths[0];
    static const int corners[6] = {0, 1, 2, 0, 2, 3};
    for (int k = 0; k < 6; k++)
        triangles[k] = quad[(first + corners[k]) % 4];
}

// A cell sees to the three edges that start at its first corner.
static void stitch_block(void *context, size_t index)
{
    const struct stitching *stitching = context;
    const struct mesher *mesher = stitching->mesher;
    const struct block *block = (const struct block *)mesher->blocks.items + index;
    const struct cut_cell *cells = block->cells.items;
    uint32_t *next = &stitching->surface->mesh.triangles[3 * block->first_triangle];
    for (size_t c = 0; c < block->cells.count; c++) {
        for (int axis = 0; axis < 3; axis++) {
            if (mesher->cubes[cells[c].shape].patch[4 * axis] < 0)
                continue;
            uint32_t quad[4];
            for (int k = 0; k < 4; k++) {
                static const int anticlockwise[4] = {0, 1, 3, 2};
                const int side = anticlockwise[cells[c].shape & 1 ? k : 3 - k];
                int cell[3] = {cells[c].index % BLOCK_CELLS,
                               cells[c].index / BLOCK_CELLS % BLOCK_CELLS,
                               cells[c].index / (BLOCK_CELLS * BLOCK_CELLS)};
                cell[(axis + 1) % 3] -= side & 1;
                cell[(axis + 2) % 3] -= side >> 1;
                quad[k] = vertex_at(mesher, block, cell, 4 * axis + side);
            }
            split(stitching->surface, quad, next);
            next += 6;
        }
    }
}

silt_status stitch_blocks(struct mesher *mesher, struct surface *surface, silt_error *error)
{
    struct mesh *mesh = &surface->mesh;
    struct block *blocks = mesher->blocks.items;
    for (size_t b = 0; b < mesher->blocks.count; b++) {
        if (blocks[b].cells.failed || blocks[b].vertices.failed)
            return FAIL_MEMORY(error);
        blocks[b].first_vertex = mesh->vertex_count;
        blocks[b].first_triangle = mesh->triangle_count;
        mesh->vertex_count += blocks[b].vertices.count;
        const struct cut_cell *cells = blocks[b].cells.items;
        for (size_t c = 0; c < blocks[b].cells.count; c++)
            for (int axis = 0; axis < 3; axis++)
                mesh->triangle_count += mesher->cubes[cells[c].shape].patch[4 * axis] < 0 ? 0 : 2;
    }
    if (mesh->triangle_count > INT32_MAX)
        return FAIL(error, SILT_BAD_INPUT,
                    "the surface has %zu triangles, more than a mesh can hold; lower --detail",
                    mesh->triangle_count);
    mesh->vertices = allocate(mesh->vertex_count, 3 * sizeof *mesh->vertices);
    mesh->triangles = allocate(mesh->triangle_count, 3 * sizeof *mesh->triangles);
    surface->grains = allocate(mesh->vertex_count, sizeof *surface->grains);
    surface->fragments = allocate(mesh->vertex_count, sizeof *surface->fragments);
    surface->sharp = allocate(mesh->vertex_count, sizeof *surface->sharp);
    if (!mesh->vertices || !mesh->triangles || !surface->grains || !surface->fragments ||
        !surface->sharp)
        return FAIL_MEMORY(error);
    for (size_t b = 0; b < mesher->blocks.count; b++)
        copy_vertices(mesher, &blocks[b], surface);
    parallel_for(mesher->blocks.count, stitch_block, &(struct stitching){mesher, surface});
    return SILT_OK;
}
