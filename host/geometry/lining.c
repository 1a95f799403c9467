// Proposes closely spaced places under corners, then edges, then faces, and takes each one that is
// far enough from those already taken.
#include "geometry/lining.h"

#include "base/list.h"
#include "base/random.h"
#include "geometry/inset.h"
#include "geometry/mass.h"
#include "geometry/mesh_parts.h"

// In radii. No place under the surface is further from a grain's centre than about FACE_GAP plus
// STEP / √2, which is less than the diameter that another grain needs in order to pass.
static const double CORNER_GAP = 0.8, EDGE_GAP = 1.4, FACE_GAP = 1.6, STEP = 0.5;
static const double FARTHEST = 3;     // that a grain may settle from its place and still cover it
static const double SHARP = 0.94;     // the cosine of the least bend that is an edge: 20°
static const double MOST_BARE = 0.04; // of the area, or else grains shrink
static const double SHRINK = 0.7;     // each time
static const double MOST_GRAINS = 2e7;

enum {
    MOST_SHRINKS = 4
};

struct grain {
    double position[3];
    double normal[3];
    uint32_t next; // in its bucket, counting from 1
};

struct liner {
    const struct mesh *mesh;
    struct inset inset;
    uint32_t *partners;
    double radius;
    double depth; // of the centres: less than the radius if grains do not fit
    struct list grains;
    uint32_t *buckets;
    size_t mask;
    uint32_t blocker; // the grain that was last in the way, counting from 1
    double bare;      // the area too thin for a grain
};

static size_t bucket_of(const struct liner *liner, const double point[3], int corner)
{
    uint64_t key = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double nudge = corner < 0 ? 0 : (corner >> axis & 1) - 0.5;
        const double place =
            (point[axis] - liner->mesh->vertices[axis]) / (2 * FACE_GAP * liner->radius);
        key = (key << 21) + (uint64_t)(int64_t)floor(place + nudge);
    }
    return random_mix(key) & liner->mask;
}

static bool is_crowded(struct liner *liner, const double point[3], double gap)
{
    const struct grain *grains = liner->grains.items;
    const double range = gap * liner->radius;
    if (liner->grains.count == 0)
        return false;
    if (liner->blocker && vector_distance(grains[liner->blocker - 1].position, point) < range)
        return true;
    for (int corner = 0; corner < 8; corner++) {
        for (uint32_t k = liner->buckets[bucket_of(liner, point, corner)]; k;
             k = grains[k - 1].next) {
            if (vector_distance(grains[k - 1].position, point) < range) {
                liner->blocker = k;
                return true;
            }
        }
    }
    return false;
}

// Tries for a grain under a point of the surface. False if the shape is too thin there.
static bool propose(struct liner *liner, const double surface[3], const double normal[3],
                    double gap)
{
    struct grain grain;
    for (int axis = 0; axis < 3; axis++) {
        grain.position[axis] = surface[axis] - liner->depth * normal[axis];
        grain.normal[axis] = normal[axis];
    }
    // A face's place that has to move ends under another place, or under an edge.
    if (gap == FACE_GAP && is_crowded(liner, grain.position, gap))
        return true;
    if (!inset_settle(&liner->inset, liner->depth, grain.position, grain.normal))
        return false;
    if (!is_crowded(liner, grain.position, gap) && !liner->grains.failed) {
        uint32_t *bucket = &liner->buckets[bucket_of(liner, grain.position, -1)];
        grain.next = *bucket;
        list_add(&liner->grains, &grain, sizeof grain);
        *bucket = liner->grains.count;
    }
    return vector_distance(grain.position, surface) < FARTHEST * liner->radius;
}

static void mix(const double a[3], const double b[3], double share, double out[3])
{
    for (int axis = 0; axis < 3; axis++)
        out[axis] = a[axis] + share * (b[axis] - a[axis]);
}

static const double *side_end(const struct mesh *mesh, size_t side, int end)
{
    return mesh_corner(mesh, side / 3, (int)((side + end) % 3));
}

