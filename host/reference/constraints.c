// Constraints: the forces of hard ones and springs, the impacts on glue, and breaking.
// docs/pieces.md gives the laws.
#include "reference/pieces.h"

// One anchor, as it is now.
struct end {
    size_t carrier;
    const struct piece_state *state;
    double centre[3]; // of its carrier. Both are in the first anchor's copy of a periodic box
    double point[3];
    double turned[4]; // since the start
};

// What a constraint does to its first anchor.
struct pull {
    double force[3];
    double torque[3];
};

static struct end end_of(const struct reference *reference, const struct constraint_anchor *anchor,
                         const double start[4], const double laps[3])
{
    struct end end = {rig_carrier(&reference->state.assembly.rig, anchor)};
    end.state = &reference->pieces->bodies.carriers[end.carrier];
    piece_arm(end.state, anchor->offset, end.point);
    for (int axis = 0; axis < 3; axis++) {
        end.centre[axis] =
            end.state->position[axis] + laps[axis] * reference->model->space.period[axis];
        end.point[axis] += end.centre[axis];
    }
    turn_between(start, end.state->orient, end.turned);
    return end;
}

// How readily an end yields to a force at a point, or with none to a torque. Its hard
// constraints share its mass, so that together they cannot overshoot.
static double yielding(const struct reference *reference, const struct end *end,
                       const double *point)
{
    const struct rig *rig = &reference->state.assembly.rig;
    const double parts = reference->pieces->bodies.members[end->carrier].hard_parts;
    if (end->carrier > rig_world(rig))
        return parts / end->state->mass;
    if (!end->state->active)
        return 0;
    double arm[3];
    vector_subtract(point ? point : end->point, end->centre, arm);
    turn_vector_back(end->state->orient, arm, arm);
    return parts * piece_yielding(&rig->pieces[end->carrier], end->state, point ? arm : NULL);
}

// -stiffness · error - damping · rate
static void resist(const struct reference *reference, const struct constraint_law *law,
                   const double constants[2], double yields, const double error[3],
                   const double rate[3], double out[3])
{
    const double h = pieces_hard_step(&reference->model->pieces, reference->model->dt);
    const double mass = yields > 0 ? 1 / yields : 0;
    const bool hard = law->kind == CONSTRAINT_HARD;
    for (int axis = 0; axis < 3; axis++)
        out[axis] = -(hard ? HARD_STIFFNESS * mass / (h * h) : constants[0]) * error[axis] -
                    (hard ? HARD_DAMPING * mass / h : constants[1]) * rate[axis];
}

// Keeps the part of a vector that is held.
static void keep_held(int condof, const double direction[3], double v[3])
{
    const double along = vector_dot(v, direction);
    for (int axis = 0; axis < 3 && condof < 3; axis++)
        v[axis] = condof == 2 ? v[axis] - along * direction[axis] : along * direction[axis];
}

// The gap between cells that change size together does so too. With a power of -1, this undoes
// that.
static void scale_gap(const struct reference *reference, const struct constraint *constraint,
                      const struct end *second, int power, double gap[3])
{
    if (!constraint_joins_kin(&reference->state.assembly.rig, constraint))
        return;
    turn_vector_back(constraint->anchors[1].start, gap, gap);
    for (int axis = 0; axis < 3; axis++)
        gap[axis] *= pow(second->state->scale[axis], power);
    turn_vector(constraint->anchors[1].start, gap, gap);
}

// The share of its first distance from its `rest` that a hard constraint still allows.
static double misfit_left(const struct reference *reference, const struct constraint *constraint,
                          double held_for, double misfit)
{
    const double gravity = vector_length(reference->model->gravity);
    const double time = fmax(EASING_PEAK * fabs(misfit) / constraint->pace * reference->model->dt,
                             gravity > 0 ? sqrt(EASING_TIME * fabs(misfit) / gravity) : 0);
    const double done = held_for < time ? held_for / time : 1;
    return 1 - done * done * (3 - 2 * done);
}

