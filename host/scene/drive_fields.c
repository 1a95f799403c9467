// Estimates how hard the force fields drive the particles, and the time step that they need.
#include "scene/description_toolkit.h"
#include "scene/drive.h"

static const double ORBIT_PHASE = 0.03; // radians per step, at the closest approach
static const double PASSING_PHASE = 0.15;
static const double CLOSEST_SHARE =
    0.05; // of its first distance, for a particle that falls straight in
static const double STEPS_A_SPAN = 50;
static const double TURNS_FORESEEN = 10; // of an orbit that speeds up for ever
static const double MANY_STEPS_A_FRAME = 500;

enum {
    MOST_SOURCES = 64,
    MOST_PLACES = 16,     // on a stream's path
    MOST_SUBJECTS = 16384 // of a batch, for a field that costs much to estimate
};

// A particle as it is born.
struct subject {
    const struct particles *particles;
    size_t row;
    double position[3];
    double velocity[3]; // zero if it is mostly random
    double speed;
    double weight; // turns the field's force into an acceleration
};

static double knob(const struct force *force, enum knob name)
{
    return track_largest(&force->knobs[name]);
}

// As a two-body orbit. `pull` is G M, and `passing` the source's own speed. Returns ω² at birth.
static double add_source(const struct force *force, const struct subject *subject,
                         const double source[3], double pull, double passing, struct drive *drive)
{
    double way[3];
    double turn[3];
    vector_subtract(subject->position, source, way);
    vector_cross(way, subject->velocity, turn);
    const double most = force->knobs[KNOB_MAX_FORCE].count
                            ? knob(force, KNOB_MAX_FORCE) * subject->weight
                            : INFINITY;
    const double least = knob(force, KNOB_MIN_FORCE) * subject->weight;
    if (pull == 0 || most == 0)
        return 0;
    const double core = fmax(*particles_row(subject->particles, FIELD_RADIUS, subject->row),
                             fmax(knob(force, KNOB_SOFTENING), sqrt(pull / most)));
    const double distance = fmax(vector_length(way), core);
    const double latus = vector_dot(turn, turn) / pull;
    const double squared_speed = vector_dot(subject->velocity, subject->velocity);
    const double eccentricity = sqrt(fmax(1 + latus * (squared_speed / pull - 2 / distance), 0));
    const bool repels =
        force->knobs[KNOB_MASS].count == 1 && force->knobs[KNOB_MASS].keys->value[0] < 0;
    const double closest =
        repels ? fmax(1 / (1 / distance + squared_speed / (2 * pull)), core)
               : fmax(fmax(latus / (1 + eccentricity), CLOSEST_SHARE * distance), core);
    const double acceleration = fmax(pull / (closest * closest), least);
    raise_to(&drive->rate,
             fmax(sqrt(acceleration / closest) / ORBIT_PHASE, passing / closest / PASSING_PHASE));
    raise_to(&drive->squared_speed, 4 * acceleration * closest + 2 * least * distance);
    raise_to(&drive->acceleration, acceleration);
    return pull / pow(distance, 3);
}

static void nearest_on_leg(const double from[3], const double to[3], const double point[3],
                           double nearest[3])
{
    double leg[3];
    double way[3];
    vector_subtract(to, from, leg);
    vector_subtract(point, from, way);
    const double share =
        vector_length(leg) > 0 ? fmin(fmax(vector_dot(way, leg) / vector_dot(leg, leg), 0), 1) : 0;
    for (int axis = 0; axis < 3; axis++)
        nearest[axis] = from[axis] + share * leg[axis];
}

static struct drive drive_of_attractor(const struct force *force, const struct node *nodes,
                                       const struct subject *subject)
{
    const struct track *path = &force->knobs[KNOB_POSITION];
    const double gravitation = knob(force, KNOB_STRENGTH);
    const double pull = gravitation * knob(force, KNOB_MASS);
    struct drive drive = {0, 0, 0};
    for (size_t k = 0; k < path->count; k += path->count / MOST_SOURCES + 1) {
        double nearest[3];
        nearest_on_leg(path->keys[k ? k - 1 : 0].value, path->keys[k].value, subject->position,
                       nearest);
        add_source(force, subject, nearest, pull, speed_of(path), &drive);
    }
    const size_t stride = force->count / MOST_SOURCES + 1;
    const double own = *particles_get(subject->particles, FIELD_NODE, subject->row) - 1;
    double together = 0;
    for (size_t k = 0; k < force->count; k += stride) {
        const struct node *node = force->sources ? &nodes[force->sources[k]] : NULL;
        if (!node || force->sources[k] != own)
            together +=
                (double)stride *
                add_source(force, subject, node ? node->position : force->points + 3 * k,
                           node && force->own_masses ? gravitation * node->mass : pull, 0, &drive);
    }
    raise_to(&drive.rate, sqrt(together) / ORBIT_PHASE);
    return drive;
}

