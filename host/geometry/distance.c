// A point is inside where the closed parts' winding numbers do not sum to zero.
#include "geometry/distance.h"

#include "base/memory.h"
#include "geometry/mesh_parts.h"
#include "geometry/triangle_tree.h"

static const double LEAST_VOLUME = 1e-12; // of the cube of the mesh's size

// What a part adds to the count of the solids round a point.
enum part_role {
    PART_CAVITY = -1,
    PART_UNDECIDED = 0,
    PART_SOLID = 1,
    PART_TANGLED = 2 // these count together, as one solid where their crossings are odd
};

struct mesh_index {
    struct triangle_tree hierarchy; // faces are wound outward, and labelled with their part
    enum part_role *roles;
    double volume; // of the solids less the cavities, with overlaps counted again
    bool closed;
};

struct tally {
    const enum part_role *roles;
    int winding;
    bool odd;
};

static void count_crossing(void *context, uint32_t part, int crossing)
{
    struct tally *tally = context;
    if (tally->roles[part] == PART_TANGLED)
        tally->odd = !tally->odd;
    else
        tally->winding += tally->roles[part] * crossing;
}

static struct tally tally_at(const struct mesh_index *index, const double point[3])
{
    struct tally tally = {index->roles};
    triangle_tree_cross(&index->hierarchy, point, count_crossing, &tally);
    return tally;
}

static bool encloses(struct tally tally)
{
    return tally.winding + tally.odd != 0;
}

bool mesh_index_inside(const struct mesh_index *index, const double point[3])
{
    return index->closed && encloses(tally_at(index, point));
}

static bool buried(const struct mesh_index *index, const struct triangle *triangle)
{
    double center[3] = {0, 0, 0};
    for (int corner = 0; corner < 3; corner++) {
        if (!encloses(tally_at(index, triangle->corners[corner])))
            return false;
        for (int axis = 0; axis < 3; axis++)
            center[axis] += triangle->corners[corner][axis] / 3;
    }
    return encloses(tally_at(index, center));
}

// Parts that are wound against the largest are tested against the rest alone.
static silt_status assign_roles(struct mesh_index *index, const struct mesh_parts *parts,
                                silt_error *error)
{
    index->roles = allocate(parts->count, sizeof *index->roles);
    bool *exposed = index->roles ? allocate(parts->count, sizeof *exposed) : NULL;
    if (!exposed)
        return FAIL_MEMORY(error);
    const struct mesh_part *largest = parts->items;
    for (size_t k = 0; k < parts->count; k++)
        if (parts->items[k].volume > largest->volume)
            largest = &parts->items[k];
    const int against = largest->winding < 0 ? 1 : -1;
    for (size_t k = 0; k < parts->count; k++) {
        if (parts->items[k].tangled)
            index->roles[k] = PART_TANGLED;
        else
            index->roles[k] = parts->items[k].winding == against ? PART_UNDECIDED : PART_SOLID;
    }
    for (size_t k = 0; k < index->hierarchy.count; k++) {
        const struct face *face = &index->hierarchy.faces[k];
        if (index->roles[face->label] == PART_UNDECIDED && !exposed[face->label])
            exposed[face->label] = !buried(index, &face->triangle);
    }
    for (size_t k = 0; k < parts->count; k++) {
        if (index->roles[k] == PART_UNDECIDED)
            index->roles[k] = exposed[k] ? PART_SOLID : PART_CAVITY;
        if (index->roles[k] != PART_TANGLED)
            index->volume += index->roles[k] * parts->items[k].volume;
    }
    free(exposed);
    return SILT_OK;
}

static bool has_inside(const struct mesh *mesh, const struct mesh_parts *parts)
{
    const double size = mesh_size(mesh);
    for (size_t k = 0; k < parts->count; k++)
        if (parts->items[k].tangled || parts->items[k].volume > LEAST_VOLUME * size * size * size)
            return true;
    return false;
}

static silt_status build(const struct mesh *mesh, const struct mesh_parts *parts,
                         struct mesh_index *index, silt_error *error)
{
    struct face *faces = allocate(mesh->triangle_count, sizeof *faces);
    if (!faces)
        return FAIL_MEMORY(error);
    index->hierarchy = (struct triangle_tree){mesh->triangle_count, faces};
    index->closed = has_inside(mesh, parts);
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        const bool inward = index->closed && parts->inward[t];
        faces[t].label = index->closed ? parts->part[t] : 0;
        for (int corner = 0; corner < 3; corner++)
            for (int axis = 0; axis < 3; axis++)
                faces[t].triangle.corners[corner][axis] =
                    mesh_corner(mesh, t, inward ? 2 - corner : corner)[axis];
    }
    TRY(triangle_tree_build(&index->hierarchy, error));
    return index->closed ? assign_roles(index, parts, error) : SILT_OK;
}