static void hold_position(const struct reference *reference, const struct constraint *constraint,
                          const struct constraint_state *state, const struct constraint_law *law,
                          const struct end ends[2], double force[3])
{
    double direction[3];
    double error[3];
    double rates[2][3];
    turn_vector(ends[1].turned, law->condir, direction);
    vector_subtract(ends[0].point, ends[1].point, error);
    for (int end = 0; end < 2; end++) {
        double arm[3];
        vector_subtract(ends[0].point, ends[end].centre, arm);
        piece_velocity_at(ends[end].state, arm, rates[end]);
    }
    vector_subtract(rates[0], rates[1], rates[0]);
    keep_held(law->condof, direction, rates[0]);

    double gap[3];
    memcpy(gap, state->gap, sizeof gap);
    scale_gap(reference, constraint, &ends[1], 1, gap);
    double rest = constraint_rest(gap, law);
    turn_vector(ends[1].turned, gap, gap);
    keep_held(law->condof, direction, gap);
    const double misfit = vector_length(gap) - rest;
    const double left = law->kind == CONSTRAINT_HARD && law->rest >= 0
                            ? misfit_left(reference, constraint, state->held_for, misfit)
                            : rest < 0;
    for (int axis = 0; axis < 3 && rest <= 0; axis++)
        error[axis] -= left * gap[axis];
    rest += rest > 0 ? left * misfit : 0;
    keep_held(law->condof, direction, error);
    const double length = vector_length(error);
    if (rest > 0 && length > 0) {
        vector_normalize(error);
        keep_held(1, error, rates[0]);
        for (int axis = 0; axis < 3; axis++)
            error[axis] *= length - rest;
    }
    const bool along_line = rest > 0 && law->condof == 3;
    resist(reference, law, (const double[2]){law->stiffness, law->damping},
           yielding(reference, &ends[0], ends[0].point) +
               yielding(reference, &ends[1], ends[along_line].point),
           error, rates[0], force);
}

static void hold_rotation(const struct reference *reference, const struct constraint_law *law,
                          const struct end ends[2], const double relative[4], double torque[3])
{
    double axes[2][3];
    double error[3];
    double rate[3];
    for (int end = 0; end < 2; end++)
        turn_vector(ends[end].turned, law->condir, axes[end]);
    vector_subtract(ends[0].state->spin, ends[1].state->spin, rate);
    if (law->condof == 3) {
        turn_to_vector(relative, error);
    } else if (law->condof == 2) { // the swing of one axis from the other
        vector_cross(axes[1], axes[0], error);
        const double sine = vector_length(error);
        for (int axis = 0; axis < 3 && sine > 0; axis++)
            error[axis] *= atan2(sine, vector_dot(axes[0], axes[1])) / sine;
        keep_held(2, axes[1], rate);
    } else { // the twist, which is about the line half way between them
        const double twist =
            2 * atan2(copysign(1, relative[3]) * vector_dot(relative, axes[1]), fabs(relative[3]));
        double middle[3] = {axes[0][0] + axes[1][0], axes[0][1] + axes[1][1],
                            axes[0][2] + axes[1][2]};
        if (vector_length(middle) > 0)
            vector_normalize(middle);
        for (int axis = 0; axis < 3; axis++)
            error[axis] = twist * middle[axis];
        keep_held(1, middle, rate);
    }
    resist(reference, law, (const double[2]){law->angular_stiffness, law->angular_damping},
           yielding(reference, &ends[0], NULL) + yielding(reference, &ends[1], NULL), error, rate,
           torque);
}