static struct drive drive_of_container(const struct model *model, const struct force *force,
                                       const struct subject *subject, double extent)
{
    const struct obstacle *shape = &model->toolkit.regions[force->shape];
    const struct pose pose = obstacle_pose(shape, 0, 0);
    const double outside =
        fmax(obstacle_nearest(shape, &pose, &model->space, subject->position).distance, 0);
    const double push = knob(force, KNOB_STRENGTH) * subject->weight;
    const double stiffness = knob(force, KNOB_STIFFNESS) * subject->weight;
    return (struct drive){
        (sqrt(stiffness + push / extent) + knob(force, KNOB_DAMPING) * subject->weight) /
            PASSING_PHASE,
        (stiffness * outside + 2 * push) * outside + pow(2 * speed_of(&shape->translate), 2),
        push + stiffness * outside};
}

static struct drive drive_of_orbit(const struct force *force, const struct subject *subject)
{
    const double arm = vector_distance(subject->position, force->knobs[KNOB_POSITION].keys->value);
    double growth = arm > 0 ? knob(force, KNOB_STRENGTH) * knob(force, KNOB_MASS) /
                                  subject->weight / (arm * arm)
                            : 0;
    if (force->knobs[KNOB_MAX_FORCE].count)
        growth = fmin(growth, knob(force, KNOB_MAX_FORCE));
    double speed = knob(force, KNOB_SPEED) + sqrt(4 * M_PI * TURNS_FORESEEN * growth);
    if (force->knobs[KNOB_MAX_SPEED].count)
        speed = fmin(speed, knob(force, KNOB_MAX_SPEED));
    return (struct drive){0, pow(arm * speed, 2), 0};
}

// `extent` is about how far a particle can be driven before it meets something.
static struct drive drive_of(const struct model *model, const struct force *force,
                             const struct node *nodes, const struct subject *subject, double extent)
{
    if (force->kind == FORCE_ATTRACTOR)
        return drive_of_attractor(force, nodes, subject);
    if (force->kind == FORCE_CONTAINER)
        return drive_of_container(model, force, subject, extent);
    if (force->kind == FORCE_ORBIT)
        return drive_of_orbit(force, subject);
    const double octaves = (double)force->count / WAVES_AN_OCTAVE;
    const double eddy =
        force->waves ? least_of(&force->knobs[KNOB_SIZE]) / pow(2, octaves - 1) : INFINITY;
    const double strength = knob(force, KNOB_VECTOR) + 2 * knob(force, KNOB_AMPLITUDE);
    struct drive drive = {0, 0, 0};
    if (force->kind == FORCE_WIND) {
        const struct drag_rates drag = impacts_drag(model, subject->particles, subject->row);
        drive = (struct drive){0, strength * strength,
                               (drag.linear + drag.quadratic * strength) * strength};
    } else if (force->kind == FORCE_UNIFORM || force->kind == FORCE_CURL_NOISE) {
        drive = (struct drive){0, 2 * strength * subject->weight * fmin(extent, eddy),
                               strength * subject->weight};
    }
    if (force->waves) // a step crosses a small part of an eddy
        drive.rate = (2 * (subject->speed + sqrt(drive.squared_speed)) / eddy +
                      knob(force, KNOB_FREQUENCY)) /
                     PASSING_PHASE;
    return drive;
}

static double extent_of(const struct plan *plan)
{
    struct range sides[3] = {{INFINITY, -INFINITY}, {INFINITY, -INFINITY}, {INFINITY, -INFINITY}};
    double extent = 2 * plan->model.census.typical_radius;
    FOR_PARTICLES (plan) {
        const double *position = particles_row(particles, FIELD_POSITION, i);
        for (int axis = 0; axis < 3; axis++) {
            sides[axis] = (struct range){fmin(sides[axis].low, position[axis]),
                                         fmax(sides[axis].high, position[axis])};
            raise_to(&extent, sides[axis].high - sides[axis].low);
        }
        for (int k = 0; k < model_solid_count(&plan->model) && i == 0; k++) {
            const struct obstacle *solid = model_solid(&plan->model, k);
            raise_to(&extent,
                     batch->likely_lift +
                         fabs(obstacle_nearest(solid, &solid->rest, &plan->model.space, position)
                                  .distance));
        }
    }
    return extent;
}

