// Gathers the tangent planes of whatever a point is too near, one at a time, and after each goes to
// the nearest place that is deep enough behind all of them.
#include "geometry/inset.h"

#include <string.h>

#include "base/memory.h"

enum {
    MOST_LIMITS = 12
};

static const double FLAT = 1e-6;  // of the mesh's size: what a file's floats may be out by
static const double SLACK = 1e-9; // of the depth

static double height_above(const struct half_space *plane, const double point[3])
{
    return vector_dot(plane->normal, point) - plane->offset;
}

// Returns how many there are, or 0 if the mesh is concave or has too many.
static int list_planes(const struct mesh *mesh, struct half_space planes[INSET_MOST_PLANES])
{
    const double tolerance = FLAT * mesh_size(mesh);
    int count = 0;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        struct half_space plane;
        mesh_normal(mesh, t, plane.normal);
        plane.offset = vector_dot(plane.normal, mesh_corner(mesh, t, 0));
        bool known = vector_length(plane.normal) == 0;
        for (int k = count; k-- > 0 && !known;) {
            known = vector_dot(planes[k].normal, plane.normal) > 0.99;
            for (int corner = 0; known && corner < 3; corner++)
                known = fabs(height_above(&planes[k], mesh_corner(mesh, t, corner))) < tolerance;
        }
        if (known)
            continue;
        if (count == INSET_MOST_PLANES)
            return 0;
        for (size_t i = 0; i < mesh->vertex_count; i++)
            if (height_above(&plane, &mesh->vertices[3 * i]) > tolerance)
                return 0;
        planes[count++] = plane;
    }
    return count;
}

silt_status inset_create(struct inset *inset, const struct mesh *mesh, silt_error *error)
{
    inset->mesh = mesh;
    inset->plane_count = list_planes(mesh, inset->planes);
    if (inset->plane_count)
        return SILT_OK;
    struct face *faces = allocate(mesh->triangle_count, sizeof *faces);
    if (!faces)
        return FAIL_MEMORY(error);
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        faces[t].label = t;
        for (int k = 0; k < 3; k++)
            memcpy(faces[t].triangle.corners[k], mesh_corner(mesh, t, k), sizeof(double[3]));
    }
    inset->triangles = (struct triangle_tree){mesh->triangle_count, faces};
    return triangle_tree_build(&inset->triangles, error);
}

void inset_free(struct inset *inset)
{
    triangle_tree_free(&inset->triangles);
}

static void add_crossing(void *winding, uint32_t label, int crossing)
{
    (void)label;
    *(int *)winding += crossing;
}

// The tangent plane where the surface is nearest, if the point is not `depth` inside.
static bool find_limit(const struct inset *inset, double depth, const double point[3],
                       struct half_space *limit)
{
    if (inset->plane_count) {
        double highest = -depth;
        *limit = inset->planes[0];
        for (int k = 0; k < inset->plane_count; k++) {
            const double height = height_above(&inset->planes[k], point);
            if (height > highest) {
                highest = height;
                *limit = inset->planes[k];
            }
        }
        return highest > -depth;
    }
    int winding = 0;
    triangle_tree_cross(&inset->triangles, point, add_crossing, &winding);
    double squared = winding > 0 ? depth * depth : INFINITY, offset[3];
    const struct face *face = triangle_tree_nearest(&inset->triangles, point, &squared);
    if (!face)
        return false;
    triangle_nearest(&face->triangle, point, offset);
    mesh_normal(inset->mesh, face->label, limit->normal);
    if (sqrt(squared) > FLAT * depth)
        for (int axis = 0; axis < 3; axis++)
            limit->normal[axis] = (winding > 0 ? offset[axis] : -offset[axis]) / sqrt(squared);
    limit->offset = vector_dot(limit->normal, point) + vector_dot(limit->normal, offset);
    return true;
}

// The least move that ends on up to three planes: each adds a step across the earlier ones.
static bool move_onto(const struct half_space *const planes[3], int count, double move[3])
{
    double steps[3][3];
    memset(move, 0, sizeof(double[3]));
    for (int k = 0; k < count; k++) {
        memcpy(steps[k], planes[k]->normal, sizeof steps[k]);
        for (int earlier = 0; earlier < k; earlier++) {
            const double along = vector_dot(steps[k], steps[earlier]);
            for (int axis = 0; axis < 3; axis++)
                steps[k][axis] -= along * steps[earlier][axis];
        }
        const double length = vector_length(steps[k]), height = height_above(planes[k], move);
        if (length < 1e-5)
            return false;
        for (int axis = 0; axis < 3; axis++) {
            steps[k][axis] /= length;
            move[axis] -= height / length * steps[k][axis];
        }
    }
    return true;
}

// The least move that ends behind all the limits. It ends on the last, which the one before broke.
static bool least_move(const struct half_space *limits, int count, double slack, double best[3])
{
    const int last = count - 1;
    double least = INFINITY;
    for (int j = last; j >= 0; j--) {
        for (int k = j; k >= 0 && (j < last || k == j); k--) {
            const struct half_space *const planes[3] = {&limits[last], &limits[j], &limits[k]};
            double move[3];
            bool allowed =
                move_onto(planes, 1 + (j < last) + (k < j), move) && vector_length(move) < least;
            for (int other = 0; allowed && other < last; other++)
                allowed = height_above(&limits[other], move) <= slack;
            if (allowed) {
                least = vector_length(move);
                memcpy(best, move, sizeof move);
            }
        }
    }
    return least < INFINITY;
}

static void mean_normal(const struct half_space *limits, int count, const double move[3],
                        double depth, double normal[3])
{
    double sum[3] = {0, 0, 0};
    for (int k = 0; k < count; k++)
        if (height_above(&limits[k], move) > -FLAT * depth)
            for (int axis = 0; axis < 3; axis++)
                sum[axis] += limits[k].normal[axis];
    const double length = vector_length(sum);
    for (int axis = 0; length > FLAT && axis < 3; axis++)
        normal[axis] = sum[axis] / length;
}

// Where the mesh is concave, a tangent plane may hold a point deeper than need be.
static void rise_to_depth(const struct inset *inset, double depth, double point[3],
                          double normal[3])
{
    double squared = INFINITY, offset[3];
    const struct face *face = triangle_tree_nearest(&inset->triangles, point, &squared);
    const double distance = sqrt(triangle_nearest(&face->triangle, point, offset));
    for (int axis = 0; distance > depth * (1 + FLAT) && axis < 3; axis++) {
        normal[axis] = offset[axis] / distance;
        point[axis] += (distance - depth) * normal[axis];
    }
}

bool inset_settle(const struct inset *inset, double depth, double point[3], double normal[3])
{
    const double start[3] = {point[0], point[1], point[2]};
    struct half_space limits[MOST_LIMITS]; // on the move from the start
    double move[3] = {0, 0, 0};
    for (int count = 0; count < MOST_LIMITS; count++) {
        // A curved surface has a new tangent plane each time, and is never met exactly.
        const double slack = count < MOST_LIMITS / 2 ? 2 * SLACK : 1e-3;
        if (!find_limit(inset, depth * (1 - slack), point, &limits[count])) {
            mean_normal(limits, count, move, depth, normal);
            if (count > 1 && !inset->plane_count)
                rise_to_depth(inset, depth, point, normal);
            return true;
        }
        limits[count].offset -= depth + vector_dot(limits[count].normal, start);
        if (!least_move(limits, count + 1, SLACK * depth, move))
            return false;
        for (int axis = 0; axis < 3; axis++)
            point[axis] = start[axis] + move[axis];
    }
    return false;
}