struct vertex {
    double normal[3]; // weighted by angle
    double angle;     // of all the faces round it
};

// A corner is where the faces' angles fall short of a full turn.
static bool line_corners(struct liner *liner)
{
    const struct mesh *mesh = liner->mesh;
    struct vertex *vertices = allocate(mesh->vertex_count, sizeof *vertices);
    if (!vertices)
        return false;
    for (size_t k = 0; k < 3 * mesh->triangle_count; k++) {
        double normal[3], arms[2][3];
        const double area = mesh_normal(mesh, k / 3, normal);
        for (int end = 0; end < 2; end++)
            vector_subtract(side_end(mesh, k, end + 1), side_end(mesh, k, 0), arms[end]);
        const double angle = atan2(2 * area, vector_dot(arms[0], arms[1]));
        struct vertex *vertex = &vertices[mesh->triangles[k]];
        vertex->angle += angle;
        for (int axis = 0; axis < 3; axis++)
            vertex->normal[axis] += angle * normal[axis];
    }
    static const double shortfalls[] = {1.5, 0.7, 0.25}; // the sharpest first
    for (size_t pass = 0; pass < LENGTH(shortfalls); pass++) {
        for (size_t i = 0; i < mesh->vertex_count; i++) {
            if (2 * M_PI - vertices[i].angle < shortfalls[pass] ||
                vector_length(vertices[i].normal) == 0)
                continue;
            vector_normalize(vertices[i].normal);
            propose(liner, &mesh->vertices[3 * i], vertices[i].normal, CORNER_GAP);
            vertices[i].angle = INFINITY;
        }
    }
    free(vertices);
    return true;
}

static size_t steps_along(const struct liner *liner, double length)
{
    return (size_t)(length / (STEP * liner->radius)) + 1;
}

static void line_edge(struct liner *liner, size_t side)
{
    double normals[2][3], normal[3], point[3];
    mesh_normal(liner->mesh, side / 3, normals[0]);
    mesh_normal(liner->mesh, liner->partners[side] / 3, normals[1]);
    mix(normals[0], normals[1], 0.5, normal);
    if (vector_dot(normals[0], normals[1]) > SHARP || vector_length(normal) < 1e-6)
        return;
    vector_normalize(normal);
    const double *from = side_end(liner->mesh, side, 0), *to = side_end(liner->mesh, side, 1);
    const size_t steps = steps_along(liner, vector_distance(from, to));
    for (size_t k = 0; k < steps; k++) {
        mix(from, to, ((double)k + 0.5) / (double)steps, point);
        propose(liner, point, normal, EDGE_GAP);
    }
}

// In columns that stand on the longest side, which reach to the tips of a needle.
static void line_triangle(struct liner *liner, size_t t)
{
    double normal[3], base = 0;
    const double area = mesh_normal(liner->mesh, t, normal);
    if (vector_length(normal) == 0)
        return;
    size_t side = 3 * t;
    for (size_t k = 3 * t; k < 3 * t + 3; k++) {
        const double length =
            vector_distance(side_end(liner->mesh, k, 0), side_end(liner->mesh, k, 1));
        side = length > base ? k : side;
        base = fmax(base, length);
    }
    const double *start = side_end(liner->mesh, side, 0), *end = side_end(liner->mesh, side, 1);
    double along[3], up[3], arm[3];
    vector_subtract(end, start, along);
    vector_normalize(along);
    vector_cross(normal, along, up);
    vector_subtract(side_end(liner->mesh, side, 2), start, arm);
    const double peak = fmin(fmax(vector_dot(arm, along) / base, 0), 1);
    const size_t columns = steps_along(liner, base);
    for (size_t column = 0; column < columns; column++) {
        const double share = ((double)column + 0.5) / (double)columns;
        const double height =
            2 * area / base * (share < peak ? share / peak : (1 - share) / (1 - peak));
        const size_t steps = steps_along(liner, height);
        for (size_t k = 0; k < steps; k++) {
            double point[3];
            mix(start, end, share, point);
            for (int axis = 0; axis < 3; axis++)
                point[axis] += ((double)k + 0.5) / (double)steps * height * up[axis];
            if (!propose(liner, point, normal, FACE_GAP))
                liner->bare += base * height / (double)(columns * steps);
        }
    }
}

