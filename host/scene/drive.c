// Estimates how hard the force fields and links drive the particles, and the time step that they
// need. docs/toolkit.md states the rules.
#include "base/memory.h"
#include "scene/impacts.h"
#include "scene/stages.h"

// Radians per step.
static const double ORBIT_PHASE = 0.03; // at the closest approach
static const double SWING_PHASE = 0.04;
static const double LONE_PHASE = 0.1;    // of a spring that is its particles' only one
static const double NETWORK_PHASE = 0.7; // of the fastest mode that a network could have
static const double PASSING_PHASE = 0.15;
static const double CLOSEST_SHARE =
    0.05; // of its first distance, for a particle that falls straight in

enum {
    MOST_SAMPLED = 64 // sources, and thousands of particles
};

struct drive {
    double rate;
    double squared_speed;
    double acceleration;
};

static void raise_to(double *value, double least)
{
    *value = fmax(*value, least);
}

// What is known of a node at its birth.
struct node {
    const double *position;
    double mass;
    double speed;
    double stiffness; // the sums over its springs, twice for those whose other end moves
    double damping;
    int springs;
};

static double knob(const struct force *force, enum knob name)
{
    return track_largest(&force->knobs[name]);
}

static double least_of(const struct track *track)
{
    double least = INFINITY;
    for (size_t k = 0; k < track->count; k++)
        least = fmin(least, track->keys[k].value[0]);
    return least;
}

// As a two-body orbit, from the particle's birth. `weight` turns the force into an acceleration.
static void add_source(const struct force *force, const double way[3], const double velocity[3],
                       double attraction, double weight, struct drive *drive)
{
    const double distance = vector_length(way);
    const double pull = attraction * weight; // G M
    if (distance == 0 || pull == 0)
        return;
    double turn[3];
    vector_cross(way, velocity, turn);
    const double latus = vector_dot(turn, turn) / pull;
    const double eccentricity =
        sqrt(fmax(1 + latus * (vector_dot(velocity, velocity) / pull - 2 / distance), 0));
    const double most =
        force->knobs[KNOB_MAX_FORCE].count ? knob(force, KNOB_MAX_FORCE) * weight : INFINITY;
    const double closest =
        fmax(fmax(latus / (1 + eccentricity), CLOSEST_SHARE * distance),
             fmax(knob(force, KNOB_SOFTENING), fmin(sqrt(pull / most), distance)));
    const double acceleration =
        fmax(fmin(pull / (closest * closest), most), knob(force, KNOB_MIN_FORCE) * weight);
    raise_to(&drive->rate, sqrt(acceleration / closest) / ORBIT_PHASE);
    raise_to(&drive->squared_speed,
             4 * acceleration * closest + 2 * knob(force, KNOB_MIN_FORCE) * weight * distance);
    raise_to(&drive->acceleration, acceleration);
}

static void add_attractor(const struct force *force, const struct node *nodes,
                          const struct particles *particles, size_t i, struct drive *drive)
{
    const double mass = force->ignore_mass ? 1 : *particles_row(particles, FIELD_MASS, i);
    const struct track *path = &force->knobs[KNOB_POSITION];
    const size_t count = path->count ? path->count : force->count;
    for (size_t k = 0; k < count; k += count / MOST_SAMPLED + 1) {
        const double *source = path->count ? path->keys[k].value
                                           : (force->points ? force->points + 3 * k
                                                            : nodes[force->sources[k]].position);
        double way[3];
        vector_subtract(particles_row(particles, FIELD_POSITION, i), source, way);
        const double attraction =
            knob(force, KNOB_STRENGTH) * mass *
            (force->own_masses ? nodes[force->sources[k]].mass : knob(force, KNOB_MASS));
        add_source(force, way, particles_row(particles, FIELD_VELOCITY, i), attraction, 1 / mass,
                   drive);
    }
}

