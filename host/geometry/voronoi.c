// A cell is the mesh, cut by the planes halfway to its site's neighbours. The mesh is first pared
// down to ever smaller groups of cells, so that a cell's work follows its own triangles.
#include "geometry/voronoi.h"

#include "base/order.h"
#include "base/random.h"
#include "geometry/delaunay.h"
#include "geometry/distance.h"
#include "geometry/mass.h"
#include "geometry/near_pairs.h"
#include "geometry/polyhedron.h"
#include "geometry/triangle.h"

enum {
    MOST_MISSES = 1 << 22, // in a row, when drawing sites
    PARING_FACES = 6 * 64  // six for each level of groups
};

struct cell {
    uint32_t site;          // as the caller numbers them
    double low[3], high[3]; // within the mesh's bounds
    size_t first_part, part_count;
};

struct ranked_cell {
    double rank;
    uint32_t cell;
};

// All is moved so that the middle of the mesh is at the origin. Faces are numbered by the cell
// beyond them, then come the faces left by paring, and then the mesh's own.
struct cutting {
    double center[3];
    double size;
    size_t count;
    struct cell *cells;
    double *sites;
    struct delaunay neighbors;
    struct list parts; // of struct polyhedron_part
};

silt_status voronoi_sites(const struct mesh *mesh, uint64_t stream, size_t count, double *sites,
                          silt_error *error)
{
    struct mesh_index *index = NULL;
    TRY(mesh_index_create(mesh, &index, error));
    double low[3], high[3];
    mesh_bounds(mesh, low, high);
    size_t found = 0;
    for (uint64_t draws = 0, misses = 0; found < count && misses < MOST_MISSES;) {
        for (int axis = 0; axis < 3; axis++)
            sites[3 * found + axis] =
                low[axis] + (high[axis] - low[axis]) * random_uniform(stream, draws++);
        const bool inside = mesh_index_inside(index, &sites[3 * found]);
        found += inside;
        misses = inside ? 0 : misses + 1;
    }
    mesh_index_free(index);
    return found == count
               ? SILT_OK
               : FAIL(error, SILT_BAD_INPUT, "the mesh has too little inside to draw sites from");
}

// Clears the reach of sites that repeat an earlier one, or are so far off that another is nearer
// to all of the mesh. Either would cost Qhull its precision.
static silt_status weed_sites(const struct cutting *cutting, size_t count, double *reach,
                              silt_error *error)
{
    double nearest = INFINITY;
    for (size_t i = 0; i < count; i++)
        nearest = fmin(nearest, vector_length(&cutting->sites[3 * i]));
    if (!(nearest < 1e4 * cutting->size))
        return FAIL(error, SILT_BAD_INPUT, "no site is anywhere near the shape");
    for (size_t i = 0; i < count; i++)
        if (vector_length(&cutting->sites[3 * i]) <= nearest + 2 * cutting->size)
            reach[i] = POLYHEDRON_TOLERANCE * cutting->size;
    struct near_pairs twins = {0};
    const silt_status status =
        near_pairs_find(&twins, &(struct space){0}, count, cutting->sites, reach, error);
    for (size_t i = 0; status == SILT_OK && i < count; i++)
        for (size_t k = twins.first[i]; k < twins.first[i + 1]; k++)
            reach[twins.other[k] > i ? twins.other[k] : i] = 0;
    near_pairs_free(&twins);
    return status;
}

static silt_status choose_sites(struct cutting *cutting, size_t count, const double *sites,
                                silt_error *error)
{
    cutting->cells = allocate(count, sizeof *cutting->cells);
    cutting->sites = allocate(count, sizeof(double[3]));
    double *reach = cutting->cells && cutting->sites ? allocate(count, sizeof *reach) : NULL;
    if (!reach)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        vector_subtract(&sites[3 * i], cutting->center, &cutting->sites[3 * i]);
    const silt_status status = weed_sites(cutting, count, reach, error);
    for (size_t i = 0; i < count; i++) {
        if (reach[i] > 0) {
            memmove(&cutting->sites[3 * cutting->count], &cutting->sites[3 * i], sizeof(double[3]));
            cutting->cells[cutting->count++].site = i;
        }
    }
    free(reach);
    return status;
}

static int by_rank(const void *a, const void *b)
{
    const struct ranked_cell *first = a, *second = b;
    return first->rank != second->rank ? COMPARE(first->rank, second->rank)
                                       : COMPARE(first->cell, second->cell);
}

