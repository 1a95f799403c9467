// Lists the edges of Qhull's Delaunay triangulation.
#include "geometry/delaunay.h"

#include "base/list.h"
#include "base/order.h"

void delaunay_free(struct delaunay *delaunay)
{
    free(delaunay->first);
    free(delaunay->other);
    *delaunay = (struct delaunay){0};
}

#ifdef SILT_HAS_QHULL

#include <limits.h>
#include <math.h>

#include <libqhull_r/qhull_ra.h>

// Guards at the corners of a cube make any set of sites span three dimensions. With the sites and
// the region of interest within 1 of the origin along each axis, no guard's cell reaches it.
enum {
    GUARD_COUNT = 8,
    GUARD_PLACE = 4
};

static double *guarded_points(size_t count, const double *sites, double reach)
{
    double *points = allocate(count + GUARD_COUNT, 3 * sizeof *points);
    if (!points)
        return NULL;
    for (size_t k = 0; k < 3 * count; k++)
        reach = fmax(reach, fabs(sites[k]));
    for (size_t k = 0; k < 3 * count; k++)
        points[k] = sites[k] / reach;
    for (int k = 0; k < 3 * GUARD_COUNT; k++)
        points[3 * count + k] = (k / 3 >> k % 3) & 1 ? GUARD_PLACE : -GUARD_PLACE;
    return points;
}

static void list_edges(qhT *qh, size_t count, struct list *edges)
{
    for (facetT *facet = qh->facet_list; facet && facet->next; facet = facet->next) {
        vertexT **corners = SETaddr_(facet->vertices, vertexT);
        for (vertexT **a = corners; *a; a++) {
            for (vertexT **b = corners; *b; b++) {
                const uint64_t from = qh_pointid(qh, (*a)->point), to = qh_pointid(qh, (*b)->point);
                if (from != to && from < count && to < count)
                    list_add(edges, &(uint64_t){from << 32 | to}, sizeof(uint64_t));
            }
        }
    }
}

// QJ joggles the points, the same way each time, until none is on another four's sphere.
static silt_status triangulate(size_t count, double *points, struct list *edges, silt_error *error)
{
    char *complaint = NULL, command[] = "qhull d QJ Qbb Pp";
    size_t length = 0;
    qhT *qh = allocate(1, sizeof *qh);
    FILE *log = qh ? open_memstream(&complaint, &length) : NULL;
    if (!log) {
        free(qh);
        return FAIL_MEMORY(error);
    }
    qh_zero(qh, log);
    const int code =
        qh_new_qhull(qh, 3, (int)count + GUARD_COUNT, points, False, command, NULL, log);
    if (code == qh_ERRnone)
        list_edges(qh, count, edges);
    int blocks = 0, bytes = 0;
    qh_freeqhull(qh, !qh_ALL);
    qh_memfreeshort(qh, &blocks, &bytes);
    free(qh);
    fclose(log);
    silt_status status = code == qh_ERRmem || edges->failed ? FAIL_MEMORY(error) : SILT_OK;
    if (status == SILT_OK && code != qh_ERRnone)
        status = FAIL(error, SILT_BAD_INPUT, "Qhull cannot find the sites' cells: %.*s",
                      complaint ? (int)strcspn(complaint, "\n") : 0, complaint ? complaint : "");
    free(complaint);
    return status;
}

static int by_key(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static silt_status gather(size_t count, struct list *edges, struct delaunay *delaunay,
                          silt_error *error)
{
    delaunay->first = allocate(count + 1, sizeof *delaunay->first);
    delaunay->other = allocate(edges->count, sizeof *delaunay->other);
    if (!delaunay->first || !delaunay->other)
        return FAIL_MEMORY(error);
    list_sort(edges, sizeof(uint64_t), by_key);
    const uint64_t *keys = edges->items;
    for (size_t k = 0, kept = 0; k < edges->count; k++) {
        if (k == 0 || keys[k] != keys[k - 1]) {
            delaunay->other[kept++] = (uint32_t)keys[k];
            delaunay->first[(keys[k] >> 32) + 1]++;
        }
    }
    for (size_t i = 0; i < count; i++)
        delaunay->first[i + 1] += delaunay->first[i];
    return SILT_OK;
}

silt_status delaunay_find(size_t count, const double *sites, double reach,
                          struct delaunay *delaunay, silt_error *error)
{
    if (count > INT_MAX / 64)
        return FAIL(error, SILT_BAD_INPUT, "%zu sites are too many for Qhull", count);
    struct list edges = {0};
    double *points = guarded_points(count, sites, reach);
    silt_status status = points ? triangulate(count, points, &edges, error) : FAIL_MEMORY(error);
    if (status == SILT_OK)
        status = gather(count, &edges, delaunay, error);
    free(points);
    free(edges.items);
    return status;
}

#else

silt_status delaunay_find(size_t count, const double *sites, double reach,
                          struct delaunay *delaunay, silt_error *error)
{
    (void)count, (void)sites, (void)reach, (void)delaunay;
    return FAIL(error, SILT_BAD_INPUT,
                "this silt was built without Voronoi cells. Install Qhull (on Debian: "
                "libqhull-dev), and build with -Dqhull=enabled");
}

#endif
