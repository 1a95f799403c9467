// Finds the faces where Voronoi cells have parted, and carries them along with their grains.
#include "base/order.h"
#include "base/vector.h"
#include "geometry/near_pairs.h"
#include "surface/fit.h"
#include "surface/internal.h"

#define GHOST_RANGE 1.8  // of the sum of two radii, which may have shrunk since the fracture
#define PARTED_SHARE 0.7 // of the pairs across a face
#define INSET 0.05       // of a radius, so that faces that have not moved still show a line

enum {
    LEAST_PART_GRAINS = 12
};

// A grain of a part, and one that lay near it in another cell.
struct meeting {
    uint32_t group; // the part, or while parts are found, the body
    uint32_t cell;
    uint32_t other;
    uint32_t own;
};

struct faceting {
    struct mesher *mesher;
    const double *cells;
    const double *offsets;
    double *rest; // where each grain was at the fracture
    double *reach;
    struct list meetings;
    struct list fits; // one for each part
};

static int compare_meetings(const void *first, const void *second)
{
    const struct meeting *a = first;
    const struct meeting *b = second;
    if (a->group != b->group || a->cell != b->cell)
        return a->group != b->group ? COMPARE(a->group, b->group) : COMPARE(a->cell, b->cell);
    return a->other != b->other ? COMPARE(a->other, b->other) : COMPARE(a->own, b->own);
}

// Sorts the meetings, passes on each run with one group and cell, and empties the list.
static void visit_runs(struct faceting *faceting,
                       void (*visit)(struct faceting *, const struct meeting *, size_t))
{
    struct list meetings = faceting->meetings;
    faceting->meetings = (struct list){.failed = meetings.failed};
    list_sort(&meetings, sizeof(struct meeting), compare_meetings);
    const struct meeting *all = meetings.items;
    for (size_t first = 0, end = 1; first < meetings.count; first = end++) {
        while (end < meetings.count && all[end].group == all[first].group &&
               all[end].cell == all[first].cell)
            end++;
        visit(faceting, all + first, end - first);
    }
    free(meetings.items);
}

static void add_part(struct faceting *faceting, const struct meeting *run, size_t count)
{
    struct mesher *mesher = faceting->mesher;
    if (count < LEAST_PART_GRAINS)
        return;
    struct fit fit = {0};
    for (const struct meeting *member = run; member < run + count; member++) {
        double from[3];
        double to[3];
        vector_subtract(&faceting->offsets[3 * (size_t)member->own],
                        &faceting->offsets[3 * (size_t)run->own], from);
        vector_subtract(&mesher->position[3 * (size_t)member->own],
                        &mesher->position[3 * (size_t)run->own], to);
        fit_add(&fit, from, to);
        mesher->grains[member->own].part = (uint32_t)mesher->parts.count;
    }
    fit_solve(&fit, mesher->radius[run->own]);
    list_add(&faceting->fits, &fit, sizeof fit);
    list_add(&mesher->parts, &(struct part){0}, sizeof(struct part));
}

// From the own grain to the other, at the fracture.
static void rest_separation(const struct faceting *faceting, const struct meeting *meeting,
                            double out[3])
{
    const struct space *space = &faceting->mesher->snapshot->space;
    vector_subtract(&faceting->rest[3 * (size_t)meeting->other],
                    &faceting->rest[3 * (size_t)meeting->own], out);
    for (int axis = 0; axis < 3; axis++)
        if (space->period[axis] > 0)
            out[axis] = remainder(out[axis], space->period[axis]);
}

// Where the other grain would be if it had moved with the part. Returns whether it has left there.
static bool find_ghost(const struct faceting *faceting, const struct meeting *meeting,
                       double ghost[3])
{
    const struct mesher *mesher = faceting->mesher;
    double separation[3];
    rest_separation(faceting, meeting, separation);
    fit_map_vector((const struct fit *)faceting->fits.items + meeting->group, separation, ghost);
    for (int axis = 0; axis < 3; axis++)
        ghost[axis] += mesher->position[3 * (size_t)meeting->own + axis];
    vector_subtract(&mesher->position[3 * (size_t)meeting->other], ghost, separation);
    return mesher->grains[meeting->own].body != mesher->grains[meeting->other].body ||
           vector_length(separation) > mesher->radius[meeting->own];
}

// Each grain knows how far behind the face it lay. Fails if they disagree on where it is now by
// more than a radius, since the part has then bent.
static bool place_face(const struct faceting *faceting, const struct meeting *run, size_t count,
                       struct face *face)
{
    const struct mesher *mesher = faceting->mesher;
    const struct fit *fit = (const struct fit *)faceting->fits.items + run->group;
    double across[3]; // from the own site to the other
    rest_separation(faceting, run, across);
    for (int axis = 0; axis < 3; axis++)
        across[axis] += faceting->offsets[3 * (size_t)run->own + axis] -
                        faceting->offsets[3 * (size_t)run->other + axis];
    const double half = vector_length(across) / 2;
    vector_normalize(across);
    double tangents[2][3];
    double mapped[3][3];
    vector_frame(across, tangents[0], tangents[1]);
    fit_map_vector(fit, tangents[0], mapped[0]);
    fit_map_vector(fit, tangents[1], mapped[1]);
    fit_map_vector(fit, across, mapped[2]);
    vector_cross(mapped[0], mapped[1], face->normal);
    vector_normalize(face->normal);
    const double stretch = vector_dot(face->normal, mapped[2]);

