// Hands a frame's shapes to Embree, and reads its answers.
#include "render/world.h"

#include <embree3/rtcore.h>
#include <string.h>

#include "base/memory.h"
#include "base/vector.h"

#define LINKED_GRAIN_SIZE 0.45 // of its radius, so that links show between grains that touch
#define LINK_SIZE 0.16         // of the smaller grain's radius

static const struct paint FLOOR_PAINT = {{0.30F, 0.31F, 0.33F}};
static const struct paint WALL_PAINT = {{0.42F, 0.43F, 0.45F}};
static const struct paint MESH_PAINT = {{0.17F, 0.2F, 0.25F}, 0.1F};

// Embree's geometry ids. The sets of links follow, and then the colliders.
enum {
    SHAPE_GRAINS,
    SHAPE_LINKS
};

struct plane {
    double normal[3];
    double offset; // normal . x on the plane
    bool edge_on;
};

struct world {
    struct contents contents;
    const struct camera *camera;
    RTCDevice device;
    RTCScene scene;
    float *normals; // of the surface's vertices
    unsigned first_collider;
    struct plane *planes;
    size_t plane_count;
};

static void put_point(const struct world *world, const double position[3], float *out)
{
    double local[3];
    camera_localize(world->camera, position, local);
    for (int axis = 0; axis < 3; axis++)
        out[axis] = (float)local[axis];
}

static void attach(struct world *world, RTCGeometry geometry, unsigned id)
{
    rtcCommitGeometry(geometry);
    rtcAttachGeometryByID(world->scene, geometry, id);
    rtcReleaseGeometry(geometry);
}

static float *new_spheres(RTCGeometry geometry, size_t count)
{
    return rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT4,
                                   4 * sizeof(float), count);
}

static void add_grains(struct world *world)
{
    const struct snapshot *snapshot = world->contents.snapshot;
    const double *position = snapshot_column(snapshot, "position")->values;
    const double *radius = snapshot_column(snapshot, "radius")->values;
    const double scale = (world->contents.links ? LINKED_GRAIN_SIZE : 1) / world->camera->radius;
    RTCGeometry geometry = rtcNewGeometry(world->device, RTC_GEOMETRY_TYPE_SPHERE_POINT);
    float *spheres = new_spheres(geometry, snapshot->count);
    for (size_t i = 0; spheres && i < snapshot->count; i++) {
        put_point(world, &position[3 * i], &spheres[4 * i]);
        spheres[4 * i + 3] = (float)(scale * radius[i]);
    }
    attach(world, geometry, SHAPE_GRAINS);
}

// A link across a periodic face leaves its first grain toward the nearest copy of the other.
static void add_links(struct world *world, const struct link_set *set, unsigned id)
{
    const struct snapshot *snapshot = world->contents.snapshot;
    const double *position = snapshot_column(snapshot, "position")->values;
    const double *radius = snapshot_column(snapshot, "radius")->values;
    RTCGeometry geometry = rtcNewGeometry(world->device, RTC_GEOMETRY_TYPE_ROUND_LINEAR_CURVE);
    float *ends = new_spheres(geometry, 2 * set->count);
    unsigned *starts = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT,
                                               sizeof *starts, set->count);
    for (size_t k = 0; ends && starts && k < set->count; k++) {
        const size_t a = set->rows[2 * k];
        const size_t b = set->rows[2 * k + 1];
        double other[3];
        space_separation(&snapshot->space, &position[3 * b], &position[3 * a], other);
        for (int axis = 0; axis < 3; axis++)
            other[axis] += position[3 * a + axis];
        put_point(world, &position[3 * a], &ends[8 * k]);
        put_point(world, other, &ends[8 * k + 4]);
        ends[8 * k + 3] = ends[8 * k + 7] =
            (float)(LINK_SIZE * fmin(radius[a], radius[b]) / world->camera->radius);
        starts[k] = (unsigned)(2 * k);
    }
    attach(world, geometry, id);
}

static void add_mesh(struct world *world, const struct mesh *mesh, unsigned id)
{
    if (mesh->triangle_count == 0)
        return;
    RTCGeometry geometry = rtcNewGeometry(world->device, RTC_GEOMETRY_TYPE_TRIANGLE);
    float *vertices =
        rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                3 * sizeof(float), mesh->vertex_count);
    for (size_t v = 0; vertices && v < mesh->vertex_count; v++)
        put_point(world, &mesh->vertices[3 * v], &vertices[3 * v]);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                               mesh->triangles, 0, 3 * sizeof *mesh->triangles,
                               mesh->triangle_count);
    attach(world, geometry, id);
}

