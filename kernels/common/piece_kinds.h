// What the model and the kernels number alike for rigid pieces. docs/pieces.md explains the
// constants.
#pragma once

// Frames store these three, in the order of their names in a scene.
enum constraint_kind {
    CONSTRAINT_GLUE,
    CONSTRAINT_HARD,
    CONSTRAINT_SPRING
};

enum holding {
    HOLDING_POSITION,
    HOLDING_ROTATION,
    HOLDING_ALL
};

enum anchor_kind {
    ANCHOR_WORLD,
    ANCHOR_OFFSET,
    ANCHOR_POINT, // a grain or a vertex of a piece
    ANCHOR_PARTICLE,
    ANCHOR_JOINT
};

// The reported values that can break a constraint.
enum reading {
    READING_FORCE,
    READING_DISTANCE,
    READING_TORQUE,
    READING_ANGLE, // in degrees
    READING_IMPACT,
    READING_COUNT
};

enum {
    MOST_ROUNDS = 8,    // of glue's propagation
    SPRINGS_A_GRAIN = 6 // the contacts whose friction springs one grain remembers
};

// The field `piece_grain` holds this of a tied particle's number, and this of that gives it back.
#define TIE_OF_GRAIN(number) (-2 - (number))

// Over a grain's radius. The dashpot starts with a jump, so pieces that are placed just touching
// must not be left to rounding.
#define LEAST_DEPTH 2e-5f

// The most radians a step that a piece may swing through, if all its grains touch.
#define MOST_TOUCHING_PHASE 0.5f

// A hard constraint's stiffness times h², and its damping times h, over its effective mass.
#define HARD_STIFFNESS 0.8f
#define HARD_DAMPING 0.6f
