// Follows a body's glue from piece to piece, to find how it lies across a periodic box, and the
// points that its pieces change size about.
#include "base/memory.h"
#include "model/bodies.h"

enum stage {
    UNSEEN,
    PLACED,
    SCALED
};

struct walk {
    struct bodies *bodies;
    const struct rig *rig;
    const struct constraint_state *constraints;
    uint32_t *queue;
    enum stage *stages;
};

// The carrier that one of a piece's ends is glued to, or SIZE_MAX.
static size_t glued_to(const struct walk *walk, uint32_t end)
{
    const int law = (int)walk->constraints[end / 2].law;
    return law >= 0 && walk->rig->laws[law].kind == CONSTRAINT_GLUE
               ? rig_carrier(walk->rig, &walk->rig->constraints[end / 2].anchors[1 - end % 2])
               : SIZE_MAX;
}

static void place_pieces(const struct walk *walk, uint32_t first)
{
    const struct bodies *bodies = walk->bodies;
    struct membership *members = bodies->members;
    double holder[3] = {0, 0, 0};
    size_t count = 1;
    walk->stages[walk->queue[0] = first] = PLACED;
    for (size_t next = 0; next < count; next++) {
        const uint32_t p = walk->queue[next];
        for (size_t k = bodies->first_end[p]; k < bodies->first_end[p + 1]; k++) {
            const uint32_t end = bodies->ends[k];
            const size_t other = glued_to(walk, end);
            if (other == SIZE_MAX)
                continue;
            double laps[3];
            for (int axis = 0; axis < 3; axis++)
                laps[axis] = members[p].laps[axis] +
                             (end % 2 ? 1 : -1) * walk->constraints[end / 2].laps[axis];
            if (!bodies->carriers[other].active) {
                if (other == members[p].body)
                    memcpy(holder, laps, sizeof holder);
                continue;
            }
            if (walk->stages[other] == UNSEEN) {
                walk->stages[walk->queue[count++] = (uint32_t)other] = PLACED;
                memcpy(members[other].laps, laps, sizeof laps);
            }
            for (int axis = 0; axis < 3; axis++)
                members[first].endless |= (uint32_t)(members[other].laps[axis] != laps[axis])
                                          << axis;
        }
    }
    for (size_t k = 0; k < count; k++)
        vector_subtract(members[walk->queue[k]].laps, holder, members[walk->queue[k]].laps);
}

// A weighted mean of points in a copy's own axes.
struct mean {
    double point[3];
    double weight;
};

static void add_point(struct mean *mean, const double lever[3], const double offset[3],
                      double weight)
{
    mean->weight += weight;
    for (int axis = 0; axis < 3; axis++)
        mean->point[axis] +=
            (lever[axis] + offset[axis] - mean->point[axis]) * weight / mean->weight;
}

// Cells that are glued together change size about their centre of mass, or about the anchors by
// which they are glued to anything else.
static void scale_pieces(const struct walk *walk, uint32_t first)
{
    const struct bodies *bodies = walk->bodies;
    const struct rig *rig = walk->rig;
    struct mean centre = {0};
    struct mean anchors = {0};
    size_t count = 1;
    walk->stages[walk->queue[0] = first] = SCALED;
    for (size_t next = 0; next < count; next++) {
        const uint32_t p = walk->queue[next];
        add_point(&centre, rig->pieces[p].lever, (const double[3]){0, 0, 0}, rig->pieces[p].mass);
        for (size_t k = bodies->first_end[p]; k < bodies->first_end[p + 1]; k++) {
            const struct constraint *constraint = &rig->constraints[bodies->ends[k] / 2];
            const size_t other = glued_to(walk, bodies->ends[k]);
            if (other == SIZE_MAX)
                continue;
            if (!constraint_joins_kin(rig, constraint))
                add_point(&anchors, rig->pieces[p].lever,
                          constraint->anchors[bodies->ends[k] % 2].offset, 1);
            else if (walk->stages[other] != SCALED)
                walk->stages[walk->queue[count++] = (uint32_t)other] = SCALED;
        }
    }
    for (size_t k = 0; k < count; k++)
        vector_subtract(rig->pieces[walk->queue[k]].lever,
                        anchors.weight > 0 ? anchors.point : centre.point,
                        bodies->members[walk->queue[k]].swell);
}

silt_status bodies_walk(struct bodies *bodies, const struct rig *rig,
                        const struct constraint_state *constraints, silt_error *error)
{
    const struct walk walk = {bodies, rig, constraints,
                              allocate(rig->piece_count, sizeof(uint32_t)),
                              allocate(rig->piece_count, sizeof(enum stage))};
    const bool made = walk.queue && walk.stages;
    for (size_t p = 0; p < rig->piece_count; p++) {
        memset(bodies->members[p].laps, 0, sizeof(double[3]));
        bodies->members[p].endless = 0;
    }
    for (uint32_t p = 0; p < rig->piece_count && made; p++) {
        if (bodies->carriers[p].active && walk.stages[p] == UNSEEN)
            place_pieces(&walk, p);
        if (bodies->carriers[p].active && walk.stages[p] == PLACED && rig->pieces[p].kin)
            scale_pieces(&walk, p);
    }
    free(walk.queue);
    free(walk.stages);
    return made ? SILT_OK : FAIL_MEMORY(error);
}