// `extent` is about how far a particle can be driven before it meets something.
static struct drive drive_of(const struct model *model, const struct force *force,
                             const struct node *nodes, const struct particles *particles, size_t i,
                             double extent)
{
    const double weight = force->ignore_mass ? 1 : 1 / *particles_row(particles, FIELD_MASS, i);
    const double eddy = force->count && force->waves
                            ? least_of(&force->knobs[KNOB_SIZE]) / (2 * M_PI) /
                                  pow(2, (double)force->count / WAVES_AN_OCTAVE - 1)
                            : INFINITY;
    const double speed = vector_length(particles_row(particles, FIELD_VELOCITY, i));
    struct drive drive = {0, 0, 0};
    if (force->kind == FORCE_ATTRACTOR) {
        add_attractor(force, nodes, particles, i, &drive);
    } else if (force->kind == FORCE_WIND) {
        const double wind = knob(force, KNOB_VECTOR) + 2 * knob(force, KNOB_AMPLITUDE);
        const struct drag_rates drag = impacts_drag(model, particles, i);
        drive = (struct drive){0, wind * wind, (drag.linear + drag.quadratic * wind) * wind};
    } else if (force->kind == FORCE_UNIFORM || force->kind == FORCE_CURL_NOISE) {
        drive.acceleration = (knob(force, KNOB_VECTOR) + 2 * knob(force, KNOB_AMPLITUDE)) * weight;
        drive.squared_speed = 2 * drive.acceleration * fmin(extent, 2 * M_PI * eddy);
    } else if (force->kind == FORCE_CONTAINER) {
        drive.acceleration = knob(force, KNOB_STRENGTH) * weight;
        drive.rate = (sqrt(knob(force, KNOB_STIFFNESS) * weight + drive.acceleration / extent) +
                      knob(force, KNOB_DAMPING) * weight) /
                     PASSING_PHASE;
    } else if (force->kind == FORCE_ORBIT) {
        const double arm = vector_distance(particles_row(particles, FIELD_POSITION, i),
                                           force->knobs[KNOB_POSITION].keys->value);
        drive.squared_speed =
            pow(arm * fmax(knob(force, KNOB_SPEED), knob(force, KNOB_MAX_SPEED)), 2);
    }
    if (isfinite(eddy)) // a step crosses a small part of an eddy
        drive.rate =
            ((speed + sqrt(drive.squared_speed)) / eddy / 3 + knob(force, KNOB_FREQUENCY)) /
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
            raise_to(
                &extent,
                fabs(obstacle_nearest(solid, &solid->rest, &plan->model.space, position).distance));
        }
    }
    return extent;
}

static struct drive drive_of_fields(const struct plan *plan, const struct node *nodes)
{
    const struct toolkit *toolkit = &plan->model.toolkit;
    const double extent = toolkit->force_count ? extent_of(plan) : 0;
    struct drive sum = {0, 0, 0};
    for (const struct force *force = toolkit->forces;
         force < toolkit->forces + toolkit->force_count; force++) {
        struct drive most = {0, 0, 0};
        FOR_PARTICLES (plan) {
            const bool sampled = force->kind != FORCE_ATTRACTOR || force->count < 4 ||
                                 i % (particles->count / 1000 / MOST_SAMPLED + 1) == 0;
            if (!sampled ||
                (force->groups &&
                 !((uint32_t)*particles_row(particles, FIELD_GROUPS, i) & force->groups)))
                continue;
            const struct drive own = drive_of(&plan->model, force, nodes, particles, i, extent);
            raise_to(&most.rate, own.rate);
            raise_to(&most.squared_speed, own.squared_speed);
            raise_to(&most.acceleration, own.acceleration);
        }
        sum = (struct drive){fmax(sum.rate, most.rate), sum.squared_speed + most.squared_speed,
                             sum.acceleration + most.acceleration};
    }
    return sum;
}

static double amount_of(const struct toolkit *toolkit, const struct link_law *law,
                        enum link_amount name)
{
    return law->amounts[name].base + track_largest(&toolkit->dials[law->amounts[name].dial].track);
}

// The speed of a keyframed point, or 0 for one that jumps.
static double speed_of(const struct track *track)
{
    return isfinite(track_top_speed(track)) ? track_top_speed(track) : 0;
}

