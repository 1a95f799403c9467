// Takes a scene's pieces from their keys to the model's rig and the first batch's grains.
#include "geometry/near_pairs.h"
#include "geometry/shape.h"
#include "pieces/internal.h"
#include "scene/schema.h"

void workshop_free(struct workshop *workshop)
{
    if (!workshop)
        return;
    struct list *const lists[] = {&workshop->parts,   &workshop->shapes,      &workshop->pieces,
                                  &workshop->states,  &workshop->origins,     &workshop->grains,
                                  &workshop->normals, &workshop->paths,       &workshop->harvests,
                                  &workshop->laws,    &workshop->constraints, &workshop->patches};
    for (size_t k = 0; k < LENGTH(lists); k++)
        free(lists[k]->items);
    free(workshop->burdens);
    free(workshop);
}

struct assembly workshop_assembly(const struct workshop *workshop)
{
    if (!workshop)
        return (struct assembly){0};
    return (struct assembly){
        {workshop->shapes.items, workshop->shapes.count, workshop->pieces.items,
         workshop->pieces.count, workshop->grains.items, workshop->grains.count,
         workshop->paths.items, workshop->paths.count, workshop->scene->joints.count,
         workshop->laws.items, workshop->laws.count, workshop->constraints.items,
         workshop->constraints.count, workshop->tie_count, 1, workshop->patches.items,
         workshop->patches.count},
        .pieces = workshop->states.items};
}

static silt_status check_name(const tree *node, const char *name, silt_error *error)
{
    if (name && (!*name || strpbrk(name, " \t\n")))
        return REJECT(document_key(node, "name"), error, "a piece's name must be one word");
    return SILT_OK;
}

static silt_status name_entry(const struct workshop *workshop, size_t entry, silt_error *error)
{
    struct piece_keys *keys = workshop_entry(workshop, entry);
    TRY(check_name(keys->node, keys->name, error));
    for (size_t k = 0; k < keys->copies.count; k++) {
        const struct copy_keys *copy = (const struct copy_keys *)keys->copies.items + k;
        TRY(check_name(copy->node, copy->name, error));
    }
    keys->name = keys->name ? shelf_print(workshop->plan->shelf, "%s", keys->name)
                            : shelf_print(workshop->plan->shelf, "piece%zu", entry);
    if (!keys->name)
        return FAIL_MEMORY(error);
    for (size_t earlier = 0; earlier < entry; earlier++)
        if (strcmp(workshop_entry(workshop, earlier)->name, keys->name) == 0)
            return REJECT(document_key(keys->node, "name"), error,
                          "there is already a piece named '%s', on line %u", keys->name,
                          workshop_entry(workshop, earlier)->node->origin.line);
    return SILT_OK;
}

static silt_status link_material(const struct description *scene, struct piece_keys *keys,
                                 silt_error *error)
{
    const struct material *materials = scene->materials.items;
    const char *names[MOST_MATERIALS + 1] = {0};
    for (size_t m = 0; m < scene->materials.count; m++)
        names[m] = material_name(&materials[m]);
    if (!keys->material && scene->materials.count > 1)
        return REJECT(keys->node, error, "the key 'material' is missing, and there are several");
    if (keys->material)
        TRY(value_read(&(struct key){.type = KEY_CHOICE, .choices = names},
                       tree_find(keys->node, "material"), "", &keys->species, error));
    keys->material = names[keys->species];
    if (materials[keys->species].water.node || materials[keys->species].bonds.node)
        return REJECT(document_key(keys->node, "material"), error,
                      "'%s' holds water or sets, which a rigid piece cannot; add a material such "
                      "as `rock: {density: 2400}`, and name it here",
                      keys->material);
    return SILT_OK;
}

