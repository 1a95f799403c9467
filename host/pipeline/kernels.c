// Compiles the kernels that a model needs, and launches them in their shapes.
#include "base/checksum.h"
#include "base/memory.h"
#include "base/text.h"
#include "pipeline/internal.h"

// Embedded at build time, with their includes expanded.
extern const char source_control[];
extern const char source_motion[];
extern const char source_pair[];
extern const char source_neighbors[];
extern const char source_bonds[];
extern const char source_soak[];
extern const char source_fields[];
extern const char source_links[];
extern const char source_lives[];
extern const char source_custom[];
extern const char source_pieces[];
extern const char source_glue[];
extern const char source_faces[];

enum {
    LEAST_SCAN_PART = 4096,
    CPU_SCAN_PARTS = 256,
    GPU_MOST_ITEMS = 1 << 20, // enough to fill any GPU, and few enough that idle launches are brief
    GPU_REDUCING_ITEMS = 1 << 14
};

enum launch_shape {
    SINGLE,
    EACH_SLOT,
    EACH_PAIRED,
    EACH_NODE,
    EACH_CARRIER,
    EACH_CONSTRAINT,
    EACH_ROW,
    REDUCE_SLOTS,
    REDUCE_BUCKETS,
    SCAN,
    SCAN_SLOT_WORDS
};

