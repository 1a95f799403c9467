// Estimates what each piece must bear, and the fastest that any may move.
#include "base/sets.h"
#include "pieces/internal.h"

static void bound_centre(struct burden *burden, const double centre[3])
{
    for (int axis = 0; axis < 3; axis++) {
        burden->low[axis] =
            burden->joined > 0 ? fmin(burden->low[axis], centre[axis]) : centre[axis];
        burden->high[axis] =
            burden->joined > 0 ? fmax(burden->high[axis], centre[axis]) : centre[axis];
    }
}

silt_status pieces_find_burdens(struct plan *plan, const struct bodies *bodies, silt_error *error)
{
    const struct rig *rig = &plan->model.pieces.rig;
    struct burden *burdens = plan->workshop->burdens =
        allocate(rig_carrier_count(rig), sizeof *burdens);
    uint32_t *sets = sets_create(rig->piece_count);
    if (!burdens || !sets) {
        free(sets);
        return FAIL_MEMORY(error);
    }
    for (size_t k = 0; k < rig->constraint_count; k++) {
        const size_t a = rig_carrier(rig, &rig->constraints[k].anchors[0]);
        const size_t b = rig_carrier(rig, &rig->constraints[k].anchors[1]);
        if (a < rig->piece_count && b < rig->piece_count && isfinite(rig->pieces[a].active) &&
            isfinite(rig->pieces[b].active))
            sets_join(sets, (uint32_t)a, (uint32_t)b);
    }
    for (uint32_t p = 0; p < rig->piece_count; p++) {
        const double mass = rig->pieces[p].mass * pow(piece_full_scale(&rig->pieces[p]), 3);
        bound_centre(&burdens[sets_find(sets, p)], bodies->carriers[p].position);
        burdens[sets_find(sets, p)].joined += mass;
        burdens[bodies->members[p].body].glued += mass;
        burdens[bodies->members[p].body].pieces++;
        burdens[p].hitting = mass;
        for (size_t k = 0; k < rig->pieces[p].grain_count; k++) {
            const struct piece_grain *grain = &rig->grains[rig->pieces[p].first_grain + k];
            burdens[p].reach = fmax(burdens[p].reach, vector_length(grain->place) + grain->radius);
        }
    }
    for (uint32_t p = 0; p < rig->piece_count; p++) {
        const size_t body = bodies->members[p].body;
        const struct burden *set = &burdens[sets_find(sets, p)];
        burdens[p].joined = set->joined;
        burdens[p].moment = set->joined * vector_distance(set->low, set->high) / 2;
        if (bodies->carriers[body].active) // the larger it is, the more grains take a hit
            burdens[p].hitting = burdens[body].glued / sqrt(burdens[body].pieces);
    }
    free(sets);
    return SILT_OK;
}

// The fastest that keyframes move a point this far from a path's origin, and the farthest.
static void keyed_motion(const struct rig *rig, int index, double arm, double *speed,
                         double *travel)
{
    const struct path *path = &rig->paths[index];
    double first[3];
    path_scale_at(path, 0, first);
    const double least = fmin(first[0], fmin(first[1], first[2]));
    double own_speed =
        arm * (track_top_speed(&path->scale) + track_top_speed(&path->stretch)) / least;
    double own_travel = 0;
    for (; index >= 0; index = path->parent) {
        path = &rig->paths[index];
        own_speed +=
            track_top_speed(&path->position) + arm * track_top_speed(&path->rotate) * M_PI / 180;
        own_travel +=
            track_travel(&path->position) + arm * fmin(track_travel(&path->rotate) * M_PI / 180, 2);
        arm += path->position.count ? vector_length(path->position.keys->value) : 0;
    }
    *speed = fmax(*speed, own_speed);
    *travel = fmax(*travel, own_travel);
}

// How far a piece could fall onto another that is held, or swing on its constraints.
static double free_drop(const struct plan *plan)
{
    const struct assembly *assembly = &plan->batches->particles.assembly;
    const struct rig *rig = &assembly->rig;
    const struct burden *burdens = plan->workshop->burdens;
    const double *gravity = plan->model.gravity;
    struct range levels = {INFINITY, -INFINITY};
    bool held = rig->constraint_count > 0 && plan->model.obstacle_count == 0;
    for (size_t p = 0; p < rig->piece_count && vector_length(gravity) > 0; p++) {
        const double level =
            vector_dot(assembly->pieces[p].position, gravity) / vector_length(gravity);
        levels = (struct range){fmin(levels.low, level), fmax(levels.high, level)};
        held |= rig->pieces[p].active > 0;
    }
    // Loose particles can fall on them too.
    FOR_PARTICLES (plan)
        if (vector_length(gravity) > 0 && !grain_is_of_piece(particles, i))
            levels.low =
                fmin(levels.low, vector_dot(particles_row(particles, FIELD_POSITION, i), gravity) /
                                     vector_length(gravity));
    double drop = held ? fmax(levels.high - levels.low, 0) : 0;
    for (size_t k = 0; k < 2 * rig->constraint_count; k++) {
        const struct constraint *constraint = &rig->constraints[k / 2];
        const size_t p = rig_carrier(rig, &constraint->anchors[k % 2]);
        if (p < rig->piece_count && rig->laws[constraint->law].kind != CONSTRAINT_GLUE)
            drop = fmax(drop,
                        2 * (burdens[p].reach + vector_length(constraint->anchors[k % 2].offset) +
                             vector_length(constraint->gap)));
    }
    return drop;
}

double pieces_top_squared_speed(const struct plan *plan, double thrown)
{
    const struct rig *rig = &plan->model.pieces.rig;
    const struct burden *burdens = plan->workshop->burdens;
    double speed = 0;
    double travel = 0;
    double sprung = 0;
    for (size_t p = 0; p < rig->piece_count; p++)
        if (rig->pieces[p].path >= 0)
            keyed_motion(rig, rig->pieces[p].path,
                         vector_length(rig->pieces[p].base) + vector_length(rig->pieces[p].lever) +
                             burdens[p].reach,
                         &speed, &travel);
    for (size_t k = 0; k < 2 * rig->constraint_count; k++) {
        const struct constraint *constraint = &rig->constraints[k / 2];
        const struct constraint_anchor *anchor = &constraint->anchors[k % 2];
        const struct constraint_law *law = &rig->laws[constraint->law];
        const size_t carrier = rig_carrier(rig, anchor);
        if (anchor->kind == ANCHOR_JOINT)
            keyed_motion(rig, anchor->index,
                         vector_length(anchor->offset) + vector_length(constraint->gap), &speed,
                         &travel);
        if (carrier < rig->piece_count && law->rest >= 0)
            sprung =
                fmax(sprung, law->stiffness * pow(vector_length(constraint->gap) - law->rest, 2) /
                                 rig->pieces[carrier].mass);
    }
    const double gravity = vector_length(plan->model.gravity);
    return fmax(thrown, 2 * gravity * free_drop(plan)) + 2 * gravity * travel + speed * speed +
           sprung;
}
