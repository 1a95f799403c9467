// Writes rigid pieces and constraints into the device's tables.
#include "base/memory.h"
#include "model/bodies.h"
#include "pipeline/piece_hulls.h"
#include "pipeline/piece_tables.h"

static void narrow(float *to, const double *from, size_t count, double unit)
{
    for (size_t k = 0; k < count; k++)
        to[k] = (float)(from[k] / unit);
}

static void narrow_tensor(float to[6], const struct matrix *from, double unit)
{
    for (int k = 0; k < 3; k++) {
        to[k] = (float)(from->at[k][k] / unit);
        to[3 + k] = (float)(from->at[(k + 1) % 3][(k + 2) % 3] / unit);
    }
}

static void fix_position(const struct pipeline *pipeline, int64_t to[3], const double from[3])
{
    for (int axis = 0; axis < 3; axis++)
        to[axis] = llrint(ldexp(
            (from[axis] - pipeline->model->space.origin[axis]) / pipeline->units.tile[axis], 32));
}

enum {
    PATCH_UNITS = sizeof(struct patch) / TABLE_UNIT
};
_Static_assert(sizeof(struct patch) % TABLE_UNIT == 0, "grains count patches in whole units");
_Static_assert(FACES_OF_PIECE(0) < -MOST_OBSTACLES, "a spring's partner must be one thing");

static bool needs_hulls(const struct model *model)
{
    return model->toolkit.stream_count > 0 || model->pieces.faced;
}

// Returns the size of them all, and of the patches that follow them.
static size_t lay_out(const struct model *model, const struct rig *rig,
                      uint32_t starts[TABLE_COUNT])
{
    const bool shaped = needs_hulls(model);
    const size_t sum = sizeof(uint32_t[2 * SUM_WORDS]);
    const size_t sizes[TABLE_COUNT] = {
        [TABLE_GRAINS] = rig->grain_count * sizeof(struct device_grain),
        [TABLE_SPRINGS] = rig->grain_count * sizeof(struct device_spring[2 * SPRINGS_A_GRAIN]),
        [TABLE_PIECES] = rig_carrier_count(rig) * sizeof(struct device_piece),
        [TABLE_CARRIERS] = rig_carrier_count(rig) * sizeof(struct carrier),
        [TABLE_BODIES] = rig_carrier_count(rig) * sizeof(struct device_body),
        [TABLE_LOAD_SUMS] = rig->piece_count * LOAD_SUMS * sum,
        [TABLE_BODY_SUMS] = model->pieces.glued ? rig->piece_count * BODY_SUMS * sum : 0,
        [TABLE_LAWS] = rig->law_count * sizeof(struct device_constraint_law),
        [TABLE_CONSTRAINTS] = rig->constraint_count * sizeof(struct device_constraint),
        [TABLE_ENDS] = rig->constraint_count * sizeof(uint32_t[2]),
        [TABLE_HULLS] = shaped ? rig->piece_count * sizeof(struct device_hull) : 0,
        [TABLE_SHARDS] = shaped ? hulls_count_shards(rig) * sizeof(struct device_shard) : 0,
    };
    size_t units = 0;
    for (int name = 0; name < TABLE_COUNT; name++) {
        starts[name] = (uint32_t)units;
        units += divide_up(sizes[name], TABLE_UNIT);
    }
    return (units + rig->patch_count * PATCH_UNITS) * TABLE_UNIT;
}

double pieces_device_bytes(const struct model *model)
{
    struct rig rig = model->pieces.rig;
    if (model->pieces.harvest_count)
        rig.grain_count = (size_t)model->census.count;
    return model->needs.pieces ? (double)lay_out(model, &rig, (uint32_t[TABLE_COUNT]){0}) : 0;
}