// The nearest cut most away, and on a lattice leave the rest nothing to cut.
static silt_status sort_neighbors(struct cutting *cutting, silt_error *error)
{
    struct ranked_cell *ranked = allocate(cutting->count, sizeof *ranked);
    if (!ranked)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < cutting->count; i++) {
        uint32_t *others = &cutting->neighbors.other[cutting->neighbors.first[i]];
        const size_t count = cutting->neighbors.first[i + 1] - cutting->neighbors.first[i];
        for (size_t k = 0; k < count; k++)
            ranked[k] = (struct ranked_cell){
                vector_distance(&cutting->sites[3 * i], &cutting->sites[3 * (size_t)others[k]]),
                others[k]};
        qsort(ranked, count, sizeof *ranked, by_rank);
        for (size_t k = 0; k < count; k++)
            others[k] = ranked[k].cell;
    }
    free(ranked);
    return SILT_OK;
}

static void cut_to_cell(const struct cutting *cutting, size_t cell, struct polyhedron *solid)
{
    const double *site = &cutting->sites[3 * cell];
    for (size_t k = cutting->neighbors.first[cell]; k < cutting->neighbors.first[cell + 1]; k++) {
        const size_t other = cutting->neighbors.other[k];
        double normal[3];
        vector_subtract(&cutting->sites[3 * other], site, normal);
        vector_normalize(normal);
        const double offset =
            (vector_dot(normal, site) + vector_dot(normal, &cutting->sites[3 * other])) / 2;
        polyhedron_cut(solid, normal, offset, other);
    }
}

// Lists the cells that reach into the box.
static void bound_cells(struct cutting *cutting, const struct polyhedron *box, struct list *order)
{
    for (size_t i = 0; i < cutting->count && !order->failed; i++) {
        struct cell *cell = &cutting->cells[i];
        struct polyhedron solid;
        polyhedron_copy(&solid, box);
        cut_to_cell(cutting, i, &solid);
        const struct polyhedron_vertex *vertices = solid.vertices.items;
        for (int axis = 0; axis < 3; axis++) {
            cell->low[axis] = INFINITY;
            cell->high[axis] = -INFINITY;
            for (size_t k = 0; k < solid.vertices.count; k++) {
                cell->low[axis] = fmin(cell->low[axis], vertices[k].moved[axis]);
                cell->high[axis] = fmax(cell->high[axis], vertices[k].moved[axis]);
            }
        }
        order->failed = solid.failed;
        if (solid.edges.count)
            list_add(order, &(struct ranked_cell){0, i}, sizeof(struct ranked_cell));
        polyhedron_free(&solid);
    }
}

// Cuts a solid down to a box round some cells, and returns the box's longest axis.
static int pare(const struct cutting *cutting, const struct ranked_cell *group, size_t count,
                int level, struct polyhedron *solid)
{
    double longest = 0;
    int result = 0;
    for (int axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY, normal[3] = {0, 0, 0};
        for (size_t k = 0; k < count; k++) {
            low = fmin(low, cutting->cells[group[k].cell].low[axis]);
            high = fmax(high, cutting->cells[group[k].cell].high[axis]);
        }
        const double margin = 1000 * POLYHEDRON_TOLERANCE * cutting->size;
        for (int end = 0; end < 2; end++) {
            normal[axis] = end ? 1 : -1;
            polyhedron_cut(solid, normal, (end ? high : -low) + margin,
                           cutting->count + 6 * level + 2 * axis + end);
        }
        result = high - low > longest ? axis : result;
        longest = fmax(longest, high - low);
    }
    return result;
}

static void cut_group(struct cutting *cutting, const struct polyhedron *whole,
                      struct ranked_cell *group, size_t count, int level)
{
    if (count == 0 || whole->edges.count == 0 || cutting->parts.failed)
        return;
    struct polyhedron solid;
    polyhedron_copy(&solid, whole);
    if (count == 1) {
        struct cell *cell = &cutting->cells[group->cell];
        cut_to_cell(cutting, group->cell, &solid);
        cell->first_part = cutting->parts.count;
        polyhedron_parts(&solid, &cutting->parts);
        cell->part_count = cutting->parts.count - cell->first_part;
    } else {
        const int axis = pare(cutting, group, count, level, &solid);
        for (size_t k = 0; k < count; k++)
            group[k].rank =
                cutting->cells[group[k].cell].low[axis] + cutting->cells[group[k].cell].high[axis];
        qsort(group, count, sizeof *group, by_rank);
        cutting->parts.failed |= solid.failed;
        cut_group(cutting, &solid, group, count / 2, level + 1);
        cut_group(cutting, &solid, group + count / 2, count - count / 2, level + 1);
    }
    polyhedron_free(&solid);
}

