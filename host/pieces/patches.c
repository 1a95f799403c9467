// Finds the patch of a shape's faces that each grain of its lining stands for.
#include "geometry/triangle_tree.h"
#include "pieces/internal.h"

static const double TANGENT = 1e-3;     // in radii: a face that is this near touches the grain
static const double LEAST_REACH = 0.25; // with any less, the grain is round
static const double SHARP = 0.9;        // the cosine of a bend whose edge has grains of its own

enum {
    MOST_SIGHTED = 32
};

// The plane of some triangles near a grain. Lengths are from the grain's surface, in its radii.
struct sighted {
    double normal[3];
    double offset;   // of the plane
    double distance; // of the nearest triangle
};

struct survey {
    const struct mesh *mesh;
    const double *centre;
    double radius;
    struct sighted planes[MOST_SIGHTED]; // the nearest first
    int count;
    bool crowded;
};

static void sight(void *context, const struct face *face, double distance)
{
    struct survey *survey = context;
    struct sighted plane = {.distance = distance / survey->radius - 1};
    double way[3];
    if (survey->crowded || mesh_normal(survey->mesh, face->label, plane.normal) == 0)
        return;
    vector_subtract(face->triangle.corners[0], survey->centre, way);
    plane.offset = vector_dot(way, plane.normal) / survey->radius - 1;
    int k = 0;
    while (k < survey->count &&
           (vector_distance(survey->planes[k].normal, plane.normal) > PATCH_SLACK ||
            fabs(survey->planes[k].offset - plane.offset) > TANGENT))
        k++;
    survey->crowded = k == MOST_SIGHTED;
    if (survey->crowded || (k < survey->count && survey->planes[k].distance <= plane.distance))
        return;
    survey->count += k == survey->count;
    for (; k > 0 && survey->planes[k - 1].distance > plane.distance; k--)
        survey->planes[k] = survey->planes[k - 1];
    survey->planes[k] = plane;
}

// What does not fit among its planes shortens its reach, so that it never stands out of the shape.
static struct patch patch_of(const struct survey *survey)
{
    struct patch patch = {.reach = PATCH_REACH};
    bool bends_gently = false;
    for (const struct sighted *plane = survey->planes; plane < survey->planes + survey->count;
         plane++) {
        const bool faces = plane->distance < TANGENT && plane->distance < plane->offset + TANGENT;
        if (patch.count == PATCH_PLANES || (!faces && plane->offset < TANGENT) ||
            (faces && patch.faces < patch.count)) {
            patch.reach = fminf(patch.reach, (float)plane->distance);
            continue;
        }
        for (int axis = 0; axis < 3; axis++)
            patch.planes[patch.count][axis] = (float)plane->normal[axis];
        patch.planes[patch.count++][3] = faces ? 0 : (float)plane->offset;
        patch.faces += faces;
        bends_gently |= !faces && vector_dot(plane->normal, survey->planes->normal) > SHARP;
    }
    if (survey->crowded || patch.faces == 0 || patch.reach < LEAST_REACH)
        return (struct patch){0};
    patch.inner = patch.faces == 1 && patch.reach == PATCH_REACH && !bends_gently;
    return patch;
}

silt_status patches_find(const struct mesh *mesh, const struct lining *lining,
                         struct patch *patches, silt_error *error)
{
    struct triangle_tree hierarchy = {mesh->triangle_count,
                                      allocate(mesh->triangle_count, sizeof *hierarchy.faces)};
    if (!hierarchy.faces)
        return FAIL_MEMORY(error);
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        hierarchy.faces[t].label = (uint32_t)t;
        for (int corner = 0; corner < 3; corner++)
            memcpy(hierarchy.faces[t].triangle.corners[corner], mesh_corner(mesh, t, corner),
                   sizeof(double[3]));
    }
    const silt_status status = triangle_tree_build(&hierarchy, error);
    for (size_t k = 0; k < lining->count && status == SILT_OK; k++) {
        struct survey survey = {mesh, lining->position + 3 * k, lining->radius};
        triangle_tree_within(&hierarchy, survey.centre, (1 + PATCH_REACH) * lining->radius, sight,
                             &survey);
        patches[k] = patch_of(&survey);
    }
    triangle_tree_free(&hierarchy);
    return status;
}
