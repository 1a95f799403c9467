// Springs, what `advance` needs of rods and pins, and the frames that connections give to drag.
// Each node sums its own links, in a fixed order. One build serves every scene.
#include "toolkit/frames.h"
#include "toolkit/scalar.h"

KERNEL(locate_nodes)
{
    if (!control->locating)
        return;
    FOR_EACH (i, c->count) {
        const uint node = FIELD(FIELD_NODE, 0)[i];
        if (node)
            nodes[(size_t)(node - 1) * NODE_WORDS + NODE_SLOT] = i;
    }
}

INLINE float seen_velocity(constant struct constants *c, global uint *state, uint slot, int axis)
{
    const bool stopped = USES(FIELD_STOPPED) ? FIELD(FIELD_STOPPED, 0)[slot] != 0 : false;
    return stopped ? 0 : FLOAT_FIELD(FIELD_VELOCITY, axis)[slot];
}

#define AMOUNT(name) (law->amounts[AMOUNT_##name] + dials[law->dials[AMOUNT_##name]].value[0])

INLINE void note_hold(global const struct device_law *law, global const struct device_dial *dials,
                      float length, const float arm[3], global uint *record)
{
    global const struct device_dial *growth = &dials[law->dials[AMOUNT_LENGTH]];
    record[NODE_HOLD] = law->kind;
    record[NODE_LENGTH] = as_uint(length + growth->change[0]);
    record[NODE_GROWTH] = as_uint(growth->rate[0]);
    record[NODE_DAMPING] = as_uint(AMOUNT(DAMPING));
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        record[NODE_ARM + axis] = as_uint(arm[axis]);
        record[NODE_VELOCITY + axis] = as_uint(dials[law->point_dial].rate[axis]);
        record[NODE_SHIFT + axis] = as_uint(dials[law->point_dial].change[axis]);
    }
}

INLINE float tension_of(global const struct device_law *law, global const struct device_dial *dials,
                        float stretch, float parting)
{
    const float size = stretch < 0 ? -stretch : stretch;
    const float tension = AMOUNT(STIFFNESS) * stretch * (law->kind == LINK_QUADRATIC ? size : 1) +
                          AMOUNT(DAMPING) * parting;
    const float most = AMOUNT(MAX_FORCE);
    if (most < 0)
        return tension;
    return tension > most ? most : (tension < -most ? -most : tension);
}

KERNEL(link_forces)
{
    if (!control->evaluating || control->bonds_needed)
        return;
    global const struct device_dial *dials = dials_of(cue_at(c, cues, moment_of(control)));
    global const struct tie *ties = (global const struct tie *)(kit + c->kit.ties);
    global const struct device_law *laws = (global const struct device_law *)(kit + c->kit.laws);
    FOR_EACH (node, c->kit.node_count) {
        const uint slot = slot_of_node(c, state, nodes, node);
        if (slot == ABSENT)
            continue;
        float force[3] = {0, 0, 0};
        float spread[6] = {0, 0, 0, 0, 0, 0};
        for (uint k = kit[c->kit.tie_starts + node]; k < kit[c->kit.tie_starts + node + 1]; k++) {
            const bool to_point = ties[k].other == ABSENT;
            const uint other = to_point ? slot : slot_of_node(c, state, nodes, ties[k].other);
            if (other == ABSENT)
                continue;
            global const struct device_law *law = &laws[ties[k].law];
            global const struct device_dial *moved = &dials[to_point ? law->point_dial : 0];
            float arm[3];
            float parting = 0;
            UNROLLED
            for (int axis = 0; axis < 3; axis++) {
                const long from = to_point
                                      ? joined(law->point.offset[axis], (uint)law->point.tile[axis])
                                      : coordinate_of(c, state, other, axis);
                arm[axis] = length_of(c,
                                      coordinate_of(c, state, slot, axis) - from -
                                          (long)(moved->value[axis] / c->quantum[axis]),
                                      axis);
                parting += arm[axis] *
                           (seen_velocity(c, state, slot, axis) -
                            (to_point ? moved->rate[axis] : seen_velocity(c, state, other, axis)));
            }
            const float rest = ties[k].length + AMOUNT(LENGTH);
            const float length = sqrt(arm[0] * arm[0] + arm[1] * arm[1] + arm[2] * arm[2]);
            if (law->kind >= LINK_ROD) {
                note_hold(law, dials, rest, arm, nodes + (size_t)node * NODE_WORDS);
                continue;
            }
            const float per_length = length > 0 ? 1 / length : 0;
            const float pull =
                tension_of(law, dials, length - rest, parting * per_length) * per_length;
            UNROLLED
            for (int axis = 0; axis < 3; axis++)
                force[axis] -= pull * arm[axis];
            UNROLLED
            for (int part = 0; part < 6; part++)
                spread[part] += to_point ? 0
                                         : arm[PART_ROW(part)] * arm[PART_COLUMN(part)] *
                                               per_length * per_length;
        }
        UNROLLED
        for (int axis = 0; axis < 3; axis++)
            FLOAT_FIELD(FIELD_FORCE, axis)[slot] += force[axis];
        if (c->kit.frame_plane == ABSENT)
            continue;
        UNROLLED
        for (int part = 0; part < 6; part++)
            FLOAT_PLANE(state, c->kit.frame_plane + part)[slot] = spread[part];
    }
}
