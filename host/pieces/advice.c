// Warns of what pieces will not do as a scene seems to expect.
#include "pieces/internal.h"

static const double MOST_OVER_MUD = 2; // mud of 0.41 of a lining's radius fits between its grains
static const double MOST_RATE_RATIO = 30;       // of the steps that two entries need
static const double MOST_DEFAULT_GRAINS = 4000; // 40 times the usual
static const double MOST_MISFIT = 0.01;         // of a piece's reach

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
        const struct track *track = keys->scale.count > 1 ? &keys->scale : &keys->stretch;
        if ((keys->cells > 1 || keys->sites.count > 1) && track->count > 1 &&
            given(keys->active_at) &&
            (track->loop || track->keys[track->count - 1].time > keys->active_at))
            document_warn(
                plan->warnings,
                document_key(keys->node, track == &keys->scale ? "scale" : "stretch"),
                "once they are active, the cells change size about their own centres, so they "
                "will part or overlap; give an 'active_at' after the last of these keys");
    }
}

static void advise_on_linings(const struct workshop *workshop)
{
    const struct rig *rig = &workshop->plan->model.pieces.rig;
    const double mud = grains_mud_radius(workshop);
    const struct piece_keys *warned = NULL;
    for (size_t p = 0; p < rig->piece_count; p++) {
        const struct piece *piece = &rig->pieces[p];
        const struct piece_keys *keys = keys_of(workshop, p);
        const double radius =
            rig->grains[piece->first_grain].radius * fmax(piece->largest_scale, 1);
        if (keys == warned || !piece->first_patch)
            continue;
        if (radius > MOST_OVER_MUD * mud)
            document_warn(
                workshop->plan->warnings, document_key((warned = keys)->node, "grain_radius"),
                "mud of radius %.3g can pass between the grains of '%s', which have a radius of "
                "%.3g; "
                "give a 'grain_radius' of at most %.3g",
                mud, piece->name, radius, keys->grain_radius * MOST_OVER_MUD * mud / radius);
        else if ((double)piece->grain_count > MOST_DEFAULT_GRAINS && !isfinite(mud) &&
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
    const bool touches = model->obstacle_count || model->pieces.rig.piece_count != 1;
    if (touches && model->dt > pieces_longest_step(fastest->rate))
        document_warn(plan->warnings, document_key(workshop->scene->time.node, "dt"),
                      "this step is too long for pieces to be hard, and they may sink into things; "
                      "use `dt: auto`, or at most %.3g",
                      1 / fastest->rate);
    else if (slowest->rate > 0 && fastest->rate > MOST_RATE_RATIO * slowest->rate &&
             model->dt * fastest->rate > 0.5)
        document_warn(
            plan->warnings, workshop_entry(workshop, fastest->entry)->node,
            "'%s' needs %.0f times the steps that '%s' does, since it is much lighter and as "
            "stiff; "
            "give it a material with a lower 'modulus', or give both a larger 'grain_radius'",
            workshop_entry(workshop, fastest->entry)->name, fastest->rate / slowest->rate,
            workshop_entry(workshop, slowest->entry)->name);
}

static void advise_on_fields(const struct workshop *workshop)
{
    const struct model *model = &workshop->plan->model;
    const struct piece *lined = NULL;
    for (size_t p = model->pieces.rig.piece_count; p-- > 0;)
        if (model->pieces.rig.pieces[p].grain_count > 1 &&
            isfinite(model->pieces.rig.pieces[p].active))
            lined = &model->pieces.rig.pieces[p];
    const tree *nodes = document_key(workshop->scene->node, "forces");
    for (size_t k = 0; k < model->toolkit.force_count && lined; k++) {
        const struct force *force = &model->toolkit.forces[k];
        if ((FORCES(UNIFORM) | FORCES(CURL_NOISE) | FORCES(CONTAINER)) >> force->kind & 1 &&
            !force->ignore_mass && !force->groups)
            document_warn(
                workshop->plan->warnings, k < nodes->count ? nodes->children[k] : nodes,
                "this acts in full on each grain of a piece, so %zu times over on '%s'; use "
                "`ignore_mass: true`, or a 'group' to leave pieces out",
                lined->grain_count, lined->name);
    }
}

static void advise_on_rests(const struct workshop *workshop)
{
    const struct rig *rig = &workshop->plan->model.pieces.rig;
    for (size_t k = 0; k < 2 * rig->constraint_count; k++) {
        const struct constraint *constraint = &rig->constraints[k / 2];
        const struct constraint_law *law = &rig->laws[constraint->law];
        const size_t p = rig_carrier(rig, &constraint->anchors[k % 2]);
        if (law->kind != CONSTRAINT_HARD || law->holding == HOLDING_ROTATION || law->condof == 0 ||
            law->rest < 0 || p >= rig->piece_count || rig->pieces[p].active > 0)
            continue;
        const double along = fabs(vector_dot(constraint->gap, law->condir));
        const double whole = vector_length(constraint->gap);
        const double held[3] = {along, sqrt(fmax(whole * whole - along * along, 0)), whole};
        const double misfit = fabs(held[law->condof - 1] - law->rest);
        if (misfit <= MOST_MISFIT * workshop->burdens[p].reach)
            continue;
        document_warn(workshop->plan->warnings, document_key(workshop->scene->node, "constraints"),
                      "a hard constraint starts %.3g from its 'rest', so it will fling '%s' there "
                      "at about %.2g; "
                      "start it in place, or use a spring",
                      misfit, rig->pieces[p].name, misfit / workshop->plan->model.dt / 2);
        return;
    }
}

// Only where they are at the start.
static void advise_on_streams(const struct workshop *workshop)
{
    const struct plan *plan = workshop->plan;
    for (size_t k = 0; k < plan->model.toolkit.stream_count; k++) {
        const struct stream *stream = &plan->model.toolkit.streams[k];
        double shift[3];
        track_at(&stream->translate, 0, shift);
        if (pieces_hold_any(&plan->batches->particles.assembly, &plan->model.space, &stream->pool,
                            shift)) {
            document_warn(plan->warnings, document_key(workshop->scene->node, "emitters"),
                          "the source of a stream is partly inside a piece, which is hollow to it: "
                          "particles will be born in there");
            return;
        }
    }
}

void pieces_advise(const struct workshop *workshop)
{
    advise_on_step(workshop);
    advise_on_entries(workshop);
    advise_on_linings(workshop);
    advise_on_fields(workshop);
    advise_on_rests(workshop);
    advise_on_streams(workshop);
}