static const struct {
    const char *name;
    const char *stage;
    enum program_name program;
    enum launch_shape shape;
} KERNELS[KERNEL_COUNT] = {
    [KERNEL_MEASURE_BOUNDS] = {"measure_bounds", "bin", PROGRAM_NEIGHBORS, REDUCE_BUCKETS},
    [KERNEL_PLAN_GRIDS] = {"plan_grids", "bin", PROGRAM_NEIGHBORS, SINGLE},
    [KERNEL_COUNT_BUCKETS] = {"count_buckets", "bin", PROGRAM_NEIGHBORS, EACH_PAIRED},
    [KERNEL_SUM_BUCKETS] = {"sum_buckets", "bin", PROGRAM_NEIGHBORS, SCAN},
    [KERNEL_SCAN_BUCKETS] = {"scan_buckets", "bin", PROGRAM_NEIGHBORS, SCAN},
    [KERNEL_FILL_BUCKETS] = {"fill_buckets", "bin", PROGRAM_NEIGHBORS, EACH_PAIRED},
    [KERNEL_ORDER_BUCKETS] = {"order_buckets", "sort", PROGRAM_NEIGHBORS, EACH_PAIRED},
    [KERNEL_GATHER_PARTNERS] = {"gather_partners", "sort", PROGRAM_BONDS, EACH_PAIRED},
    [KERNEL_GATHER_RATIOS] = {"gather_ratios", "sort", PROGRAM_BONDS, EACH_PAIRED},
    [KERNEL_SETTLE_RATIOS] = {"settle_ratios", "sort", PROGRAM_BONDS, EACH_PAIRED},
    [KERNEL_GATHER_STATE] = {"gather_state", "sort", PROGRAM_NEIGHBORS, EACH_PAIRED},
    [KERNEL_SETTLE_STATE] = {"settle_state", "sort", PROGRAM_NEIGHBORS, EACH_PAIRED},
    [KERNEL_LIST_NEIGHBORS] = {"list_neighbors", "list", PROGRAM_NEIGHBORS, EACH_ROW},
    [KERNEL_BEGIN_PASS] = {"begin_pass", "motion", PROGRAM_CONTROL, SINGLE},
    [KERNEL_MARK_SETTING] = {"mark_setting", "bonds", PROGRAM_BONDS, EACH_ROW},
    [KERNEL_FORM_BONDS] = {"form_bonds", "bonds", PROGRAM_BONDS, EACH_ROW},
    [KERNEL_PAIR_FORCES] = {"pair_forces", "pair", PROGRAM_PAIR, EACH_ROW},
    [KERNEL_TOUCH_PIECES] = {"touch_pieces", "contacts", PROGRAM_PIECES, EACH_ROW},
    [KERNEL_BOND_FORCES] = {"bond_forces", "bonds", PROGRAM_BONDS, EACH_PAIRED},
    [KERNEL_LOCATE_NODES] = {"locate_nodes", "links", PROGRAM_LINKS, EACH_SLOT},
    [KERNEL_FIELD_FORCES] = {"field_forces", "fields", PROGRAM_FIELDS, EACH_SLOT},
    [KERNEL_LINK_FORCES] = {"link_forces", "links", PROGRAM_LINKS, EACH_NODE},
    [KERNEL_CUSTOM_FORCES] = {"custom_forces", "fields", PROGRAM_CUSTOM, EACH_SLOT},
    [KERNEL_FIND_FRAMES] = {"find_frames", "links", PROGRAM_LINKS, EACH_SLOT},
    [KERNEL_SOAK] = {"soak", "soak", PROGRAM_SOAK, EACH_ROW},
    [KERNEL_FIND_FACES] = {"find_faces", "contacts", PROGRAM_FACES, EACH_SLOT},
    [KERNEL_PRESS_FACES] = {"press_faces", "contacts", PROGRAM_FACES, EACH_SLOT},
    [KERNEL_BLOCK_BIRTHS] = {"block_births", "lives", PROGRAM_LIVES, EACH_ROW},
    [KERNEL_BAR_BIRTHS] = {"bar_births", "lives", PROGRAM_FACES, EACH_SLOT},
    [KERNEL_HOLD_CONSTRAINTS] = {"hold_constraints", "constraints", PROGRAM_PIECES,
                                 EACH_CONSTRAINT},
    [KERNEL_PRESS_PIECES] = {"press_pieces", "contacts", PROGRAM_PIECES, EACH_ROW},
    [KERNEL_MOVE_PIECES] = {"move_pieces", "pieces", PROGRAM_PIECES, EACH_CARRIER},
    [KERNEL_MOVE_BODIES] = {"move_bodies", "glue", PROGRAM_GLUE, EACH_CARRIER},
    [KERNEL_FOLLOW_BODIES] = {"follow_bodies", "glue", PROGRAM_GLUE, EACH_CARRIER},
    [KERNEL_JOIN_BODIES] = {"join_bodies", "glue", PROGRAM_GLUE, EACH_CARRIER},
    [KERNEL_WALK_BODIES] = {"walk_bodies", "glue", PROGRAM_GLUE, EACH_CARRIER},
    [KERNEL_SUM_BODIES] = {"sum_bodies", "glue", PROGRAM_GLUE, EACH_CARRIER},
    [KERNEL_WEIGH_BODIES] = {"weigh_bodies", "glue", PROGRAM_GLUE, EACH_CARRIER},
    [KERNEL_ATTACH_BODIES] = {"attach_bodies", "glue", PROGRAM_GLUE, EACH_CARRIER},
    [KERNEL_ADVANCE] = {"advance", "motion", PROGRAM_MOTION, EACH_SLOT},
    [KERNEL_PLACE_GRAINS] = {"place_grains", "pieces", PROGRAM_PIECES, EACH_PAIRED},
    [KERNEL_REAP] = {"reap", "lives", PROGRAM_LIVES, EACH_SLOT},
    [KERNEL_MARK_VACANCIES] = {"mark_vacancies", "lives", PROGRAM_LIVES, EACH_SLOT},
    [KERNEL_SUM_VACANCIES] = {"sum_vacancies", "lives", PROGRAM_LIVES, SCAN_SLOT_WORDS},
    [KERNEL_SCAN_VACANCIES] = {"scan_vacancies", "lives", PROGRAM_LIVES, SCAN_SLOT_WORDS},
    [KERNEL_GRANT_BIRTHS] = {"grant_births", "lives", PROGRAM_LIVES, SINGLE},
    [KERNEL_ADMIT] = {"admit", "lives", PROGRAM_LIVES, EACH_SLOT},
    [KERNEL_ERODE] = {"erode", "bonds", PROGRAM_BONDS, EACH_PAIRED},
    [KERNEL_PAIR_STRESSES] = {"pair_stresses", "observe", PROGRAM_PAIR, EACH_ROW},
    [KERNEL_BOND_STRESSES] = {"bond_stresses", "observe", PROGRAM_BONDS, EACH_PAIRED},
    [KERNEL_PAIR_ENERGIES] = {"pair_energies", "observe", PROGRAM_PAIR, EACH_ROW},
    [KERNEL_SUM_TOTALS] = {"sum_totals", "observe", PROGRAM_CONTROL, REDUCE_SLOTS},
};

