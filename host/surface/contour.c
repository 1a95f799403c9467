// Puts a vertex on each patch of surface in a block's cells: dual marching cubes (Nielson, 2004).
#include "base/vector.h"
#include "surface/internal.h"

// A vertex stays this share of a cell from where another could be, so that none meet when a reader
// welds them.
#define CLEARANCE 0.01
#define LEAST_SINE 0.2 // of the angle between two surfaces that meet in an edge
#define LONGEST_MOVE 1.5

struct cell {
    const struct mesher *mesher;
    const struct samples *samples;
    const struct body *body;
    int32_t at[3];
    int nodes[8];
    int shape;
};

// Where a patch cuts the edges of its cell, whose corners are 0 and 1.
struct cuts {
    double sum[3];
    int count;
    double smooth_sum[3]; // of those that are on no face
    int smooth_count;
    const struct face *faces[12];
    int face_count;
    uint32_t row;
};

// A point that is moved on to one plane after another, without leaving the earlier ones.
struct snap {
    double point[3];
    double fixed[3][3]; // orthonormal directions that it may no longer move in
    int count;
};

static int shape_at(const struct cell *cell, int offset)
{
    const struct samples *samples = cell->samples;
    int shape = 0;
    for (int corner = 0; corner < 8; corner++) {
        const int n = cell->nodes[corner] + offset;
        shape |= (samples->level[n] > 1 && (!samples->depth || samples->depth[n] > 0)) << corner;
    }
    return shape;
}

// Two patches that crossed one face twice would share two edges. Joining the face's inside corners,
// in both cells, splits each patch in two (Wenger, Isosurfaces, 2013).
static int resolve_shape(const struct cell *cell)
{
    const int shape = shape_at(cell, 0);
    const int face = cell->mesher->cubes[shape].doubled_face;
    if (face < 0)
        return shape;
    const int step = cell->nodes[1 << face / 2] - cell->nodes[0];
    const int beyond = shape_at(cell, face % 2 ? step : -step);
    return cell->mesher->cubes[beyond].doubled_face == (face ^ 1) ? shape | CUBE_JOINED : shape;
}

// In cells.
static double depth_behind(const struct cell *cell, const struct face *face, const double point[3])
{
    double position[3];
    for (int axis = 0; axis < 3; axis++)
        position[axis] =
            cell->body->origin[axis] + cell->body->spacing * (cell->at[axis] + point[axis]);
    return (face->offset - vector_dot(face->normal, position)) / cell->body->spacing;
}

// The face that an edge leaves the mud through, if it does so before `share` of its length.
static const struct face *first_face(const struct cell *cell, uint32_t index, double ends[2][3],
                                     double *share)
{
    if (index == NO_PART)
        return NULL;
    const struct part *part = (const struct part *)cell->mesher->parts.items + index;
    const struct face *faces = cell->mesher->faces.items;
    const struct face *first = NULL;
    for (size_t f = part->first_face; f < part->first_face + part->face_count; f++) {
        const double inner = depth_behind(cell, &faces[f], ends[0]);
        const double outer = depth_behind(cell, &faces[f], ends[1]);
        if (outer <= 0 && inner > outer && inner < *share * (inner - outer)) {
            *share = inner / (inner - outer);
            first = &faces[f];
        }
    }
    return first;
}

static void add_cut(const struct cell *cell, int edge, struct cuts *cuts)
{
    const struct samples *samples = cell->samples;
    int corners[2];
    cube_edge_corners(edge, corners);
    const int inner = corners[!(cell->shape >> corners[0] & 1)];
    const int outer = corners[0] + corners[1] - inner;
    double ends[2][3];
    for (int axis = 0; axis < 3; axis++) {
        ends[0][axis] = inner >> axis & 1;
        ends[1][axis] = outer >> axis & 1;
    }
    const double high = samples->level[cell->nodes[inner]];
    const double low = samples->level[cell->nodes[outer]];
    double share = low <= 1 ? (high - 1) / (high - low) : 1;
    const struct face *face = NULL;
    if (samples->depth && samples->depth[cell->nodes[outer]] <= 0)
        face = first_face(cell, samples->parts[cell->nodes[inner]], ends, &share);
    share = fmin(fmax(share, CLEARANCE), 1 - CLEARANCE);
    for (int axis = 0; axis < 3; axis++) {
        const double at = ends[0][axis] + share * (ends[1][axis] - ends[0][axis]);
        cuts->sum[axis] += at;
        cuts->smooth_sum[axis] += face ? 0 : at;
    }
    cuts->count++;
    cuts->smooth_count += !face;
    if (face)
        cuts->faces[cuts->face_count++] = face;
    cuts->row = samples->rows[cell->nodes[inner]];
}

// Moves the point by `distance` along a plane's unit normal, unless the plane is like an earlier
// one or is far off.
static void snap_to(struct snap *snap, const double normal[3], double distance)
{
    double direction[3] = {normal[0], normal[1], normal[2]};
    for (int k = 0; k < snap->count; k++)
        for (int axis = 0; axis < 3; axis++)
            direction[axis] -= vector_dot(normal, snap->fixed[k]) * snap->fixed[k][axis];
    const double sine = vector_length(direction);
    if (snap->count == 3 || !(sine > LEAST_SINE && fabs(distance) < LONGEST_MOVE * sine))
        return;
    for (int axis = 0; axis < 3; axis++) {
        snap->fixed[snap->count][axis] = direction[axis] / sine;
        snap->point[axis] += distance / sine * snap->fixed[snap->count][axis];
    }
    snap->count++;
}

