// Estimates how slowly a network of hard constraints rings, in steps. Each averages its load over
// several times that, so that the ringing does not break it.
#include "pieces/internal.h"

static const double PATIENCE = 6; // radians of the slowest mode

// The hard constraints of a network that hold position, or rotation.
struct compliance {
    double count;
    double sum; // of how readily each yields
};

struct survey {
    const struct plan *plan;
    const struct bodies *bodies;
    uint32_t *queue;
    uint32_t *depths; // one more than the hard constraints on the way to a piece; 0 if it is unseen
    size_t count;     // in the queue
};

// The first of its laws that is hard, or NULL.
static const struct constraint_law *hard_law(const struct rig *rig, size_t constraint)
{
    for (int law = rig->constraints[constraint].law; law >= 0; law = rig->laws[law].next)
        if (rig->laws[law].kind == CONSTRAINT_HARD && rig->laws[law].condof > 0)
            return &rig->laws[law];
    return NULL;
}

static bool is_free(const struct rig *rig, size_t carrier)
{
    return carrier < rig->piece_count && isfinite(rig->pieces[carrier].active);
}

// Queues all that glue and hard constraints join to a piece, and returns the farthest.
static uint32_t spread_from(struct survey *survey, uint32_t first)
{
    const struct rig *rig = &survey->plan->model.pieces.rig;
    const struct bodies *bodies = survey->bodies;
    uint32_t farthest = first;
    survey->count = 1;
    survey->depths[survey->queue[0] = first] = 1;
    for (size_t next = 0; next < survey->count; next++) {
        const uint32_t p = survey->queue[next];
        farthest = survey->depths[p] > survey->depths[farthest] ? p : farthest;
        for (size_t k = bodies->first_end[p]; k < bodies->first_end[p + 1]; k++) {
            const struct constraint *constraint = &rig->constraints[bodies->ends[k] / 2];
            const size_t other = rig_carrier(rig, &constraint->anchors[1 - bodies->ends[k] % 2]);
            const bool hard = hard_law(rig, bodies->ends[k] / 2);
            if (is_free(rig, other) && !survey->depths[other] &&
                (hard || rig->laws[constraint->law].kind == CONSTRAINT_GLUE))
                survey->depths[survey->queue[survey->count++] = (uint32_t)other] =
                    survey->depths[p] + hard;
        }
    }
    return farthest;
}

// Adds a piece's half of a constraint, or all of it if the other end is not on a free one. Returns
// the mass of a particle that is there.
static double add_end(const struct survey *survey, uint32_t end, struct compliance sums[2])
{
    const struct rig *rig = &survey->plan->model.pieces.rig;
    const struct constraint_law *law = hard_law(rig, end / 2);
    const struct constraint *constraint = &rig->constraints[end / 2];
    const bool shared = is_free(rig, rig_carrier(rig, &constraint->anchors[1 - end % 2]));
    double mass = 0;
    for (uint32_t side = 0; law && side < 2; side++) {
        if (shared && side != end % 2)
            continue;
        double yields[2];
        pieces_yieldings(survey->plan, constraint, (int)side, yields);
        mass += constraint->anchors[side].kind == ANCHOR_PARTICLE ? 1 / yields[0] : 0;
        // A hinge's weight is seldom across its axis.
        const bool holds[2] = {law->holding != HOLDING_ROTATION,
                               law->holding != HOLDING_POSITION &&
                                   (law->condof == 3 || isfinite(law->limits[READING_TORQUE]))};
        for (int k = 0; k < 2; k++) {
            sums[k].count += holds[k] / 2.0;
            sums[k].sum +=
                holds[k] * yields[k] *
                survey->bodies->members[rig_carrier(rig, &constraint->anchors[side])].hard_parts;
        }
    }
    return mass;
}

// 1 / (ω h), for all of its mass at the end of `depth` layers of constraints side by side.
static double steps_a_radian(const struct survey *survey, double depth)
{
    const struct bodies *bodies = survey->bodies;
    const struct piece_state *far = &bodies->carriers[survey->queue[0]];
    struct compliance sums[2] = {0};
    double inertias[2] = {0, 0};
    for (size_t next = 0; next < survey->count; next++) {
        const uint32_t p = survey->queue[next];
        const double mass = bodies->carriers[p].mass;
        inertias[0] += mass;
        inertias[1] += mass * (pow(space_distance(&survey->plan->model.space, far->position,
                                                  bodies->carriers[p].position),
                                   2) +
                               pow(survey->plan->workshop->burdens[p].reach, 2));
        for (size_t k = bodies->first_end[p]; k < bodies->first_end[p + 1]; k++)
            inertias[0] += add_end(survey, bodies->ends[k], sums);
    }
    double squared = 0;
    for (int k = 0; k < 2; k++)
        squared += inertias[k] * sums[k].sum * pow(depth / fmax(sums[k].count, depth), 2);
    return sqrt(squared / HARD_STIFFNESS);
}

static void survey_network(struct survey *survey, uint32_t first)
{
    const struct bodies *bodies = survey->bodies;
    struct constraint *constraints =
        (struct constraint *)survey->plan->model.pieces.rig.constraints;
    const uint32_t end = spread_from(survey, first);
    for (size_t k = 0; k < survey->count; k++)
        survey->depths[survey->queue[k]] = 0;
    const double depth = survey->depths[spread_from(survey, end)];
    const double patience = fmax(PATIENCE * steps_a_radian(survey, depth), PATIENCE);
    for (size_t next = 0; next < survey->count; next++) {
        const uint32_t p = survey->queue[next];
        for (size_t k = bodies->first_end[p]; k < bodies->first_end[p + 1]; k++)
            constraints[bodies->ends[k] / 2].patience = patience;
    }
}

silt_status ringing_find(struct plan *plan, const struct bodies *bodies, silt_error *error)
{
    const struct rig *rig = &plan->model.pieces.rig;
    bool breakable = false;
    for (const struct constraint_law *law = rig->laws; law < rig->laws + rig->law_count; law++)
        breakable |= law->kind == CONSTRAINT_HARD &&
                     isfinite(fmin(law->limits[READING_FORCE], law->limits[READING_TORQUE]));
    if (!breakable)
        return SILT_OK;
    struct survey survey = {plan, bodies, allocate(rig->piece_count, sizeof(uint32_t)),
                            allocate(rig->piece_count, sizeof(uint32_t))};
    const bool made = survey.queue && survey.depths;
    for (uint32_t p = 0; p < rig->piece_count && made; p++)
        if (is_free(rig, p) && !survey.depths[p])
            survey_network(&survey, p);
    free(survey.queue);
    free(survey.depths);
    return made ? SILT_OK : FAIL_MEMORY(error);
}
