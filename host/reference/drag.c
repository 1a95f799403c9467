// The drag law, and its solution over a step. docs/model.md derives it.
#include "reference/internal.h"

// Turns a vector by a unit quaternion.
static void rotate(const double quaternion[4], const double v[3], double out[3])
{
    double once[3];
    double twice[3];
    vector_cross(quaternion, v, once);
    vector_cross(quaternion, once, twice);
    for (int axis = 0; axis < 3; axis++)
        out[axis] = v[axis] + 2 * (quaternion[3] * once[axis] + twice[axis]);
}

struct drag drag_of(const struct reference *reference, size_t i)
{
    static const double world[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    const struct particles *state = &reference->state;
    const double *shape = particles_get(state, FIELD_DRAGSHAPE, i);
    const double exponent = *particles_get(state, FIELD_DRAGEXP, i);
    double k = *particles_get(state, FIELD_AIRRESIST, i) * *particles_get(state, FIELD_DRAG, i);
    if (!reference->model->drag_ignores_mass)
        k /= *particles_row(state, FIELD_MASS, i);

    struct drag drag = {.per_axis = k > 0 && shape[0] >= 0};
    for (int axis = 0; axis < 3; axis++) {
        const double rate = drag.per_axis ? k * shape[axis] : k;
        drag.a[axis] = (2 - exponent) * rate;
        drag.b[axis] = (exponent - 1) * rate;
        drag.wind[axis] = k > 0 ? particles_get(state, FIELD_TARGETV, i)[axis] : 0;
        if (drag.per_axis)
            rotate(particles_get(state, FIELD_ORIENT, i), world[axis], drag.axes[axis]);
    }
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
    return drag->per_axis ? fabs(local[axis]) : vector_length(local);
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