static void write_grains(const struct pipeline *pipeline, const struct assembly *assembly,
                         char *tables)
{
    struct device_grain *grains = TABLE(struct device_grain, TABLE_GRAINS);
    const double length = UNIT(1, 0, 0);
    const double mass = UNIT(0, 1, 0);
    for (size_t k = 0; k < assembly->rig.grain_count; k++) {
        narrow(grains[k].place, assembly->rig.grains[k].place, 3, length);
        grains[k].radius = (float)(assembly->rig.grains[k].radius / length);
        grains[k].mass = (float)(assembly->rig.grains[k].mass / mass);
    }
    for (size_t k = 0; k < assembly->spring_count; k++) {
        const size_t grain = (size_t)assembly->springs[k].grain;
        struct device_spring *spring = TABLE(struct device_spring, TABLE_SPRINGS) +
                                       (2 * grain + 1) * SPRINGS_A_GRAIN + grains[grain].fresh++;
        spring->partner = (int32_t)assembly->springs[k].partner;
        narrow(spring->stretch, assembly->springs[k].stretch, 3, length);
    }
}

static void write_patches(const struct pipeline *pipeline, size_t end, char *tables)
{
    const struct rig *rig = &pipeline->pieces.rig;
    const size_t start = end / TABLE_UNIT - rig->patch_count * PATCH_UNITS;
    if (rig->patch_count)
        memcpy(tables + start * TABLE_UNIT, rig->patches, rig->patch_count * sizeof *rig->patches);
    for (size_t p = 0; p < rig->piece_count; p++) {
        const struct piece *piece = &rig->pieces[p];
        for (size_t k = piece->first_grain; k < piece->first_grain + piece->grain_count; k++) {
            const struct patch *patch = rig_patch(rig, p, k);
            struct device_grain *grain = TABLE(struct device_grain, TABLE_GRAINS) + k;
            grain->patch =
                patch ? (uint32_t)(start + (size_t)(patch - rig->patches) * PATCH_UNITS) : 0;
            grain->inner = patch && patch->inner;
        }
    }
}

static void write_piece(const struct pipeline *pipeline, const struct piece *piece, int64_t step,
                        struct device_piece *record)
{
    const struct contact *contact = &pipeline->model->pieces.contacts[piece->species];
    const double wait = fmax(piece_active_step(piece, pipeline->model->dt) - (double)step, 1);
    *record = (struct device_piece){
        .mass = (float)(piece->mass / UNIT(0, 1, 0)),
        .grain_count = (float)piece->grain_count,
        .stiffness = (float)(contact->stiffness / UNIT(0, 1, -2)),
        .modulus = (float)(contact->modulus / UNIT(-1, 1, -2)),
        .damping = (float)(contact->damping / UNIT(0, 1, -1)),
        .damping_ratio = (float)contact->damping_ratio,
        .friction = (float)contact->friction,
        .species = (uint32_t)piece->species,
        .kin = piece->kin,
        .path = (uint32_t)piece->path,
        .activates = wait < UINT32_MAX,
        .active_step = (uint32_t)step + (uint32_t)fmin(wait, UINT32_MAX),
    };
    narrow_tensor(record->spread, &piece->spread, UNIT(2, 1, 0));
    narrow(record->base, piece->base, 3, UNIT(1, 0, 0));
    narrow(record->lever, piece->lever, 3, UNIT(1, 0, 0));
    narrow(record->turn, piece->turn, 4, 1);
}