// Only switches are compiled in, never a scene's numbers, so that most scenes find their kernels
// in the driver's cache.
static void add_switches(const struct model *model, enum program_name program, struct text *options)
{
    const struct census *census = &model->census;
    const bool air = model_uses(model, FIELD_AIRRESIST);
    const bool drying = model->needs.drying;
    bool solids = false;
    for (int k = 0; k < model->obstacle_count; k++)
        solids |= !obstacle_is_plane(&model->obstacles[k]);
    const struct {
        const char *name;
        enum program_name program;
        bool on;
    } switches[] = {
        {"SIZES_VARY", PROGRAM_PAIR,
         drying || model_is_transient(model) || model->needs.pieces ||
             census->paired_radius.low < census->paired_radius.high},
        {"STRENGTHS_VARY", PROGRAM_PAIR,
         model->erosion.rounds || model->needs.pieces ||
             census->paired_epsilon.low < census->paired_epsilon.high},
        {"WITH_PIECES", PROGRAM_PAIR, model->needs.pieces},
        {"SHIFTED", PROGRAM_PAIR, model->pair.shifted},
        {"DAMPED", PROGRAM_PAIR, model_uses(model, FIELD_DAMPING)},
        {"MIXED", PROGRAM_BONDS, model->material_count > 1},
        {"FRACTURED", PROGRAM_BONDS, model->fracture.cells > 0},
        {"MIXED", PROGRAM_SOAK, model->material_count > 1},
        {"SOLIDS", PROGRAM_SOAK, solids},
        {"PAIRS", PROGRAM_MOTION, model_uses(model, FIELD_EPSILON)},
        {"COLLIDERS", PROGRAM_MOTION, model->obstacle_count > 0},
        {"SOLIDS", PROGRAM_MOTION, solids},
        {"DRYING", PROGRAM_MOTION, drying},
        {"CONTACTS", PROGRAM_MOTION, model_has_contacts(model)},
        {"EULER", PROGRAM_MOTION, model->integrator == INTEGRATOR_EULER},
        {"DRAGGED", PROGRAM_MOTION, model_has_drag(model)},
        {"AIR", PROGRAM_MOTION, air},
        {"QUADRATIC", PROGRAM_MOTION, air && census->quadratic_drag},
        {"SHAPED", PROGRAM_MOTION, model_shapes_drag(model)},
        {"FRAMED", PROGRAM_MOTION, model->toolkit.framed},
        {"GUIDED", PROGRAM_MOTION, model_is_guided(model)},
        {"EXPLICIT_DRAG", PROGRAM_MOTION, air && model->explicit_drag},
    };
    for (size_t i = 0; i < LENGTH(switches); i++)
        if (switches[i].program == program)
            text_add(options, " -D%s=%d", switches[i].name, switches[i].on);
}

// -w, because some drivers print warnings themselves.
const char *kernels_options(const struct pipeline *pipeline)
{
    return pipeline->cpu_family ? "-cl-std=CL1.2 -cl-denorms-are-zero -w -DCPU_FAMILY=1"
                                : "-cl-std=CL1.2 -cl-denorms-are-zero -w -DCPU_FAMILY=0";
}

