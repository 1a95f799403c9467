// Shapes are handed over at a size of 1, so that floats hold them in any units.
#include "render/instances.h"

#include "base/sets.h"
#include "geometry/mesh_parts.h"
#include "surface/pieces.h"

// Cosines of the bend up to which faces are shaded as one curve: 14°, and for lumpy mud 75°.
#define GENTLE 0.97
#define GENTLE_FOR_MUD 0.26

static size_t next_corner(size_t corner)
{
    return corner % 3 < 2 ? corner + 1 : corner - 2;
}

// Corners that meet across gentle edges share the mean of their faces' normals, by area.
static void share_normals(const struct mesh *mesh, double gentle, const uint32_t *partners,
                          uint32_t *fans, float (*normals)[3])
{
    const size_t corners = 3 * mesh->triangle_count;
    const double size = mesh_size(mesh);
    double own[3], other[3];
    for (size_t k = 0; k < corners; k++) {
        mesh_normal(mesh, k / 3, own);
        mesh_normal(mesh, partners[k] / 3, other);
        if (vector_dot(own, other) > gentle &&
            mesh->triangles[k] == mesh->triangles[next_corner(partners[k])])
            sets_join(fans, k, next_corner(partners[k]));
    }
    for (size_t k = 0; k < corners; k++) {
        const double area = mesh_normal(mesh, k / 3, own) / (size * size);
        for (int axis = 0; axis < 3; axis++)
            normals[sets_find(fans, k)][axis] += (float)(area * own[axis]);
    }
    for (size_t k = 0; k < corners; k++) { // a set's first comes before the rest
        const float *sum = normals[sets_find(fans, k)];
        const double length = vector_length((const double[3]){sum[0], sum[1], sum[2]});
        for (int axis = 0; axis < 3; axis++)
            normals[k][axis] = length > 0 ? (float)(sum[axis] / length) : 0;
    }
}

static bool prepare_shape(struct instanced_shape *shape, const struct stored_shape *stored,
                          RTCDevice device)
{
    const struct mesh *mesh = &stored->mesh;
    uint32_t *partners = mesh_partners(mesh), *fans = sets_create(3 * mesh->triangle_count);
    shape->normals = allocate(3 * mesh->triangle_count, sizeof *shape->normals);
    const bool ready = partners && fans && shape->normals;
    if (ready)
        share_normals(mesh, stored->grain_count ? GENTLE_FOR_MUD : GENTLE, partners, fans,
                      shape->normals);
    free(partners);
    free(fans);
    shape->scene = ready ? rtcNewScene(device) : NULL;
    if (!shape->scene)
        return false;
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    float *vertices =
        rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                3 * sizeof(float), mesh->vertex_count);
    const double size = mesh_size(mesh);
    for (size_t k = 0; vertices && k < 3 * mesh->vertex_count; k++)
        vertices[k] = (float)(mesh->vertices[k] / size);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                               mesh->triangles, 0, 3 * sizeof *mesh->triangles,
                               mesh->triangle_count);
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(shape->scene, geometry);
    rtcReleaseGeometry(geometry);
    rtcCommitScene(shape->scene);
    shape->size = size;
    return true;
}

bool instances_add(struct instances *instances, const struct stored_pieces *pieces, double size,
                   const struct camera *camera, RTCDevice device, RTCScene scene, unsigned first_id)
{
    *instances =
        (struct instances){pieces, allocate(pieces->shape_count, sizeof *instances->shapes)};
    if (!instances->shapes)
        return false;
    for (size_t i = 0; i < pieces->count; i++) {
        const struct stored_piece *piece = &pieces->items[i];
        struct instanced_shape *shape = &instances->shapes[piece->shape];
        if (piece_mesh(pieces, i)->triangle_count == 0 || matrix_determinant(&piece->matrix) == 0)
            continue;
        if (!shape->scene && !prepare_shape(shape, &pieces->shapes[piece->shape], device))
            return false;
        double place[3];
        float transform[3][4];
        camera_localize(camera, piece->position, place);
        for (int row = 0; row < 3; row++) {
            for (int k = 0; k < 3; k++)
                transform[row][k] =
                    (float)(piece->matrix.at[row][k] * size * shape->size / camera->radius);
            transform[row][3] = (float)place[row];
        }
        RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_INSTANCE);
        rtcSetGeometryInstancedScene(geometry, shape->scene);
        rtcSetGeometryTransform(geometry, 0, RTC_FORMAT_FLOAT3X4_ROW_MAJOR, transform);
        rtcCommitGeometry(geometry);
        rtcAttachGeometryByID(scene, geometry, first_id + (unsigned)i);
        rtcReleaseGeometry(geometry);
    }
    return true;
}

void instances_normals(const struct instances *instances, size_t piece, const struct RTCHit *found,
                       double flat[3], double smooth[3])
{
    const struct stored_piece *stored = &instances->pieces->items[piece];
    float(*corners)[3] = &instances->shapes[stored->shape].normals[3 * (size_t)found->primID];
    for (int axis = 0; axis < 3; axis++)
        smooth[axis] = (1 - found->u - found->v) * corners[0][axis] + found->u * corners[1][axis] +
                       found->v * corners[2][axis];
    const struct matrix carry = matrix_transpose(matrix_invert(stored->matrix));
    matrix_apply(&carry, smooth, smooth);
    matrix_apply(&carry, (const double[3]){found->Ng_x, found->Ng_y, found->Ng_z}, flat);
}

void instances_free(struct instances *instances)
{
    for (size_t s = 0; instances->shapes && s < instances->pieces->shape_count; s++) {
        if (instances->shapes[s].scene)
            rtcReleaseScene(instances->shapes[s].scene);
        free(instances->shapes[s].normals);
    }
    free(instances->shapes);
}
