// Compiles the force fields.
#include <ctype.h>

#include "scene/wiring.h"

static const struct keyframe ONE = {0, {1, 0, 0}};

static void default_to_one(struct track *track)
{
    if (track->count == 0)
        *track = (struct track){(struct keyframe *)&ONE, 1};
}

static silt_status add_region(struct plan *plan, struct collider *keys, int *index,
                              silt_error *error)
{
    struct toolkit *toolkit = &plan->model.toolkit;
    *index = keys->node ? toolkit->region_count++ : -1;
    return keys->node ? colliders_make_region(keys, plan,
                                              (struct obstacle *)toolkit->regions + *index, error)
                      : SILT_OK;
}

static silt_status number_sources(struct wiring *wiring, const struct list *members,
                                  struct force *force, silt_error *error)
{
    uint32_t *sources = shelf_keep(wiring->plan->shelf, allocate(members->count, sizeof *sources));
    if (!sources)
        return FAIL_MEMORY(error);
    for (size_t k = 0; k < members->count; k++)
        TRY(wiring_node(wiring, ((const struct member *)members->items)[k], &sources[k], error));
    force->sources = sources;
    force->count = members->count;
    return SILT_OK;
}

static silt_status compile_attractor(struct wiring *wiring, const struct force_keys *keys,
                                     struct force *force, silt_error *error)
{
    if ((keys->knobs[KNOB_POSITION].count > 0) + (keys->positions.count > 0) +
            (keys->sources != NULL) !=
        1)
        return REJECT(keys->node, error, "give one of 'position', 'positions' and 'sources'");
    const struct track *least = &keys->knobs[KNOB_MIN_FORCE];
    const struct track *most = &keys->knobs[KNOB_MAX_FORCE];
    if (most->count && track_largest(least) > track_largest(most))
        return REJECT(document_key(keys->node, "min_force"), error, "this is above 'max_force'");
    force->own_masses = keys->sources && keys->knobs[KNOB_MASS].count == 0;
    if (keys->positions.count) {
        force->count = keys->positions.count;
        force->points = shelf_copy(wiring->plan->shelf, keys->positions.items,
                                   3 * force->count * sizeof(double));
        return force->points ? SILT_OK : FAIL_MEMORY(error);
    }
    if (!keys->sources)
        return SILT_OK;
    struct list members = {0};
    silt_status status = wiring_list_groups(wiring, keys->sources, &members, error);
    if (status == SILT_OK)
        status = number_sources(wiring, &members, force, error);
    free(members.items);
    return status;
}

static silt_status check_parameter(const tree *node, silt_error *error)
{
    bool plain = isalpha((unsigned char)*node->name);
    for (const char *letter = node->name; *letter; letter++)
        plain &=
            (isalnum((unsigned char)*letter) && (unsigned char)*letter < 128) || *letter == '_';
    if (!plain)
        return REJECT(node, error,
                      "a parameter's name is a letter, then letters, digits and underscores");
    if (field_find(node->name, TRAIT_OUTPUT) >= 0 || strcmp(node->name, "time") == 0)
        return REJECT(node, error, "the code already knows '%s'; choose another name", node->name);
    return SILT_OK;
}

static const char *keep_text(struct shelf *shelf, const char *text)
{
    return shelf_copy(shelf, text, strlen(text) + 1);
}

static silt_status compile_code(struct wiring *wiring, const struct force_keys *keys,
                                struct code *code, silt_error *error)
{
    struct shelf *shelf = wiring->plan->shelf;
    const tree *node = tree_find(keys->node, "code");
    struct parameter *parameters =
        shelf_keep(shelf, allocate(keys->parameters.count, sizeof *parameters));
    *code = (struct code){keep_text(shelf, keys->code), keep_text(shelf, node->origin.source),
                          node->origin.line, parameters, keys->parameters.count};
    if (!code->text || !code->file || !parameters)
        return FAIL_MEMORY(error);
    for (size_t k = 0; k < code->parameter_count; k++) {
        const struct parameter_keys *parameter =
            (const struct parameter_keys *)keys->parameters.items + k;
        TRY(check_parameter(parameter->node, error));
        parameters[k] =
            (struct parameter){keep_text(shelf, parameter->node->name), 0, parameter->width};
        TRY(parameters[k].name ? wiring_add_dial(wiring, &parameter->track, (struct dimension){0},
                                                 &parameters[k].dial, error)
                               : FAIL_MEMORY(error));
    }
    if (!given(wiring->scene->time.dt))
        document_warn(
            wiring->plan->warnings, keys->node,
            "the automatic time step knows nothing of this force; give time.dt if it is stiff");
    return SILT_OK;
}

static silt_status check_axis(const struct force_keys *keys, silt_error *error)
{
    const struct track *axis = &keys->knobs[KNOB_VECTOR];
    for (size_t k = 0; k < axis->count; k++)
        if (!isnormal(vector_length(axis->keys[k].value)))
            return REJECT(document_key(keys->node, "axis"), error, "an axis needs a direction");
    const struct track *mass = &keys->knobs[KNOB_MASS];
    for (size_t k = 0; k < mass->count; k++)
        if (mass->keys[k].value[0] < 0)
            return REJECT(
                document_key(keys->node, "mass"), error,
                "an orbit's mass cannot be negative; to turn the other way, reverse the axis");
    return SILT_OK;
}

