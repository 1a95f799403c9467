// Where one grain touches the patch of true faces that another stands for.
#include "reference/pieces.h"

static void normals_of(const struct patch *patch, const double scale[3],
                       double normals[PATCH_PLANES][3])
{
    for (int k = 0; k < patch->count; k++) {
        for (int axis = 0; axis < 3; axis++)
            normals[k][axis] = patch->planes[k][axis] / scale[axis];
        vector_normalize(normals[k]);
    }
}

// The face that a point is farthest in front of, if by more than `least`, or -1.
static int foremost(const struct patch *patch, double normals[PATCH_PLANES][3],
                    const double point[3], double least)
{
    int face = -1;
    for (int k = 0; k < patch->faces; k++) {
        face = vector_dot(normals[k], point) > least ? k : face;
        least = fmax(least, vector_dot(normals[k], point));
    }
    return face;
}

bool patch_slide_toward(const struct patch *patch, const struct piece_state *piece, double radius,
                        const double point[3], double slid[3])
{
    double normals[PATCH_PLANES][3] = {0};
    double own[3];
    normals_of(patch, piece->scale, normals);
    turn_vector_back(piece->orient, point, own);
    const int face = foremost(patch, normals, own, 0);
    if (face < 0)
        return false;
    for (int axis = 0; axis < 3; axis++)
        slid[axis] = own[axis] - vector_dot(own, normals[face]) * normals[face][axis];
    const int next = foremost(patch, normals, slid, PATCH_SLACK * radius);
    if (next >= 0) {
        double edge[3];
        vector_cross(normals[face], normals[next], edge);
        vector_normalize(edge);
        for (int axis = 0; axis < 3; axis++)
            slid[axis] = vector_dot(own, edge) * edge[axis];
    }
    double share = patch->reach * radius / fmax(vector_length(slid), patch->reach * radius);
    for (int k = 0; k < patch->count; k++)
        if (vector_dot(normals[k], slid) > 0)
            share = fmin(share, (patch->planes[k][3] + 2 * PATCH_SLACK) * radius /
                                    vector_dot(normals[k], slid));
    for (int axis = 0; axis < 3; axis++)
        slid[axis] *= share;
    turn_vector(piece->orient, slid, slid);
    return true;
}