// The trilinear field at a point, and its gradient.
static double interpolate(const struct cell *cell, const double point[3], double gradient[3])
{
    double level = 0;
    gradient[0] = gradient[1] = gradient[2] = 0;
    for (int corner = 0; corner < 8; corner++) {
        const double value = cell->samples->level[cell->nodes[corner]];
        double weights[3];
        for (int axis = 0; axis < 3; axis++)
            weights[axis] = corner >> axis & 1 ? point[axis] : 1 - point[axis];
        level += value * weights[0] * weights[1] * weights[2];
        for (int axis = 0; axis < 3; axis++)
            gradient[axis] += (corner >> axis & 1 ? value : -value) * weights[(axis + 1) % 3] *
                              weights[(axis + 2) % 3];
    }
    return level;
}

// The mean of the cuts lies inside a convex surface. One step of Newton's method corrects that.
static void place_on_level(const struct cell *cell, double point[3])
{
    double gradient[3];
    const double excess = interpolate(cell, point, gradient) - 1;
    const double squared = vector_dot(gradient, gradient);
    for (int axis = 0; axis < 3 && excess * excess < 0.04 * squared; axis++)
        point[axis] = fmin(fmax(point[axis] - excess * gradient[axis] / squared, CLEARANCE / 4),
                           1 - CLEARANCE / 4);
}

// Returns whether the point ends on an edge or a corner.
static bool place_on_faces(const struct cell *cell, const struct cuts *cuts, double point[3])
{
    struct snap snap = {{point[0], point[1], point[2]}};
    for (int k = 0; k < cuts->face_count; k++)
        snap_to(&snap, cuts->faces[k]->normal, depth_behind(cell, cuts->faces[k], snap.point));
    if (cuts->smooth_count) {
        double middle[3];
        double normal[3];
        for (int axis = 0; axis < 3; axis++)
            middle[axis] = cuts->smooth_sum[axis] / cuts->smooth_count;
        interpolate(cell, middle, normal);
        vector_normalize(normal);
        snap_to(&snap, normal, vector_dot(normal, middle) - vector_dot(normal, snap.point));
    }
    for (int axis = 0; axis < 3; axis++)
        point[axis] = snap.point[axis] + CLEARANCE * (point[axis] - snap.point[axis]);
    return snap.count > 1;
}

static void add_cell(const struct cell *cell, struct block *block)
{
    int local[3];
    for (int axis = 0; axis < 3; axis++)
        local[axis] = cell->at[axis] - BLOCK_CELLS * block->at[axis];
    const struct cut_cell cut = {
        (uint32_t)block->vertices.count,
        (uint16_t)(local[0] + BLOCK_CELLS * (local[1] + BLOCK_CELLS * local[2])),
        (uint16_t)cell->shape};
    list_add(&block->cells, &cut, sizeof cut);
    const struct cube *cube = &cell->mesher->cubes[cell->shape];
    for (int patch = 0; patch < cube->patch_count; patch++) {
        struct cuts cuts = {0};
        for (int edge = 0; edge < 12; edge++)
            if (cube->patch[edge] == patch)
                add_cut(cell, edge, &cuts);
        double point[3];
        for (int axis = 0; axis < 3; axis++)
            point[axis] = cuts.sum[axis] / cuts.count;
        struct vertex vertex = {.row = cuts.row};
        if (cuts.face_count)
            vertex.sharp = place_on_faces(cell, &cuts, point);
        else if (cube->patch_count == 1)
            place_on_level(cell, point);
        for (int axis = 0; axis < 3; axis++)
            vertex.position[axis] = (float)(local[axis] + point[axis]);
        list_add(&block->vertices, &vertex, sizeof vertex);
    }
}

static void contour_samples(const struct mesher *mesher, struct block *block,
                            struct samples *samples)
{
    struct cell cell = {mesher, samples, mesher_body(mesher, block->body)};
    const int *size = samples->size;
    int first[3];
    int end[3];
    for (int axis = 0; axis < 3; axis++) {
        const int start = BLOCK_CELLS * block->at[axis] - samples->low[axis];
        first[axis] = start > 0 ? start : 0;
        end[axis] = start + BLOCK_CELLS < size[axis] ? start + BLOCK_CELLS : size[axis] - 1;
    }
    for (int z = first[2]; z < end[2]; z++) {
        for (int y = first[1]; y < end[1]; y++) {
            for (int x = first[0]; x < end[0]; x++) {
                for (int k = 0; k < 8; k++)
                    cell.nodes[k] =
                        x + (k & 1) + size[0] * (y + (k >> 1 & 1) + size[1] * (z + (k >> 2)));
                cell.shape = resolve_shape(&cell);
                if (cell.shape == 0 || cell.shape == 255)
                    continue;
                if (block->cells.count == 0) // a block deep in the mud is spared this
                    field_find_grains(mesher, block, samples);
                cell.at[0] = samples->low[0] + x;
                cell.at[1] = samples->low[1] + y;
                cell.at[2] = samples->low[2] + z;
                add_cell(&cell, block);
            }
        }
    }
}

void contour_block(const struct mesher *mesher, struct block *block)
{
    struct samples samples;
    if (field_sample(mesher, block, &samples))
        contour_samples(mesher, block, &samples);
    else
        block->cells.failed = true;
    free(samples.storage);
}