static silt_status check_count(double area, double radius, silt_error *error)
{
    const double count = area / (3 * radius * radius);
    return count < MOST_GRAINS
               ? SILT_OK
               : FAIL(error, SILT_BAD_INPUT,
                      "its surface would need about %.2g grains of radius %.3g", count, radius);
}

static silt_status line_all(struct liner *liner, double area, silt_error *error)
{
    TRY(check_count(area, liner->radius, error));
    for (liner->mask = 63; (double)liner->mask < area / (liner->radius * liner->radius);)
        liner->mask = 2 * liner->mask + 1;
    free(liner->buckets);
    liner->buckets = allocate(liner->mask + 1, sizeof *liner->buckets);
    liner->grains.count = 0;
    liner->blocker = 0;
    liner->bare = 0;
    if (!liner->buckets || !line_corners(liner))
        return FAIL_MEMORY(error);
    for (size_t side = 0; side < 3 * liner->mesh->triangle_count; side++)
        if (side < liner->partners[side])
            line_edge(liner, side);
    for (size_t t = 0; t < liner->mesh->triangle_count; t++)
        line_triangle(liner, t);
    return SILT_OK;
}

// A sphere of radius volume / area fits in any shape, and is half as thick as a wide slab.
static silt_status line_any(struct liner *liner, double radius, double least_radius,
                            silt_error *error)
{
    const struct mass mass = mesh_mass_of_parts(liner->mesh);
    liner->partners = mesh_partners(liner->mesh);
    if (!liner->partners)
        return FAIL_MEMORY(error);
    liner->depth = fmin(radius, mass.volume / mass.area);
    for (int shrinks = 0;; shrinks++) {
        liner->radius = fmax(liner->depth, least_radius);
        TRY(line_all(liner, mass.area, error));
        if (liner->bare <= MOST_BARE * mass.area || shrinks == MOST_SHRINKS)
            return SILT_OK;
        liner->depth *= SHRINK;
    }
}

struct box {
    double axes[3][3];
    double size[3];
    double center[3];
};

static void measure_box(const struct mesh *mesh, struct box *box)
{
    memcpy(box->center, mesh->vertices, sizeof box->center);
    for (int k = 0; k < 3; k++) {
        double low = 0, high = 0, arm[3];
        for (size_t i = 0; i < mesh->vertex_count; i++) {
            vector_subtract(&mesh->vertices[3 * i], mesh->vertices, arm);
            low = fmin(low, vector_dot(box->axes[k], arm));
            high = fmax(high, vector_dot(box->axes[k], arm));
        }
        box->size[k] = high - low;
        for (int axis = 0; axis < 3; axis++)
            box->center[axis] += (low + high) / 2 * box->axes[k][axis];
    }
}

// A box has six planes, in opposite pairs that are square to each other.
static bool find_box(const struct inset *inset, struct box *box)
{
    int found = 0;
    for (int i = 0; inset->plane_count == 6 && i < 6; i++) {
        for (int j = 0; j < i; j++) {
            const double cosine = vector_dot(inset->planes[i].normal, inset->planes[j].normal);
            if (fabs(cosine) < 1e-5)
                continue;
            if (cosine > 1e-9 - 1 || found == 3)
                return false;
            memcpy(box->axes[found++], inset->planes[i].normal, sizeof box->axes[0]);
        }
    }
    if (found == 3)
        measure_box(inset->mesh, box);
    return found == 3;
}

