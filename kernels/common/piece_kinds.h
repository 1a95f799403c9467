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
    MOST_ROUNDS = 8,     // of glue's propagation
    SPRINGS_A_GRAIN = 6, // the contacts whose friction springs one grain remembers
    MOST_PARTNERS = 8,   // the contacts with other pieces that one grain finds
    PATCH_PLANES = 4
};

// The part of a piece's faces that one grain stands for: all that the grain would sweep if it slid
// as far as `reach`, within some planes. Lengths are in its radii.
struct patch {
    float planes[PATCH_PLANES][4]; // an outward normal, and how far the grain may go along it
    int count;
    int faces; // the first planes, which it touches; 0 if it is just round
    float reach;
    int inner; // it is in the midst of a face, so whatever touches it finds the contact
};

#define PATCH_REACH 1.5f
#define PATCH_SLACK 1e-4f // for the rounding of the planes
// Over the sum of two radii: from a grain of a box to a point on the face between four of them.
#define MOST_PATCH_RANGE 1.75f
// The cosine above which two of a grain's contacts with one piece are the same.
#define SAME_FACING 0.5f
// What a friction spring calls its partner, if that is a piece's faces. Colliders come before.
#define FACES_OF_PIECE(piece) (-33 - (piece))
// Over the sum of two radii: mud that is any farther does not hit.
#define HITTING_RANGE 1.25f

// The field `piece_grain` holds this of a tied particle's number, and this of that gives it back.
#define TIE_OF_GRAIN(number) (-2 - (number))

// Over a grain's radius. The dashpot starts with a jump, so pieces that are placed just touching
// must not be left to rounding.
#define LEAST_DEPTH 2e-5f

// The most radians a step that a piece may swing through, if all its grains touch.
#define MOST_TOUCHING_PHASE 0.5f

// The radians a step of a particle's bounce on a piece's true face. Those that press on one body
// count for at most this share of its mass, so that they cannot shake it apart.
#define FACE_PHASE 0.3f
#define MOST_PRESSING 0.5f

// A lining has up to this times the inertia of the solid, so drag slows a spin that much sooner.
#define LINING_INERTIA 3

// A hard constraint's stiffness times h², and its damping times h, over its effective mass.
#define HARD_STIFFNESS 0.8f
#define HARD_DAMPING 0.6f
// A load that comes on at once makes it ring, but never up to this times that load.
#define HARD_OVERSHOOT 2.5f
// It reaches its `rest` along 3s² - 2s³. That takes sqrt(this × distance / g) if it is to speed up
// at no more than g/2, and its top speed is 1.5 times the mean.
#define EASING_TIME 12
#define EASING_PEAK 1.5f
