// Estimates how hard the links and streams drive the particles, and adds the force fields.
#include "scene/drive.h"

#include <string.h>

#include "base/memory.h"

// Radians per step.
static const double SWING_PHASE = 0.04;
static const double LONE_PHASE = 0.1;    // of a spring that is its particles' only one
static const double NETWORK_PHASE = 0.7; // of the fastest mode that a network could have

// What the links have to bear.
struct strain {
    double pull;   // an acceleration
    double load;   // the weight of all the nodes
    double travel; // of any keyframed point or length
    double speed;
};

static double amount_of(const struct toolkit *toolkit, const struct link_law *law,
                        enum link_amount name)
{
    return law->amounts[name].base + track_largest(&toolkit->dials[law->amounts[name].dial].track);
}

static void add_link(const struct model *model, const struct link *link, struct node *nodes,
                     const struct strain *strain, struct drive *drive)
{
    const struct toolkit *toolkit = &model->toolkit;
    const struct link_law *law = &toolkit->laws[link->law];
    const struct track *path = &toolkit->dials[law->point_dial].track;
    struct node *own = &nodes[link->nodes[0]];
    struct node *other = link->nodes[1] == NO_NODE ? NULL : &nodes[link->nodes[1]];
    const double speed = own->speed + (other ? other->speed : 0) + 2 * strain->speed;
    const double rest = link->length + amount_of(toolkit, law, AMOUNT_LENGTH);
    raise_to(&drive->squared_speed, 4 * pow(speed_of(path), 2));
    if (law->kind == LINK_ROD) {
        const double shortest =
            fmin(rest, least_of(&toolkit->dials[law->amounts[AMOUNT_LENGTH].dial].track));
        raise_to(&drive->rate, (sqrt(strain->pull / shortest) + speed / shortest) / SWING_PHASE);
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
        stiffness *= 2 * (stretch + strain->travel + sqrt(3 * strain->load / stiffness) +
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
    struct strain strain = {vector_length(model->gravity) + drive->acceleration};
    for (size_t k = 0; k < toolkit->node_count; k++)
        strain.load += nodes[k].mass * strain.pull;
    for (const struct dial *dial = toolkit->dials; dial < toolkit->dials + toolkit->dial_count;
         dial++) {
        if (dial->dimension.length == 1 && dial->dimension.time == 0) {
            raise_to(&strain.travel, 2 * track_travel(&dial->track));
            raise_to(&strain.speed, speed_of(&dial->track));
        }
    }
    for (size_t k = 0; k < toolkit->link_count; k++)
        add_link(model, &toolkit->links[k], nodes, &strain, drive);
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
        if (*particles_get(particles, FIELD_NODE, i) == 0)
            continue;
        struct node *node = &nodes[(size_t)*particles_row(particles, FIELD_NODE, i) - 1];
        memcpy(node->position, particles_row(particles, FIELD_POSITION, i), sizeof node->position);
        node->mass = *particles_row(particles, FIELD_MASS, i);
        node->speed = vector_length(particles_row(particles, FIELD_VELOCITY, i));
    }
    struct drive drive = drive_of_fields(scene, plan, nodes);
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
