// Builds the meshes of the simple shapes.
#include <math.h>

#include "geometry/mesh.h"

enum {
    SEGMENTS = 64,       // round a sphere, which keeps it within 0.25 % of its radius
    RINGS = SEGMENTS / 4 // from a pole to the equator
};

// Bit `axis` of a corner's number is set on the box's high side. The top is last.
static const uint32_t BOX_FACES[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                         {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};

// Each of these returns the place after what it wrote.
static double *put_vertex(double *vertex, double x, double y, double z)
{
    vertex[0] = x;
    vertex[1] = y;
    vertex[2] = z;
    return vertex + 3;
}

static uint32_t *put_triangle(uint32_t *triangle, uint32_t a, uint32_t b, uint32_t c)
{
    triangle[0] = a;
    triangle[1] = b;
    triangle[2] = c;
    return triangle + 3;
}

static uint32_t *put_quad(uint32_t *triangle, uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    return put_triangle(put_triangle(triangle, a, b, c), a, c, d);
}

// Of a box that is grown by `wall` on every side but the top.
static double *put_corners(double *vertex, const double size[3], double wall)
{
    const double x = size[0] / 2 + wall, y = size[1] / 2 + wall, z = size[2] / 2;
    for (int corner = 0; corner < 8; corner++)
        vertex = put_vertex(vertex, corner & 1 ? x : -x, corner & 2 ? y : -y,
                            corner & 4 ? z : -z - wall);
    return vertex;
}

silt_status mesh_box(struct mesh *mesh, const double size[3], silt_error *error)
{
    TRY(mesh_allocate(mesh, 8, 12, error));
    put_corners(mesh->vertices, size, 0);
    uint32_t *triangle = mesh->triangles;
    for (int k = 0; k < 6; k++) {
        const uint32_t *face = BOX_FACES[k];
        triangle = put_quad(triangle, face[0], face[1], face[2], face[3]);
    }
    return SILT_OK;
}

silt_status mesh_tray(struct mesh *mesh, const double inner[3], double wall, silt_error *error)
{
    TRY(mesh_allocate(mesh, 16, 28, error));
    put_corners(put_corners(mesh->vertices, inner, wall), inner, 0);
    uint32_t *triangle = mesh->triangles;
    for (int k = 0; k < 5; k++) {
        const uint32_t *face = BOX_FACES[k];
        triangle = put_quad(triangle, face[0], face[1], face[2], face[3]);
        triangle = put_quad(triangle, 8 + face[3], 8 + face[2], 8 + face[1], 8 + face[0]);
    }
    for (int k = 0; k < 4; k++) {
        const uint32_t from = BOX_FACES[5][k], to = BOX_FACES[5][(k + 1) % 4];
        triangle = put_quad(triangle, from, to, 8 + to, 8 + from);
    }
    return SILT_OK;
}

static double *put_ring(double *vertex, double radius, int latitude, double center)
{
    const double rise = M_PI_2 * latitude / RINGS, reach = radius * cos(rise);
    for (int k = 0; k < SEGMENTS; k++) {
        const double turn = 2 * M_PI * k / SEGMENTS;
        vertex =
            put_vertex(vertex, reach * cos(turn), reach * sin(turn), center + radius * sin(rise));
    }
    return vertex;
}

// Joins rings, from the lowest up, and two poles that follow them.
static void join_rings(struct mesh *mesh)
{
    uint32_t *triangle = mesh->triangles;
    const uint32_t north = mesh->vertex_count - 1, south = north - 1, last = south - SEGMENTS;
    for (uint32_t k = 0; k < SEGMENTS; k++) {
        const uint32_t next = (k + 1) % SEGMENTS;
        triangle = put_triangle(triangle, south, next, k);
        for (uint32_t ring = 0; ring < last; ring += SEGMENTS)
            triangle = put_quad(triangle, ring + k, ring + next, ring + SEGMENTS + next,
                                ring + SEGMENTS + k);
        triangle = put_triangle(triangle, north, last + k, last + next);
    }
}

silt_status mesh_cylinder(struct mesh *mesh, double radius, double length, silt_error *error)
{
    TRY(mesh_allocate(mesh, 2 * SEGMENTS + 2, 4 * SEGMENTS, error));
    double *vertex =
        put_ring(put_ring(mesh->vertices, radius, 0, -length / 2), radius, 0, length / 2);
    put_vertex(put_vertex(vertex, 0, 0, -length / 2), 0, 0, length / 2);
    join_rings(mesh);
    return SILT_OK;
}

silt_status mesh_capsule(struct mesh *mesh, double radius, double length, silt_error *error)
{
    const int shared = length == 0; // the caps then have one equator
    const uint32_t south = SEGMENTS * (2 * RINGS - shared), north = south + 1;
    TRY(mesh_allocate(mesh, north + 1, 2 * south, error));
    double *vertex = mesh->vertices;
    for (int latitude = 1 - RINGS; latitude <= 0; latitude++)
        vertex = put_ring(vertex, radius, latitude, -length / 2);
    for (int latitude = shared; latitude < RINGS; latitude++)
        vertex = put_ring(vertex, radius, latitude, length / 2);
    put_vertex(put_vertex(vertex, 0, 0, -length / 2 - radius), 0, 0, length / 2 + radius);
    join_rings(mesh);
    return SILT_OK;
}

silt_status mesh_sphere(struct mesh *mesh, double radius, silt_error *error)
{
    return mesh_capsule(mesh, radius, 0, error);
}