static void add_to_lattice(struct liner *liner, const struct box *box, const size_t place[3],
                           const size_t gaps[3])
{
    struct grain grain = {{box->center[0], box->center[1], box->center[2]}};
    for (int k = 0; k < 3; k++) {
        const double share = gaps[k] ? (double)place[k] / (double)gaps[k] - 0.5 : 0;
        for (int axis = 0; axis < 3; axis++) {
            grain.position[axis] += share * (box->size[k] - 2 * liner->radius) * box->axes[k][axis];
            grain.normal[axis] += ((place[k] == gaps[k]) - (place[k] == 0)) * box->axes[k][axis];
        }
    }
    // In a single layer, a grain faces both ways.
    for (int k = 0; k < 3 && vector_length(grain.normal) == 0; k++)
        if (gaps[k] == 0)
            memcpy(grain.normal, box->axes[k], sizeof grain.normal);
    vector_normalize(grain.normal);
    list_add(&liner->grains, &grain, sizeof grain);
}

// A plate may have one layer, but any box is two grains wide, or it would roll.
static silt_status line_box(struct liner *liner, const struct box *box, double radius,
                            double least_radius, silt_error *error)
{
    const double *size = box->size, shortest = fmin(size[0], fmin(size[1], size[2]));
    const double middle = fmax(fmin(size[0], size[1]), fmin(fmax(size[0], size[1]), size[2]));
    liner->radius = fmax(least_radius, fmin(radius, fmin(shortest / 2, middle / 4)));
    liner->depth = fmin(liner->radius, shortest / 2);
    TRY(check_count(2 * (size[0] * size[1] + size[1] * size[2] + size[2] * size[0]), liner->radius,
                    error));
    size_t gaps[3], place[3];
    for (int k = 0; k < 3; k++)
        gaps[k] = (size_t)fmax(0, ceil(size[k] / (2 * liner->radius) - 1 - 1e-6));
    for (place[0] = 0; place[0] <= gaps[0]; place[0]++) {
        for (place[1] = 0; place[1] <= gaps[1]; place[1]++) {
            const bool on_wall = place[0] == 0 || place[0] == gaps[0] || place[1] == 0 ||
                                 place[1] == gaps[1] || gaps[2] == 0;
            for (place[2] = 0; place[2] <= gaps[2]; place[2] += on_wall ? 1 : gaps[2])
                add_to_lattice(liner, box, place, gaps);
        }
    }
    return SILT_OK;
}

static silt_status hand_over(const struct liner *liner, struct lining *lining, silt_error *error)
{
    const struct grain *grains = liner->grains.items;
    lining->position = allocate(liner->grains.count, sizeof grains->position);
    lining->normal = allocate(liner->grains.count, sizeof grains->normal);
    if (!lining->position || !lining->normal || liner->grains.failed)
        return FAIL_MEMORY(error);
    lining->count = liner->grains.count;
    lining->radius = liner->radius;
    lining->depth = liner->depth;
    for (size_t i = 0; i < lining->count; i++) {
        memcpy(&lining->position[3 * i], grains[i].position, sizeof grains->position);
        memcpy(&lining->normal[3 * i], grains[i].normal, sizeof grains->normal);
    }
    return lining->count ? SILT_OK : FAIL(error, SILT_BAD_INPUT, "no grain fits in the shape");
}

silt_status lining_create(const struct mesh *mesh, double radius, double least_radius,
                          struct lining *lining, silt_error *error)
{
    struct liner liner = {mesh};
    struct box box;
    silt_status status = inset_create(&liner.inset, mesh, error);
    if (status == SILT_OK)
        status = find_box(&liner.inset, &box) ? line_box(&liner, &box, radius, least_radius, error)
                                              : line_any(&liner, radius, least_radius, error);
    if (status == SILT_OK)
        status = hand_over(&liner, lining, error);
    inset_free(&liner.inset);
    free(liner.partners);
    free(liner.buckets);
    free(liner.grains.items);
    return status;
}

void lining_free(struct lining *lining)
{
    free(lining->position);
    free(lining->normal);
    *lining = (struct lining){0};
}