static silt_status build_program(struct pipeline *pipeline, enum program_name program,
                                 silt_error *error)
{
    static const char *const sources[PROGRAM_COUNT] = {
        [PROGRAM_CONTROL] = source_control, [PROGRAM_FIELDS] = source_fields,
        [PROGRAM_LINKS] = source_links,     [PROGRAM_LIVES] = source_lives,
        [PROGRAM_CUSTOM] = source_custom,   [PROGRAM_MOTION] = source_motion,
        [PROGRAM_PAIR] = source_pair,       [PROGRAM_NEIGHBORS] = source_neighbors,
        [PROGRAM_BONDS] = source_bonds,     [PROGRAM_SOAK] = source_soak,
        [PROGRAM_PIECES] = source_pieces,   [PROGRAM_GLUE] = source_glue,
        [PROGRAM_FACES] = source_faces,
    };
    struct text options = {0};
    text_add(&options, "%s", kernels_options(pipeline));
    add_switches(pipeline->model, program, &options);
    pipeline->build_sum = checksum_add_text(
        checksum_add_text(pipeline->build_sum, sources[program]), text_string(&options));
    silt_status status = options.failed ? FAIL_MEMORY(error) : SILT_OK;
    if (status == SILT_OK)
        status = program == PROGRAM_CUSTOM
                     ? custom_build(pipeline, sources[program], options.data, error)
                     : program_build(pipeline->device, &pipeline->programs[program],
                                     sources[program], options.data, !pipeline->cpu_family, error);
    text_free(&options);
    pipeline->build_sum = checksum_add(pipeline->build_sum, &pipeline->programs[program].group_size,
                                       sizeof(size_t)); // some buffers' sizes follow it
    return status;
}

static bool is_needed(const struct model *model, enum kernel_name name)
{
    const struct toolkit *toolkit = &model->toolkit;
    switch (name) {
    case KERNEL_PAIR_STRESSES:
    case KERNEL_BOND_STRESSES:
        if (!model_uses(model, FIELD_STRESS))
            return false;
        break;
    case KERNEL_LOCATE_NODES:
        return toolkit->node_count > 0;
    case KERNEL_LINK_FORCES:
        return toolkit->link_count > 0;
    case KERNEL_FIND_FRAMES:
        return toolkit->framed;
    case KERNEL_HOLD_CONSTRAINTS:
        return model->pieces.rig.constraint_count > 0;
    case KERNEL_BAR_BIRTHS:
        return model->needs.pieces && toolkit->stream_count > 0;
    case KERNEL_WALK_BODIES:
        return model->pieces.rig.walked;
    case KERNEL_REAP:
        return toolkit_has(toolkit, FORCES(KILL)) ||
               (toolkit->stream_count > 0 && model_uses(model, FIELD_EPSILON));
    default:
        break;
    }
    const bool programs[PROGRAM_COUNT] = {
        [PROGRAM_CONTROL] = true,
        [PROGRAM_FIELDS] = model_has_guides(model),
        [PROGRAM_LIVES] = toolkit->stream_count > 0,
        [PROGRAM_CUSTOM] = toolkit_has(toolkit, FORCES(CUSTOM)),
        [PROGRAM_MOTION] = !model->pieces.alone,
        [PROGRAM_PAIR] =
            model->needs.pieces ? model->pieces.paired : model_uses(model, FIELD_EPSILON),
        [PROGRAM_NEIGHBORS] = model_uses(model, FIELD_EPSILON),
        [PROGRAM_BONDS] = model->needs.bonds,
        [PROGRAM_SOAK] = model->needs.soaking,
        [PROGRAM_PIECES] = model->needs.pieces,
        [PROGRAM_GLUE] = model->pieces.glued,
        [PROGRAM_FACES] = model->pieces.faced,
    };
    return programs[KERNELS[name].program];
}

silt_status kernels_build(struct pipeline *pipeline, silt_error *error)
{
    for (int name = 0; name < KERNEL_COUNT; name++) {
        const enum program_name program = KERNELS[name].program;
        if (!is_needed(pipeline->model, name))
            continue;
        if (!pipeline->programs[program].handle)
            TRY(build_program(pipeline, program, error));
        TRY(kernel_create(&pipeline->kernels[name], &pipeline->programs[program],
                          KERNELS[name].name, error));
    }
    return SILT_OK;
}

