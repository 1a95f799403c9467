// Hands a frame's shapes to Embree, and reads its answers.
#include "render/world.h"

#include <embree3/rtcore.h>
#include <string.h>

#include "base/memory.h"
#include "render/ellipsoids.h"
#include "render/instances.h"

#define LINKED_GRAIN_SIZE 0.45 // of its radius, so that links show between grains that touch
#define LINKED_PIECE_SIZE 0.6
#define THINNEST_STROKE 0.002 // its radius, over the subject's

static const struct paint FLOOR_PAINT = {{0.30F, 0.31F, 0.33F}};
static const struct paint WALL_PAINT = {{0.42F, 0.43F, 0.45F}};
static const struct paint MESH_PAINT = {{0.17F, 0.2F, 0.25F}, 0.1F};

// Embree's geometry ids. The sets of links follow, then the colliders, and then the pieces.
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
    struct ellipsoid *ellipsoids;
    struct instances instances;
    unsigned first_collider;
    unsigned first_piece;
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

// Embree leaves out a sphere whose radius is negative.
static bool add_grains(struct world *world)
{
    const struct snapshot *snapshot = world->contents.snapshot;
    const double size = world->contents.shrunk ? LINKED_GRAIN_SIZE : 1;
    if (world->contents.ellipsoids) {
        world->ellipsoids =
            ellipsoids_create(world->contents.ellipsoids, size, snapshot, world->camera);
        if (world->ellipsoids)
            attach(world, ellipsoids_geometry(world->device, world->ellipsoids, snapshot->count),
                   SHAPE_GRAINS);
        return world->ellipsoids;
    }
    const double *position = snapshot_column(snapshot, "position")->values;
    const double *radius = snapshot_column(snapshot, "radius")->values;
    const double *pieces = snapshot_pieces(snapshot);
    const double scale = size / world->camera->radius;
    RTCGeometry geometry = rtcNewGeometry(world->device, RTC_GEOMETRY_TYPE_SPHERE_POINT);
    float *spheres = new_spheres(geometry, snapshot->count);
    for (size_t i = 0; spheres && i < snapshot->count; i++) {
        put_point(world, &position[3 * i], &spheres[4 * i]);
        spheres[4 * i + 3] = pieces && pieces[i] >= 0 ? -1 : (float)(scale * radius[i]);
    }
    attach(world, geometry, SHAPE_GRAINS);
    return true;
}

static void add_strokes(struct world *world, const struct stroke_set *set, unsigned id)
{
    const struct stroke *strokes = set->strokes.items;
    const size_t count = set->strokes.count;
    RTCGeometry geometry = rtcNewGeometry(world->device, RTC_GEOMETRY_TYPE_ROUND_LINEAR_CURVE);
    float *ends = new_spheres(geometry, 2 * count);
    unsigned *starts = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT,
                                               sizeof *starts, count);
    for (size_t k = 0; ends && starts && k < count; k++) {
        put_point(world, strokes[k].ends[0], &ends[8 * k]);
        put_point(world, strokes[k].ends[1], &ends[8 * k + 4]);
        const float radius =
            (float)fmax(strokes[k].radius / world->camera->radius, set->fine ? 0 : THINNEST_STROKE);
        ends[8 * k + 3] = ends[8 * k + 7] = radius;
        // A ball is a very short stroke. It is skew, since Embree misses one that is seen end on.
        const bool ball = vector_distance(strokes[k].ends[0], strokes[k].ends[1]) <
                          0.01 * radius * world->camera->radius;
        for (int axis = 0; ball && axis < 3; axis++)
            ends[8 * k + 4 + axis] += 0.01F * (float)(axis + 1) * radius;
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

static bool add_all(struct world *world)
{
    const struct contents *contents = &world->contents;
    if (contents->surface)
        add_mesh(world, &contents->surface->mesh, SHAPE_GRAINS);
    else if (contents->snapshot->count && !add_grains(world))
        return false;
    const struct stroke_set *strokes = contents->strokes->items;
    const size_t sets = contents->strokes->count;
    for (size_t set = 0; set < sets; set++)
        if (strokes[set].strokes.count)
            add_strokes(world, &strokes[set], SHAPE_LINKS + (unsigned)set);
    world->first_collider = SHAPE_LINKS + (unsigned)sets;
    for (size_t c = 0; c < contents->snapshot->collider_count && contents->colliders; c++) {
        const struct scenery *collider = &contents->snapshot->colliders[c];
        if (collider->is_plane)
            add_plane(world, collider);
        else
            add_mesh(world, &collider->mesh, world->first_collider + (unsigned)c);
    }
    world->first_piece = world->first_collider + (unsigned)contents->snapshot->collider_count;
    return instances_add(&world->instances, contents->pieces,
                         contents->shrunk ? LINKED_PIECE_SIZE : 1, world->camera, world->device,
                         world->scene, world->first_piece);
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
    if (!add_all(world))
        return FAIL_MEMORY(error);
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
    instances_free(&world->instances);
    if (world->device)
        rtcReleaseDevice(world->device);
    free(world->normals);
    free(world->ellipsoids);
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
    double normal[3] = {found->Ng_x, found->Ng_y, found->Ng_z}, smooth[3] = {0, 0, 0};
    const bool on_piece = found->instID[0] != RTC_INVALID_GEOMETRY_ID;
    const size_t piece = found->instID[0] - world->first_piece;
    if (on_piece)
        instances_normals(&world->instances, piece, found, normal, smooth);
    const double scale = copysign(1 / vector_length(normal), -vector_dot(normal, direction));
    for (int axis = 0; axis < 3; axis++)
        hit->normal[axis] = hit->facing[axis] =
            isfinite(scale) ? scale * normal[axis] : -direction[axis];
    const double agreement = vector_dot(smooth, hit->facing), length = vector_length(smooth);
    for (int axis = 0; fabs(agreement) > 0.01 * length && axis < 3; axis++)
        hit->normal[axis] = smooth[axis] / copysign(length, agreement);
    const struct stroke_set *strokes = world->contents.strokes->items;
    if (on_piece)
        hit->paint = world->contents.piece_paints[piece];
    else if (found->geomID >= world->first_collider)
        hit->paint = MESH_PAINT;
    else if (found->geomID >= SHAPE_LINKS)
        hit->paint = strokes[found->geomID - SHAPE_LINKS].paint;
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
    struct RTCRayHit query = {
        make_ray(origin, direction, fmax(hit->distance, 0)),
        {.geomID = RTC_INVALID_GEOMETRY_ID, .instID = {RTC_INVALID_GEOMETRY_ID}}};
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