static silt_status add_harvest(struct workshop *workshop, const struct piece_keys *keys,
                               silt_error *error)
{
    static const char *const unused[] = {
        "frame",        "mass",     "position",  "rotate",    "scale",   "stretch",
        "matrix",       "velocity", "spin",      "active_at", "copy_to", "grid",
        "random_scale", "spacing",  "airresist", "drag",      "dragexp"};
    if (!given(keys->at))
        return REJECT(keys->node, error,
                      "give 'at' for this run's fragments, or 'path' for an earlier run's");
    const char *extra = !keys->active         ? "active"
                        : keys->random_rotate ? "random_rotate"
                        : keys->copies.count  ? "copies"
                                              : NULL;
    for (size_t k = 0; k < LENGTH(unused); k++)
        extra = tree_find(keys->node, unused[k]) ? unused[k] : extra;
    if (extra)
        return REJECT(document_key(keys->node, extra), error,
                      "this run's fragments become pieces just as they are, so '%s' does not apply",
                      extra);
    const struct harvest harvest = {keys->name, keys->at, keys->species, (size_t)keys->least_grains,
                                    keys->porous};
    list_add(&workshop->harvests, &harvest, sizeof harvest);
    return SILT_OK;
}

silt_status pieces_shape(struct description *scene, struct plan *plan, silt_error *error)
{
    pieces_convert_restitution(scene);
    if (scene->pieces.count + scene->constraints.count + scene->joints.count == 0)
        return SILT_OK;
    struct workshop *workshop = plan->workshop = allocate(1, sizeof *workshop);
    if (!workshop)
        return FAIL_MEMORY(error);
    workshop->scene = scene;
    workshop->plan = plan;
    TRY(copies_add_joints(workshop, error));
    for (size_t entry = 0; entry < scene->pieces.count; entry++) {
        struct piece_keys *keys = workshop_entry(workshop, entry);
        const size_t first_part = workshop->parts.count;
        TRY(name_entry(workshop, entry, error));
        TRY(link_material(scene, keys, error));
        if (keys->type == PIECE_FRAGMENTS && !keys->path) {
            TRY(add_harvest(workshop, keys, error));
            continue;
        }
        TRY(parts_make(workshop, entry, error));
        TRY(copies_place(workshop, entry, first_part, error));
    }
    return workshop->pieces.failed || workshop->states.failed || workshop->origins.failed ||
                   workshop->harvests.failed
               ? FAIL_MEMORY(error)
               : SILT_OK;
}

// Hands a list's items to the plan.
static bool shelve(struct plan *plan, struct list *list)
{
    void *items = list->items;
    list->items = NULL;
    return !items || shelf_keep(plan->shelf, items);
}

static silt_status finish_rig(struct workshop *workshop, silt_error *error)
{
    struct plan *plan = workshop->plan;
    struct piecework *pieces = &plan->model.pieces;
    struct rig *rig = &pieces->rig;
    *rig = workshop_assembly(workshop).rig;
    pieces->harvests = workshop->harvests.items;
    pieces->harvest_count = workshop->harvests.count;
    if (!shelve(plan, &workshop->shapes) || !shelve(plan, &workshop->pieces) ||
        !shelve(plan, &workshop->grains) || !shelve(plan, &workshop->paths) ||
        !shelve(plan, &workshop->laws) || !shelve(plan, &workshop->constraints) ||
        !shelve(plan, &workshop->harvests) || !shelve(plan, &workshop->patches))
        return FAIL_MEMORY(error);
    for (size_t k = 0; k < rig->law_count; k++) {
        pieces->glued |= rig->laws[k].kind == CONSTRAINT_GLUE;
        rig->rounds = rig->laws[k].rounds > rig->rounds ? rig->laws[k].rounds : rig->rounds;
    }
    for (size_t p = 0; p < rig->piece_count; p++) {
        pieces->growing |= rig->pieces[p].largest_scale > 1;
        rig->walked |= pieces->glued && rig->pieces[p].kin;
    }
    for (size_t k = 0; rig->constraints && k < rig->constraint_count; k++)
        rig->walked |= pieces->glued && vector_length(rig->constraints[k].laps) > 0;
    memcpy(rig->period, plan->model.space.period, sizeof rig->period);
    plan->model.needs.pieces = true;

    struct assembly *assembly = &plan->batches->particles.assembly;
    TRY(assembly_create(rig, NULL, assembly, error));
    for (size_t p = 0; p < rig->piece_count; p++)
        assembly->pieces[p] = ITEMS(workshop->states, struct piece_state)[p];
    for (size_t k = 0; k < rig->constraint_count; k++) {
        const struct constraint *constraint = &rig->constraints[k];
        struct constraint_state *state = &assembly->constraints[k];
        state->law = constraint->law;
        memcpy(state->gap, constraint->gap, sizeof state->gap);
        memcpy(state->laps, constraint->laps, sizeof state->laps);
        memcpy(state->start, constraint->anchors[0].start, sizeof state->start);
    }
    return SILT_OK;
}

