// Cuts each shape's triangles into shards, and gives each piece the way into its shape's axes.
#include "pipeline/piece_hulls.h"

#include <float.h>

#include "base/memory.h"

static const struct matrix SKEW = {{{1, 0.0713, 0.1379}, {0, 1, 0.0937}, {0, 0, 1}}};

static size_t shards_of(const struct mesh *mesh)
{
    return (mesh->triangle_count + SHARD_TRIANGLES - 1) / SHARD_TRIANGLES;
}

size_t hulls_count_shards(const struct rig *rig)
{
    size_t count = 0;
    for (size_t k = 0; k < rig->shape_count; k++)
        count += shards_of(&rig->shapes[k].mesh);
    return count;
}

static void bound(float *low, float *high, const float *point)
{
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = fminf(low[axis], point[axis]);
        high[axis] = fmaxf(high[axis], point[axis]);
    }
}

// What the copies of a shape share.
struct outline {
    struct device_hull hull;
    double size; // from its centre to its farthest vertex
};

static void write_shape(const struct mesh *mesh, struct outline *outline,
                        struct device_shard *shards)
{
    for (size_t k = 0; k < mesh->vertex_count; k++)
        outline->size = fmax(outline->size, vector_length(mesh->vertices + 3 * k));
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        struct device_shard *shard = shards + t / SHARD_TRIANGLES;
        if (shard->count == 0)
            *shard =
                (struct device_shard){{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}};
        for (int corner = 0; corner < 3; corner++) {
            float *point = shard->corners[shard->count][corner];
            for (int axis = 0; axis < 3; axis++)
                point[axis] = (float)(vector_dot(SKEW.at[axis], mesh_corner(mesh, t, corner)) /
                                      outline->size);
            bound(shard->low, shard->high, point);
            bound(outline->hull.low, outline->hull.high, point);
        }
        shard->count++;
    }
}

// A bound on how much a matrix lengthens anything, which is exact unless it shears.
static double most_stretch(const struct matrix *matrix)
{
    const struct matrix squares = matrix_multiply(*matrix, matrix_transpose(*matrix));
    double most = 0;
    for (int row = 0; row < 3; row++)
        most = fmax(most,
                    fabs(squares.at[row][0]) + fabs(squares.at[row][1]) + fabs(squares.at[row][2]));
    return sqrt(most);
}

static void place_outline(const struct outline *outline, const struct matrix *matrix, double unit,
                          struct device_hull *hull)
{
    const struct matrix from_own = matrix_multiply(SKEW, matrix_invert(*matrix));
    const struct matrix to_own = matrix_multiply(*matrix, matrix_invert(SKEW));
    const double size = outline->size / unit;
    *hull = outline->hull;
    hull->reach = (float)(size * most_stretch(matrix));
    for (int k = 0; k < 9; k++) {
        hull->from_own[k / 3][k % 3] = (float)(from_own.at[k / 3][k % 3] / size);
        hull->to_own[k / 3][k % 3] = (float)(to_own.at[k / 3][k % 3] * size);
    }
}

static void add_balls(const struct rig *rig, const struct piece *piece, double unit,
                      struct device_hull *hull)
{
    hull->first_ball = (uint32_t)piece->first_grain;
    hull->ball_count = (uint32_t)piece->grain_count;
    const struct piece_grain *grains = rig->grains + piece->first_grain;
    for (size_t k = 0; k < piece->grain_count; k++)
        hull->reach =
            fmaxf(hull->reach, (float)((vector_length(grains[k].place) + grains[k].radius) / unit));
}

silt_status hulls_write(const struct rig *rig, double unit, struct device_hull *hulls,
                        struct device_shard *shards, silt_error *error)
{
    struct outline *outlines = allocate(rig->shape_count, sizeof *outlines);
    if (!outlines)
        return FAIL_MEMORY(error);
    for (size_t k = 0, first = 0; k < rig->shape_count; first += outlines[k++].hull.shard_count) {
        outlines[k].hull.first_shard = (uint32_t)first;
        outlines[k].hull.shard_count = (uint32_t)shards_of(&rig->shapes[k].mesh);
        write_shape(&rig->shapes[k].mesh, &outlines[k], shards + first);
    }
    for (size_t p = 0; p < rig->piece_count; p++) {
        const struct outline *outline = &outlines[rig->pieces[p].shape];
        if (outline->size > 0) // a fragment is grains all through
            place_outline(outline, &rig->pieces[p].matrix, unit, &hulls[p]);
        if (piece_is_balls(rig, p))
            add_balls(rig, &rig->pieces[p], unit, &hulls[p]);
        hulls[p].sieve = hulls_sieve(piece_sieve(rig, p), unit);
    }
    free(outlines);
    return SILT_OK;
}