static void apply(const struct reference *reference, const struct end ends[2],
                  const struct pull *pull)
{
    for (int end = 0; end < 2; end++) {
        struct load *load = &reference->pieces->loads[ends[end].carrier];
        double arm[3];
        vector_subtract(ends[0].point, ends[end].centre, arm);
        load_add(load, arm, pull->force, end ? -1 : 1);
        for (int axis = 0; axis < 3; axis++)
            load->torque[axis] += (end ? -1 : 1) * pull->torque[axis];
    }
}

static bool is_gone(const struct reference *reference, const struct constraint_anchor *anchor)
{
    return anchor->kind == ANCHOR_PARTICLE && reference->pieces->tie_rows[anchor->tie] == SIZE_MAX;
}

// From now on the anchors are held as they are, where a hard law would fling them back.
static void take_hold(const struct reference *reference, const struct constraint *constraint,
                      const struct constraint_law *law, const struct end ends[2],
                      struct constraint_state *state)
{
    vector_subtract(ends[0].point, ends[1].point, state->gap);
    turn_vector_back(ends[1].turned, state->gap, state->gap);
    scale_gap(reference, constraint, &ends[1], -1, state->gap);
    state->held_for = state->borne[0] = state->borne[1] = 0;
    const double *turned = ends[1].turned;
    if (law->holding != HOLDING_POSITION)
        turn_compose((const double[4]){-turned[0], -turned[1], -turned[2], turned[3]},
                     ends[0].state->orient, state->start);
}

static bool yields_at_all(const struct reference *reference, const struct end *end)
{
    return end->state->active || end->carrier > rig_world(&reference->state.assembly.rig);
}

// A hard constraint rings under a sudden load, so it goes by its mean force and torque, unless they
// are more than any ringing would give.
static bool is_overcome(const struct constraint *constraint, const struct constraint_law *law,
                        struct constraint_state *state, double hard_steps)
{
    bool overcome = false;
    for (int k = 0; k < READING_COUNT; k++) {
        double reading = state->readings[k];
        if (law->kind == CONSTRAINT_HARD && (k == READING_FORCE || k == READING_TORQUE)) {
            double *borne = &state->borne[k == READING_TORQUE];
            *borne += (reading - *borne) * hard_steps / constraint->patience;
            reading = fmax(*borne, reading / HARD_OVERSHOOT);
        }
        overcome |= reading > law->limits[k];
    }
    return overcome;
}

static void evaluate(struct reference *reference, const struct constraint *constraint,
                     struct constraint_state *state, double elapsed)
{
    const struct constraint_law *laws = reference->state.assembly.rig.laws;
    const struct constraint_law *law = &laws[(int)state->law];
    const struct end ends[2] = {
        end_of(reference, &constraint->anchors[0], state->start, (const double[3]){0, 0, 0}),
        end_of(reference, &constraint->anchors[1], constraint->anchors[1].start, state->laps)};
    state->held_for += elapsed;
    double relative[4];
    double angle[3];
    turn_between(ends[1].turned, ends[0].turned, relative);
    turn_to_vector(relative, angle);
    struct pull pull = {0};
    const bool pulls = law->kind != CONSTRAINT_GLUE && law->condof > 0;
    if (pulls && law->holding != HOLDING_ROTATION)
        hold_position(reference, constraint, state, law, ends, pull.force);
    if (pulls && law->holding != HOLDING_POSITION)
        hold_rotation(reference, law, ends, relative, pull.torque);