// A plane is drawn only from its front, so that a near wall or a ceiling hides nothing.
static void add_plane(struct world *world, const struct scenery *collider)
{
    const struct camera *camera = world->camera;
    struct plane plane = {0};
    double point[3];
    double eye[3];
    memcpy(plane.normal, collider->normal, sizeof plane.normal);
    vector_normalize(plane.normal);
    camera_localize(camera, collider->point, point);
    camera_localize(camera, camera->eye, eye);
    plane.offset = vector_dot(plane.normal, point);
    const double facing = camera->parallel ? -vector_dot(plane.normal, camera->forward)
                                           : vector_dot(plane.normal, eye) - plane.offset;
    plane.edge_on = camera->parallel && fabs(facing) < 1e-6;
    if (plane.edge_on ? plane.normal[2] > 0.1 : facing > 0)
        world->planes[world->plane_count++] = plane;
}

static void add_all(struct world *world)
{
    const struct contents *contents = &world->contents;
    if (contents->surface)
        add_mesh(world, &contents->surface->mesh, SHAPE_GRAINS);
    else if (contents->snapshot->count)
        add_grains(world);
    const size_t sets = contents->links ? contents->links->set_count : 0;
    for (size_t set = 0; set < sets; set++)
        if (contents->links->sets[set].count)
            add_links(world, &contents->links->sets[set], SHAPE_LINKS + (unsigned)set);
    world->first_collider = SHAPE_LINKS + (unsigned)sets;
    for (size_t c = 0; c < contents->snapshot->collider_count && contents->colliders; c++) {
        const struct scenery *collider = &contents->snapshot->colliders[c];
        if (collider->is_plane)
            add_plane(world, collider);
        else
            add_mesh(world, &collider->mesh, world->first_collider + (unsigned)c);
    }
}

static silt_status check(RTCDevice device, silt_error *error)
{
    const enum RTCError code = rtcGetDeviceError(device);
    if (code == RTC_ERROR_OUT_OF_MEMORY)
        return FAIL_MEMORY(error);
    if (code != RTC_ERROR_NONE || !device)
        return FAIL(error, SILT_DEVICE_ERROR, "Embree failed, with its error %d", (int)code);
    return SILT_OK;
}

silt_status world_create(const struct contents *contents, const struct camera *camera,
                         struct world **created, silt_error *error)
{
    struct world *world = *created = allocate(1, sizeof *world);
    if (!world)
        return FAIL_MEMORY(error);
    *world = (struct world){*contents, camera, rtcNewDevice(NULL)};
    TRY(check(world->device, error));
    world->planes = allocate(contents->snapshot->collider_count, sizeof *world->planes);
    if (contents->surface)
        world->normals = surface_normals(contents->surface);
    if (!world->planes || (contents->surface && !world->normals))
        return FAIL_MEMORY(error);
    world->scene = rtcNewScene(world->device);
    TRY(check(world->device, error));
    add_all(world);
    TRY(check(world->device, error));
    rtcCommitScene(world->scene);
    return check(world->device, error);
}

void world_free(struct world *world)
{
    if (!world)
        return;
    if (world->scene)
        rtcReleaseScene(world->scene);
    if (world->device)
        rtcReleaseDevice(world->device);
    free(world->normals);
    free(world->planes);
    free(world);
}

static struct RTCRay make_ray(const double origin[3], const double direction[3], double reach)
{
    return (struct RTCRay){.org_x = (float)origin[0],
                           .org_y = (float)origin[1],
                           .org_z = (float)origin[2],
                           .dir_x = (float)direction[0],
                           .dir_y = (float)direction[1],
                           .dir_z = (float)direction[2],
                           .tfar = (float)reach,
                           .mask = ~0U};
}

// The distance is negative for a parallel ray that starts behind the plane.
static const struct plane *nearest_plane(const struct world *world, const double origin[3],
                                         const double direction[3], double *distance)
{
    const struct plane *nearest = NULL;
    *distance = INFINITY;
    for (const struct plane *plane = world->planes; plane < world->planes + world->plane_count;
         plane++) {
        const double approach = -vector_dot(plane->normal, direction);
        const double height = vector_dot(plane->normal, origin) - plane->offset;
        if (approach > 1e-6 && height < approach * *distance) {
            *distance = height / approach;
            nearest = plane;
        }
    }
    return nearest;
}

