// Volumes of shapes, and nearest points in them.
#include "geometry/shape.h"

#include "base/vector.h"

static double half_within(const struct shape *shape, int axis, double inset)
{
    const double half = shape->half[axis] - (shape->endless[axis] ? 0 : inset);
    return half > 0 ? half : 0;
}

static double volume_within(const struct solid *grid, double inset)
{
    double cells = 0;
    for (size_t i = 0; i < solid_sample_count(grid); i++)
        cells += fmin(fmax(0.5 - (grid->distances[i] + inset) / grid->cell, 0), 1);
    return cells * grid->cell * grid->cell * grid->cell;
}

struct shape shape_from_grid(const struct solid *grid)
{
    struct shape shape = {SHAPE_FIELD, .axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, .field = {*grid}};
    struct field_shape *field = &shape.field;
    for (int axis = 0; axis < 3; axis++) {
        shape.center[axis] = grid->center[axis];
        field->grid.center[axis] = 0;
    }
    field->volume = volume_within(grid, 0);
    field->area = (field->volume - volume_within(grid, grid->cell)) / grid->cell;
    for (size_t i = 0; i < solid_sample_count(grid); i++)
        field->depth = fmax(field->depth, -grid->distances[i]);
    shape_set_scale(&shape, 1);
    return shape;
}

void shape_set_scale(struct shape *shape, double scale)
{
    shape->field.scale = scale;
    for (int axis = 0; axis < 3; axis++)
        shape->half[axis] = scale * shape->field.grid.half_size[axis];
}

double shape_depth(const struct shape *shape, const double point[3], double normal[3])
{
    double local[3];
    for (int axis = 0; axis < 3; axis++)
        local[axis] = (point[axis] - shape->center[axis]) / shape->field.scale;
    return -shape->field.scale * solid_distance(&shape->field.grid, local, normal);
}

static bool confine_to_field(const struct shape *shape, double inset, double point[3])
{
    int moves = 0;
    for (; moves < 3; moves++) {
        double normal[3];
        const double excess = inset - shape_depth(shape, point, normal);
        if (excess <= (moves ? 1e-3 * inset : 0))
            break;
        for (int axis = 0; axis < 3; axis++)
            point[axis] -= excess * normal[axis];
    }
    return moves > 0;
}

double shape_volume(const struct shape *shape, double inset)
{
    const struct field_shape *field = &shape->field;
    if (shape->kind == SHAPE_FIELD) // exact for a ball
        return field->volume *
               pow(fmax(field->scale - inset * field->area / (3 * field->volume), 0), 3);
    static const double per_unit_box[] = {
        [SHAPE_BOX] = 8, [SHAPE_SPHERE] = 4 * M_PI / 3, [SHAPE_CYLINDER] = 2 * M_PI};
    return per_unit_box[shape->kind] * half_within(shape, 0, inset) * half_within(shape, 1, inset) *
           half_within(shape, 2, inset);
}

double shape_inner_radius(const struct shape *shape)
{
    if (shape->kind == SHAPE_FIELD)
        return shape->field.scale * shape->field.depth;
    return fmin(shape->half[0], fmin(shape->half[1], shape->half[2]));
}

double shape_half_extent(const struct shape *shape, int axis)
{
    if (shape->kind != SHAPE_CYLINDER)
        return shape->half[axis];
    const double along = fabs(shape->axes[2][axis]);
    return shape->half[2] * along + shape->half[0] * sqrt(fmax(1 - along * along, 0));
}

void shape_to_world(const struct shape *shape, const double local[3], double point[3])
{
    for (int axis = 0; axis < 3; axis++)
        point[axis] = shape->center[axis] + local[0] * shape->axes[0][axis] +
                      local[1] * shape->axes[1][axis] + local[2] * shape->axes[2][axis];
}

bool shape_confine(const struct shape *shape, double inset, double point[3])
{
    if (shape->kind == SHAPE_FIELD)
        return confine_to_field(shape, inset, point);
    // The first axes are bounded together by a radius, and the rest each by two faces.
    static const int round_axes[] = {[SHAPE_BOX] = 0, [SHAPE_SPHERE] = 3, [SHAPE_CYLINDER] = 2};
    const int round = round_axes[shape->kind];
    const double offset[3] = {point[0] - shape->center[0], point[1] - shape->center[1],
                              point[2] - shape->center[2]};
    double local[3];
    double squared = 0;
    bool moved = false;
    for (int axis = 0; axis < 3; axis++) {
        local[axis] = vector_dot(offset, shape->axes[axis]);
        const double limit = half_within(shape, axis, inset);
        if (axis < round) {
            squared += local[axis] * local[axis];
        } else if (!shape->endless[axis] && fabs(local[axis]) > limit) {
            local[axis] = copysign(limit, local[axis]);
            moved = true;
        }
    }
    const double radius = half_within(shape, 0, inset);
    if (squared > radius * radius) {
        for (int axis = 0; axis < 3; axis++)
            local[axis] *= axis < round ? radius / sqrt(squared) : 1;
        moved = true;
    }
    if (moved)
        shape_to_world(shape, local, point);
    return moved;
}
