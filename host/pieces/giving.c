// How readily constraints give, and the time step that they need.
#include "pieces/internal.h"

static const double SPRING_PHASE = 0.2; // radians a step
// What a hard constraint may give, in radians or in shares of a piece's size.
static const double GIVE_TO_WEIGHT = 2e-3;
static const double GIVE_TO_ROUNDING = 100 * 0x1p-23; // the least, of its length under its weight
static const double GIVE_TO_MOMENT = 5e-3;
static const double GIVE_TO_JERK = 0.05;

// A piece when it is at its smallest.
static struct piece_state smallest_state(const struct rig *rig, const struct piece *piece)
{
    struct piece_state state = {.orient = {0, 0, 0, 1}};
    double least[3] = {1, 1, 1};
    for (int which = 0; which < 2 && piece->path >= 0; which++) {
        const struct path *path = &rig->paths[piece->path];
        const struct track *track = which ? &path->scale : &path->stretch;
        for (size_t k = 0; k < track->count; k++) {
            const struct path_pose pose = path_pose_at(rig, piece->path, track->keys[k].time, 0);
            for (int axis = 0; axis < 3; axis++)
                least[axis] = fmin(least[axis], pose.scale[axis]);
        }
    }
    piece_rescale(piece, least, &state);
    return state;
}

void pieces_yieldings(const struct plan *plan, const struct constraint *constraint, int end,
                      double yields[2])
{
    const struct rig *rig = &plan->model.pieces.rig;
    const struct constraint_anchor *anchor = &constraint->anchors[end];
    const size_t p = rig_carrier(rig, anchor);
    yields[0] = yields[1] = 0;
    if (anchor->kind == ANCHOR_PARTICLE)
        yields[0] =
            1 / *particles_row(&plan->batches->particles, FIELD_MASS, (size_t)anchor->index);
    if (p >= rig->piece_count || !isfinite(rig->pieces[p].active))
        return;
    const struct piece_state state = smallest_state(rig, &rig->pieces[p]);
    double arm[3] = {0, 0, 0};
    if (end == 1 && constraint_rest(constraint->gap, &rig->laws[constraint->law]) < 0)
        turn_vector_back(anchor->start, constraint->gap, arm);
    for (int axis = 0; axis < 3; axis++)
        arm[axis] += state.scale[axis] * anchor->offset[axis];
    yields[0] = piece_yielding(&rig->pieces[p], &state, arm);
    yields[1] = piece_yielding(&rig->pieces[p], &state, NULL);
}

double constraints_rate(struct plan *plan, double squared_speed)
{
    const struct rig *rig = &plan->model.pieces.rig;
    struct burden *burdens = plan->workshop->burdens;
    const double gravity = vector_length(plan->model.gravity);
    double rate = 0;
    double hard = 0;
    double longest = 0; // of the lengths that a hard one's error is the difference of
    for (size_t k = 0; k < 2 * rig->constraint_count; k++) {
        const struct constraint *constraint = &rig->constraints[k / 2];
        const size_t carrier = rig_carrier(rig, &constraint->anchors[k % 2]);
        struct burden *burden = &burdens[carrier];
        double yields[2] = {NAN};
        for (int index = constraint->law; index >= 0; index = rig->laws[index].next) {
            const struct constraint_law *law = &rig->laws[index];
            if (law->kind == CONSTRAINT_GLUE || law->condof == 0)
                continue;
            if (isnan(yields[0]))
                pieces_yieldings(plan, constraint, (int)(k % 2), yields);
            const double moving = law->holding != HOLDING_ROTATION ? yields[0] : 0;
            const double turning = law->holding != HOLDING_POSITION ? yields[1] : 0;
            burden->springing += 2 * (law->stiffness * moving + law->angular_stiffness * turning);
            burden->damping += 2 * (law->damping * moving + law->angular_damping * turning);
            rate = fmax(rate, sqrt(burden->springing) / SPRING_PHASE + 2 * burden->damping);
            if (law->kind != CONSTRAINT_HARD || carrier >= rig->piece_count)
                continue;
            longest =
                fmax(longest, fmax(vector_length(constraint->gap), law->rest) + burden->reach +
                                  vector_length(constraint->anchors[k % 2].offset));
            // Both ends yield, and each shares its mass among about two.
            const double size = 2 * burden->reach;
            const double stiffness =
                fmax(burden->joined * gravity / (GIVE_TO_WEIGHT * size),
                     rig->pieces[carrier].mass * squared_speed / pow(GIVE_TO_JERK * size, 2));
            hard = fmax(hard, sqrt(2 * stiffness * fmax(moving, turning * pow(burden->reach, 2)) /
                                   HARD_STIFFNESS));
            // Those that hold `all` count twice.
            if (law->holding == HOLDING_ALL)
                hard = fmax(hard, sqrt(8 * burden->moment * gravity / GIVE_TO_MOMENT * turning /
                                       HARD_STIFFNESS));
        }
    }
    plan->model.pieces.least_hard_step =
        gravity > 0 && hard > 0
            ? fmin(sqrt(GIVE_TO_ROUNDING * longest * HARD_STIFFNESS / gravity), 0.5 / hard)
            : 0;
    return fmax(rate, hard);
}