    double squares = 0;
    double radius = 0;
    face->offset = 0;
    for (size_t k = 0; k < count; k++) {
        const size_t row = run[k].own;
        const double offset = vector_dot(face->normal, &mesher->position[3 * row]) +
                              stretch * (half - vector_dot(across, &faceting->offsets[3 * row]));
        const double change = offset - face->offset;
        face->offset += change / (double)(k + 1);
        squares += change * (offset - face->offset);
        radius += mesher->radius[row] / (double)count;
    }
    face->offset -= INSET * radius;
    return stretch > 0 && squares < radius * radius * (double)count;
}

static void add_face(struct faceting *faceting, const struct meeting *run, size_t count)
{
    struct mesher *mesher = faceting->mesher;
    struct blob ghost = {.body = mesher->grains[run->own].body, .role = ROLE_GHOST};
    size_t parted = 0;
    for (size_t k = 0; k < count; k++)
        parted += find_ghost(faceting, &run[k], ghost.center);
    struct face face;
    if ((double)parted < PARTED_SHARE * (double)count || !place_face(faceting, run, count, &face))
        return;
    struct part *part = (struct part *)mesher->parts.items + run->group;
    if (part->face_count++ == 0)
        part->first_face = mesher->faces.count;
    list_add(&mesher->faces, &face, sizeof face);
    for (size_t k = 0; k < count; k++) {
        ghost.row = run[k].other;
        if (find_ghost(faceting, &run[k], ghost.center) &&
            (k == 0 || run[k - 1].other != ghost.row))
            list_add(&mesher->blobs, &ghost, sizeof ghost);
    }
}

static void add_meeting(struct faceting *faceting, uint32_t own, uint32_t other)
{
    const struct mesher *mesher = faceting->mesher;
    const uint32_t part = mesher->grains[own].part;
    // A much larger ghost would swamp the part's grid.
    if (part != NO_PART && faceting->cells[own] != faceting->cells[other] &&
        mesher->radius[other] < 4 * mesher->radius[own])
        list_add(&faceting->meetings,
                 &(struct meeting){part, (uint32_t)faceting->cells[other], other, own},
                 sizeof(struct meeting));
}

static silt_status find_faces(struct faceting *faceting, struct near_pairs *pairs,
                              silt_error *error)
{
    struct mesher *mesher = faceting->mesher;
    const struct snapshot *snapshot = mesher->snapshot;
    for (uint32_t i = 0; i < snapshot->count; i++) {
        const double cell = faceting->cells[i];
        if (!(cell >= 0 && cell < (double)snapshot->site_count))
            continue;
        double *rest = &faceting->rest[3 * (size_t)i];
        for (int axis = 0; axis < 3; axis++)
            rest[axis] =
                snapshot->sites[3 * (size_t)cell + axis] + faceting->offsets[3 * (size_t)i + axis];
        if (!isfinite(rest[0] + rest[1] + rest[2]))
            return FAIL(error, SILT_BAD_INPUT,
                        "the particle in row %u needs a finite cell_offset and site", i);
        faceting->reach[i] = GHOST_RANGE * mesher->radius[i];
        if (mesher->grains[i].fragment >= 0)
            list_add(&faceting->meetings,
                     &(struct meeting){mesher->grains[i].body, (uint32_t)cell, i, i},
                     sizeof(struct meeting));
    }
    visit_runs(faceting, add_part);
    if (faceting->fits.failed || mesher->parts.failed)
        return FAIL_MEMORY(error);
    TRY(near_pairs_find(pairs, &snapshot->space, snapshot->count, faceting->rest, faceting->reach,
                        error));
    for (uint32_t i = 0; i < snapshot->count; i++) {
        for (size_t k = pairs->first[i]; k < pairs->first[i + 1]; k++) {
            add_meeting(faceting, i, pairs->other[k]);
            add_meeting(faceting, pairs->other[k], i);
        }
    }
    visit_runs(faceting, add_face);
    return faceting->meetings.failed || mesher->faces.failed ? FAIL_MEMORY(error) : SILT_OK;
}

silt_status facets_find(struct mesher *mesher, silt_error *error)
{
    const struct snapshot *snapshot = mesher->snapshot;
    const struct column *offsets = snapshot_column(snapshot, "cell_offset");
    const double *cells = mesher_scalars(mesher, "cell");
    if (!offsets || !cells || snapshot->site_count == 0)
        return SILT_OK;
    struct faceting faceting = {mesher, cells, offsets->values,
                                allocate(snapshot->count, 3 * sizeof(double)),
                                allocate(snapshot->count, sizeof(double))};
    struct near_pairs pairs = {0};
    const silt_status status =
        faceting.rest && faceting.reach ? find_faces(&faceting, &pairs, error) : FAIL_MEMORY(error);
    free(faceting.rest);
    free(faceting.reach);
    near_pairs_free(&pairs);
    free(faceting.meetings.items);
    free(faceting.fits.items);
    return status;
}
