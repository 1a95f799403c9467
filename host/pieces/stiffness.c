// Sizes the pieces' contacts, and the time step that they and the constraints need.
// docs/pieces.md states the rules.
#include "base/sets.h"
#include "pieces/internal.h"

static const double DEFAULT_DAMPING_RATIO = 0.5;
static const double GRAINS_PER_SHARE = 25; // of a piece's grains, one in this many takes a hit
static const double MOST_SHARING = 2;
static const double WEIGHT_DEPTH = 0.02; // in radii, for a piece that rests on those
static const double FRAGMENT_GRAINS = 50;
// The step lets a light piece be this much stiffer than it needs to be, for the sake of heavier
// ones.
static const double MOST_STIFFENING = 16;
// Radians a step. The first is for a piece all of whose grains touch something.
static const double TOUCHING_PHASE = 0.4;
static const double SPRING_PHASE = 0.2;
static const double DRAG_PHASE = 0.1;
static const double MOST_STEPS_FOR_DRAG = 32; // a frame. Stronger drag has done its work by then
// What a hard constraint may give, in radians or in shares of a piece's size.
static const double GIVE_TO_WEIGHT = 2e-3;
static const double GIVE_TO_ROUNDING = 100 * 0x1p-23; // the least, of its length under its weight
static const double GIVE_TO_MOMENT = 5e-3;
static const double GIVE_TO_JERK = 0.05;

// Contacts are sized for a piece at its largest, and softened while it is smaller.
static double full_scale(const struct piece *piece)
{
    return fmax(piece->largest_scale, 1);
}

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
        const double mass = rig->pieces[p].mass * pow(full_scale(&rig->pieces[p]), 3);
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

static double top_squared_speed(const struct plan *plan, double thrown)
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

// It stops the fastest hit within a radius, and bears the weight.
static double needed_modulus(const struct model *model, double mass, double grains, double radius,
                             double squared_speed)
{
    const double sharing = fmin(grains / GRAINS_PER_SHARE, MOST_SHARING);
    const double weight = vector_length(model->gravity) / WEIGHT_DEPTH;
    return mass * fmax(squared_speed / radius, weight) / (sharing * radius) / (2 * radius);
}

// The mean grain that could end up in a fragment.
static struct coating setting_grain(const struct plan *plan)
{
    struct coating mean = {0};
    double count = 0;
    FOR_PARTICLES (plan) {
        if (!substance_bonds(grain_substance(&plan->model, particles, i)))
            continue;
        const struct coating dry = grain_coating(&plan->model, particles, i, 1);
        mean.radius += (dry.radius - mean.radius) / ++count;
        mean.mass += (dry.mass - mean.mass) / count;
    }
    return mean;
}

void pieces_stiffen(struct description *scene, struct plan *plan, struct extremes *most)
{
    struct model *model = &plan->model;
    const struct rig *rig = &model->pieces.rig;
    if (!model->needs.pieces)
        return;
    most->squared_speed = top_squared_speed(plan, most->squared_speed);
    if (model->pieces.paired) // a piece does not give way as another grain would
        most->energy_per_mass = fmax(most->energy_per_mass, most->squared_speed / 2);
    const double squared_speed = fmax(most->squared_speed, 0);
    double modulus = 0;
    double idle = 0; // if nothing moves, any will do
    double least_radius = INFINITY;
    for (size_t p = 0; p < rig->piece_count; p++) {
        const struct piece *piece = &rig->pieces[p];
        const double radius = rig->grains[piece->first_grain].radius;
        const double usual =
            workshop_entry(plan->workshop,
                           ITEMS(plan->workshop->origins, struct provenance_of_piece)[p].entry)
                ->grain_radius;
        least_radius = fmin(least_radius, radius);
        idle = fmax(idle, piece->mass * pow(frames_per_time(&scene->time), 2) / (2 * radius));
        if (!isfinite(piece->active))
            continue;
        struct burden *burden = &plan->workshop->burdens[p];
        burden->modulus = needed_modulus(
            model, burden->hitting, (double)piece->grain_count,
            full_scale(piece) * (piece->grain_count > 1 ? fmax(radius, usual) : radius),
            squared_speed);
        modulus = fmax(modulus, burden->modulus);
    }
    if (model->pieces.harvest_count) {
        const struct coating grain = setting_grain(plan);
        least_radius = fmin(least_radius, grain.radius);
        idle = fmax(idle, grain.mass * pow(frames_per_time(&scene->time), 2) / (2 * grain.radius));
        modulus = fmax(modulus, needed_modulus(model, FRAGMENT_GRAINS * grain.mass, FRAGMENT_GRAINS,
                                               grain.radius, squared_speed));
    }
    plan->workshop->modulus = modulus;
    model->pieces.resting_speed =
        isfinite(least_radius) ? sqrt(vector_length(model->gravity) * least_radius / 10) : 0;
    for (size_t entry = 0; entry < scene->pieces.count; entry++) {
        const int species = workshop_entry(plan->workshop, entry)->species;
        struct surface *surface = &((struct material *)scene->materials.items)[species].surface;
        if (!given(surface->stiffness) && !given(surface->modulus) && modulus + idle > 0)
            surface->modulus = modulus > 0 ? modulus : idle;
        model->pieces.contacts[species] = (struct contact){
            given_or(surface->stiffness, 0), given_or(surface->modulus, 0),
            given_or(surface->damping, 0),
            given_or(surface->damping_ratio, given(surface->damping) ? 0 : DEFAULT_DAMPING_RATIO),
            surface->friction};
    }
}