silt_status kernels_bind(struct pipeline *pipeline, silt_error *error)
{
    TRY(buffer_write(pipeline->device, &pipeline->buffers[BUFFER_CONSTANTS], &pipeline->constants,
                     error));
    for (int name = 0; name < KERNEL_COUNT; name++)
        if (pipeline->kernels[name].handle)
            TRY(kernel_bind(&pipeline->kernels[name], pipeline->buffers, BUFFER_COUNT, error));
    return SILT_OK;
}

static size_t items_for_loop(const struct pipeline *pipeline, size_t count, size_t most_on_gpu)
{
    if (pipeline->cpu_family)
        return divide_up(count, CPU_SPAN);
    return count < most_on_gpu ? count : most_on_gpu;
}

static size_t scan_parts(const struct pipeline *pipeline, size_t count)
{
    const size_t parts = count / LEAST_SCAN_PART + 1;
    const size_t most = pipeline->cpu_family ? CPU_SCAN_PARTS : SCAN_PARTS;
    return parts < most ? parts : most;
}

size_t kernels_items(const struct pipeline *pipeline, enum kernel_name name)
{
    const struct constants *constants = &pipeline->constants;
    const size_t group = pipeline->kernels[name].group_size;
    switch (KERNELS[name].shape) {
    case EACH_SLOT:
        return items_for_loop(pipeline, constants->count, GPU_MOST_ITEMS);
    case EACH_PAIRED:
        return items_for_loop(pipeline, constants->paired_count, GPU_MOST_ITEMS);
    case EACH_NODE:
        return items_for_loop(pipeline, constants->kit.node_count, GPU_MOST_ITEMS);
    case EACH_CARRIER:
        return items_for_loop(pipeline, constants->pieces.carrier_count, GPU_MOST_ITEMS);
    case EACH_CONSTRAINT:
        return items_for_loop(pipeline, constants->pieces.constraint_count, GPU_MOST_ITEMS);
    case EACH_ROW:
        return (size_t)constants->block_count * (pipeline->cpu_family ? 1 : BLOCK);
    case REDUCE_SLOTS: // each leaves sums, even those that only fill the last group
        return round_up(items_for_loop(pipeline, constants->count, GPU_REDUCING_ITEMS), group);
    case REDUCE_BUCKETS: // and the paired slots, whichever are more
        return items_for_loop(pipeline,
                              constants->bucket_count < constants->paired_count
                                  ? constants->paired_count
                                  : (size_t)constants->bucket_count + 1,
                              GPU_MOST_ITEMS);
    case SCAN:
        return group * scan_parts(pipeline, constants->bucket_count);
    case SCAN_SLOT_WORDS:
        return group * scan_parts(pipeline, constants->count / SLOTS_A_WORD);
    default:
        return 1;
    }
}

silt_status kernels_launch(struct pipeline *pipeline, enum kernel_name first, enum kernel_name last,
                           silt_error *error)
{
    for (enum kernel_name name = first; name <= last; name++) {
        if (!pipeline->kernels[name].handle ||
            ((KERNELS[name].program > PROGRAM_MOTION || KERNELS[name].shape == EACH_ROW) &&
             !pipeline->constants.paired_count))
            continue;
        pipeline->launches++;
        TRY(kernel_launch(pipeline->device, &pipeline->kernels[name], kernels_items(pipeline, name),
                          error));
    }
    return SILT_OK;
}

void kernels_describe_times(const struct pipeline *pipeline, tree *report)
{
    for (int name = 0; name < KERNEL_COUNT; name++) {
        if (!pipeline->kernels[name].handle)
            continue;
        tree *stage = tree_find(report, KERNELS[name].stage);
        if (stage)
            stage->number += pipeline->kernels[name].seconds;
        else
            tree_add_number(report, KERNELS[name].stage, pipeline->kernels[name].seconds);
    }
}
