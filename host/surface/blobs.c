// Gives each body a grid, and each grain a blob on it.
#include "base/order.h"
#include "surface/internal.h"

// Reaches, in radii. The dry one closes a packing's pores, but not a gap of half a diameter.
#define DRY_REACH 2.5
#define WET_REACH 5.0
#define LEAST_REACH 1.8 // in cells, so that a grid does not miss small grains
#define DRY_SPACING 0.8 // in radii
#define WET_SPACING 1.1

enum {
    LEAST_RIVALLED_GRAINS = 8 // rivals would swallow a smaller body
};

static int compare_blobs(const void *first, const void *second)
{
    const struct blob *a = first;
    const struct blob *b = second;
    if (a->body != b->body || a->role != b->role)
        return a->body != b->body ? COMPARE(a->body, b->body) : COMPARE(a->role, b->role);
    if (a->part != b->part || a->row != b->row)
        return a->part != b->part ? COMPARE(a->part, b->part) : COMPARE(a->row, b->row);
    return COMPARE(*a->center, *b->center);
}

static void add_blob(struct mesher *mesher, uint32_t row, uint32_t body, enum role role)
{
    struct blob blob = {.row = row, .body = body, .role = role};
    blob.part = role == ROLE_OWN ? mesher->grains[row].part : NO_PART;
    memcpy(blob.center, &mesher->position[3 * (size_t)row], sizeof blob.center);
    list_add(&mesher->blobs, &blob, sizeof blob);
}

// Across a Voronoi face, the face itself keeps two fragments apart.
static void add_rivals(struct mesher *mesher)
{
    const double *cells = mesher_scalars(mesher, "cell");
    const uint32_t *rows = mesher->borders.items;
    for (size_t k = 0; k < mesher->borders.count; k++, rows += 2) {
        const struct grain *own = &mesher->grains[rows[0]];
        if (own->part == NO_PART || cells[rows[1]] < 0 || cells[rows[0]] == cells[rows[1]])
            add_blob(mesher, rows[1], own->body, ROLE_RIVAL);
    }
}

// Returns how many of a body's blobs are its own. They come first.
static size_t plan_grid(const struct mesher *mesher, const struct blob *blobs, size_t count,
                        double detail)
{
    struct body *body = mesher_body(mesher, blobs->body);
    size_t own = 0;
    double spacings = 0;
    double cubes = 0;
    body->grain_volume = INFINITY;
    for (; own < count && blobs[own].role == ROLE_OWN; own++) {
        const double radius = mesher->radius[blobs[own].row];
        const double softness = mesher->grains[blobs[own].row].softness;
        spacings += radius * (DRY_SPACING + (WET_SPACING - DRY_SPACING) * softness);
        cubes += radius * radius * radius;
        body->grain_volume = fmin(body->grain_volume, 4 * M_PI / 3 * radius * radius * radius);
    }
    // However coarse the rest, a small body is a few cells wide.
    body->spacing = fmin(spacings / (double)own / detail, fmin(0.45 / detail, 0.7) * cbrt(cubes));
    return own;
}

// With the dry reach, a lone grain's field is 1 at its radius. Spreading it keeps its integral.
static void place_on_grid(const struct mesher *mesher, struct blob *blobs, size_t count)
{
    struct body *body = mesher_body(mesher, blobs->body);
    const double dry_weight = pow(1 - 1 / (DRY_REACH * DRY_REACH), -3);
    double low[3] = {0, 0, 0};
    memcpy(body->origin, blobs->center, sizeof body->origin);
    for (struct blob *blob = blobs; blob < blobs + count; blob++) {
        const double radius = mesher->radius[blob->row] / body->spacing;
        const double softness = mesher->grains[blob->row].softness;
        blob->reach =
            (float)fmax(radius * (DRY_REACH + (WET_REACH - DRY_REACH) * softness), LEAST_REACH);
        const double share = DRY_REACH * radius / blob->reach;
        blob->weight = (float)(dry_weight * share * share * share);
        for (int axis = 0; axis < 3; axis++) {
            blob->center[axis] = (blob->center[axis] - body->origin[axis]) / body->spacing;
            low[axis] = fmin(low[axis], floor(blob->center[axis] - blob->reach) - 2);
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        body->origin[axis] += low[axis] * body->spacing;
        for (size_t k = 0; k < count; k++)
            blobs[k].center[axis] -= low[axis];
    }
}

bool blobs_place(struct mesher *mesher, double detail)
{
    for (uint32_t i = 0; i < mesher->snapshot->count; i++)
        add_blob(mesher, i, mesher->grains[i].body, ROLE_OWN);
    add_rivals(mesher);
    if (mesher->blobs.failed)
        return false;
    list_sort(&mesher->blobs, sizeof(struct blob), compare_blobs);
    struct blob *blobs = mesher->blobs.items;
    size_t kept = 0;
    for (size_t first = 0, end = 1; first < mesher->blobs.count; first = end++) {
        while (end < mesher->blobs.count && blobs[end].body == blobs[first].body)
            end++;
        const size_t own = plan_grid(mesher, blobs + first, end - first, detail);
        const size_t start = kept;
        for (size_t k = first; k < end; k++)
            if (blobs[k].role != ROLE_RIVAL ||
                (own >= LEAST_RIVALLED_GRAINS && compare_blobs(&blobs[k], &blobs[kept - 1]) != 0))
                blobs[kept++] = blobs[k];
        place_on_grid(mesher, blobs + start, kept - start);
    }
    mesher->blobs.count = kept;
    return true;
}
