// Reads the state of rigid pieces and constraints back from the device.
#include "base/list.h"
#include "model/bodies.h"
#include "pipeline/piece_tables.h"

static void widen(double *to, const float *from, size_t count, double unit)
{
    for (size_t k = 0; k < count; k++)
        to[k] = from[k] * unit;
}

// What the device has left alone comes back without its rounding.
static void widen_if_changed(double *to, const float *from, const double *first, size_t count,
                             double unit)
{
    for (size_t k = 0; k < count; k++)
        to[k] = from[k] == (float)(first[k] / unit) ? first[k] : from[k] * unit;
}

static void read_carrier(const struct pipeline *pipeline, const struct carrier *carrier,
                         struct piece_state *state)
{
    for (int axis = 0; axis < 3; axis++)
        state->position[axis] =
            pipeline->model->space.origin[axis] +
            ldexp((double)carrier->position[axis], -32) * pipeline->units.tile[axis];
    widen(state->orient, carrier->orient, 4, 1);
    turn_compose(state->orient, NO_TURN, state->orient); // to unit length
    widen(state->scale, carrier->scale, 3, 1);
    widen(state->growth, carrier->growth, 3, UNIT(0, 0, -1));
    widen(state->velocity, carrier->velocity, 3, UNIT(1, 0, -1));
    widen(state->spin, carrier->spin, 3, UNIT(0, 0, -1));
    state->mass = carrier->mass * UNIT(0, 1, 0);
    state->active = carrier->active;
    const double impulse = UNIT(1, 1, -1);
    state->impact = carrier->impact * impulse;
    state->landed = carrier->landed * impulse;
    widen(state->shares, carrier->shares, MOST_ROUNDS, impulse);
}

static void read_constraint(const struct pipeline *pipeline, const struct device_constraint *record,
                            const struct constraint *first, struct constraint_state *state)
{
    state->law = record->law;
    state->broken = record->broken;
    widen_if_changed(state->gap, record->gap, first->gap, 3, UNIT(1, 0, 0));
    widen_if_changed(state->start, record->starts[0], first->anchors[0].start, 4, 1);
    for (int k = 0; k < READING_COUNT; k++)
        state->readings[k] = record->readings[k] * units_scale(&pipeline->units, READING_UNITS[k]);
    for (int axis = 0; axis < 3; axis++)
        state->laps[axis] = record->laps[axis];
    state->held_for = record->held_for * pipeline->model->dt;
    state->borne[0] = record->borne[0] * UNIT(1, 1, -2);
    state->borne[1] = record->borne[1] * UNIT(2, 1, -2);
}

static silt_status read_tables(const struct pipeline *pipeline, const char *tables,
                               const struct bodies *bodies, struct assembly *assembly,
                               silt_error *error)
{
    const struct rig *rig = &assembly->rig;
    for (size_t k = 0; k < rig_carrier_count(rig); k++) {
        const struct carrier *carrier = TABLE(const struct carrier, TABLE_CARRIERS) + k;
        read_carrier(pipeline, carrier, &bodies->carriers[k]);
        bodies->members[k].body = carrier->body;
    }
    memset(bodies->carriers[rig_world(rig)].position, 0, sizeof(double[3]));
    bodies_report(bodies, assembly);
    for (size_t k = 0; k < rig->constraint_count; k++)
        read_constraint(pipeline, TABLE(const struct device_constraint, TABLE_CONSTRAINTS) + k,
                        &rig->constraints[k], &assembly->constraints[k]);
    struct list springs = {0};
    for (size_t grain = 0; grain < rig->grain_count; grain++) {
        const struct device_spring *fresh =
            TABLE(const struct device_spring, TABLE_SPRINGS) + (2 * grain + 1) * SPRINGS_A_GRAIN;
        for (uint32_t k = 0; k < TABLE(const struct device_grain, TABLE_GRAINS)[grain].fresh; k++) {
            struct friction_spring spring = {(double)grain, fresh[k].partner};
            widen(spring.stretch, fresh[k].stretch, 3, UNIT(1, 0, 0));
            list_add(&springs, &spring, sizeof spring);
        }
    }
    assembly->springs = springs.items;
    assembly->spring_count = springs.count;
    return springs.failed ? FAIL_MEMORY(error) : SILT_OK;
}

silt_status pieces_download(struct backend *backend, struct assembly *assembly, silt_error *error)
{
    struct pipeline *pipeline = (struct pipeline *)backend;
    const struct buffer *buffer = &pipeline->buffers[BUFFER_PIECES];
    const size_t count = rig_carrier_count(&pipeline->pieces.rig);
    char *tables = NULL;
    if (!buffer->handle)
        return SILT_OK;
    TRY(assembly_create(&pipeline->pieces.rig, pipeline->pieces.shelf, assembly, error));
    TRY(buffer_map(pipeline->device, buffer, (void **)&tables, error));
    struct bodies bodies = {allocate(count, sizeof *bodies.carriers), NULL,
                            allocate(count, sizeof *bodies.members)};
    const silt_status status = bodies.carriers && bodies.members
                                   ? read_tables(pipeline, tables, &bodies, assembly, error)
                                   : FAIL_MEMORY(error);
    bodies_free(&bodies);
    const silt_status unmapped =
        buffer_unmap(pipeline->device, buffer, tables, status == SILT_OK ? error : NULL);
    return status == SILT_OK ? unmapped : status;
}

silt_status pieces_add_to_totals(struct pipeline *pipeline, struct totals *totals,
                                 silt_error *error)
{
    if (!pipeline->model->needs.pieces)
        return SILT_OK;
    struct assembly assembly = {0};
    const silt_status status = pieces_download(&pipeline->backend, &assembly, error);
    if (status == SILT_OK)
        pieces_add_totals(&assembly, &totals->kinetic_energy, totals->momentum);
    assembly_free(&assembly);
    return status;
}
