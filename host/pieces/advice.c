// Warns of what pieces will not do as a scene seems to expect.
#include "pieces/internal.h"

static const double MOST_RATE_RATIO = 30;        // of the steps that two entries need
static const double MOST_DEFAULT_GRAINS = 20000; // 200 times the usual
static const double CRUSHING_RATIO = 100;        // of two masses
static const double CRUSHING_DEPTH = 2;          // in grain radii

static const struct piece_keys *keys_of(const struct workshop *workshop, size_t p)
{
    return workshop_entry(workshop, ITEMS(workshop->origins, struct provenance_of_piece)[p].entry);
}

static void advise_on_entries(const struct workshop *workshop)
{
    const struct plan *plan = workshop->plan;
    for (size_t entry = 0; entry < workshop->scene->pieces.count; entry++) {
        const struct piece_keys *keys = workshop_entry(workshop, entry);
        if (keys->at > (double)plan->model.schedule.steps * plan->model.dt * (1 + 1e-12))
            document_warn(plan->warnings, document_key(keys->node, "at"),
                          "the run ends before this");
    }
}

static void advise_on_linings(const struct workshop *workshop)
{
    const struct rig *rig = &workshop->plan->model.pieces.rig;
    const struct piece_keys *warned = NULL;
    const bool muddy = isfinite(grains_mud_radius(workshop));
    for (size_t p = 0; p < rig->piece_count && !muddy; p++) {
        const struct piece *piece = &rig->pieces[p];
        const struct piece_keys *keys = keys_of(workshop, p);
        if (keys != warned && piece->first_patch &&
            (double)piece->grain_count > MOST_DEFAULT_GRAINS &&
            !tree_find(keys->node, "grain_radius"))
            document_warn(
                workshop->plan->warnings, (warned = keys)->node,
                "'%s' has %zu grains, since the smallest piece sets their size, and fine grains "
                "need a short step; give it a larger 'grain_radius', or make it a collider",
                piece->name, piece->grain_count);
    }
}

static void advise_on_step(const struct workshop *workshop)
{
    const struct plan *plan = workshop->plan;
    const struct model *model = &plan->model;
    const struct entry_rate *fastest = &workshop->fastest;
    const struct entry_rate *slowest = &workshop->slowest;
    if (fastest->rate == 0)
        return;
    const bool touches = model->obstacle_count || model->pieces.rig.piece_count != 1;
    if (touches && model->dt > pieces_longest_step(fastest->rate))
        document_warn(plan->warnings, document_key(workshop->scene->time.node, "dt"),
                      "this step is too long for pieces to be hard, and they may sink into things; "
                      "use `dt: auto`, or at most %.3g",
                      1 / fastest->rate);
    else if (model->pieces.contacts[workshop_entry(workshop, fastest->entry)->species].modulus !=
                 workshop->modulus &&
             slowest->rate > 0 && fastest->rate > MOST_RATE_RATIO * slowest->rate &&
             model->dt * fastest->rate > 0.5)
        document_warn(
            plan->warnings, workshop_entry(workshop, fastest->entry)->node,
            "'%s' needs %.0f times the steps that '%s' does, since it is much lighter and as "
            "stiff; "
            "give it a material with a lower 'modulus', or give both a larger 'grain_radius'",
            workshop_entry(workshop, fastest->entry)->name, fastest->rate / slowest->rate,
            workshop_entry(workshop, slowest->entry)->name);
}

// A piece rests on about a sixth of its grains.
static void advise_on_weights(const struct workshop *workshop)
{
    const struct model *model = &workshop->plan->model;
    const struct rig *rig = &model->pieces.rig;
    const struct piece *heaviest = NULL;
    for (const struct piece *piece = rig->pieces; piece < rig->pieces + rig->piece_count; piece++)
        if (isfinite(piece->active) && (!heaviest || piece->mass > heaviest->mass))
            heaviest = piece;
    for (size_t p = 0; p < rig->piece_count && heaviest; p++) {
        const struct piece *piece = &rig->pieces[p];
        const struct piece_keys *keys = keys_of(workshop, p);
        const double radius = rig->grains[piece->first_grain].radius;
        const double grains = (double)piece->grain_count;
        if (model->pieces.contacts[piece->species].modulus != workshop->modulus ||
            !isfinite(piece->active) || given(keys->cells) || keys->sites.count ||
            keys->type == PIECE_FRAGMENTS ||
            heaviest->mass < CRUSHING_RATIO * piece->mass * pow(fmax(piece->largest_scale, 1), 3))
            continue;
        const double load = heaviest->mass * vector_length(model->gravity) / fmax(grains / 6, 1);
        const double stiffness =
            fmin(2 * radius * workshop->modulus,
                 pow(MOST_TOUCHING_PHASE / model->dt, 2) * piece->mass / grains);
        if (load <= CRUSHING_DEPTH * radius * stiffness)
            continue;
        document_warn(workshop->plan->warnings, keys->node,
                      "'%s' is %.2g times as heavy as '%s', and would sink through it; if it may "
                      "come to rest there, "
                      "give '%s' a 'modulus' of %.2g, which takes more steps",
                      heaviest->name, heaviest->mass / piece->mass, piece->name, keys->material,
                      fmax(load / (radius * radius), 2 * workshop->modulus));
        return;
    }
}

static void advise_on_fields(const struct workshop *workshop)
{
    const struct model *model = &workshop->plan->model;
    const tree *nodes = document_key(workshop->scene->node, "forces");
    for (size_t k = 0; k < workshop->scene->forces.count && model->pieces.alone; k++)
        if ((FORCES(ORBIT) | FORCES(SPIN) | FORCES(ALIGN)) >> model->toolkit.forces[k].kind & 1)
            document_warn(workshop->plan->warnings, nodes->children[k],
                          "this moves only particles, and there are none; turn a piece by its "
                          "'spin', or by keyframes of 'rotate'");
}

void pieces_advise(const struct workshop *workshop)
{
    advise_on_step(workshop);
    advise_on_entries(workshop);
    advise_on_linings(workshop);
    advise_on_weights(workshop);
    advise_on_fields(workshop);
}