    double *readings = state->readings;
    readings[READING_FORCE] = vector_length(pull.force);
    readings[READING_DISTANCE] = vector_distance(ends[0].point, ends[1].point);
    readings[READING_TORQUE] = vector_length(pull.torque);
    readings[READING_ANGLE] = vector_length(angle) * 180 / M_PI;
    if (law->kind == CONSTRAINT_GLUE && elapsed > 0)
        readings[READING_IMPACT] = readings[READING_IMPACT] * exp2(-elapsed / law->half_life) +
                                   fmax(ends[0].state->landed, ends[1].state->landed);
    const bool breaks =
        is_overcome(constraint, law, state,
                    elapsed / pieces_hard_step(&reference->model->pieces, reference->model->dt));
    const int coming = breaks ? law->next : (int)state->law;
    if (coming >= 0 && laws[coming].kind == CONSTRAINT_HARD &&
        (breaks || !(yields_at_all(reference, &ends[0]) || yields_at_all(reference, &ends[1]))))
        take_hold(reference, constraint, &laws[coming], ends, state);
    if (!breaks) {
        apply(reference, ends, &pull);
        return;
    }
    state->law = law->next;
    state->broken = 1;
    if (law->next >= 0)
        readings[READING_IMPACT] = 0;
    reference->pieces->regrouping |=
        law->kind == CONSTRAINT_GLUE || (law->next >= 0 && laws[law->next].kind == CONSTRAINT_GLUE);
}

void constraints_add(struct reference *reference, double elapsed)
{
    const struct assembly *assembly = &reference->state.assembly;
    for (size_t k = 0; k < assembly->rig.constraint_count; k++) {
        const struct constraint *constraint = &assembly->rig.constraints[k];
        struct constraint_state *state = &assembly->constraints[k];
        if (is_gone(reference, &constraint->anchors[0]) ||
            is_gone(reference, &constraint->anchors[1])) {
            state->law = -1;
            state->broken = 1;
        }
        if (state->law >= 0)
            evaluate(reference, constraint, state, elapsed);
    }
}

// Sums over a piece's glue, for each round: the rates, and the partners' shares times the rates.
// Returns the longest half-life, or 0 if it has no glue.
static double sum_glue(const struct reference *reference, size_t p, double rates[MOST_ROUNDS],
                       double shares[MOST_ROUNDS])
{
    const struct assembly *assembly = &reference->state.assembly;
    const struct rig *rig = &assembly->rig;
    const struct bodies *bodies = &reference->pieces->bodies;
    double half_life = 0;
    for (size_t k = bodies->first_end[p]; k < bodies->first_end[p + 1]; k++) {
        const uint32_t end = bodies->ends[k];
        const int law = (int)assembly->constraints[end / 2].law;
        if (law < 0 || rig->laws[law].kind != CONSTRAINT_GLUE)
            continue;
        half_life = fmax(half_life, rig->laws[law].half_life);
        const size_t other = rig_carrier(rig, &rig->constraints[end / 2].anchors[1 - end % 2]);
        for (int round = 0; round < rig->laws[law].rounds && other < rig->piece_count; round++) {
            rates[round] += rig->laws[law].propagation;
            shares[round] += rig->laws[law].propagation * bodies->carriers[other].shares[round];
        }
    }
    return half_life;
}

void constraints_spread_impacts(struct reference *reference)
{
    const struct rig *rig = &reference->state.assembly.rig;
    const struct reference_pieces *pieces = reference->pieces;
    const double h = reference->model->dt;
    for (size_t p = 0; p < rig->piece_count; p++) {
        memcpy(pieces->loads[p].arrived, pieces->bodies.carriers[p].shares,
               sizeof pieces->loads[p].arrived);
        sum_glue(reference, p, (double[MOST_ROUNDS]){0}, pieces->loads[p].arrived);
    }
    for (size_t p = 0; p < rig->piece_count; p++) {
        struct piece_state *state = &pieces->bodies.carriers[p];
        const struct load *load = &pieces->loads[p];
        double rates[MOST_ROUNDS] = {0};
        const double half_life = sum_glue(reference, p, rates, (double[MOST_ROUNDS]){0});
        for (int round = 0; round < rig->rounds; round++)
            state->shares[round] =
                (round ? load->arrived[round - 1] : load->hit * h) / (1 + rates[round]);
        state->landed = load->arrived[rig->rounds - 1];
        state->impact = half_life > 0 ? state->impact * exp2(-h / half_life) + state->landed : 0;
    }
}