// For a piece all of whose grains are like this one, and touch, and which needs this modulus.
static double touching_rate(const struct plan *plan, int species, double radius, double mass,
                            double needed)
{
    const struct model *model = &plan->model;
    double rate = 0;
    for (int k = -1; k < model->obstacle_count; k++) {
        const struct contact *contact =
            k < 0 ? &model->pieces.contacts[species] : &model->obstacles[k].contacts[species];
        const double share = needed > 0 && contact->modulus == plan->workshop->modulus
                                 ? fmin(MOST_STIFFENING * needed / contact->modulus, 1)
                                 : 1;
        const double frequency = sqrt(share * contact_stiffness(contact, radius) / mass);
        rate = fmax(rate,
                    frequency * (1 / TOUCHING_PHASE + 4 * fmax(contact->damping_ratio - 0.5, 0)) +
                        4 * contact->damping / mass);
    }
    return rate;
}

// By an entry's mean piece: the slivers among its cells are softened instead.
static double entry_rate(const struct plan *plan, size_t entry, double squared_speed, size_t *next)
{
    const struct rig *rig = &plan->model.pieces.rig;
    const struct provenance_of_piece *origins = plan->workshop->origins.items;
    const struct piece_keys *keys = workshop_entry(plan->workshop, entry);
    struct coating sums = {0};
    double count = 0;
    double needed = 0;
    for (; *next < rig->piece_count && origins[*next].entry == entry; ++*next) {
        const struct piece *piece = &rig->pieces[*next];
        needed = fmax(needed, plan->workshop->burdens[*next].modulus);
        for (size_t k = 0; k < piece->grain_count && isfinite(piece->active); k++, count++) {
            sums.radius += rig->grains[piece->first_grain + k].radius * full_scale(piece);
            sums.mass += rig->grains[piece->first_grain + k].mass * pow(full_scale(piece), 3);
        }
    }
    if (given(keys->at)) {
        sums = setting_grain(plan);
        count = sums.mass > 0;
        needed = needed_modulus(&plan->model, FRAGMENT_GRAINS * sums.mass, FRAGMENT_GRAINS,
                                sums.radius, squared_speed);
    }
    return count
               ? touching_rate(plan, keys->species, sums.radius / count, sums.mass / count, needed)
               : 0;
}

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

static double constraints_rate(struct plan *plan, double squared_speed)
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

static double drag_rate(const struct description *scene, const struct plan *plan,
                        double squared_speed)
{
    const struct model *model = &plan->model;
    const struct particles *particles = &plan->batches->particles;
    double rate = 0;
    for (size_t i = 0; i < particles->count && model_uses(model, FIELD_AIRRESIST); i++) {
        const double p = *particles_row(particles, FIELD_PIECE, i);
        if (p < 0 || !isfinite(model->pieces.rig.pieces[(size_t)p].active))
            continue;
        const struct drag_rates drag = impacts_drag(model, particles, i);
        rate = fmax(rate, drag.linear + 2 * drag.quadratic * sqrt(squared_speed) +
                              2 * sqrt(drag.quadratic * vector_length(model->gravity)));
    }
    return fmin(rate / DRAG_PHASE, MOST_STEPS_FOR_DRAG * frames_per_time(&scene->time));
}

double pieces_rate(const struct description *scene, struct plan *plan, const struct extremes *most)
{
    if (!plan->model.needs.pieces)
        return 0;
    struct workshop *workshop = plan->workshop;
    for (size_t entry = 0, next = 0; entry < scene->pieces.count; entry++) {
        const struct entry_rate own = {
            entry, entry_rate(plan, entry, fmax(most->squared_speed, 0), &next)};
        if (own.rate > workshop->fastest.rate)
            workshop->fastest = own;
        if (own.rate > 0 && (workshop->slowest.rate == 0 || own.rate < workshop->slowest.rate))
            workshop->slowest = own;
    }
    return fmax(fmax(workshop->fastest.rate, drag_rate(scene, plan, most->squared_speed)),
                fmax(constraints_rate(plan, most->squared_speed),
                     faces_compile(plan, fmax(most->squared_speed, 0))));
}

double pieces_longest_step(double rate)
{
    return 2 * MOST_TOUCHING_PHASE / TOUCHING_PHASE / rate;
}
