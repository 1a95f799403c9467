// What the parts of the reference share.
#pragma once

#include "geometry/near_pairs.h"
#include "model/grain.h"
#include "reference/reference.h"

// What the pair force reads of a grain, together in memory.
struct grain {
    double position[3]; // wrapped
    double radius;
    double root_epsilon;
    double root_damping;
};

// cache.c lists the members that last from one step to the next.
struct reference {
    struct backend backend;
    const struct model *model;
    struct particles state;
    int64_t step;
    double potential_energy;
    double *kick;    // for each particle and local axis: the share of the next force still owed
    double *residue; // for each coordinate: what rounding has left out of it so far

    struct grain *grains;
    struct near_pairs pairs;
    double *listed_at; // the positions and radii when the pairs were found
    double skin;
    int64_t rebuilds;
};

// cache.c
silt_status cache_reference(struct backend *backend, struct cache *cache, silt_error *error);

// neighbors.c
silt_status neighbors_start(struct reference *reference, silt_error *error);
silt_status neighbors_update(struct reference *reference, silt_error *error);

// pair.c: adds the pair forces, and returns their energy.
double pair_add_forces(struct reference *reference);

// Pushes two grains apart with `push` times their separation, which points to the first.
static inline void add_push(const struct particles *state, size_t i, size_t j, double push,
                            const double delta[3])
{
    for (int axis = 0; axis < 3; axis++) {
        particles_row(state, FIELD_FORCE, i)[axis] += push * delta[axis];
        particles_row(state, FIELD_FORCE, j)[axis] -= push * delta[axis];
    }
    for (int row = 0, part = 0; row < 3 && state->values[FIELD_STRESS]; row++) {
        for (int column = row; column < 3; column++, part++) {
            particles_row(state, FIELD_STRESS, i)[part] -= push * delta[row] * delta[column] / 2;
            particles_row(state, FIELD_STRESS, j)[part] -= push * delta[row] * delta[column] / 2;
        }
    }
}

// bonds.c
silt_status bonds_form(struct reference *reference, silt_error *error);
// Also drops the bonds that break.
void bonds_add_forces(struct reference *reference);
silt_status bonds_erode(struct reference *reference, silt_error *error);

// water.c
silt_status water_soak(struct reference *reference, silt_error *error);
void water_step(struct reference *reference);

// contact.c: `elapsed` is the time since the last call.
void contact_add_forces(struct reference *reference, double elapsed);

// drag.c
// The law du/dt = -a u - b |u| u for one particle, with u = v - wind in its local axes.
struct drag {
    double wind[3];
    double axes[3][3];
    bool per_axis;
    double a[3];
    double b[3];
};

struct drag drag_of(const struct reference *reference, size_t i);
void drag_to_local(const struct drag *drag, const double world[3], double local[3]);
void drag_to_world(const struct drag *drag, const double local[3], double world[3]);
// |v| as the law takes it on one axis.
double drag_size(const struct drag *drag, const double local[3], int axis);

// Over a step h from a velocity u under a steady acceleration g, the new velocity is
// decay u + phi1 g, and the move is coast u + phi2 g.
struct solution {
    double decay;
    double phi1;
    double phi2;
    double coast;
};

struct solution drag_solve(double a, double b, double speed, double pull, double h);

// motion.c
silt_status motion_evaluate(struct reference *reference, double elapsed, silt_error *error);
silt_status motion_step(struct reference *reference, silt_error *error);
silt_status motion_check(const struct reference *reference, silt_error *error);
