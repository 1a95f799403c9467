// Sizes the pieces' contacts, and the time step that they need.
// docs/pieces.md states the rules.
#include "pieces/internal.h"

static const double DEFAULT_DAMPING_RATIO = 0.5;
static const double GRAINS_PER_SHARE = 25; // of a piece's grains, one in this many takes a hit
static const double MOST_SHARING = 2;
static const double WEIGHT_DEPTH = 0.02; // in radii, for a piece that rests on those
static const double FRAGMENT_GRAINS = 50;
// The step lets a light piece be this much stiffer than it needs to be, for the sake of heavier
// ones.
static const double MOST_STIFFENING = 16;
// Radians a step, for a piece all of whose grains touch something.
static const double TOUCHING_PHASE = 0.4;
static const double DRAG_PHASE = 0.1;
static const double MOST_STEPS_FOR_DRAG = 32; // a frame. Stronger drag has done its work by then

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
    most->squared_speed = pieces_top_squared_speed(plan, most->squared_speed);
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
            piece_full_scale(piece) * (piece->grain_count > 1 ? fmax(radius, usual) : radius),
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
            sums.radius += rig->grains[piece->first_grain + k].radius * piece_full_scale(piece);
            sums.mass += rig->grains[piece->first_grain + k].mass * pow(piece_full_scale(piece), 3);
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
