// The state of the rigid pieces and their constraints at one instant, in the scene's units.
//
// A back end's `read_pieces` gives one. The particle field `piece` numbers each grain's piece, and
// is -1 for any other particle. Pieces are only ever added, at the end, when fragments become
// pieces.
#pragma once

#include "base/shelf.h"
#include "model/rig.h"

// This and the two below are all doubles, so that they can be stored as rows.
struct piece_state {
    double position[3]; // of its centre of mass; not wrapped
    double orient[4];
    double scale[3];  // along its own axes, over what it started with
    double growth[3]; // the rate of that over the last step, as a share of it
    double velocity[3];
    double spin[3]; // the angular velocity in the world, in radians per unit time
    double mass;
    double active; // 1, or 0 while it follows its keyframes
    double body;   // the same number for pieces that are glued together; -1 if to the world
    double impact; // its share of the impulses on its glue, decayed
    double landed; // what the last step added to that
    double shares[MOST_ROUNDS]; // of impulses that are still spreading, by round
};

struct constraint_state {
    double law;                     // that it follows now, or -1 if it is ignored
    double broken;                  // 1 once it has broken, even if another law has taken over
    double readings[READING_COUNT]; // once it is ignored, they stay as they were when it broke
    double anchors[2][3];           // in the world
    // The constraint's gap and its first anchor's start, until a hard law takes hold elsewhere.
    double gap[3];
    double start[4];
    // Checkpoints of the first release lack the rest.
    double laps[3];
    double held_for; // the time since it took hold
    double borne[2]; // a hard law's mean force and torque
};

// The friction spring of one contact.
struct friction_spring {
    double grain;   // in the rig
    double partner; // another, -1 less the number of a collider's surface, or FACES_OF_PIECE
    double stretch[3];
};

// Starts zeroed, which is no pieces.
struct assembly {
    struct rig rig;
    struct shelf *shelf; // keeps those of the rig's arrays that are not the model's; may be NULL
    struct piece_state *pieces;
    struct constraint_state *constraints;
    struct friction_spring *springs; // in order of grain
    size_t spring_count;
};

// Both fill a zeroed assembly. Free it even if they fail.
silt_status assembly_create(const struct rig *rig, struct shelf *shelf, struct assembly *assembly,
                            silt_error *error);
silt_status assembly_copy(const struct assembly *assembly, struct assembly *copy,
                          silt_error *error);
void assembly_free(struct assembly *assembly);

// A vertex of the piece's shape is at its position plus this times the vertex.
struct matrix assembly_matrix(const struct assembly *assembly, size_t piece);
// The kind that a constraint has now, or if it is ignored, the last that it had.
enum constraint_kind assembly_kind(const struct assembly *assembly, size_t constraint);
