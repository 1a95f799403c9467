// Compiles the colliders and the domain's walls to obstacles.
#include <string.h>

#include "scene/meshes.h"
#include "scene/stages.h"

static const double SHELL_CELLS = 3;
static const double GRID_MARGIN = 3; // in cells

enum {
    TILT_SAMPLES = 61
};

static const struct pose UPRIGHT = {.axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

// A collider's surfaces, and its picture.
struct body {
    struct pose rest;
    int count;
    struct solid solids[3];
    struct mesh mesh;
};

static silt_status point_along(const tree *node, const double direction[3], struct pose *pose,
                               silt_error *error)
{
    if (!isnormal(vector_length(direction)))
        return REJECT(document_key(node, "normal"), error, "a normal needs a direction");
    memcpy(pose->axes[2], direction, sizeof pose->axes[2]);
    vector_normalize(pose->axes[2]);
    vector_frame(pose->axes[2], pose->axes[0], pose->axes[1]);
    return SILT_OK;
}

// The floor and each two facing walls are surfaces of their own, so that a grain in a corner feels
// them all.
static void hollow_out(struct body *body, double thickness)
{
    const struct solid inside = body->solids[0];
    body->count = 3;
    for (int k = 0; k < 3; k++) {
        struct solid *part = &body->solids[k];
        *part = (struct solid){SOLID_BOX,
                               {0, 0, -thickness / 2},
                               {inside.half_size[0] + thickness, inside.half_size[1] + thickness,
                                inside.half_size[2] + thickness / 2}};
        part->half_size[k] = thickness / 2;
        if (k < 2)
            part->mirror[k] = inside.half_size[k] + thickness / 2;
        else
            part->center[2] -= inside.half_size[2];
    }
}

static silt_status make_box(struct collider *collider, struct body *body, silt_error *error)
{
    double size[3];
    for (int axis = 0; axis < 3; axis++) {
        size[axis] = collider->max[axis] - collider->min[axis];
        if (!(size[axis] > 0) || !isfinite(size[axis]))
            return REJECT(document_key(collider->node, "max"), error,
                          "'max' must be above 'min' along %c", 'x' + axis);
        body->rest.origin[axis] = collider->min[axis] + size[axis] / 2;
        body->solids[0].half_size[axis] = size[axis] / 2;
    }
    if (!collider->tray && given(collider->thickness))
        return REJECT(document_key(collider->node, "thickness"), error,
                      "a solid box has no thickness; add `tray: true` for a hollow one");
    if (!collider->tray)
        return mesh_box(&body->mesh, size, error);
    collider->thickness = given_or(collider->thickness, fmin(size[0], size[1]) / 20);
    hollow_out(body, collider->thickness);
    return mesh_tray(&body->mesh, size, collider->thickness, error);
}

static silt_status make_capsule(const struct collider *collider, const double from[3],
                                const double to[3], struct body *body, silt_error *error)
{
    const double way[3] = {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
    const double length = vector_length(way);
    for (int axis = 0; axis < 3; axis++)
        body->rest.origin[axis] = from[axis] + way[axis] / 2;
    body->solids[0].half_size[2] = length / 2;
    body->solids[0].rounding = collider->diameter / 2;
    if (length == 0)
        return mesh_sphere(&body->mesh, collider->diameter / 2, error);
    TRY(point_along(collider->node, way, &body->rest, error));
    return mesh_capsule(&body->mesh, collider->diameter / 2, length, error);
}

static silt_status make_mesh(const struct collider *collider, struct shelf *shelf,
                             struct body *body, silt_error *error)
{
    double size = 0;
    TRY(meshes_read(collider->node, &collider->file, &body->mesh, &size, error));
    const double cell = size / collider->resolution;
    if (collider->thickness < 2 * cell)
        return REJECT(document_key(collider->node, "thickness"), error,
                      "a shell must be at least two cells thick, which is %g; for this one, set "
                      "'resolution' to %.0f",
                      2 * cell, ceil(2 * size / collider->thickness));
    bool closed = false;
    TRY(meshes_sample(collider->node, &body->mesh, cell, GRID_MARGIN * cell,
                      given_or(collider->thickness, SHELL_CELLS * cell), body->solids, &closed,
                      error));
    if (!shelf_keep(shelf, (void *)body->solids->distances))
        return FAIL_MEMORY(error);
    if (closed && given(collider->thickness))
        return REJECT(document_key(collider->node, "thickness"), error,
                      "the mesh is closed, so it is a solid and has no thickness");
    return SILT_OK;
}

static silt_status make_body(struct collider *collider, struct shelf *shelf, struct body *body,
                             silt_error *error)
{
    switch (collider->type) {
    case COLLIDER_BOX:
        return make_box(collider, body, error);
    case COLLIDER_SPHERE:
        return make_capsule(collider, collider->center, collider->center, body, error);
    case COLLIDER_CAPSULE:
        return make_capsule(collider, collider->from, collider->to, body, error);
    case COLLIDER_MESH:
        return make_mesh(collider, shelf, body, error);
    default:
        body->solids[0].kind = SOLID_PLANE;
        memcpy(body->rest.origin, collider->point, sizeof body->rest.origin);
        return point_along(collider->node, collider->normal, &body->rest, error);
    }
}

// A collider that jumped would land on top of grains.
static silt_status keep_track(const tree *node, const struct track *track, double period,
                              struct shelf *shelf, struct track *kept, silt_error *error)
{
    if (!isfinite(track_top_speed(track)))
        return REJECT(node, error,
                      "a collider cannot jump; use `interpolation: linear` or `smooth`");
    for (int axis = 0; axis < 3 && track->loop; axis++) {
        const double gap = track->keys[track->count - 1].value[axis] - track->keys->value[axis];
        if ((period > 0 ? remainder(gap, period) : gap) != 0)
            return REJECT(node, error,
                          "a collider cannot jump, so a loop must end where it starts");
    }
    return plan_keep_track(shelf, track, kept, error);
}

static silt_status check_tilt(const tree *node, const struct obstacle *plane,
                              const struct space *space, silt_error *error)
{
    const struct track *track = &plane->rotate;
    for (int k = 0; k <= TILT_SAMPLES; k++) {
        const double time =
            track->count
                ? track->keys->time +
                      (track->keys[track->count - 1].time - track->keys->time) * k / TILT_SAMPLES
                : 0;
        const struct pose pose = obstacle_pose(plane, time, 0);
        for (int axis = 0; axis < 3; axis++)
            if (pose.axes[2][axis] != 0 && space->period[axis] > 0)
                return REJECT(document_key(node, track->count ? "rotate" : "normal"), error,
                              "space is periodic along %c, so a plane's normal must be 0 along it",
                              'x' + axis);
    }
    return SILT_OK;
}

static silt_status add_obstacles(const struct collider *collider, const struct body *body,
                                 struct plan *plan, silt_error *error)
{
    struct model *model = &plan->model;
    if (model->obstacle_count + body->count > MOST_OBSTACLES)
        return REJECT(
            collider->node, error,
            "a scene may have at most %d colliders, with the walls; a tray counts as three",
            MOST_OBSTACLES);
    for (int k = 0; k < body->count; k++) {
        struct obstacle *obstacle = &model->obstacles[model->obstacle_count];
        obstacle->collider = model->obstacle_count++ ? obstacle[-1].collider + (k == 0) : 0;
        obstacle->solid = body->solids[k];
        obstacle->rest = body->rest;
        obstacle->first_shear = model->width[FIELD_SHEAR];
        model->width[FIELD_SHEAR] += obstacle_is_plane(obstacle) ? 2 : 3;
        memcpy(obstacle->pivot, given(collider->pivot[0]) ? collider->pivot : body->rest.origin,
               sizeof obstacle->pivot);
        TRY(keep_track(tree_find(collider->node, "rotate"), &collider->rotate, 360, plan->shelf,
                       &obstacle->rotate, error));
        TRY(keep_track(tree_find(collider->node, "translate"), &collider->translate, 0, plan->shelf,
                       &obstacle->translate, error));
        if (obstacle_is_plane(obstacle))
            TRY(check_tilt(collider->node, obstacle, &model->space, error));
    }
    struct mesh *shown = &model->obstacles[model->obstacle_count - body->count].shown;
    *shown = body->mesh;
    shown->vertices =
        shelf_copy(plan->shelf, shown->vertices, 3 * shown->vertex_count * sizeof *shown->vertices);
    shown->triangles = shelf_copy(plan->shelf, shown->triangles,
                                  3 * shown->triangle_count * sizeof *shown->triangles);
    return shown->vertices && shown->triangles ? SILT_OK : FAIL_MEMORY(error);
}

static silt_status add_collider(struct collider *collider, struct plan *plan, silt_error *error)
{
    struct body body = {UPRIGHT, 1, {{SOLID_BOX}}};
    silt_status status = make_body(collider, plan->shelf, &body, error);
    if (status == SILT_OK)
        status = add_obstacles(collider, &body, plan, error);
    mesh_free(&body.mesh);
    return status;
}

silt_status colliders_make_region(struct collider *collider, struct plan *plan,
                                  struct obstacle *region, silt_error *error)
{
    struct body body = {UPRIGHT, 1, {{SOLID_BOX}}};
    const silt_status status = make_body(collider, plan->shelf, &body, error);
    mesh_free(&body.mesh);
    TRY(status);
    region->solid = body.solids[0];
    region->rest = body.rest;
    memcpy(region->pivot, given(collider->pivot[0]) ? collider->pivot : body.rest.origin,
           sizeof region->pivot);
    TRY(plan_keep_track(plan->shelf, &collider->rotate, &region->rotate, error));
    TRY(plan_keep_track(plan->shelf, &collider->translate, &region->translate, error));
    return obstacle_is_plane(region) ? check_tilt(collider->node, region, &plan->model.space, error)
                                     : SILT_OK;
}

static silt_status add_walls(const struct domain_block *domain, struct plan *plan,
                             silt_error *error)
{
    for (int face = 0; face < 6; face++) {
        if (plan->model.space.period[face / 2] > 0)
            continue;
        struct collider wall = {domain->node, COLLIDER_PLANE, .pivot = {NAN}};
        memcpy(wall.point, face % 2 ? domain->max : domain->min, sizeof wall.point);
        wall.normal[face / 2] = face % 2 ? -1 : 1;
        TRY(add_collider(&wall, plan, error));
    }
    return SILT_OK;
}

silt_status colliders_compile(struct description *scene, struct plan *plan, silt_error *error)
{
    for (size_t i = 0; i < scene->colliders.count; i++)
        TRY(add_collider((struct collider *)scene->colliders.items + i, plan, error));
    if (scene->domain.node && scene->domain.boundary == BOUNDARY_WALL)
        TRY(add_walls(&scene->domain, plan, error));
    return SILT_OK;
}
