// Decides what of a frame the camera must show.
#include "base/order.h"
#include "render/camera.h"

enum {
    MOST_SAMPLES = 4096,
    STRAY_SHARE = 100 // at most one grain in so many, at each end of each axis
};

struct box {
    double low[3];
    double high[3];
};

// The box that holds nearly all of the grains. Returns its longest side.
static double find_bulk(const double *position, const double *radius, size_t count, struct box *box)
{
    const size_t samples = count < MOST_SAMPLES ? count : MOST_SAMPLES;
    const size_t strays = samples / STRAY_SHARE;
    double longest = 0;
    for (int axis = 0; axis < 3; axis++) {
        double lows[MOST_SAMPLES];
        double highs[MOST_SAMPLES];
        for (size_t k = 0; k < samples; k++) {
            const size_t i = k * count / samples;
            lows[k] = position[3 * i + axis] - radius[i];
            highs[k] = position[3 * i + axis] + radius[i];
        }
        qsort(lows, samples, sizeof *lows, compare_doubles);
        qsort(highs, samples, sizeof *highs, compare_doubles);
        box->low[axis] = lows[strays];
        box->high[axis] = highs[samples - 1 - strays];
        longest = fmax(longest, box->high[axis] - box->low[axis]);
    }
    return longest;
}

static bool is_near(const struct box *box, const double position[3], double margin)
{
    bool near = true;
    for (int axis = 0; axis < 3; axis++)
        near &=
            position[axis] >= box->low[axis] - margin && position[axis] <= box->high[axis] + margin;
    return near;
}

// A bowl or a boulder belongs in the picture, but a whole landscape does not.
static void include_mesh(struct camera *camera, const struct mesh *mesh, const struct box *bulk,
                         double margin)
{
    for (size_t v = 0; v < mesh->vertex_count; v++)
        if (!is_near(bulk, &mesh->vertices[3 * v], margin))
            return;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        camera_include(camera, &mesh->vertices[3 * v], 0);
}

void camera_include_frame(struct camera *camera, const struct snapshot *snapshot, bool colliders)
{
    if (snapshot->count == 0)
        return;
    const double *position = snapshot_column(snapshot, "position")->values;
    const double *radius = snapshot_column(snapshot, "radius")->values;
    struct box bulk;
    const double size = find_bulk(position, radius, snapshot->count, &bulk);
    const double *pieces = snapshot_pieces(snapshot);
    for (size_t i = 0; i < snapshot->count; i++) {
        // A ball that is one large grain is no stray. A box's corners reach to √3 radii.
        const bool rigid = pieces && pieces[i] >= 0;
        const double margin = rigid && radius[i] > size / 50 ? 1.5 * size : 0.25 * size;
        if (is_near(&bulk, &position[3 * i], margin + radius[i]))
            camera_include(camera, &position[3 * i], rigid ? sqrt(3) * radius[i] : radius[i]);
    }
    for (size_t c = 0; c < snapshot->collider_count && colliders; c++)
        include_mesh(camera, &snapshot->colliders[c].mesh, &bulk, 1.5 * size);
}

void camera_include_anchors(struct camera *camera, const struct snapshot *snapshot,
                            const struct links *links, const struct stored_pieces *pieces)
{
    for (size_t k = 0; k < links->tether_count; k++) {
        double point[3];
        for (int axis = 0; axis < 3; axis++)
            point[axis] = space_wrap(&snapshot->space, axis, links->tether_points[3 * k + axis]);
        camera_include(camera, point, 0);
    }
    for (size_t k = 0; pieces && k < 2 * pieces->constraint_count; k++)
        if (pieces->constraints[k / 2].active && pieces->constraints[k / 2].pieces[k % 2] < 0)
            camera_include(camera, pieces->constraints[k / 2].anchors[k % 2], 0);
}