static silt_status cut_cells(struct cutting *cutting, const struct mesh *mesh,
                             const double extent[3], silt_error *error)
{
    struct mesh centered = {0}, bounds = {0};
    silt_status status = mesh_append(&centered, mesh, error);
    if (status == SILT_OK)
        status = mesh_box(&bounds, extent, error);
    if (status == SILT_OK) {
        for (size_t k = 0; k < 3 * centered.vertex_count; k++)
            centered.vertices[k] -= cutting->center[k % 3];
        struct polyhedron whole = {0}, box = {0};
        struct list order = {0};
        polyhedron_from_mesh(&whole, &centered, cutting->count + PARING_FACES);
        polyhedron_from_mesh(&box, &bounds, cutting->count + PARING_FACES);
        bound_cells(cutting, &box, &order);
        cut_group(cutting, &whole, order.items, order.count, 0);
        if (whole.failed || order.failed || cutting->parts.failed)
            status = FAIL_MEMORY(error);
        polyhedron_free(&whole);
        polyhedron_free(&box);
        free(order.items);
    }
    mesh_free(&centered);
    mesh_free(&bounds);
    return status;
}

static struct triangle triangle_of(const struct mesh *mesh, size_t t)
{
    struct triangle triangle;
    for (int k = 0; k < 3; k++)
        memcpy(triangle.corners[k], mesh_corner(mesh, t, k), sizeof triangle.corners[k]);
    return triangle;
}

// Whether a point is on the face that a part has towards a cell.
static bool touches(const struct polyhedron_part *part, uint32_t cell, const double point[3],
                    double tolerance)
{
    for (size_t t = 0; t < part->mesh.triangle_count && part->faces[t] <= cell; t++) {
        if (part->faces[t] != cell)
            continue;
        const struct triangle triangle = triangle_of(&part->mesh, t);
        double offset[3];
        if (triangle_nearest(&triangle, point, offset) < tolerance * tolerance)
            return true;
    }
    return false;
}

// Adds each triangle of a part that lies against another part, with its own part first.
static void list_patches(const struct cutting *cutting, uint32_t cell, size_t own,
                         const uint32_t *numbers, struct list *patches)
{
    const struct polyhedron_part *parts = cutting->parts.items, *part = &parts[own];
    for (size_t t = 0; t < part->mesh.triangle_count && part->faces[t] < cutting->count; t++) {
        double normal[3];
        struct voronoi_face patch = {{numbers[own]}, mesh_normal(&part->mesh, t, normal)};
        for (int k = 0; k < 9; k++)
            patch.centroid[k % 3] += mesh_corner(&part->mesh, t, k / 3)[k % 3] / 3;
        const struct cell *beyond = &cutting->cells[part->faces[t]];
        for (size_t k = beyond->first_part; k < beyond->first_part + beyond->part_count; k++) {
            if (touches(&parts[k], cell, patch.centroid, POLYHEDRON_TOLERANCE * cutting->size)) {
                patch.parts[1] = numbers[k];
                list_add(patches, &patch, sizeof patch);
                break;
            }
        }
    }
}

static uint64_t pair_of(const struct voronoi_face *face)
{
    const uint64_t a = face->parts[0], b = face->parts[1];
    return a < b ? a << 32 | b : b << 32 | a;
}

static int by_pair(const void *a, const void *b)
{
    const struct voronoi_face *first = a, *second = b;
    if (pair_of(first) != pair_of(second))
        return COMPARE(pair_of(first), pair_of(second));
    for (int axis = 0; axis < 3; axis++)
        if (first->centroid[axis] != second->centroid[axis])
            return COMPARE(first->centroid[axis], second->centroid[axis]);
    return COMPARE(first->area, second->area);
}

// The two sides of a face differ only where the mesh's own surface lies in the same plane. The
// smaller is then what they share.
static void merge_patches(const struct cutting *cutting, struct list *list, struct voronoi *voronoi)
{
    struct voronoi_face *patches = voronoi->faces = list->items;
    list_sort(list, sizeof *patches, by_pair);
    for (size_t k = 0; k < list->count;) {
        const uint64_t pair = pair_of(&patches[k]);
        struct voronoi_face sides[2] = {0};
        for (; k < list->count && pair_of(&patches[k]) == pair; k++) {
            struct voronoi_face *side = &sides[patches[k].parts[0] > patches[k].parts[1]];
            side->area += patches[k].area;
            for (int axis = 0; axis < 3; axis++)
                side->centroid[axis] += patches[k].area * patches[k].centroid[axis];
        }
        struct voronoi_face face =
            sides[sides[0].area == 0 || (sides[1].area > 0 && sides[1].area < sides[0].area)];
        if (sqrt(face.area) < 10 * POLYHEDRON_TOLERANCE * cutting->size)
            continue;
        face.parts[0] = pair >> 32;
        face.parts[1] = (uint32_t)pair;
        for (int axis = 0; axis < 3; axis++)
            face.centroid[axis] = face.centroid[axis] / face.area + cutting->center[axis];
        patches[voronoi->face_count++] = face;
    }
}