static void write_carrier(const struct pipeline *pipeline, const struct bodies *bodies, size_t k,
                          struct carrier *carrier)
{
    const struct rig *rig = &pipeline->pieces.rig;
    const struct piece_state *state = &bodies->carriers[k];
    const struct membership *member = &bodies->members[k];
    *carrier = (struct carrier){
        .mass = (float)(state->mass / UNIT(0, 1, 0)),
        .active = state->active != 0,
        .body = member->body,
        .alone = member->alone,
        .held = !member->alone && !bodies->carriers[member->body].active,
        .turn = {0, 0, 0, 1},
        .impact = (float)(state->impact / UNIT(1, 1, -1)),
        .landed = (float)(state->landed / UNIT(1, 1, -1)),
    };
    fix_position(pipeline, carrier->position, state->position);
    for (int axis = 0; axis < 3; axis++) {
        double along[3] = {0, 0, 0};
        along[axis] = 1;
        piece_arm(state, along, along);
        narrow(carrier->axes[axis], along, 3, 1);
    }
    narrow(carrier->scale, state->scale, 3, 1);
    narrow(carrier->growth, state->growth, 3, UNIT(0, 0, -1));
    carrier->growing = vector_length(state->growth) > 0;
    narrow(carrier->velocity, state->velocity, 3, UNIT(1, 0, -1));
    narrow(carrier->spin, state->spin, 3, UNIT(0, 0, -1));
    narrow(carrier->orient, state->orient, 4, 1);
    narrow(carrier->shares, state->shares, MOST_ROUNDS, UNIT(1, 1, -1));
    if (!member->alone) {
        narrow(carrier->place, member->place, 3, UNIT(1, 0, 0));
        narrow(carrier->turn, member->turn, 4, 1);
        narrow(carrier->swell, member->swell, 3, UNIT(1, 0, 0));
        narrow(carrier->core, member->core, 3, UNIT(1, 0, 0));
        carrier->endless = member->endless;
        for (int axis = 0; axis < 3; axis++)
            carrier->laps[axis] = (int32_t)member->laps[axis];
    }
    if (k < rig->piece_count) {
        const struct matrix inverse = matrix_invert(piece_inertia(&rig->pieces[k], state));
        narrow_tensor(carrier->inverse_inertia, &inverse, UNIT(-2, -1, 0));
    }
}

static void write_body(const struct pipeline *pipeline, const struct bodies *bodies, size_t k,
                       struct device_body *record)
{
    const struct rigid_body *body = &bodies->bodies[k];
    fix_position(pipeline, record->position, body->position);
    narrow(record->orient, body->orient, 4, 1);
    narrow(record->velocity, body->velocity, 3, UNIT(1, 0, -1));
    narrow(record->angular_momentum, body->angular_momentum, 3, UNIT(2, 1, -1));
    narrow(record->spin, bodies->carriers[k].spin, 3, UNIT(0, 0, -1));
    record->inverse_mass = (float)(body->inverse_mass * UNIT(0, 1, 0));
    narrow_tensor(record->inverse_inertia, &body->inverse_inertia, UNIT(-2, -1, 0));
}

static void write_carriers(const struct pipeline *pipeline, const struct bodies *bodies,
                           int64_t step, char *tables)
{
    const struct rig *rig = &pipeline->pieces.rig;
    for (size_t k = 0; k < rig_carrier_count(rig); k++) {
        struct device_piece *piece = TABLE(struct device_piece, TABLE_PIECES) + k;
        if (k < rig->piece_count)
            write_piece(pipeline, &rig->pieces[k], step, piece);
        else
            *piece = (struct device_piece){
                .path = k < rig_world(rig) ? (uint32_t)(k - rig->piece_count) : ABSENT,
                .turn = {0, 0, 0, 1}};
        piece->first_end = (uint32_t)bodies->first_end[k];
        piece->end_count = (uint32_t)(bodies->first_end[k + 1] - bodies->first_end[k]);
        piece->hard_parts = (float)bodies->members[k].hard_parts;
        write_carrier(pipeline, bodies, k, TABLE(struct carrier, TABLE_CARRIERS) + k);
        write_body(pipeline, bodies, k, TABLE(struct device_body, TABLE_BODIES) + k);
    }
    memcpy(TABLE(uint32_t, TABLE_ENDS), bodies->ends, rig->constraint_count * sizeof(uint32_t[2]));
}

