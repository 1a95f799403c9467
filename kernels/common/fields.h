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
    FIELD_DRAGNORMAL,
    FIELD_DRAGTANGENT,
    FIELD_AGE,
    FIELD_LIFE,
    FIELD_SPEEDMIN,
    FIELD_SPEEDMAX,
    FIELD_VELOCITY_DAMPING,
    FIELD_STOPPED,
    FIELD_GROUPS,
    FIELD_NODE,
    FIELD_SPEED_GAINED,
    FIELD_CARRIED,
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

// In the order of their names in a scene.
enum force_kind {
    FORCE_UNIFORM,
    FORCE_WIND,
    FORCE_ATTRACTOR,
    FORCE_CURL_NOISE,
    FORCE_CONTAINER,
    FORCE_ORBIT,
    FORCE_SPIN,
    FORCE_ALIGN,
    FORCE_KILL,
    FORCE_CUSTOM
};

enum link_kind {
    LINK_LINEAR, // springs
    LINK_QUADRATIC,
    LINK_ROD,
    LINK_PIN
};

// The numbers of a link's law.
enum link_amount {
    AMOUNT_STIFFNESS,
    AMOUNT_DAMPING,
    AMOUNT_MAX_FORCE, // negative for none
    AMOUNT_LENGTH,    // added to each link's own
    AMOUNT_COUNT
};

// Why a back end removes a particle.
enum removal {
    REMOVAL_AGE,
    REMOVAL_REGION,
    REMOVAL_BLOCKED,
    REMOVAL_COUNT
};

// A streamed grain is not born if its centre is within this share of touching anything.
#define BIRTH_CLEARANCE 0.9f
// A particle dies above this times its life, so that rounding does not decide on a whole step.
#define LIFE_MARGIN 1.000001f
// Axes are dragged together if their factors differ by up to this share of the larger of
// dragnormal and dragtangent, and apart from twice it on.
#define LIKE_FACTORS 1e-3f
// An attractor has no direction within this share of a particle's radius.
#define ATTRACTOR_CORE 1e-6f
