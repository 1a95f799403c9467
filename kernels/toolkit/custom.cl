// Runs a scene's own forces. The host writes a function for each after this text, and
// custom_force to choose among them. Those work in the scene's units.
#include "toolkit/scalar.h"
#include "toolkit/whole.h"

// The kit has a factor to the scene's units for each field, and then the space's origin.
#define SCALE(field) as_float(kit[c->kit.scales + (field)])
#define ATTRIBUTE(field, k) (FLOAT_FIELD(field, k)[i] * SCALE(field))
#define WHOLE_ATTRIBUTE(field) ((int)FIELD(field, 0)[i])
#define MASS (mass * SCALE(FIELD_MASS))
#define AGE                                                                                        \
    ((FLOAT_FIELD(FIELD_AGE, 0)[i] + (float)(int)(step - FIELD(FIELD_AGE, 1)[i]) * c->step) *      \
     SCALE(FIELD_AGE))
#define POSITION(axis)                                                                             \
    (SCALE(FIELD_COUNT + (axis)) + wrapped_coordinate(c, state, i, axis) * SCALE(FIELD_POSITION))

INLINE float wrapped_coordinate(constant struct constants *c, global uint *state, uint i, int axis)
{
    const long quanta = coordinate_of(c, state, i, axis);
    const long within = c->period_bits[axis] < 0 ? -1L : (1L << (32 + c->period_bits[axis])) - 1;
    return (float)(quanta & within) * c->quantum[axis];
}

static float3 custom_force(uint field, constant struct constants *c, global uint *state,
                           global const uint *kit, global const struct cue *cue, uint step, uint i,
                           float mass);

KERNEL(custom_forces)
{
    if (!control->evaluating || control->bonds_needed)
        return;
    global const struct cue *cue = cue_at(c, cues, moment_of(control));
    global const struct device_field *fields = fields_of(c, cue);
    FOR_EACH (i, c->count) {
        const uint reach =
            FIELD(FIELD_ID, 0)[i] == ABSENT ? 0 : PLANE(state, c->kit.reach_plane)[i];
        for (uint k = 0; k < c->kit.field_count; k++) {
            if (fields[k].kind != FORCE_CUSTOM || !(reach >> k & 1))
                continue;
            const float own = FLOAT_FIELD(FIELD_MASS, 0)[i];
            const float mass = whole_mass(c, state, pieces, i);
            const float weight = fields[k].ignore_mass ? own : (own == mass ? 1 : own / mass);
            const float3 force = custom_force(k, c, state, kit, cue, control->step, i, mass) *
                                 (fields[k].strength * weight);
            FLOAT_FIELD(FIELD_FORCE, 0)[i] += force.x;
            FLOAT_FIELD(FIELD_FORCE, 1)[i] += force.y;
            FLOAT_FIELD(FIELD_FORCE, 2)[i] += force.z;
        }
    }
}
