// Changes the unit of length, and turns z up into y up: (x, y, z) becomes (x, z, -y).
#include "export/internal.h"
#include "model/fields.h"

// Component k becomes component |order[k]| - 1 of the old values, with the sign of order[k].
static void permute(double *values, const int *order, int width)
{
    double old[6];
    memcpy(old, values, (size_t)width * sizeof *old);
    for (int k = 0; k < width; k++)
        values[k] = order[k] > 0 ? old[order[k] - 1] : 0 - old[-order[k] - 1];
}

static const int VECTOR_ORDER[] = {1, 3, -2};
static const int AXIS_ORDER[] = {1, 3, 2};
static const int TENSOR_ORDER[] = {1, 3, -2, 6, -5, 4};

// The turn, (-1, 0, 0, 1) / sqrt 2, follows the grain's own rotation.
static void turn_quaternion(double q[4])
{
    const double turned[4] = {q[0] - q[3], q[1] + q[2], q[2] - q[1], q[3] + q[0]};
    for (int k = 0; k < 4; k++)
        q[k] = M_SQRT1_2 * turned[k];
}

static void turn_column(const struct snapshot *points, struct column *column)
{
    const bool quaternion = column->width == 4 && strcmp(column->name, "orient") == 0;
    const int *order = column->width == 3 ? VECTOR_ORDER : NULL;
    if (column->width == 6)
        order = TENSOR_ORDER;
    // These factors go with the grain's axes, which are the world's if it has no orient.
    if (order == VECTOR_ORDER && strcmp(column->name, "dragshape") == 0)
        order = snapshot_column(points, "orient") ? NULL : AXIS_ORDER;
    for (size_t i = 0; i < points->count; i++) {
        if (quaternion)
            turn_quaternion(&column->values[4 * i]);
        else if (order)
            permute(&column->values[i * (size_t)column->width], order, column->width);
    }
}

void transform_points(struct snapshot *points, const struct export_settings *settings)
{
    for (struct column *column = points->columns; column < points->columns + points->column_count;
         column++) {
        const int field = field_find(column->name, TRAIT_OUTPUT);
        const double factor = field < 0 ? 1 : pow(settings->scale, FIELDS[field].dimension.length);
        for (size_t k = 0; factor != 1 && k < points->count * (size_t)column->width; k++)
            if (bounds_hold(FIELDS[field].bounds, column->values[k])) // -1 for no limit stays -1
                column->values[k] *= factor;
        if (is_y_up(settings))
            turn_column(points, column);
    }
    for (int axis = 0; axis < 3; axis++) {
        points->domain_min[axis] *= settings->scale;
        points->domain_edges[axis] *= settings->scale;
        points->space.period[axis] *= settings->scale;
    }
    if (is_y_up(settings)) {
        points->domain_min[1] += points->domain_edges[1];
        permute(points->domain_min, VECTOR_ORDER, 3);
        permute(points->domain_edges, AXIS_ORDER, 3);
        permute(points->space.period, AXIS_ORDER, 3);
    }
    memcpy(points->space.origin, points->domain_min, sizeof points->domain_min);
}
