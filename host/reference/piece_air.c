// Drag on a piece: each grain feels -m (a + b |u|) u, for its own velocity u through the air.
#include "reference/pieces.h"

void piece_air_add(const struct reference *reference, size_t row, const double arm[3])
{
    const struct particles *state = &reference->state;
    const struct guide *guide = reference->guides ? &reference->guides[row] : NULL;
    const size_t p = (size_t)*particles_row(state, FIELD_PIECE, row);
    const double resistance =
        (guide ? guide->airresist : *particles_get(state, FIELD_AIRRESIST, row)) *
        *particles_get(state, FIELD_DRAG, row) *
        (reference->model->drag_ignores_mass ? *particles_row(state, FIELD_MASS, row) : 1);
    if (resistance == 0)
        return;
    double u[3];
    piece_velocity_at(&reference->pieces->bodies.carriers[p], arm, u);
    vector_subtract(u, guide ? guide->targetv : particles_get(state, FIELD_TARGETV, row), u);
    const double exponent = *particles_get(state, FIELD_DRAGEXP, row);
    const double linear = resistance * (2 - exponent);
    const double quadratic = resistance * (exponent - 1) * vector_length(u);
    load_add(&reference->pieces->loads[p], arm, u, -(linear + quadratic));
    reference->pieces->loads[p].drag += linear + 2 * quadratic;
}

// That is exact for linear drag, and stable at any.
double piece_air_spares(const struct reference *reference, size_t body, bool turning)
{
    const double x = reference->pieces->body_loads[body].drag *
                     reference->pieces->bodies.bodies[body].inverse_mass * reference->model->dt *
                     (turning ? LINING_INERTIA : 1);
    return x > 0 ? -expm1(-x) / x : 1;
}