// `stream` is NULL for a particle that is not streamed. Its source is at key `place` of its path.
static struct subject subject_of(const struct force *force, const struct particles *particles,
                                 size_t i, const struct stream_keys *stream, size_t place)
{
    const double *velocity = particles_row(particles, FIELD_VELOCITY, i);
    const double spread = stream ? given_or(stream->velocity_spread, 0) : 0;
    struct subject subject = {particles, i, .speed = vector_length(velocity) + spread,
                              .weight = force->ignore_mass
                                            ? 1
                                            : grain_piece_share(particles, i) /
                                                  *particles_row(particles, FIELD_MASS, i)};
    for (int axis = 0; axis < 3; axis++) {
        subject.position[axis] =
            particles_row(particles, FIELD_POSITION, i)[axis] +
            (stream && stream->translate.count ? stream->translate.keys[place].value[axis] : 0);
        subject.velocity[axis] =
            velocity[axis] * fmax(1 - 2 * spread / fmax(subject.speed, 1e-300), 0);
    }
    return subject;
}

static struct drive drive_of_field(const struct description *scene, const struct plan *plan,
                                   const struct force *force, const struct node *nodes,
                                   double extent)
{
    struct drive most = {force->kind == FORCE_KILL || given(scene->time.dt)
                             ? 0
                             : STEPS_A_SPAN / (force->end - force->start)};
    FOR_PARTICLES (plan) {
        const struct stream_keys *stream =
            batch->streamed
                ? &((const struct emitter *)scene->emitters.items)[batch->emitter].stream
                : NULL;
        const size_t places = stream && stream->translate.count ? stream->translate.count : 1;
        const bool costly = places > 1 || (force->kind == FORCE_ATTRACTOR &&
                                           force->count + force->knobs[KNOB_POSITION].count > 4);
        if ((costly && i % (particles->count / MOST_SUBJECTS + 1)) ||
            (force->groups &&
             !((uint32_t)*particles_row(particles, FIELD_GROUPS, i) & force->groups)))
            continue;
        for (size_t place = 0; place < places; place += places / MOST_PLACES + 1) {
            const struct subject subject = subject_of(force, particles, i, stream, place);
            const struct drive own = drive_of(&plan->model, force, nodes, &subject, extent);
            raise_to(&most.rate, own.rate);
            raise_to(&most.squared_speed, own.squared_speed);
            raise_to(&most.acceleration, own.acceleration);
        }
    }
    return most;
}

static void advise(const struct description *scene, const struct plan *plan, size_t index,
                   double rate)
{
    const struct force *force = &plan->model.toolkit.forces[index];
    const struct force_keys *keys = (const struct force_keys *)scene->forces.items + index;
    if (force->kind == FORCE_ATTRACTOR && !given(scene->time.dt) &&
        !force->knobs[KNOB_SOFTENING].count && !force->knobs[KNOB_MAX_FORCE].count &&
        rate > MANY_STEPS_A_FRAME * frames_per_time(&scene->time))
        document_warn(plan->warnings, keys->node,
                      "particles can pass so near that the step must be %.2g; a 'softening' or a "
                      "'max_force' would lengthen it",
                      1 / rate);
    if (force->kind != FORCE_KILL && keys->duration < 2 * scene->time.dt)
        document_warn(plan->warnings, document_key(keys->node, "duration"),
                      "a field acts for whole steps, and this is under two");
}

struct drive drive_of_fields(const struct description *scene, const struct plan *plan,
                             const struct node *nodes)
{
    const double extent = scene->forces.count ? extent_of(plan) : 0;
    struct drive sum = {0, 0, 0};
    for (size_t k = 0; k < scene->forces.count; k++) {
        const struct drive own =
            drive_of_field(scene, plan, &plan->model.toolkit.forces[k], nodes, extent);
        advise(scene, plan, k, own.rate);
        sum = (struct drive){fmax(sum.rate, own.rate), sum.squared_speed + own.squared_speed,
                             sum.acceleration + own.acceleration};
    }
    return sum;
}
