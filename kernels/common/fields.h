// The particle fields, and what else the model and the kernels number alike. host/model/fields.c
// describes the fields. Their numbers are never stored, so they are free to change.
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
    FIELD_BIRTH_WATER,
    FIELD_EXPOSED,
    FIELD_CELL,
    FIELD_CELL_OFFSET,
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
    FIELD_GRIP,
    FIELD_PHASE,
    FIELD_BIRTH_MASS,
    FIELD_PIECE,
    FIELD_PIECE_GRAIN,
    FIELD_FORCE, // a sort need not move this one, or those after it
    FIELD_STRESS,
    FIELD_FRAGMENT,
    FIELD_COUNT
};

// Frames store the first three.
enum phase {
    PHASE_WET,
    PHASE_SET,
    PHASE_DUST,   // eroded, for good
    PHASE_SETTING // set, and yet to bond
};

enum solid_kind {
    SOLID_PLANE,
    SOLID_BOX,
    SOLID_GRID
};

// The constants of exposure and exchange, which docs/mud.md explains.
#define SOAK_STEPS 8
#define SOAK_RANGE 1.3f
#define FULL_COVER 0.06f
#define COLLIDER_COVER 0.15f
#define AT_SURFACE 0.25f