static silt_status add_grains(const struct rig *rig, struct particles *particles, silt_error *error)
{
    size_t i = particles->count;
    size_t count = i;
    for (size_t p = 0; p < rig->piece_count; p++)
        count += rig->pieces[p].grain_count;
    TRY(particles_resize(particles, count, error));
    for (size_t p = 0; p < rig->piece_count; p++) {
        for (size_t k = 0; k < rig->pieces[p].grain_count; k++, i++) {
            *particles_row(particles, FIELD_ID, i) = (double)i;
            *particles_row(particles, FIELD_SPECIES, i) = rig->pieces[p].species;
            *particles_row(particles, FIELD_PIECE, i) = (double)p;
            *particles_row(particles, FIELD_PIECE_GRAIN, i) =
                (double)(rig->pieces[p].first_grain + k);
        }
    }
    pieces_place_grains(&particles->assembly, particles);
    return SILT_OK;
}

// Each grain has its share of its piece's airresist, unless that is a rate.
static silt_status add_air(const struct workshop *workshop, struct particles *particles,
                           silt_error *error)
{
    const struct provenance_of_piece *origins = workshop->origins.items;
    for (size_t i = 0; i < particles->count; i++) {
        if (!grain_is_of_piece(particles, i))
            continue;
        const struct piece_keys *keys = workshop_entry(
            workshop, origins[(size_t)*particles_row(particles, FIELD_PIECE, i)].entry);
        const double share =
            workshop->plan->model.drag_ignores_mass ? 1 : grain_piece_share(particles, i);
        const double values[] = {share * keys->airresist, keys->drag, keys->dragexp};
        static const enum field fields[] = {FIELD_AIRRESIST, FIELD_DRAG, FIELD_DRAGEXP};
        for (size_t k = 0; k < LENGTH(fields); k++) {
            if (!given(values[k]))
                continue;
            TRY(particles_add_field(particles, fields[k], 1, error));
            *particles_row(particles, fields[k], i) = values[k];
        }
    }
    return SILT_OK;
}

// Pieces that start deep in each other would fly apart, unless they move as one.
static silt_status warn_of_overlaps(const struct workshop *workshop, const struct bodies *bodies,
                                    struct near_pairs *pairs, double *reach, silt_error *error)
{
    const struct particles *particles = &workshop->plan->batches->particles;
    const struct piece *pieces = particles->assembly.rig.pieces;
    for (size_t i = 0; i < particles->count; i++)
        reach[i] =
            grain_is_of_piece(particles, i) ? 0.6 * *particles_row(particles, FIELD_RADIUS, i) : 0;
    TRY(near_pairs_find(pairs, &workshop->plan->model.space, particles->count,
                        particles->values[FIELD_POSITION], reach, error));
    for (size_t i = 0; i < particles->count; i++) {
        for (size_t k = pairs->first[i]; k < pairs->first[i + 1]; k++) {
            const size_t a = (size_t)*particles_row(particles, FIELD_PIECE, i);
            const size_t b = (size_t)*particles_row(particles, FIELD_PIECE, pairs->other[k]);
            if (bodies->members[a].body == bodies->members[b].body ||
                (pieces[a].active > 0 && pieces[b].active > 0))
                continue;
            document_warn(workshop->plan->warnings,
                          ITEMS(workshop->origins, struct provenance_of_piece)[a > b ? a : b].node,
                          "'%s' and '%s' start inside each other, and will lock or fly apart",
                          pieces[a < b ? a : b].name, pieces[a < b ? b : a].name);
            return SILT_OK;
        }
    }
    size_t found[2];
    if (pieces_find_swallowed(&particles->assembly, &workshop->plan->model.space, bodies, found))
        document_warn(workshop->plan->warnings,
                      ITEMS(workshop->origins, struct provenance_of_piece)[found[1]].node,
                      "'%s' starts inside '%s', which is hollow to it", pieces[found[1]].name,
                      pieces[found[0]].name);
    return SILT_OK;
}

