// Springs, and the frames that connections give to drag.
#include <string.h>

#include "base/memory.h"
#include "reference/internal.h"

size_t *links_find_rows(const struct reference *reference)
{
    const struct particles *state = &reference->state;
    size_t *rows = allocate(reference->model->toolkit.node_count, sizeof *rows);
    for (size_t node = 0; rows && node < reference->model->toolkit.node_count; node++)
        rows[node] = SIZE_MAX;
    for (size_t i = 0; rows && i < state->count && state->values[FIELD_NODE]; i++)
        if (*particles_row(state, FIELD_NODE, i) > 0)
            rows[(size_t)*particles_row(state, FIELD_NODE, i) - 1] = i;
    return rows;
}

void links_arm(const struct reference *reference, const struct link_law *law, size_t i,
               double arm[3])
{
    double point[3];
    link_point(&reference->model->toolkit, law, reference->step, reference->model->dt, point);
    space_way(&reference->model->space, particles_row(&reference->state, FIELD_POSITION, i), point,
              arm);
}

static double amount_of(const struct reference *reference, const struct link_law *law,
                        enum link_amount name)
{
    const struct model *model = reference->model;
    return law->amounts[name].base +
           dial_at(&model->toolkit, law->amounts[name].dial, reference->step, model->dt).value[0];
}

// `j` is SIZE_MAX for the law's point.
static void pull(const struct reference *reference, const struct link *link, size_t i, size_t j)
{
    const struct model *model = reference->model;
    const struct particles *state = &reference->state;
    const struct link_law *law = &model->toolkit.laws[link->law];
    const struct dial_now moved =
        dial_at(&model->toolkit, law->point_dial, reference->step, model->dt);
    double arm[3];
    double relative[3];
    if (j == SIZE_MAX)
        links_arm(reference, law, i, arm);
    else
        space_way(&model->space, particles_row(state, FIELD_POSITION, i),
                  particles_row(state, FIELD_POSITION, j), arm);
    vector_subtract(particles_row(state, FIELD_VELOCITY, i),
                    j == SIZE_MAX ? moved.rate : particles_row(state, FIELD_VELOCITY, j), relative);
    const double length = vector_length(arm);
    if (length == 0)
        return;
    const double stretch = length - link->length - amount_of(reference, law, AMOUNT_LENGTH);
    const double most = amount_of(reference, law, AMOUNT_MAX_FORCE);
    double tension = amount_of(reference, law, AMOUNT_STIFFNESS) * stretch *
                         (law->kind == LINK_QUADRATIC ? fabs(stretch) : 1) +
                     amount_of(reference, law, AMOUNT_DAMPING) * vector_dot(relative, arm) / length;
    if (most >= 0)
        tension = fmin(fmax(tension, -most), most);
    for (int axis = 0; axis < 3; axis++) {
        particles_row(state, FIELD_FORCE, i)[axis] -= tension * arm[axis] / length;
        if (j != SIZE_MAX)
            particles_row(state, FIELD_FORCE, j)[axis] += tension * arm[axis] / length;
    }
}

void links_add_forces(struct reference *reference, const size_t *rows)
{
    const struct toolkit *toolkit = &reference->model->toolkit;
    for (size_t k = 0; k < toolkit->link_count; k++) {
        const struct link *link = &toolkit->links[k];
        const size_t i = rows[link->nodes[0]];
        const size_t j = link->nodes[1] == NO_NODE ? SIZE_MAX : rows[link->nodes[1]];
        if (i == SIZE_MAX || (j == SIZE_MAX && link->nodes[1] != NO_NODE))
            continue;
        if (toolkit->laws[link->law].kind >= LINK_ROD)
            reference->guides[i].hold = k + 1;
        else
            pull(reference, link, i, j);
    }
}

// The guides' axes hold the sums of n nᵀ until they are diagonalised.
static void add_connection(const struct reference *reference, size_t i, size_t j)
{
    const struct particles *state = &reference->state;
    double way[3];
    space_way(&reference->model->space, particles_row(state, FIELD_POSITION, i),
              particles_row(state, FIELD_POSITION, j), way);
    for (int k = 0; k < 9 && vector_length(way) > 0; k++) {
        const double term = way[k / 3] * way[k % 3] / vector_dot(way, way);
        reference->guides[i].axes[k / 3][k % 3] += term;
        reference->guides[j].axes[k / 3][k % 3] += term;
    }
}

static void turn_pair(double *first, double *second, double angle)
{
    const double old = *first;
    *first = cos(angle) * old + sin(angle) * *second;
    *second = cos(angle) * *second - sin(angle) * old;
}

// Jacobi's method. Each rotation also puts the greater eigenvalue first.
static void diagonalise(struct guide *guide)
{
    double matrix[3][3];
    memcpy(matrix, guide->axes, sizeof matrix);
    const double count = matrix[0][0] + matrix[1][1] + matrix[2][2];
    for (int k = 0; k < 9; k++)
        guide->axes[k / 3][k % 3] = k / 3 == k % 3;
    for (int round = 0; round < 24 && count > 0; round++) {
        const int p = round % 3 / 2;
        const int q = round % 3 ? 2 : 1;
        const double angle = atan2(2 * matrix[p][q], matrix[p][p] - matrix[q][q]) / 2;
        for (int k = 0; k < 3; k++) {
            turn_pair(&matrix[p][k], &matrix[q][k], angle);
            turn_pair(&guide->axes[p][k], &guide->axes[q][k], angle);
        }
        for (int k = 0; k < 3; k++)
            turn_pair(&matrix[k][p], &matrix[k][q], angle);
    }
    for (int axis = 0; axis < 3 && count > 0; axis++)
        guide->shares[axis] = fmin(fmax(2 * matrix[axis][axis] / count, 0), 1);
}

void links_find_frames(struct reference *reference, const size_t *rows)
{
    const struct toolkit *toolkit = &reference->model->toolkit;
    const struct particles *state = &reference->state;
    for (const struct link *link = toolkit->links; link < toolkit->links + toolkit->link_count;
         link++)
        if (link->nodes[1] != NO_NODE && rows[link->nodes[0]] != SIZE_MAX &&
            rows[link->nodes[1]] != SIZE_MAX)
            add_connection(reference, rows[link->nodes[0]], rows[link->nodes[1]]);
    for (size_t k = 0; k < state->bond_count; k++)
        add_connection(reference, state->bonds[k].rows[0], state->bonds[k].rows[1]);
    for (size_t i = 0; i < state->count; i++)
        diagonalise(&reference->guides[i]);
}