// `load` is the weight of all the nodes, and `pull` an acceleration.
static void add_link(const struct model *model, const struct link *link, struct node *nodes,
                     double load, double pull, struct drive *drive)
{
    const struct toolkit *toolkit = &model->toolkit;
    const struct link_law *law = &toolkit->laws[link->law];
    const struct track *path = &toolkit->dials[law->point_dial].track;
    struct node *own = &nodes[link->nodes[0]];
    struct node *other = link->nodes[1] == NO_NODE ? NULL : &nodes[link->nodes[1]];
    const double speed = own->speed + (other ? other->speed : 2 * speed_of(path));
    const double rest = link->length + amount_of(toolkit, law, AMOUNT_LENGTH);
    raise_to(&drive->squared_speed, 4 * pow(speed_of(path), 2));
    if (law->kind == LINK_ROD) {
        const double shortest =
            fmin(rest, least_of(&toolkit->dials[law->amounts[AMOUNT_LENGTH].dial].track));
        raise_to(&drive->rate, (sqrt(pull / shortest) + speed / shortest) / SWING_PHASE);
    }
    if (law->kind >= LINK_ROD)
        return;
    double point[3];
    track_at(path, 0, point);
    for (int axis = 0; axis < 3; axis++)
        point[axis] = other ? other->position[axis] : point[axis] + law->point[axis];
    const double stretch = fabs(space_distance(&model->space, own->position, point) - rest);
    const double lightest = fmin(own->mass, other ? other->mass : INFINITY);
    double stiffness = amount_of(toolkit, law, AMOUNT_STIFFNESS);
    if (law->kind == LINK_QUADRATIC && stiffness > 0) // the slope at the greatest stretch
        stiffness *= 2 * (stretch + sqrt(3 * load / stiffness) +
                          cbrt(1.5 * own->mass * speed * speed / stiffness));
    raise_to(&drive->squared_speed, stiffness * stretch * stretch / lightest);
    for (struct node *end = own; end; end = end == own ? other : NULL) {
        end->stiffness += (other ? 2 : 1) * stiffness;
        end->damping += (other ? 2 : 1) * amount_of(toolkit, law, AMOUNT_DAMPING);
        end->springs++;
    }
}

static void add_links(const struct model *model, struct node *nodes, struct drive *drive)
{
    const struct toolkit *toolkit = &model->toolkit;
    const double pull = vector_length(model->gravity) + drive->acceleration;
    double mass = 0;
    for (size_t k = 0; k < toolkit->node_count; k++)
        mass += nodes[k].mass;
    for (size_t k = 0; k < toolkit->link_count; k++)
        add_link(model, &toolkit->links[k], nodes, mass * pull, pull, drive);
    for (const struct link *link = toolkit->links; link < toolkit->links + toolkit->link_count;
         link++) {
        const bool lone = nodes[link->nodes[0]].springs == 1 &&
                          (link->nodes[1] == NO_NODE || nodes[link->nodes[1]].springs == 1);
        for (int end = 0;
             end < 2 && link->nodes[end] != NO_NODE && toolkit->laws[link->law].kind < LINK_ROD;
             end++) {
            const struct node *node = &nodes[link->nodes[end]];
            raise_to(&drive->rate,
                     sqrt(node->stiffness / node->mass) / (lone ? LONE_PHASE : NETWORK_PHASE) +
                         node->damping / node->mass);
        }
    }
}

silt_status drive_compile(const struct description *scene, struct plan *plan, double *rate,
                          silt_error *error)
{
    struct node *nodes = allocate(plan->model.toolkit.node_count, sizeof *nodes);
    if (!nodes)
        return FAIL_MEMORY(error);
    double least_speed = 0;
    FOR_PARTICLES (plan) {
        raise_to(&least_speed, *particles_get(particles, FIELD_SPEEDMIN, i));
        if (*particles_get(particles, FIELD_NODE, i) > 0)
            nodes[(size_t)*particles_row(particles, FIELD_NODE, i) - 1] =
                (struct node){particles_row(particles, FIELD_POSITION, i),
                              *particles_row(particles, FIELD_MASS, i),
                              vector_length(particles_row(particles, FIELD_VELOCITY, i))};
    }
    struct drive drive = drive_of_fields(plan, nodes);
    add_links(&plan->model, nodes, &drive);
    free(nodes);
    double launch = 0;
    for (size_t k = 0; k < scene->emitters.count; k++) {
        const struct emitter *emitter = (const struct emitter *)scene->emitters.items + k;
        if (emitter_streams(emitter))
            raise_to(&launch, given_or(emitter->stream.velocity_spread, 0) +
                                  fabs(given_or(emitter->stream.inherit_velocity, 1)) *
                                      speed_of(&emitter->stream.translate));
    }
    plan->driven_speed = fmax(sqrt(drive.squared_speed) + launch, least_speed);
    plan->driven_acceleration = drive.acceleration;
    *rate = drive.rate;
    return SILT_OK;
}