static silt_status check_start(const struct workshop *workshop, silt_error *error)
{
    const struct particles *particles = &workshop->plan->batches->particles;
    struct bodies bodies = {0};
    struct near_pairs pairs = {0};
    double *reach = allocate(particles->count, sizeof *reach);
    silt_status status =
        reach ? bodies_create(&particles->assembly, 0, 0, &bodies, error) : FAIL_MEMORY(error);
    if (status == SILT_OK)
        status = warn_of_overlaps(workshop, &bodies, &pairs, reach, error);
    if (status == SILT_OK)
        status = pieces_find_burdens(workshop->plan, &bodies, error);
    if (status == SILT_OK)
        status = ringing_find(workshop->plan, &bodies, error);
    bodies_free(&bodies);
    near_pairs_free(&pairs);
    free(reach);
    return status;
}

silt_status pieces_emit(struct description *scene, struct plan *plan, silt_error *error)
{
    static const enum field fields[] = {
        FIELD_ID,      FIELD_POSITION, FIELD_VELOCITY, FIELD_RADIUS,      FIELD_MASS,
        FIELD_SPECIES, FIELD_EPSILON,  FIELD_PIECE,    FIELD_PIECE_GRAIN, FIELD_GRAIN_RADIUS};
    struct workshop *workshop = plan->workshop;
    struct particles *particles = &plan->batches->particles;
    if (!workshop)
        return SILT_OK;
    if (scene->pieces.count == 0)
        return REJECT(
            document_key(scene->node, scene->constraints.count ? "constraints" : "joints"), error,
            "the scene has no pieces for these to act on");
    plan->model.pieces.alone = scene->emitters.count == 0;
    for (size_t k = 0; k < LENGTH(fields); k++)
        TRY(particles_add_field(particles, fields[k], FIELDS[fields[k]].width, error));
    TRY(grains_line_pieces(workshop, error));
    TRY(network_compile(workshop, error));
    TRY(finish_rig(workshop, error));
    TRY(add_grains(&plan->model.pieces.rig, particles, error));
    TRY(add_air(workshop, particles, error));
    return check_start(workshop, error);
}

void pieces_launch(struct plan *plan)
{
    const struct particles *particles = &plan->batches->particles;
    const struct rig *rig = &particles->assembly.rig;
    const double dt = plan->model.dt;
    for (size_t p = 0; p < rig->piece_count; p++) {
        const struct piece *piece = &rig->pieces[p];
        struct piece_state *state = &particles->assembly.pieces[p];
        if (piece->path < 0)
            continue;
        struct path_pose pose = path_pose_at(rig, piece->path, 0, dt);
        if (piece->active == 0) // it changes size about its own centre
            memset(pose.growth, 0, sizeof pose.growth);
        struct piece_state keyed = {0};
        piece_follow(piece, &pose, &keyed);
        state->active = piece_active_step(piece, dt) == 0;
        for (int axis = 0; axis < 3; axis++) {
            state->velocity[axis] += keyed.velocity[axis];
            state->spin[axis] += keyed.spin[axis];
        }
    }
    if (plan->workshop) {
        pieces_place_grains(&particles->assembly, particles);
        pieces_advise(plan->workshop);
    }
    workshop_free(plan->workshop);
    plan->workshop = NULL;
}