silt_status mesh_index_create(const struct mesh *mesh, struct mesh_index **index, silt_error *error)
{
    *index = allocate(1, sizeof **index);
    if (!*index)
        return FAIL_MEMORY(error);
    struct mesh_parts parts = {0};
    silt_status status = mesh_parts_find(mesh, &parts, error);
    if (status == SILT_OK)
        status = build(mesh, &parts, *index, error);
    mesh_parts_free(&parts);
    if (status != SILT_OK) {
        mesh_index_free(*index);
        *index = NULL;
    }
    return status;
}

void mesh_index_free(struct mesh_index *index)
{
    if (!index)
        return;
    triangle_tree_free(&index->hierarchy);
    free(index->roles);
    free(index);
}

bool mesh_index_closed(const struct mesh_index *index)
{
    return index->closed;
}

double mesh_index_distance(const struct mesh_index *index, const double point[3], double limit,
                           double nearest[3])
{
    double squared = limit * limit;
    const struct face *face = triangle_tree_nearest(&index->hierarchy, point, &squared);
    if (!face)
        return limit;
    if (nearest) {
        double offset[3];
        triangle_nearest(&face->triangle, point, offset);
        for (int axis = 0; axis < 3; axis++)
            nearest[axis] = point[axis] + offset[axis];
    }
    return sqrt(squared);
}

// The samples step by the inverse powers of the root of x^4 = x + 1, which spreads them evenly.
void mesh_sample_overlap(const struct mesh *mesh, const struct mesh_index *index,
                         overlap_visitor *visit, void *context)
{
    static const double steps[3] = {0.8191725133961644, 0.6710436067037892, 0.5497004779019703};
    const int samples = 1 << 18;
    double low[3], high[3];
    mesh_bounds(mesh, low, high);
    const double share = (high[0] - low[0]) * (high[1] - low[1]) * (high[2] - low[2]) / samples;
    for (int k = 1; k <= samples; k++) {
        double point[3];
        for (int axis = 0; axis < 3; axis++) {
            const double turns = k * steps[axis];
            point[axis] = low[axis] + (turns - floor(turns)) * (high[axis] - low[axis]);
        }
        const struct tally tally = tally_at(index, point);
        if (encloses(tally) != tally.winding)
            visit(context, point, (encloses(tally) - tally.winding) * share);
    }
}

static void add_volume(void *sum, const double point[3], double volume)
{
    (void)point;
    *(double *)sum += volume;
}

silt_status mesh_volume(const struct mesh *mesh, double *volume, silt_error *error)
{
    struct mesh_index *index = NULL;
    TRY(mesh_index_create(mesh, &index, error));
    double correction = 0;
    if (index->closed)
        mesh_sample_overlap(mesh, index, add_volume, &correction);
    *volume = index->closed ? index->volume + correction : 0;
    mesh_index_free(index);
    return SILT_OK;
}

static silt_status rewind_parts(struct mesh *mesh, const struct mesh_parts *parts,
                                const struct mesh_index *index, silt_error *error)
{
    if (!parts->count) {
        size_t open = 0;
        TRY(mesh_open_edges(mesh, &open, error));
        return FAIL(error, SILT_BAD_INPUT, "the mesh is not closed: %zu edges border a hole", open);
    }
    if (!index->closed)
        return FAIL(error, SILT_BAD_INPUT, "the mesh encloses no volume");
    for (size_t k = 0; k < parts->count; k++)
        if (parts->items[k].tangled)
            return FAIL(error, SILT_BAD_INPUT,
                        "the mesh has no consistent outside: its faces cannot all be wound alike");
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        if (parts->inward[t] != (index->roles[parts->part[t]] == PART_CAVITY)) {
            const uint32_t first = mesh->triangles[3 * t];
            mesh->triangles[3 * t] = mesh->triangles[3 * t + 2];
            mesh->triangles[3 * t + 2] = first;
        }
    }
    return SILT_OK;
}

silt_status mesh_orient(struct mesh *mesh, silt_error *error)
{
    struct mesh_parts parts = {0};
    struct mesh_index *index = NULL;
    silt_status status = mesh_parts_find(mesh, &parts, error);
    if (status == SILT_OK)
        status = mesh_index_create(mesh, &index, error);
    if (status == SILT_OK)
        status = rewind_parts(mesh, &parts, index, error);
    mesh_index_free(index);
    mesh_parts_free(&parts);
    return status;
}
