// What a back end works out from an assembly before it can step it.
//
// A carrier is anything that an anchor can be on. The pieces come first, then the joints, the
// world, and the tied particles. A body is what moves as one: a carrier by itself, or all the
// pieces that glue joins. It has the number of its first piece, unless glue holds it to a carrier
// that is not free, and then it is that carrier's.
#pragma once

#include "model/piecework.h"

static inline size_t rig_world(const struct rig *rig)
{
    return rig->piece_count + rig->joint_count;
}

static inline size_t rig_carrier_count(const struct rig *rig)
{
    return rig_world(rig) + 1 + rig->tie_count;
}

size_t rig_carrier(const struct rig *rig, const struct constraint_anchor *anchor);

struct rigid_body {
    double position[3];
    double orient[4];
    double velocity[3];
    double angular_momentum[3];
    double inverse_mass;           // 0 unless it is free
    struct matrix inverse_inertia; // along its own axes
};

struct membership {
    uint32_t body;
    bool alone;      // it is the whole of its body
    double place[3]; // along the body's axes
    double turn[4];
    uint32_t hard_parts; // the most positions and rotations that hard constraints can hold it by
};

// Starts zeroed. Each array has an entry for each carrier.
struct bodies {
    struct piece_state *carriers;
    struct rigid_body *bodies;
    struct membership *members;
    size_t *first_end; // into `ends`, with one more at the end
    uint32_t *ends;    // twice the constraint, plus the anchor; none for the world
};

// Free it even if this fails. Tied particles are left at the origin.
silt_status bodies_create(const struct assembly *assembly, double time, double dt,
                          struct bodies *bodies, silt_error *error);
// Finds the bodies again, from the carriers' motion and the glue that holds now.
silt_status bodies_regroup(struct bodies *bodies, const struct rig *rig,
                           const struct constraint_state *constraints, silt_error *error);
// Makes a carrier's body from the carrier alone.
void bodies_weigh_alone(struct bodies *bodies, const struct rig *rig, size_t carrier);
void rigid_body_spin(const struct rigid_body *body, const double orient[4], double spin[3]);
// Gives a carrier the place and the motion that its body has for it.
void bodies_carry(struct bodies *bodies, size_t carrier);
// Copies the pieces' state to an assembly, and works out where its anchors are.
void bodies_report(const struct bodies *bodies, struct assembly *assembly);
void bodies_free(struct bodies *bodies);