// Hands the parts over in the order of their sites, with the faces between them.
static silt_status gather(struct cutting *cutting, struct voronoi *voronoi, silt_error *error)
{
    struct polyhedron_part *parts = cutting->parts.items;
    voronoi->parts = allocate(cutting->parts.count, sizeof *voronoi->parts);
    uint32_t *numbers = voronoi->parts ? allocate(cutting->parts.count, sizeof *numbers) : NULL;
    if (!numbers)
        return FAIL_MEMORY(error);
    const struct cell *cells = cutting->cells;
    for (size_t i = 0; i < cutting->count; i++) {
        for (size_t k = 0; k < cells[i].part_count; k++) {
            voronoi->parts[voronoi->part_count].site = cells[i].site;
            numbers[cells[i].first_part + k] = voronoi->part_count++;
        }
    }
    struct list patches = {0};
    for (size_t i = 0; i < cutting->count; i++)
        for (size_t k = 0; k < cells[i].part_count; k++)
            list_patches(cutting, i, cells[i].first_part + k, numbers, &patches);
    merge_patches(cutting, &patches, voronoi);
    for (size_t k = 0; k < cutting->parts.count; k++) {
        for (size_t n = 0; n < 3 * parts[k].mesh.vertex_count; n++)
            parts[k].mesh.vertices[n] += cutting->center[n % 3];
        voronoi->parts[numbers[k]].mesh = parts[k].mesh;
        parts[k].mesh = (struct mesh){0};
    }
    free(numbers);
    return patches.failed ? FAIL_MEMORY(error) : SILT_OK;
}

static silt_status check_input(const struct mesh *mesh, size_t site_count, silt_error *error)
{
    if (site_count == 0)
        return FAIL(error, SILT_BAD_INPUT, "there must be at least one site");
    struct mass mass;
    TRY(mesh_mass(mesh, &mass, error));
    const double overlap = mesh_mass_of_parts(mesh).volume / mass.volume - 1;
    if (overlap > 1e-4)
        return FAIL(error, SILT_BAD_INPUT,
                    "the mesh's parts overlap by %.2g %% of its volume, so its cells would too. "
                    "Unite them first, with a boolean union",
                    100 * overlap);
    return SILT_OK;
}

silt_status voronoi_cut(const struct mesh *mesh, size_t site_count, const double *sites,
                        struct voronoi *voronoi, silt_error *error)
{
    TRY(check_input(mesh, site_count, error));
    struct cutting cutting = {.size = mesh_size(mesh)};
    double low[3], high[3], extent[3];
    mesh_bounds(mesh, low, high);
    vector_subtract(high, low, extent);
    for (int axis = 0; axis < 3; axis++)
        cutting.center[axis] = (low[axis] + high[axis]) / 2;
    silt_status status = choose_sites(&cutting, site_count, sites, error);
    struct delaunay neighbors = {0};
    if (status == SILT_OK)
        status = delaunay_find(cutting.count, cutting.sites, cutting.size / 2, &neighbors, error);
    cutting.neighbors = neighbors;
    if (status == SILT_OK)
        status = sort_neighbors(&cutting, error);
    if (status == SILT_OK)
        status = cut_cells(&cutting, mesh, extent, error);
    if (status == SILT_OK)
        status = gather(&cutting, voronoi, error);
    struct polyhedron_part *parts = cutting.parts.items;
    for (size_t k = 0; k < cutting.parts.count; k++) {
        mesh_free(&parts[k].mesh);
        free(parts[k].faces);
    }
    free(parts);
    free(cutting.cells);
    free(cutting.sites);
    delaunay_free(&cutting.neighbors);
    return status;
}

void voronoi_free(struct voronoi *voronoi)
{
    for (size_t k = 0; k < voronoi->part_count; k++)
        mesh_free(&voronoi->parts[k].mesh);
    free(voronoi->parts);
    free(voronoi->faces);
    *voronoi = (struct voronoi){0};
}
