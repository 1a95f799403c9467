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
    double place[3]; // along the body's axes, when it was weighed
    double turn[4];
    double laps[3];  // the periods by which it is shifted from that place
    double swell[3]; // to its centre from the point that it changes size about, along its own axes
    double core[3];  // where that point is, along the body's
    uint32_t
        endless; // for a body's first piece: a bit for each axis along which it closes on itself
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
// Where a carrier is, in the copy of a periodic box that its body is in.
void bodies_gathered(const struct bodies *bodies, const struct rig *rig, size_t carrier,
                     double position[3]);
// Makes a carrier's body from the carrier alone.
void bodies_weigh_alone(struct bodies *bodies, const struct rig *rig, size_t carrier);
void rigid_body_spin(const struct rigid_body *body, const double orient[4], double spin[3]);
// Gives a carrier the place and the motion that its body has for it.
void bodies_carry(struct bodies *bodies, const struct rig *rig, size_t carrier);
// Copies the pieces' state to an assembly, and works out where its anchors are.
void bodies_report(const struct bodies *bodies, struct assembly *assembly);
void bodies_free(struct bodies *bodies);

// body_walks.c: sets the `laps`, `swell` and `endless` of the pieces, once their bodies are known.
silt_status bodies_walk(struct bodies *bodies, const struct rig *rig,
                        const struct constraint_state *constraints, silt_error *error);