static void write_law(const struct pipeline *pipeline, const struct constraint_law *law,
                      struct device_constraint_law *record)
{
    *record = (struct device_constraint_law){
        .kind = law->kind,
        .holding = law->holding,
        .condof = (uint32_t)law->condof,
        .rest = law->rest < 0 ? -1 : (float)(law->rest / UNIT(1, 0, 0)),
        .stiffness = (float)(law->stiffness / UNIT(0, 1, -2)),
        .damping = (float)(law->damping / UNIT(0, 1, -1)),
        .angular_stiffness = (float)(law->angular_stiffness / UNIT(2, 1, -2)),
        .angular_damping = (float)(law->angular_damping / UNIT(2, 1, -1)),
        .fading = (float)-expm1(-M_LN2 * pipeline->model->dt / law->half_life),
        .propagation = (float)law->propagation,
        .rounds = (uint32_t)law->rounds,
        .next = law->next,
    };
    narrow(record->condir, law->condir, 3, 1);
    for (int k = 0; k < READING_COUNT; k++)
        record->limits[k] =
            (float)(law->limits[k] / units_scale(&pipeline->units, READING_UNITS[k]));
}

static void write_constraint(const struct pipeline *pipeline, const struct constraint *constraint,
                             const struct constraint_state *state, struct device_constraint *record)
{
    for (int end = 0; end < 2; end++) {
        const struct constraint_anchor *anchor = &constraint->anchors[end];
        record->carriers[end] = (uint32_t)rig_carrier(&pipeline->pieces.rig, anchor);
        narrow(record->starts[end], end ? anchor->start : state->start, 4, 1);
        if (anchor->kind == ANCHOR_WORLD)
            fix_position(pipeline, record->world, anchor->offset);
        else
            narrow(record->offsets[end], anchor->offset, 3, UNIT(1, 0, 0));
    }
    narrow(record->gap, state->gap, 3, UNIT(1, 0, 0));
    for (int axis = 0; axis < 3; axis++)
        record->laps[axis] = (int32_t)state->laps[axis];
    record->joins_kin = constraint_joins_kin(&pipeline->pieces.rig, constraint);
    const double dt = pipeline->model->dt;
    record->held_for = (uint32_t)fmin(round(state->held_for / dt), MOST_HELD_STEPS);
    record->pace = (float)(constraint->pace / UNIT(1, 0, 0));
    record->heed =
        (float)(dt / pieces_hard_step(&pipeline->model->pieces, dt) / constraint->patience);
    record->borne[0] = (float)(state->borne[0] / UNIT(1, 1, -2));
    record->borne[1] = (float)(state->borne[1] / UNIT(2, 1, -2));
    record->law = (int32_t)state->law;
    record->broken = state->broken != 0;
    for (int k = 0; k < READING_COUNT; k++)
        record->readings[k] =
            (float)(state->readings[k] / units_scale(&pipeline->units, READING_UNITS[k]));
}

static silt_status upload(struct pipeline *pipeline, const struct assembly *assembly, int64_t step,
                          struct bodies *bodies, silt_error *error)
{
    const struct model *model = pipeline->model;
    const struct rig *rig = &assembly->rig;
    struct piece_layout *layout = &pipeline->constants.pieces;
    struct buffer *buffer = &pipeline->buffers[BUFFER_PIECES];
    layout->piece_count = (uint32_t)rig->piece_count;
    layout->carrier_count = (uint32_t)rig_carrier_count(rig);
    const size_t size = lay_out(model, rig, layout->tables);
    if (size / TABLE_UNIT > UINT32_MAX)
        return FAIL(error, SILT_DEVICE_ERROR, "the pieces' %zu grains are too many for a device",
                    rig->grain_count);
    TRY(bodies_create(assembly, (double)step * model->dt, model->dt, bodies, error));
    TRY(buffer_create(pipeline->device, buffer, size, "the pieces", error));
    char *tables = NULL;
    TRY(buffer_map_zeroed(pipeline->device, buffer, (void **)&tables, error));
    write_grains(pipeline, assembly, tables);
    write_patches(pipeline, size, tables);
    write_carriers(pipeline, bodies, step, tables);
    for (size_t k = 0; k < rig->law_count; k++)
        write_law(pipeline, &rig->laws[k], TABLE(struct device_constraint_law, TABLE_LAWS) + k);
    for (size_t k = 0; k < rig->constraint_count; k++)
        write_constraint(pipeline, &rig->constraints[k], &assembly->constraints[k],
                         TABLE(struct device_constraint, TABLE_CONSTRAINTS) + k);
    const silt_status status =
        needs_hulls(model) ? hulls_write(rig, UNIT(1, 0, 0), TABLE(struct device_hull, TABLE_HULLS),
                                         TABLE(struct device_shard, TABLE_SHARDS), error)
                           : SILT_OK;
    TRY(buffer_unmap(pipeline->device, buffer, tables, error));
    return status;
}

