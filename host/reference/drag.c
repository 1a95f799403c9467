// The drag law, and its solution over a step. docs/model.md derives it.
#include <string.h>

#include "geometry/rigid.h"
#include "reference/internal.h"

// Gives the factor on each local axis.
static void take_shape_from_connections(const struct particles *state, size_t i,
                                        const struct guide *guide, struct drag *drag,
                                        double factors[3])
{
    const double normal = *particles_get(state, FIELD_DRAGNORMAL, i);
    const double tangent = *particles_get(state, FIELD_DRAGTANGENT, i);
    memcpy(drag->axes, guide->axes, sizeof drag->axes);
    for (int axis = 0; axis < 3; axis++)
        factors[axis] = normal + (tangent - normal) * guide->shares[axis];
    for (int k = 0; k < 9; k++) {
        const double difference = fabs(factors[k / 3] - factors[k % 3]);
        drag->together[k / 3][k % 3] =
            difference == 0
                ? 1
                : fmin(fmax(2 - difference / (LIKE_FACTORS * fmax(normal, tangent)), 0), 1);
    }
}

struct drag drag_of(const struct reference *reference, size_t i)
{
    static const double world[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    const struct particles *state = &reference->state;
    const struct guide *guide = reference->guides ? &reference->guides[i] : NULL;
    const double *shape = particles_get(state, FIELD_DRAGSHAPE, i);
    const double *wind = guide ? guide->targetv : particles_get(state, FIELD_TARGETV, i);
    const double exponent = *particles_get(state, FIELD_DRAGEXP, i);
    double k = (guide ? guide->airresist : *particles_get(state, FIELD_AIRRESIST, i)) *
               *particles_get(state, FIELD_DRAG, i);
    if (!reference->model->drag_ignores_mass)
        k /= *particles_row(state, FIELD_MASS, i);

    struct drag drag = {.per_axis = shape[0] >= 0 || (guide && guide->shares[0] > 0)};
    double factors[3] = {1, 1, 1};
    if (guide && drag.per_axis && shape[0] < 0)
        take_shape_from_connections(state, i, guide, &drag, factors);
    for (int axis = 0; axis < 3; axis++) {
        if (shape[0] >= 0) {
            factors[axis] = shape[axis];
            drag.together[axis][axis] = 1;
            turn_vector(particles_get(state, FIELD_ORIENT, i), world[axis], drag.axes[axis]);
        }
        drag.a[axis] = (2 - exponent) * (k * factors[axis]);
        drag.b[axis] = (exponent - 1) * (k * factors[axis]);
        drag.wind[axis] = k > 0 ? wind[axis] : 0;
    }
    drag.per_axis &= k > 0 || guide != NULL; // a wind may start between a step's two halves
    return drag;
}

void drag_to_local(const struct drag *drag, const double world[3], double local[3])
{
    for (int axis = 0; axis < 3; axis++)
        local[axis] = drag->per_axis ? vector_dot(drag->axes[axis], world) : world[axis];
}

void drag_to_world(const struct drag *drag, const double local[3], double world[3])
{
    for (int axis = 0; axis < 3; axis++)
        world[axis] = drag->per_axis
                          ? local[0] * drag->axes[0][axis] + local[1] * drag->axes[1][axis] +
                                local[2] * drag->axes[2][axis]
                          : local[axis];
}

double drag_size(const struct drag *drag, const double local[3], int axis)
{
    const double squares[3] = {local[0] * local[0], local[1] * local[1], local[2] * local[2]};
    return drag->per_axis ? sqrt(vector_dot(drag->together[axis], squares)) : vector_length(local);
}

// (1 - exp(-k h)) / k
static double phi1(double k, double h)
{
    return k > 0 ? -expm1(-k * h) / k : h;
}

static struct solution solve_linear(double k, double h)
{
    const double x = k * h;
    struct solution solution;
    if (x < 1e-3) {
        solution.phi2 = h * h * (0.5 - x * (1.0 / 6 - x * (1.0 / 24 - x / 120)));
        solution.phi1 = h - k * solution.phi2;
        solution.decay = 1 - k * solution.phi1;
    } else {
        solution.phi1 = phi1(k, h);
        solution.phi2 = (h - solution.phi1) / k;
        solution.decay = exp(-x);
    }
    solution.coast = solution.phi1;
    return solution;
}

struct solution drag_solve(double a, double b, double speed, double pull, double h)
{
    if (b == 0)
        return solve_linear(a, h);
    // Along the force, the law is a Riccati equation. It nears its terminal speed at the rate
    // `approach`, and its mean speed over the step gives the linear rate to use.
    const double approach = sqrt(a * a + 4 * b * pull);
    const double terminal_rate = (approach - a) / 2; // b times the terminal speed
    const double memory = phi1(approach, h);
    const double excess = (b * speed - terminal_rate) * memory;
    const double extra_rate = log1p(excess) / h;
    struct solution solution = solve_linear(fmax(a + terminal_rate + extra_rate, 0), h);
    // Above that speed most of the slowing comes early, so less ground is covered.
    if (excess > 0)
        solution.coast *= memory * (extra_rate * h / excess) / phi1(approach + extra_rate, h);
    return solution;
}
