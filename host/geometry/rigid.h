// Unit quaternions (x, y, z, w), and 3 x 3 matrices as rows.
#pragma once

#include <string.h>

#include "base/vector.h"

static const double NO_TURN[4] = {0, 0, 0, 1};

// `out` may be either of the others, here and below.
static inline void turn_vector(const double q[4], const double v[3], double out[3])
{
    double once[3];
    double twice[3];
    vector_cross(q, v, once);
    vector_cross(q, once, twice);
    for (int axis = 0; axis < 3; axis++)
        out[axis] = v[axis] + 2 * (q[3] * once[axis] + twice[axis]);
}

static inline void turn_vector_back(const double q[4], const double v[3], double out[3])
{
    turn_vector((const double[4]){-q[0], -q[1], -q[2], q[3]}, v, out);
}

// `second`, and then `first`.
static inline void turn_compose(const double first[4], const double second[4], double out[4])
{
    double product[4];
    vector_cross(first, second, product);
    for (int axis = 0; axis < 3; axis++)
        product[axis] += first[3] * second[axis] + second[3] * first[axis];
    product[3] = first[3] * second[3] - vector_dot(first, second);
    const double length = sqrt(vector_dot(product, product) + product[3] * product[3]);
    for (int k = 0; k < 4; k++)
        out[k] = product[k] / length;
}

// The rotation that follows `from` to give `to`.
static inline void turn_between(const double from[4], const double to[4], double out[4])
{
    turn_compose(to, (const double[4]){-from[0], -from[1], -from[2], from[3]}, out);
}

// About a vector, by its length in radians.
static inline void turn_about(const double v[3], double out[4])
{
    const double angle = vector_length(v);
    for (int axis = 0; axis < 3; axis++)
        out[axis] = angle > 0 ? v[axis] * sin(angle / 2) / angle : 0;
    out[3] = cos(angle / 2);
}

// The shortest such vector.
static inline void turn_to_vector(const double q[4], double out[3])
{
    const double sine = vector_length(q);
    const double scale = sine > 0 ? copysign(2 * atan2(sine, fabs(q[3])) / sine, q[3]) : 0;
    for (int axis = 0; axis < 3; axis++)
        out[axis] = scale * q[axis];
}

// About x, then y, then z.
static inline void turn_by_degrees(const double degrees[3], double out[4])
{
    memcpy(out, NO_TURN, sizeof NO_TURN);
    for (int axis = 0; axis < 3; axis++) {
        double single[4] = {0, 0, 0, cos(degrees[axis] * M_PI / 360)};
        single[axis] = sin(degrees[axis] * M_PI / 360);
        turn_compose(single, out, out);
    }
}

struct matrix {
    double at[3][3];
};

static inline struct matrix matrix_diagonal(const double factors[3])
{
    return (struct matrix){{{factors[0], 0, 0}, {0, factors[1], 0}, {0, 0, factors[2]}}};
}

static inline struct matrix matrix_transpose(struct matrix m)
{
    struct matrix flipped;
    for (int k = 0; k < 9; k++)
        flipped.at[k / 3][k % 3] = m.at[k % 3][k / 3];
    return flipped;
}

static inline struct matrix matrix_of_turn(const double q[4])
{
    struct matrix columns = matrix_diagonal((const double[3]){1, 1, 1});
    for (int axis = 0; axis < 3; axis++)
        turn_vector(q, columns.at[axis], columns.at[axis]);
    return matrix_transpose(columns);
}

static inline void matrix_apply(const struct matrix *m, const double v[3], double out[3])
{
    const double product[3] = {vector_dot(m->at[0], v), vector_dot(m->at[1], v),
                               vector_dot(m->at[2], v)};
    memcpy(out, product, sizeof product);
}

static inline struct matrix matrix_multiply(struct matrix a, struct matrix b)
{
    const struct matrix columns = matrix_transpose(b);
    for (int row = 0; row < 3; row++)
        matrix_apply(&columns, a.at[row], a.at[row]);
    return a;
}

// A tensor as it is after a linear map: weight · map · tensor · mapᵀ.
static inline struct matrix matrix_carry(struct matrix map, struct matrix tensor, double weight)
{
    struct matrix carried = matrix_multiply(matrix_multiply(map, tensor), matrix_transpose(map));
    for (int k = 0; k < 9; k++)
        carried.at[k / 3][k % 3] *= weight;
    return carried;
}

static inline double matrix_trace(const struct matrix *m)
{
    return m->at[0][0] + m->at[1][1] + m->at[2][2];
}

static inline double matrix_determinant(const struct matrix *m)
{
    double normal[3];
    vector_cross(m->at[0], m->at[1], normal);
    return vector_dot(normal, m->at[2]);
}

static inline struct matrix matrix_invert(struct matrix m)
{
    const double determinant = matrix_determinant(&m);
    struct matrix columns;
    for (int k = 0; k < 3; k++) {
        vector_cross(m.at[(k + 1) % 3], m.at[(k + 2) % 3], columns.at[k]);
        for (int axis = 0; axis < 3; axis++)
            columns.at[k][axis] /= determinant;
    }
    return matrix_transpose(columns);
}

// The inertia tensor of a spread of mass, which is Σ m x xᵀ.
static inline struct matrix inertia_of_spread(struct matrix spread)
{
    const double trace = matrix_trace(&spread);
    for (int k = 0; k < 9; k++)
        spread.at[k / 3][k % 3] = (k / 3 == k % 3 ? trace : 0) - spread.at[k / 3][k % 3];
    return spread;
}