static silt_status compile_kind(struct wiring *wiring, struct force_keys *keys, size_t index,
                                struct force *force, silt_error *error)
{
    struct plan *plan = wiring->plan;
    const bool turns = force->kind == FORCE_ORBIT || force->kind == FORCE_SPIN;
    default_to_one(&force->knobs[KNOB_MASS]);
    if (force->kind == FORCE_ATTRACTOR || (turns && keys->knobs[KNOB_SPEED].count == 0))
        default_to_one(&force->knobs[KNOB_STRENGTH]);
    if (turns)
        force->turn = plan->model.toolkit.turn_count++;
    switch (force->kind) {
    case FORCE_WIND:
    case FORCE_CURL_NOISE:
        return keys->knobs[KNOB_AMPLITUDE].count ? waves_compile(keys, index, plan, force, error)
                                                 : SILT_OK;
    case FORCE_ATTRACTOR:
        return compile_attractor(wiring, keys, force, error);
    case FORCE_CONTAINER:
        if (!keys->knobs[KNOB_STRENGTH].count && !keys->knobs[KNOB_STIFFNESS].count)
            return REJECT(keys->node, error, "give 'force', 'stiffness' or both");
        if (keys->shape.outside)
            return REJECT(document_key(keys->shape.node, "outside"), error,
                          "to keep particles out of a shape, make it a collider");
        return add_region(plan, &keys->shape, &force->shape, error);
    case FORCE_CUSTOM:
        return compile_code(wiring, keys, &force->code, error);
    case FORCE_KILL:
        if (!keys->region.node && !keys->group && keys->at == 0)
            return REJECT(
                keys->node, error,
                "this would remove everything at once; give a 'region', a 'group' or 'at'");
        return SILT_OK;
    default:
        return force->kind == FORCE_UNIFORM ? SILT_OK : check_axis(keys, error);
    }
}

static silt_status compile_force(struct wiring *wiring, struct force_keys *keys, size_t index,
                                 struct force *force, silt_error *error)
{
    struct plan *plan = wiring->plan;
    *force = (struct force){keys->type, keys->at, keys->at + given_or(keys->duration, INFINITY),
                            .outside = keys->region.outside, .ignore_mass = keys->ignore_mass};
    // Drag may ignore mass already.
    force->ignore_mass &= force->kind != FORCE_WIND || !plan->model.drag_ignores_mass;
    TRY(groups_find(keys->group, &plan->model, &force->groups, error));
    TRY(add_region(plan, &keys->region, &force->region, error));
    for (int knob = 0; knob < KNOB_COUNT; knob++)
        TRY(plan_keep_track(plan->shelf, &keys->knobs[knob], &force->knobs[knob], error));
    return compile_kind(wiring, keys, index, force, error);
}

// It is a box, which along a periodic axis reaches well past the domain.
static silt_status add_boundary(const struct domain_block *domain, struct plan *plan,
                                struct force *force, silt_error *error)
{
    struct collider box = {domain->node, COLLIDER_BOX, .thickness = NAN, .pivot = {NAN}};
    for (int axis = 0; axis < 3; axis++) {
        box.min[axis] = domain->min[axis] - plan->model.space.period[axis];
        box.max[axis] = domain->max[axis] + plan->model.space.period[axis];
    }
    *force = (struct force){FORCE_KILL, 0, INFINITY, .outside = true};
    return add_region(plan, &box, &force->region, error);
}

silt_status forces_compile(struct wiring *wiring, silt_error *error)
{
    const struct description *scene = wiring->scene;
    struct plan *plan = wiring->plan;
    struct toolkit *toolkit = &plan->model.toolkit;
    const bool bounded = scene->domain.node && scene->domain.boundary == BOUNDARY_KILL;
    const size_t count = scene->forces.count + bounded;
    if (count > MOST_FORCES)
        return REJECT(document_key(scene->node, "forces"), error,
                      "a scene may have at most %d force fields; one attractor can have any number "
                      "of 'positions'",
                      MOST_FORCES);
    struct force *forces = shelf_keep(plan->shelf, allocate(count, sizeof *forces));
    toolkit->forces = forces;
    toolkit->regions = shelf_keep(plan->shelf, allocate(2 * count, sizeof *toolkit->regions));
    if (!forces || !toolkit->regions)
        return FAIL_MEMORY(error);
    for (size_t k = 0; k < scene->forces.count; k++) {
        struct force_keys *keys = (struct force_keys *)scene->forces.items + k;
        keys->region.thickness = keys->shape.thickness = NAN;
        TRY(compile_force(wiring, keys, k, &forces[toolkit->force_count++], error));
    }
    return bounded ? add_boundary(&scene->domain, plan, &forces[toolkit->force_count++], error)
                   : SILT_OK;
}