silt_status pieces_upload(struct pipeline *pipeline, struct assembly *assembly, int64_t step,
                          silt_error *error)
{
    if (!pipeline->model->needs.pieces)
        return SILT_OK;
    assembly_free(&pipeline->pieces);
    pipeline->pieces = (struct assembly){assembly->rig, assembly->shelf};
    assembly->shelf = NULL;
    struct bodies bodies = {0};
    const silt_status status = upload(pipeline, assembly, step, &bodies, error);
    bodies_free(&bodies);
    return status;
}

silt_status pieces_upload_paths(struct pipeline *pipeline, int64_t steps, silt_error *error)
{
    const struct model *model = pipeline->model;
    const struct buffer *buffer = &pipeline->buffers[BUFFER_PATHS];
    struct device_path *paths = NULL;
    TRY(buffer_map_zeroed(pipeline->device, buffer, (void **)&paths, error));
    struct device_path *next = paths;
    for (int64_t step = pipeline->step; step <= pipeline->step + steps; step++) {
        for (int k = 0; k < (int)model->pieces.rig.path_count; k++, next++) {
            const struct path_pose pose =
                path_pose_at(&model->pieces.rig, k, (double)step * model->dt, model->dt);
            fix_position(pipeline, next->position, pose.position);
            narrow(next->orient, pose.orient, 4, 1);
            narrow(next->scale, pose.scale, 3, 1);
            narrow(next->velocity, pose.velocity, 3, UNIT(1, 0, -1));
            narrow(next->spin, pose.spin, 3, UNIT(0, 0, -1));
            narrow(next->growth, pose.growth, 3, UNIT(0, 0, -1));
        }
    }
    return buffer_unmap(pipeline->device, buffer, paths, error);
}

silt_status pieces_prepare(struct pipeline *pipeline, size_t tabulated_steps, silt_error *error)
{
    const struct model *model = pipeline->model;
    const struct rig *rig = &model->pieces.rig;
    if (!model->needs.pieces)
        return SILT_OK;
    pipeline->constants.swelling |= model->pieces.growing;
    pipeline->constants.pieces = (struct piece_layout){
        .joint_count = (uint32_t)rig->joint_count,
        .constraint_count = (uint32_t)rig->constraint_count,
        .paths_per_moment = rig_has_keyframes(rig) ? (uint32_t)rig->path_count : 0,
        .rounds = (uint32_t)rig->rounds,
        .glued = model->pieces.glued,
        .paired = model->pieces.paired,
        .euler = model->integrator == INTEGRATOR_EULER,
        .dragged = model_uses(model, FIELD_AIRRESIST),
        .hard_step = (float)(pieces_hard_step(&model->pieces, model->dt) / UNIT(0, 0, 1)),
        .faced = model->pieces.faced,
        .coarsest_sieve = hulls_sieve(model->pieces.coarsest_sieve, UNIT(1, 0, 0)),
        .rebound_speed = (float)fmin(model->pieces.rebound_speed / UNIT(1, 0, -1), 1e30),
        .resting_speed = (float)(model->pieces.resting_speed / UNIT(1, 0, -1)),
    };
    const size_t paths =
        rig->path_count + tabulated_steps * pipeline->constants.pieces.paths_per_moment;
    TRY(buffer_create(pipeline->device, &pipeline->buffers[BUFFER_PATHS],
                      (paths + 1) * sizeof(struct device_path), "the pieces' keyframes", error));
    return pieces_upload_paths(pipeline, 0, error);
}
