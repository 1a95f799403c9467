// Least squares, drawn toward Horn's closed form for a rotation and a scale (1987).
#include "surface/fit.h"

#include <string.h>

#include "base/vector.h"

void fit_add(struct fit *fit, const double from[3], const double to[3])
{
    fit->count++;
    for (int i = 0; i < 3; i++) {
        fit->from[i] += from[i];
        fit->to[i] += to[i];
        for (int j = 0; j < 3; j++) {
            fit->spread[i][j] += from[i] * from[j];
            fit->product[i][j] += to[i] * from[j];
        }
    }
}

// Squaring a matrix with no negative eigenvalue, again and again, leaves its leading eigenvector in
// every row.
static void leading_eigenvector(double matrix[4][4], double vector[4])
{
    for (int round = 0; round < 24; round++) {
        const double trace = matrix[0][0] + matrix[1][1] + matrix[2][2] + matrix[3][3];
        double square[4][4] = {0};
        for (int i = 0; i < 4; i++)
            for (int j = 0; j < 4; j++)
                for (int k = 0; k < 4; k++)
                    square[i][j] += matrix[i][k] / trace * matrix[k][j] / trace;
        memcpy(matrix, square, sizeof square);
    }
    int best = 0;
    for (int i = 1; i < 4; i++)
        best = matrix[i][i] > matrix[best][best] ? i : best;
    const double length = hypot(matrix[best][0], vector_length(&matrix[best][1]));
    for (int i = 0; i < 4; i++)
        vector[i] = matrix[best][i] / length;
}

static void best_rotation(const struct fit *fit, double rotation[3][3])
{
    const double(*m)[3] = fit->product;
    const double trace = m[0][0] + m[1][1] + m[2][2];
    const double shift = vector_length(m[0]) + vector_length(m[1]) + vector_length(m[2]);
    double horn[4][4] = {{trace + shift}};
    for (int i = 0; i < 3; i++) {
        horn[0][i + 1] = horn[i + 1][0] = m[(i + 2) % 3][(i + 1) % 3] - m[(i + 1) % 3][(i + 2) % 3];
        for (int j = 0; j < 3; j++)
            horn[i + 1][j + 1] = m[i][j] + m[j][i] + (i == j ? shift - trace : 0);
    }
    double q[4];
    leading_eigenvector(horn, q);
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3;
        const int k = (i + 2) % 3;
        rotation[i][i] = 2 * (q[0] * q[0] + q[i + 1] * q[i + 1]) - 1;
        rotation[i][j] = 2 * (q[i + 1] * q[j + 1] - q[0] * q[k + 1]);
        rotation[j][i] = 2 * (q[i + 1] * q[j + 1] + q[0] * q[k + 1]);
    }
}

void fit_solve(struct fit *fit, double grain)
{
    for (int i = 0; i < 3; i++) {
        fit->from[i] /= fit->count;
        fit->to[i] /= fit->count;
    }
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            fit->spread[i][j] = fit->spread[i][j] / fit->count - fit->from[i] * fit->from[j];
            fit->product[i][j] = fit->product[i][j] / fit->count - fit->to[i] * fit->from[j];
        }
    }
    double rotation[3][3];
    best_rotation(fit, rotation);
    double scale = 0;
    for (int i = 0; i < 3; i++)
        scale += vector_dot(rotation[i], fit->product[i]) /
                 (fit->spread[0][0] + fit->spread[1][1] + fit->spread[2][2]);
    for (int i = 0; i < 3; i++) {
        fit->spread[i][i] += grain * grain;
        for (int j = 0; j < 3; j++)
            fit->product[i][j] += grain * grain * scale * rotation[i][j];
    }
    // map = product / spread, by cofactors.
    for (int j = 0; j < 3; j++) {
        double cofactors[3];
        vector_cross(fit->spread[(j + 1) % 3], fit->spread[(j + 2) % 3], cofactors);
        for (int i = 0; i < 3; i++)
            fit->map[i][j] =
                vector_dot(fit->product[i], cofactors) / vector_dot(fit->spread[j], cofactors);
    }
}

void fit_map_vector(const struct fit *fit, const double from[3], double to[3])
{
    for (int i = 0; i < 3; i++)
        to[i] = vector_dot(fit->map[i], from);
}