// Blends the corners' paints and normals. A corner on a sharp edge has no normal of its own.
static void blend_corners(const struct world *world, const struct RTCHit *found, struct hit *hit)
{
    const struct surface *surface = world->contents.surface;
    const float weights[3] = {1 - found->u - found->v, found->u, found->v};
    double normal[3] = {0, 0, 0};
    hit->paint = (struct paint){0};
    for (int corner = 0; corner < 3; corner++) {
        const size_t vertex = surface->mesh.triangles[3 * (size_t)found->primID + corner];
        const struct paint *paint = &world->contents.paints[surface->grains[vertex]];
        const float *own = &world->normals[3 * vertex];
        const bool sharp = own[0] == 0 && own[1] == 0 && own[2] == 0;
        for (int k = 0; k < 3; k++) {
            normal[k] += weights[corner] * (sharp ? hit->facing[k] : own[k]);
            hit->paint.color[k] += weights[corner] * paint->color[k];
        }
        hit->paint.gloss += weights[corner] * paint->gloss;
    }
    if (vector_dot(normal, hit->facing) > 0.01) {
        vector_normalize(normal);
        memcpy(hit->normal, normal, sizeof normal);
    }
}

static void describe_shape(const struct world *world, const struct RTCHit *found,
                           const double direction[3], struct hit *hit)
{
    const double normal[3] = {found->Ng_x, found->Ng_y, found->Ng_z};
    const double scale = copysign(1 / vector_length(normal), -vector_dot(normal, direction));
    for (int axis = 0; axis < 3; axis++)
        hit->normal[axis] = hit->facing[axis] =
            isfinite(scale) ? scale * normal[axis] : -direction[axis];
    if (found->geomID >= world->first_collider)
        hit->paint = MESH_PAINT;
    else if (found->geomID >= SHAPE_LINKS)
        hit->paint = paint_of_link(found->geomID - SHAPE_LINKS);
    else if (world->contents.surface)
        blend_corners(world, found, hit);
    else
        hit->paint = world->contents.paints[found->primID];
}

bool world_trace(const struct world *world, const double origin[3], const double direction[3],
                 struct hit *hit)
{
    const struct plane *plane = nearest_plane(world, origin, direction, &hit->distance);
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    struct RTCRayHit query = {make_ray(origin, direction, fmax(hit->distance, 0)),
                              {.geomID = RTC_INVALID_GEOMETRY_ID}};
    rtcIntersect1(world->scene, &context, &query);
    hit->on_plane = query.hit.geomID == RTC_INVALID_GEOMETRY_ID;
    if (!hit->on_plane) {
        hit->distance = query.ray.tfar;
        describe_shape(world, &query.hit, direction, hit);
    } else if (plane) {
        memcpy(hit->normal, plane->normal, sizeof hit->normal);
        memcpy(hit->facing, plane->normal, sizeof hit->facing);
        hit->paint = plane->normal[2] > 0.5 ? FLOOR_PAINT : WALL_PAINT;
    } else {
        return false;
    }
    const double clearance = 2e-6 * (1 + fabs(hit->distance)); // well above a float's rounding
    for (int axis = 0; axis < 3; axis++)
        hit->point[axis] =
            origin[axis] + hit->distance * direction[axis] + clearance * hit->facing[axis];
    return true;
}

bool world_blocks(const struct world *world, const double origin[3], const double direction[3],
                  double reach)
{
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    struct RTCRay ray = make_ray(origin, direction, reach);
    rtcOccluded1(world->scene, &context, &ray);
    return ray.tfar < 0;
}

double world_plane_distance(const struct world *world, const double origin[3],
                            const double direction[3])
{
    double distance = INFINITY;
    nearest_plane(world, origin, direction, &distance);
    return fmax(distance, 0);
}

bool world_buries(const struct world *world, const double point[3])
{
    for (size_t p = 0; p < world->plane_count; p++)
        if (world->planes[p].edge_on &&
            vector_dot(world->planes[p].normal, point) < world->planes[p].offset)
            return true;
    return false;
}
