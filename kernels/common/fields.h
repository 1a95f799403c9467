// The particle fields, numbered alike for the host and the kernels. host/model/fields.c describes
// them. The numbers are never stored, so they are free to change.
#pragma once

enum field {
    FIELD_ID,
    FIELD_POSITION,
    FIELD_VELOCITY,
    FIELD_RADIUS,
    FIELD_MASS,
    FIELD_SPECIES,
    FIELD_WATER,
    FIELD_GRAIN_RADIUS,
    FIELD_REST,
    FIELD_AIRRESIST,
    FIELD_TARGETV,
    FIELD_DRAG,
    FIELD_DRAGEXP,
    FIELD_DRAGSHAPE,
    FIELD_ORIENT,
    FIELD_EPSILON,
    FIELD_DAMPING,
    FIELD_VISCOSITY,
    FIELD_SHEAR,
    FIELD_FORCE, // last, because a sort need not move it
    FIELD_COUNT
};
