// What the reference's rigid pieces share.
#pragma once

#include "base/list.h"
#include "model/bodies.h"
#include "reference/internal.h"

// What acts on a carrier or a body, about its centre.
struct load {
    double force[3];
    double torque[3];
    double hit;      // the sum of the normal forces of its moving contacts
    double drag;     // how fast that of the air grows with the speed
    double pressing; // the mass of the particles on a body's true faces
    double touches;  // how many contacts a body has
    double arrived[MOST_ROUNDS];
};

struct kept_springs {
    int count;
    struct friction_spring springs[SPRINGS_A_GRAIN];
};

struct reference_pieces {
    struct bodies bodies;
    struct load *loads;           // by carrier
    struct load *body_loads;      // by body
    struct kept_springs *springs; // by grain
    struct kept_springs *old_springs;
    size_t *tie_rows; // SIZE_MAX for a particle that is gone
    struct list touches;
    bool regrouping;
    struct mesh_index **insides; // by shape, if there are streams
    size_t inside_count;
};

static inline void load_add(struct load *load, const double arm[3], const double force[3],
                            double sign)
{
    double torque[3];
    vector_cross(arm, force, torque);
    for (int axis = 0; axis < 3; axis++) {
        load->force[axis] += sign * force[axis];
        load->torque[axis] += sign * torque[axis];
    }
}

// piece_patches.c: slides a grain within its patch, as near as it can get to a point. Both are from
// its centre, in the world's axes. False if the point is behind its faces.
bool patch_slide_toward(const struct patch *patch, const struct piece_state *piece, double radius,
                        const double point[3], double slid[3]);

// piece_air.c
// Adds the drag on one of a piece's grains, which is at the end of an arm.
void piece_air_add(const struct reference *reference, size_t row, const double arm[3]);
// The share of a load that drag leaves to act on a body over a step, along it and about it.
double piece_air_spares(const struct reference *reference, size_t body, bool turning);

// piece_faces.c
silt_status piece_faces_start(struct reference *reference, silt_error *error);
silt_status piece_faces_add(struct reference *reference, silt_error *error);
void piece_faces_release(struct reference_pieces *pieces);

// piece_contacts.c. Here and below, `elapsed` is the time since the last evaluation.
silt_status piece_contacts_add(struct reference *reference, double elapsed, silt_error *error);

// constraints.c
void constraints_add(struct reference *reference, double elapsed);
// Takes the impulses of the last step one round further through the glue.
void constraints_spread_impacts(struct reference *reference);
